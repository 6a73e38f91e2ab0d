//! Decides whether enough players have failed for the fault to be ours.

use std::collections::{BTreeMap, BTreeSet, HashSet};

/// One way for evidence to be enough.
struct Quorum {
    players: usize,
    matches: usize,
    /// Of those who were exposed.
    share: f64,
    /// Whether only players whom the server backs are counted.
    backed: bool,
}

const QUORUMS: [Quorum; 3] = [
    // More than a party of friends, and not all in one lobby. Most who pass a spot never touch
    // what is wrong with it, so the share is low, but it is far above that of cheaters.
    Quorum { players: 8, matches: 3, share: 0.2, backed: false },
    // A whole lobby.
    Quorum { players: 16, matches: 1, share: 0.2, backed: false },
    // A client cannot make the server's own physics disagree with the reference.
    Quorum { players: 4, matches: 1, share: 0.05, backed: true },
];

/// A wrong profile is wrong for nearly everybody who uses it.
pub(super) const PROFILE_SHARE: f64 = 0.5;

/// One player's failures at a spot or in a mode.
#[derive(Debug, Clone, Default)]
pub(in crate::server) struct Witness {
    pub(in crate::server) matches: BTreeSet<i64>,
    /// Whether the server's own outcome disagreed with the reference too.
    pub(in crate::server) backed: bool,
}

/// All that is known for and against one fault.
#[derive(Debug, Default)]
pub(in crate::server) struct Case {
    pub(in crate::server) witnesses: BTreeMap<String, Witness>,
    /// How many other players passed the spot or used the mode.
    pub(in crate::server) others: usize,
    /// The share that must fail, if it is more than the quorums ask.
    pub(super) least_share: f64,
}

/// Witnesses whose word does not count.
#[derive(Debug, Default)]
pub(in crate::server) struct Discounted {
    /// They have incidents that no fault explains.
    pub(in crate::server) offenders: HashSet<String>,
    /// They have upheld a fault of this level for as long as anybody may.
    pub(in crate::server) spent: HashSet<String>,
}

/// What the evidence says. See `FaultState` in the API.
#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "lowercase")]
pub(in crate::server) enum Finding {
    Suspected,
    Doubted,
    Cleared,
    Lapsed,
}

impl Case {
    /// Whether the witnesses are enough, if all are believed.
    pub(super) fn is_plausible(&self) -> bool {
        self.has_quorum(|_| true, self.witnesses.len() + self.others)
    }

    /// What a fault has become, or `None` if there was none and still is none.
    pub(super) fn weigh(&self, was: Option<Finding>, less: &Discounted) -> Option<Finding> {
        let is_credible = |player: &str| !less.offenders.contains(player);
        // An offender's failure says nothing either way.
        let exposed = self.witnesses.keys().filter(|it| is_credible(it)).count() + self.others;
        let finding = if self.has_quorum(|player| less.counts(player), exposed) {
            Finding::Suspected
        } else if was == Some(Finding::Lapsed) && !self.has_quorum(|_| true, self.witnesses.len()) {
            // Its evidence is ageing out of view, and what is left is no sample to clear it on.
            Finding::Lapsed
        } else if self.has_quorum(is_credible, exposed) {
            // Only spent witnesses uphold it. They can keep what was held, but win nothing new.
            return was.map(|was| if was == Finding::Suspected { Finding::Lapsed } else { was });
        } else if self.is_plausible() {
            Finding::Doubted
        } else if was? == Finding::Suspected && !self.is_contradicted() {
            Finding::Lapsed
        } else {
            Finding::Cleared
        };
        Some(finding)
    }

