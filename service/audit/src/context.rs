//! What both editions say around the findings: the period, matches, links and decisions.

use std::collections::HashMap;
use std::fmt;

use serde::{Serialize, Serializer};
use surefoot_proto::v1::{self, CaseState};

use crate::parts::{Verdicts, utc};
use crate::wording::{milliseconds, percent, readable};

/// In whole minutes, as the service counts it. A missing end is open.
#[derive(Default, Serialize)]
pub(crate) struct Period {
    since: Option<String>,
    until: Option<String>,
}

impl From<v1::Period> for Period {
    fn from(v1::Period { since, until }: v1::Period) -> Self {
        let minute = |seconds: i64| {
            let seconds = seconds.saturating_sub(seconds.rem_euclid(60));
            utc(prost_types::Timestamp { seconds, nanos: 0 })
        };
        let round_up = |end: prost_types::Timestamp| {
            end.seconds.saturating_add(if end.nanos > 0 { 60 } else { 59 })
        };
        Self {
            since: since.and_then(|start| minute(start.seconds)),
            until: until.map(round_up).and_then(minute),
        }
    }
}

impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (since, until) = (readable(&self.since), readable(&self.until));
        match (&self.since, &self.until) {
            (None, None) => write!(out, "All stored play"),
            (Some(_), None) => write!(out, "From {since} UTC"),
            (None, Some(_)) => write!(out, "Until {until} UTC"),
            (Some(_), Some(_)) => write!(out, "{since} to {until} UTC"),
        }
    }
}

/// The player's link around an incident. Times are in seconds, and 0 if they are not known.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Link {
    round_trip: f32,
    loss: f32,
    longest_silence: f32,
    move_rate: f32,
}

impl Link {
    /// Bad enough that a player would feel it.
    pub(crate) fn is_poor(&self) -> bool {
        self.round_trip >= 0.25 || self.loss >= 0.05 || self.longest_silence >= 0.5
    }
}

impl From<v1::NetworkConditions> for Link {
    /// They are stored in f32, and would print with false digits in f64.
    fn from(link: v1::NetworkConditions) -> Self {
        Self {
            round_trip: link.round_trip as f32,
            loss: link.loss as f32,
            longest_silence: link.longest_silence as f32,
            move_rate: link.move_rate as f32,
        }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.round_trip > 0.0 {
            write!(out, "{} round trip, ", milliseconds(self.round_trip.into()))?;
        }
        write!(out, "{} loss, ", percent(self.loss.into()))?;
        if self.longest_silence > 0.0 {
            write!(out, "longest silence {}, ", milliseconds(self.longest_silence.into()))?;
        }
        write!(out, "{:.0} moves a second", self.move_rate)
    }
}

/// Where a case stands, or what was decided on an incident.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State(pub(crate) CaseState);

impl State {
    /// Whether review found that the player was not to blame.
    pub(crate) fn clears(self) -> bool {
        matches!(self.0, CaseState::Dismissed | CaseState::GameBug | CaseState::Overturned)
    }
}

/// As the database has it, such as "in_review".
pub fn state_label(state: CaseState) -> String {
    state.as_str_name().trim_start_matches("CASE_STATE_").to_lowercase()
}

/// Whether a case has left the queue unread, because none of its incidents stands any longer.
pub fn is_dormant(case: &v1::Case) -> bool {
    case.state() == CaseState::New && case.incidents == 0
}

impl Serialize for State {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&state_label(self.0))
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self.0 {
            CaseState::Unspecified => "in a state that this version does not know",
            CaseState::New => "awaiting review",
            CaseState::InReview => "in review",
            CaseState::Confirmed => "confirmed",
            CaseState::Dismissed => "dismissed",
            CaseState::GameBug => "put down to a game bug",
            CaseState::Appealed => "under appeal",
            CaseState::Upheld => "upheld on appeal",
            CaseState::Overturned => "overturned on appeal",
        })
    }
}

/// What an audit report adds to an incident.
#[derive(Clone, Copy, Serialize)]
pub(crate) struct Context {
    /// With its match and player, it identifies the incident.
    pub(crate) number: u32,
    pub(crate) network: Option<Link>,
    pub(crate) decision: Option<State>,
}

/// Finds an incident's context.
pub(crate) struct Contexts<'a>(HashMap<(&'a str, u32), &'a v1::IncidentContext>);

impl<'a> Contexts<'a> {
    pub(crate) fn new(audit: &'a v1::GetAuditResponse) -> Self {
        Self(audit.incidents.iter().map(|it| ((&*it.match_id, it.number), it)).collect())
    }

    pub(crate) fn of(&self, incident: &v1::Incident) -> Context {
        let found = self.0.get(&(&*incident.match_id, incident.number));
        let decision = found.map(|it| it.decision()).filter(|&it| it != CaseState::Unspecified);
        Context {
            number: incident.number,
            network: found.and_then(|it| it.network).map(Link::from),
            decision: decision.map(State),
        }
    }
}

/// A case in brief. It names nobody.
#[derive(Serialize)]
pub(crate) struct Case {
    pub(crate) state: State,
    pub(crate) change_time: Option<String>,
    #[serde(skip)]
    pub(crate) is_dormant: bool,
}

impl From<&v1::Case> for Case {
    fn from(case: &v1::Case) -> Self {
        Self {
            state: State(case.state()),
            change_time: case.change_time.and_then(utc),
            is_dormant: is_dormant(case),
        }
    }
}

/// A player's part in one match.
#[derive(Serialize)]
pub struct MatchPlayed {
    /// The sender's name for the match.
    pub match_id: String,
    pub(crate) level: String,
    pub(crate) build: String,
    pub(crate) start_time: Option<String>,
    pub(crate) play_time: f64,
    /// Of the player's moves.
    pub verdicts: Verdicts,
    pub(crate) incident_count: u64,
}

impl From<v1::MatchPlayed> for MatchPlayed {
    fn from(played: v1::MatchPlayed) -> Self {
        Self {
            match_id: played.match_id,
            level: played.level,
            build: played.build,
            start_time: played.start_time.and_then(utc),
            play_time: played.play_time,
            verdicts: played.verdicts.into(),
            incident_count: played.incident_count,
        }
    }
}
