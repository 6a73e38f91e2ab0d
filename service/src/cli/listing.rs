//! What the commands that query the service share: filters, pages and files.

use std::path::Path;
use std::{fmt, fs, io};

use anyhow::Context;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, civil};
use serde::Serialize;
use surefoot_proto::v1;

use super::terminal::{one_line, tell};

/// Which level and build to look at.
#[derive(clap::Args)]
pub(super) struct Venue {
    /// Only on the level of this name.
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// Only in this build of the game.
    #[arg(long)]
    build: Option<String>,
}

impl Venue {
    /// A request's `level` and `build`.
    pub(super) fn into_request(self) -> (String, String) {
        (self.level.unwrap_or_default(), self.build.unwrap_or_default())
    }
}

/// Which time to look at.
#[derive(clap::Args)]
pub(super) struct Period {
    /// From this time: 2030-01-07, 2030-01-07T18:00Z, or how long ago, as in 90m or 7d.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<prost_types::Timestamp>,
    /// Up to this time.
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<prost_types::Timestamp>,
}

impl From<Period> for v1::Period {
    fn from(Period { since, until }: Period) -> Self {
        Self { since, until }
    }
}

/// Which page of a listing to print.
#[derive(clap::Args)]
pub(super) struct Paging {
    /// How many to list, up to 1000 [default: 100].
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000))]
    limit: Option<u32>,
    /// Go on from an earlier listing, which printed this token.
    #[arg(long, value_name = "TOKEN")]
    page: Option<String>,
}

impl Paging {
    /// A request's `page_size` and `page_token`.
    pub(super) fn into_request(self) -> (u32, String) {
        (self.limit.unwrap_or_default(), self.page.unwrap_or_default())
    }
}

/// One page, and the way to the next.
#[derive(Serialize)]
pub(super) struct Listing<T> {
    #[serde(flatten)]
    page: T,
    next_page: Option<String>,
}

impl<T> Listing<T> {
    pub(super) fn new(page: T, token: String) -> Self {
        Self { page, next_page: Some(token).filter(|token| !token.is_empty()) }
    }
}

impl<T: fmt::Display> fmt::Display for Listing<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.page.fmt(out)?;
        self.next_page.iter().try_for_each(|token| write!(out, "\nFor more, add --page {token}"))
    }
}

/// A new secret, which is all that is printed so that a script can take it.
#[derive(Serialize)]
pub(super) struct Secret {
    pub(super) name: String,
    pub(super) secret: String,
}

impl fmt::Display for Secret {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.secret)
    }
}

/// Reads a time with an offset, a date or time in UTC, or a span before now.
pub(super) fn parse_time(text: &str) -> Result<prost_types::Timestamp, &'static str> {
    let in_utc = || TimeZone::UTC.to_timestamp(text.parse::<civil::DateTime>().ok()?).ok();
    let ago = || {
        let span = text.parse::<Span>().ok()?.abs();
        Some(Timestamp::now().to_zoned(TimeZone::UTC).checked_sub(span).ok()?.timestamp())
    };
    let time = text.parse::<Timestamp>().ok().or_else(in_utc).or_else(ago);
    let time = time.ok_or("write it as 2030-01-07, as 2030-01-07T18:00Z, or as 90m, 24h or 7d")?;
    Ok(prost_types::Timestamp { seconds: time.as_second(), nanos: 0 })
}

/// Writes the file that `--output` names, which may be a pipe such as /dev/stdout.
pub(super) fn save(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    let name = one_line(&path.display().to_string());
    match fs::write(path, content) {
        Ok(()) => tell(format_args!("Wrote {name}")),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {}
        Err(error) => return Err(error).with_context(|| format!("cannot write {name}")),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_a_date_an_instant_or_a_span_before_now() {
        let seconds = |text| parse_time(text).map(|time| time.seconds);
        assert_eq!(seconds("1970-01-02"), Ok(86_400));
        assert_eq!(seconds("1970-01-01T02:00+01:00"), Ok(3_600));
        assert!(seconds("7d").unwrap() < seconds("90m").unwrap());
        assert!(seconds("yesterday").is_err());
    }
}
