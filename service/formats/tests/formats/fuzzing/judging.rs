//! The promises of the judge, whatever a match holds.

use std::collections::BTreeMap;
use std::sync::Arc;

use surefoot_formats::Action;
use surefoot_judge::{
    Checkpoint, ClientMove, CustomData, Effects, Findings, Judge, Judgement, PlayerId, Profile,
};
use surefoot_sim::{DVec3, Level};

use super::seeds::{ATHLETE, YARD};

/// A slot, and what happened.
pub(super) type Step = (u32, Action);

/// What a match is played with.
pub(super) struct Stage {
    pub(super) level: Option<Arc<Level>>,
    pub(super) profile: Arc<Profile>,
    pub(super) effects: Effects,
}

impl Stage {
    pub(super) fn yard() -> Self {
        Self { level: Some(YARD.clone()), profile: ATHLETE.clone(), effects: Effects::Reported }
    }

    /// Judges `steps`, and those from `cut` on once more from a stored checkpoint. Both must end
    /// alike. Returns how many moves were judged.
    pub(super) fn judge(&self, steps: &[Step], cut: usize) -> usize {
        let (before, after) = steps.split_at(cut);
        let mut judge = Judge::new(self.level.clone(), self.effects);
        let mut slots = BTreeMap::new();
        let (early, _) = self.play(&mut judge, &mut slots, before);

        let profile_of = |_: &str| Some(self.profile.clone());
        let mut resumed =
            Judge::resume(self.level.clone(), self.effects, stored(&judge), profile_of).unwrap();
        let late = self.play(&mut judge, &mut slots.clone(), after);
        assert_eq!(self.play(&mut resumed, &mut slots, after), late, "resumed at {cut}");
        assert_eq!(resumed.checkpoint(), stored(&judge), "resumed at {cut}");

        judge.finish();
        assert_storable(&judge.take_findings());
        early.len() + late.0.len()
    }

    /// Leaves out what the service would refuse for its slot.
    fn play(
        &self,
        judge: &mut Judge,
        slots: &mut BTreeMap<u32, PlayerId>,
        steps: &[Step],
    ) -> (Vec<Judgement>, Findings) {
        let mut judgements = Vec::new();
        for (slot, action) in steps {
            match (action, slots.get(slot).copied()) {
                (Action::Join { player, .. }, seated) => {
                    let present =
                        judge.player_id(player).filter(|id| slots.values().any(|it| it == id));
                    if present == seated {
                        slots.insert(*slot, judge.join(player, self.profile.clone()));
                    }
                }
                (Action::World(event), _) => judge.world_event(event),
                (_, None) => {}
                (Action::Leave, Some(player)) => {
                    judge.leave(player);
                    slots.remove(slot);
                }
                (Action::Server(event), Some(player)) => judge.server_event(player, event),
                (Action::Move(bare, custom), Some(player)) => {
                    let custom: Vec<_> = custom
                        .iter()
                        .map(|(name, value)| CustomData { name, value: *value })
                        .collect();
                    let mut received: ClientMove<'_> = *bare;
                    received.custom = &custom;
                    judgements.push(judge.judge_move(player, &received));
                }
                (other, _) => panic!("the fuzzer does not know {other:?}"),
            }
        }
        judgements.iter().for_each(assert_finite_judgement);
        let findings = judge.take_findings();
        assert_storable(&findings);
        judge.take_warnings();
        (judgements, findings)
    }
}

/// A judge's checkpoint, as it comes back from the database.
fn stored(judge: &Judge) -> Checkpoint {
    let checkpoint = judge.checkpoint();
    let json = serde_json::to_string(&checkpoint).unwrap();
    let read =
        serde_json::from_str(&json).unwrap_or_else(|error| panic!("{error}: {checkpoint:?}"));
    assert_eq!(checkpoint, read, "JSON changed the checkpoint");
    read
}

fn assert_finite_judgement(judgement: &Judgement) {
    let disagreement = judgement.agreement.map_or(0.0, |agreement| agreement.error);
    let amounts = [judgement.error, judgement.played, disagreement];
    assert!(amounts.iter().all(|amount| (0.0..=f32::MAX).contains(amount)), "{judgement:?}");
    assert!(judgement.location.is_none_or(DVec3::is_finite), "{judgement:?}");
}

fn assert_storable(findings: &Findings) {
    for it in &findings.incidents {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
        assert!(it.measured.is_finite() && it.limit.is_finite(), "{it:?}");
        assert!(it.location.is_none_or(DVec3::is_finite), "{it:?}");
        assert!(!it.summary.contains('\0'), "Postgres cannot store {it:?}");
        if let Some(worth) = &it.advantage {
            assert!(worth.attempted.is_finite(), "{it:?}");
            assert!((0.0..=worth.attempted).contains(&worth.gained), "{it:?}");
        }
    }
    for it in &findings.episodes {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
        assert!(it.size.is_finite() && it.location.is_finite(), "{it:?}");
    }
    for it in &findings.notes {
        assert!(it.from.is_finite() && it.to.is_finite(), "{it:?}");
    }
}
