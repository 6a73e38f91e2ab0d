//! The player's correction rate beside those of players with like latency.

use std::fmt;

use serde::Serialize;
use surefoot_proto::v1;

use crate::document::{Bar, Plot};
use crate::wording::{counted, milliseconds, percent};

/// The fields of `PeerComparison`.
#[derive(Serialize)]
pub(super) struct Peers {
    round_trip: f64,
    min_round_trip: f64,
    max_round_trip: f64,
    players: u64,
    per_minute: f64,
    median_per_minute: f64,
    p90_per_minute: f64,
    rank: f64,
}

impl From<v1::PeerComparison> for Peers {
    fn from(peers: v1::PeerComparison) -> Self {
        Self {
            round_trip: peers.round_trip,
            min_round_trip: peers.min_round_trip,
            max_round_trip: peers.max_round_trip,
            players: peers.players,
            per_minute: peers.per_minute,
            median_per_minute: peers.median_per_minute,
            p90_per_minute: peers.p90_per_minute,
            rank: peers.rank,
        }
    }
}

impl Peers {
    pub(super) fn plot(&self) -> Option<Plot> {
        let bar = |label: &str, value, is_the_players| Bar {
            label: label.to_owned(),
            value,
            is_the_players,
        };
        let bars = vec![
            bar("This player", self.per_minute, true),
            bar("Peers' median", self.median_per_minute, false),
            bar("Peers' 90th percentile", self.p90_per_minute, false),
        ];
        let caption = "Corrections a minute, beside peers";
        bars.iter()
            .any(|bar| self.players > 0 && bar.value > 0.0)
            .then_some(Plot::Bars { caption, bars })
    }
}

impl fmt::Display for Peers {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [own, least, most] =
            [self.round_trip, self.min_round_trip, self.max_round_trip].map(milliseconds);
        let peers = counted(self.players, "other player");
        let Self { per_minute, median_per_minute: median, p90_per_minute: p90, .. } = self;
        match (self.players, self.round_trip > 0.0) {
            (0, _) => {
                return write!(out, "No other player with like latency was found to compare.");
            }
            (_, true) => {
                let range = if least == most { most } else { format!("{least} to {most}") };
                write!(out, "The player's mean round trip was {own}. Among {peers} at {range}")
            }
            (_, false) => write!(out, "No round trip was reported. Among {peers} with none"),
        }?;
        write!(
            out,
            ", the median was {median:.2} corrections a minute and the 90th percentile {p90:.2}. \
             The player's {per_minute:.2} is above the rate of {} of them.",
            percent(self.rank)
        )
    }
}
