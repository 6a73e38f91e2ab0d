//! Finds the spots of a level at which failures gather.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use surefoot_sim::DVec3;

use super::trail::{CELL_SIZE, Cell};
use super::weighing::Case;

/// A fault explains incidents that went this many times as far as the median one at its spot, and
/// any within the least distance, in cm. A cheat that is only switched on there goes further.
const SPREAD_FACTOR: f64 = 2.0;
const LEAST_SPREAD: f64 = 1_000.0;

/// Colluders choose the median, so no fault explains an incident that went further, in cm.
const MOST_SPREAD: f64 = 5_000.0;

/// An incident that a level fault could explain, or a step of the server's that the level cannot.
#[derive(Debug)]
pub(in crate::server) struct Failure {
    pub(in crate::server) player: String,
    pub(in crate::server) match_key: i64,
    pub(in crate::server) location: DVec3,
    /// In cm.
    pub(in crate::server) spread: f64,
    /// Whether the server's own outcome disagreed with the reference too.
    pub(in crate::server) backed: bool,
}

/// The eight cells that meet at one corner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::server) struct Spot([i32; 3]);

impl Spot {
    /// In cm.
    pub(in crate::server) const HALF_EXTENT: f64 = CELL_SIZE;

    /// The spot whose centre is nearest, which leaves at least half a cell on every side.
    pub(in crate::server) fn around(location: DVec3) -> Self {
        Self(location.to_array().map(|cm| (cm / CELL_SIZE).round() as i32))
    }

    pub(in crate::server) fn centre(self) -> DVec3 {
        DVec3::from_array(self.0.map(f64::from)) * CELL_SIZE
    }

    pub(in crate::server) fn cells(self) -> [Cell; 8] {
        std::array::from_fn(|corner| {
            Cell(std::array::from_fn(|axis| {
                self.0[axis].saturating_sub(i32::from(corner >> axis & 1 == 1))
            }))
        })
    }
}

/// The failures on one level, by cell.
pub(super) struct FailureMap(BTreeMap<Cell, Vec<Failure>>);

impl FailureMap {
    pub(super) fn new(failures: Vec<Failure>) -> Self {
        let mut cells = BTreeMap::<_, Vec<_>>::new();
        for failure in failures {
            cells.entry(Cell::at(failure.location)).or_default().push(failure);
        }
        Self(cells)
    }

    /// Drops a spot's failures, so that they cannot raise a fault next to it.
    pub(super) fn forget(&mut self, spot: Spot) {
        for cell in spot.cells() {
            self.0.remove(&cell);
        }
    }

    /// Spots that would be faults if nobody else had passed, those with most players first.
    pub(super) fn crowded_spots(&self) -> Vec<Spot> {
        let spots = BTreeSet::from_iter(self.0.values().map(|failures| {
            let sum: DVec3 = failures.iter().map(|failure| failure.location).sum();
            Spot::around(sum / failures.len() as f64)
        }));
        let mut crowded = Vec::from_iter(spots.into_iter().filter_map(|spot| {
            let case = self.case(spot, &HashSet::new());
            case.is_plausible().then_some((std::cmp::Reverse(case.witnesses.len()), spot))
        }));
        crowded.sort();
        crowded.into_iter().map(|(_, spot)| spot).collect()
    }

    /// Whether a spot has a failure outside the `taken` cells.
    pub(super) fn adds_to(&self, spot: Spot, taken: &HashSet<Cell>) -> bool {
        spot.cells().iter().any(|cell| self.0.contains_key(cell) && !taken.contains(cell))
    }

    /// `passers` may include those who failed.
    pub(super) fn case(&self, spot: Spot, passers: &HashSet<String>) -> Case {
        let (mut case, max_spread) = (Case::default(), self.max_spread(spot));
        for failure in self.at(spot).filter(|failure| failure.spread <= max_spread) {
            let witness = case.witnesses.entry(failure.player.clone()).or_default();
            witness.matches.insert(failure.match_key);
            witness.backed |= failure.backed;
        }
        case.others = passers.iter().filter(|&it| !case.witnesses.contains_key(it)).count();
        case
    }

    /// How far an incident may go for a fault at `spot` to explain it, in cm.
    pub(super) fn max_spread(&self, spot: Spot) -> f64 {
        // Each player has one say, so that nobody can stretch it by failing often.
        let mut by_player = BTreeMap::<_, f64>::new();
        for Failure { player, spread, .. } in self.at(spot) {
            by_player.entry(player).and_modify(|it| *it = it.max(*spread)).or_insert(*spread);
        }
        let mut spreads = Vec::from_iter(by_player.into_values());
        spreads.sort_by(f64::total_cmp);
        let median = spreads.get(spreads.len() / 2).copied().unwrap_or_default();
        (median * SPREAD_FACTOR).clamp(LEAST_SPREAD, MOST_SPREAD)
    }

    fn at(&self, spot: Spot) -> impl Iterator<Item = &Failure> {
        spot.cells().into_iter().filter_map(|cell| self.0.get(&cell)).flatten()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failures_on_both_sides_of_a_cells_border_are_one_spot() {
        let failure = |n: i64| Failure {
            player: n.to_string(),
            match_key: 1,
            location: DVec3::new(
                -640.0 + 5.0 * n as f64,
                if n % 2 == 0 { 9.0 } else { -9.0 },
                90.0,
            ),
            spread: if n == 16 { 9_000.0 } else { 50.0 },
            backed: false,
        };
        let map = FailureMap::new((0..=16).map(failure).collect());

        let [spot] = map.crowded_spots()[..] else { panic!("{:?}", map.crowded_spots()) };
        assert_eq!(spot.centre(), DVec3::new(-600.0, 0.0, 0.0));
        // The one who went 90 m has not met the same thing as the others.
        assert_eq!(map.case(spot, &HashSet::new()).witnesses.len(), 16);
    }

    #[test]
    fn cheats_that_only_begin_at_a_spot_raise_no_fault_however_many_they_are() {
        let failure = |n: i64| Failure {
            player: n.to_string(),
            match_key: n,
            location: DVec3::ZERO,
            spread: 38_400.0,
            backed: false,
        };
        assert_eq!(FailureMap::new((0..20).map(failure).collect()).crowded_spots(), []);
    }
}
