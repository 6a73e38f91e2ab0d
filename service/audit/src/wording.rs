//! Numbers, times and labels, in words.

/// A count with thousands separators.
pub fn count(number: u64) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1_000), number % 1_000),
    }
}

/// A count of things: "1 move", "1,200 moves".
pub fn counted(number: u64, thing: &str) -> String {
    let ending = match number {
        1 => "",
        _ if thing.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {thing}{ending}", count(number))
}

/// A location, to the cm.
pub fn place([x, y, z]: [f64; 3]) -> String {
    format!("({x:.0}, {y:.0}, {z:.0})")
}

/// Such as "3 notes", or "The latest 200 of 950 notes".
pub(crate) fn how_many(listed: usize, all: u64, thing: &str) -> String {
    match listed as u64 {
        listed if listed < all => {
            format!("The latest {} of {}", count(listed), counted(all, thing))
        }
        _ => counted(all, thing),
    }
}

/// Such as "42 s", "3 min 5 s" or "2 h 10 min".
pub(crate) fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// To a tenth, but never rounded to all or to none.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        ..=0.0 => "0%".to_owned(),
        ..0.1 => "under 0.1%".to_owned(),
        100.0.. => "100%".to_owned(),
        between => format!("{:.1}%", between.min(99.9)),
    }
}

pub(crate) fn milliseconds(seconds: f64) -> String {
    format!("{} ms", count((seconds * 1_000.0).round() as u64))
}

/// A measure of any size, in few characters. A client can claim 1e300.
pub(crate) fn quantity(value: f64, unit: &str) -> String {
    let number = match value.abs() {
        ..10.0 => format!("{value:.2}"),
        ..1e7 => format!("{value:.1}"),
        _ => format!("{value:.2e}"),
    };
    format!("{number} {unit}").trim_end().to_owned()
}

/// A time in RFC 3339 as people write it: "2030-01-07 18:00:05".
pub(crate) fn readable(time: &Option<String>) -> String {
    time.as_deref().unwrap_or_default().replace('T', " ").replace('Z', "")
}

/// "Packet loss" for "packet_loss".
pub(crate) fn capitalised(label: &str) -> String {
    let mut letters = label.chars().map(|c| if c == '_' { ' ' } else { c });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_in_threes() {
        assert_eq!([0, 999, 1_000, 12_003_040].map(count), ["0", "999", "1,000", "12,003,040"]);
    }

    #[test]
    fn a_share_is_never_rounded_to_all_or_none() {
        let shares = [0.0, 1e-6, 0.5, 0.999_99, 1.0];
        assert_eq!(shares.map(percent), ["0%", "under 0.1%", "50.0%", "99.9%", "100%"]);
    }
}
