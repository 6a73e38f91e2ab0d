//! Episodes as they are packed into the row of their minute. The view `all_episodes` unpacks them.

use std::collections::HashMap;

use surefoot_judge::{Cause, Episode};
use surefoot_sim::Mode;

use super::writing::literal;
use crate::server::time::Time;

/// In the view's order, which is fixed. A new cause is added to both.
const CAUSES: [Cause; 9] = [
    Cause::Unknown,
    Cause::PacketLoss,
    Cause::ServerImpulse,
    Cause::ParameterChange,
    Cause::Base,
    Cause::PawnContact,
    Cause::RootMotion,
    Cause::Ability,
    Cause::Geometry,
];

#[derive(Debug, PartialEq)]
pub(in crate::server) struct EpisodeRow {
    pub(in crate::server) ended_at: Time,
    pub(in crate::server) episode: Episode,
}

/// The episodes that one player had in one minute.
#[derive(Debug, Default)]
pub(super) struct Packed {
    counts: Vec<i32>,
    measures: Vec<f32>,
}

/// By player and minute.
pub(super) fn pack(rows: &[EpisodeRow]) -> HashMap<(&str, Time), Packed> {
    let mut all = HashMap::<_, Packed>::new();
    for EpisodeRow { ended_at, episode } in rows {
        let packed = all.entry((&*episode.player, ended_at.floor_to_minute())).or_default();
        let &Episode { number, moves, size, location, from, to, .. } = episode;
        let (number, moves) = (number.cast_signed(), moves.cast_signed());
        packed.counts.extend([ended_at.micros_into_minute(), number, moves, kind(episode)]);
        let lengths = [size, location.x, location.y, location.z].map(|cm| cm as f32);
        packed.measures.extend(lengths.into_iter().chain([from, to]));
    }
    all
}

fn kind(episode: &Episode) -> i32 {
    let cause = CAUSES.iter().position(|&it| it == episode.cause).unwrap_or(0) as i32;
    let mode = match episode.mode {
        Mode::None => 0,
        Mode::Walking => 1,
        Mode::NavWalking => 2,
        Mode::Falling => 3,
        Mode::Swimming => 4,
        Mode::Flying => 5,
        Mode::Custom(number) => 16 + i32::from(number),
    };
    i32::from(episode.snapped) + 2 * cause + 256 * mode
}

impl Packed {
    pub(super) fn counts(&self) -> String {
        literal(&self.counts)
    }

    pub(super) fn measures(&self) -> String {
        literal(&self.measures)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_cause_has_a_code() {
        assert!(Cause::ALL.iter().all(|cause| CAUSES.contains(cause)));
    }
}