    /// The witnesses who count.
    pub(in crate::server) fn counted<'a>(
        &'a self,
        less: &'a Discounted,
    ) -> impl Iterator<Item = (&'a String, &'a Witness)> + Clone {
        self.witnesses.iter().filter(|(player, _)| less.counts(player))
    }

    /// Whether the share who failed is too low, rather than only their number.
    fn is_contradicted(&self) -> bool {
        let exposed = self.witnesses.len() + self.others;
        QUORUMS.iter().all(|quorum| {
            let heard = self.witnesses.values().filter(|it| it.backed || !quorum.backed);
            !self.has_share(quorum, heard.count(), exposed)
        })
    }

    fn has_quorum(&self, is_heard: impl Fn(&str) -> bool, exposed: usize) -> bool {
        QUORUMS.iter().any(|quorum| {
            let heard = (self.witnesses.iter())
                .filter(|(player, it)| is_heard(player) && (it.backed || !quorum.backed));
            let players = heard.clone().count();
            players >= quorum.players
                && self.has_share(quorum, players, exposed)
                && BTreeSet::from_iter(heard.flat_map(|(_, it)| &it.matches)).len()
                    >= quorum.matches
        })
    }

    fn has_share(&self, quorum: &Quorum, players: usize, exposed: usize) -> bool {
        players as f64 >= quorum.share.max(self.least_share) * exposed as f64
    }
}

impl Discounted {
    fn counts(&self, player: &str) -> bool {
        !self.offenders.contains(player) && !self.spent.contains(player)
    }
}

#[cfg(test)]
mod tests {
    use super::Finding::*;
    use super::*;

    fn case(players: i64, matches: i64, backed: bool, others: usize) -> Case {
        let witness = |n: i64| (n.to_string(), Witness { matches: [n % matches].into(), backed });
        Case { witnesses: (0..players).map(witness).collect(), others, least_share: 0.0 }
    }

    fn first(players: usize) -> HashSet<String> {
        (0..players).map(|n| n.to_string()).collect()
    }

    #[test]
    fn each_quorum_is_met_at_its_limits_and_not_below() {
        for (players, matches, backed, others, finding) in [
            (8, 3, false, 32, Some(Suspected)),
            (7, 3, false, 0, None),
            (8, 2, false, 0, None),
            (8, 3, false, 33, None),
            (16, 1, false, 0, Some(Suspected)),
            (15, 1, false, 0, None),
            (4, 1, true, 76, Some(Suspected)),
            (4, 1, true, 77, None),
            (3, 3, true, 0, None),
        ] {
            let case = case(players, matches, backed, others);
            assert_eq!(case.weigh(None, &Discounted::default()), finding, "{case:?}");
        }
    }

    #[test]
    fn offenders_neither_make_a_fault_nor_break_one() {
        let less = Discounted { offenders: first(50), ..Default::default() };
        assert_eq!(case(57, 5, false, 0).weigh(Some(Suspected), &less), Some(Doubted));
        assert_eq!(case(58, 5, false, 0).weigh(None, &less), Some(Suspected));
    }

    #[test]
    fn spent_witnesses_let_a_fault_lapse_and_can_start_no_other() {
        let less = Discounted { spent: first(20), ..Default::default() };
        let same_players = case(20, 5, false, 0);
        assert_eq!(same_players.weigh(Some(Suspected), &less), Some(Lapsed));
        assert_eq!(same_players.weigh(Some(Cleared), &less), Some(Cleared));
        assert_eq!(same_players.weigh(None, &less), None);
        assert_eq!(case(28, 5, false, 0).weigh(Some(Lapsed), &less), Some(Suspected));
    }

    #[test]
    fn a_fault_is_cleared_by_contrary_evidence_but_only_lapses_for_lack_of_any() {
        let nobody = Discounted::default();
        assert_eq!(case(8, 3, false, 100).weigh(Some(Suspected), &nobody), Some(Cleared));
        assert_eq!(case(0, 1, false, 0).weigh(Some(Suspected), &nobody), Some(Lapsed));
        assert_eq!(case(0, 1, false, 9).weigh(Some(Lapsed), &nobody), Some(Lapsed));
    }

    #[test]
    fn a_lapsed_fault_follows_the_evidence_while_its_witnesses_are_in_view() {
        let spent = Discounted { spent: first(8), ..Default::default() };
        assert_eq!(case(8, 3, false, 0).weigh(Some(Lapsed), &spent), Some(Lapsed));
        assert_eq!(case(8, 3, false, 100).weigh(Some(Lapsed), &spent), Some(Cleared));
        let offenders = Discounted { offenders: first(8), ..spent };
        assert_eq!(case(8, 3, false, 0).weigh(Some(Lapsed), &offenders), Some(Doubted));
    }
}
