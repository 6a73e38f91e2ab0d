//! The work that every controller is given.

use surefoot_sim::DVec3;

use crate::timing::medians;

/// In seconds.
pub(crate) const FRAME: f32 = 1.0 / 60.0;
/// Moves between two turns: 0.75 s.
const MOVES_PER_LEG: usize = 45;
pub(crate) const LEGS: usize = 8;

/// Six seconds of running, from a standing start.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Walk {
    /// The capsule's centre, in cm.
    pub(crate) start: DVec3,
    pub(crate) headings: [DVec3; LEGS],
}

impl Walk {
    /// The direction of each move.
    pub(crate) fn moves(&self) -> impl Iterator<Item = DVec3> {
        self.headings.into_iter().flat_map(|heading| [heading; MOVES_PER_LEG])
    }
}

pub(crate) trait Controller {
    fn walk(&mut self, walk: &Walk, tally: &mut Tally);
}

/// Shows that a controller did the work, and keeps the compiler from leaving it out.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub(crate) moves: u32,
    grounded: u32,
    /// Horizontal, in cm.
    distance: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, travel: DVec3, grounded: bool) {
        self.moves += 1;
        self.grounded += u32::from(grounded);
        self.distance += travel.truncate().length();
    }

    pub(crate) fn grounded_share(&self) -> f64 {
        f64::from(self.grounded) / f64::from(self.moves)
    }

    /// In cm/s.
    pub(crate) fn mean_speed(&self) -> f64 {
        self.distance / f64::from(self.moves) / f64::from(FRAME)
    }
}

/// Each controller's median time for one move in µs, and what its walkers did. They take turns, so
/// that a busy moment slows them all.
pub(crate) fn race<const N: usize>(
    mut controllers: [&mut dyn Controller; N],
    walks: &[Walk],
) -> [(f64, Tally); N] {
    let mut tallies = [Tally::default(); N];
    let seconds: [f64; N] = medians(|index| {
        tallies[index] = Tally::default();
        walks.iter().for_each(|walk| controllers[index].walk(walk, &mut tallies[index]));
    });
    std::array::from_fn(|at| (seconds[at] * 1e6 / f64::from(tallies[at].moves), tallies[at]))
}
