//! What the bot gained, from the track of the game server's pawn and the character's settings alone.

use surefoot_sim::{DVec3, MovementSettings};

use super::sites::Wall;

/// The game server's pawn at one moment.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sample {
    /// Real time since the spawn, in seconds.
    pub(super) time: f64,
    /// In cm.
    pub(super) location: DVec3,
}

/// In cm/s.
pub(super) fn top_speed() -> f64 {
    MovementSettings::default().max_walk_speed.into()
}

/// In cm/s².
pub(super) fn gravity() -> f64 {
    MovementSettings::default().gravity().into()
}

/// How high a legal jump goes, in cm.
pub(super) fn jump_height() -> f64 {
    f64::from(MovementSettings::default().jump_z_velocity).powi(2) / (2.0 * gravity())
}

/// Its lead over a run from rest at top speed, as a share of that run.
///
/// Only the straight line between two claims counts, since a legal player could have taken that.
pub(super) fn lead(track: &[Sample]) -> f64 {
    let chord = |pair: &[Sample]| (pair[1].location - pair[0].location).truncate().length();
    let acceleration = f64::from(MovementSettings::default().max_acceleration);
    let seconds = track.last().map_or(0.0, |it| it.time);
    let legal = top_speed() * (seconds - top_speed() / (2.0 * acceleration));
    track.windows(2).map(chord).sum::<f64>() / legal - 1.0
}

/// How far it got above the height `legal`, in cm.
pub(super) fn height_over(track: &[Sample], legal: f64) -> f64 {
    track.iter().map(|it| it.location.z - legal).fold(f64::NEG_INFINITY, f64::max)
}

/// Whether it came out behind `wall`, and crossed it between two claims with no time to run round.
pub(super) fn passes(track: &[Sample], wall: &Wall) -> bool {
    let depth = |location: DVec3| (wall.face - location).dot(wall.normal);
    let crosses = |pair: &[Sample]| {
        depth(pair[0].location) < 0.0
            && depth(pair[1].location) >= 0.0
            && top_speed() * (pair[1].time - pair[0].time) < 2.0 * wall.half_width
    };
    let is_behind = track.last().is_some_and(|it| depth(it.location) > depth(wall.behind) / 2.0);
    is_behind && track.windows(2).any(crosses)
}
