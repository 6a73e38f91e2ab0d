//! All that reached one player during a stretch of a match.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_formats::canonical_profile;
use surefoot_judge::{Checkpoint, Effects, Judge, PlayerId, Verdict};
use surefoot_proto::v1::{self as wire, event::Kind};
use surefoot_runner::MatchConfig;
use surefoot_sim::{Body, BodyId, Bounds};

use crate::clip::{Clip, Step, StepKind, VERSION};
use crate::extraction::Change;
use crate::regions::{self, Regions};
use crate::solo::PawnChanges;
use crate::{Result, unreadable};

/// A pawn whose centre is further from a stride along any axis cannot bear on it, in cm. The judge
/// looks 5 m along each axis, to a capsule's side.
const NEAR_PAWN: f64 = 700.0;

/// The most pawns that one move keeps, the nearest first.
const MOST_PAWNS: usize = 32;

/// A body that stays further from the player's path is left out, in cm.
pub(crate) const NEAR_BODY: f64 = 3_000.0;

pub(crate) struct Take {
    start: Checkpoint,
    profile: String,
    /// Each with the order of the event that it came with.
    steps: Vec<(usize, Step)>,
    /// The pawns that the steps so far have put around the player.
    pawns: BTreeMap<BodyId, Body>,
    /// Around the pawn before the event in hand.
    before: Option<Bounds>,
    path: Regions,
    bases: BTreeSet<BodyId>,
    /// The order of each incident's first violation.
    breaches: BTreeMap<u32, usize>,
}

impl Take {
    pub(crate) fn new(start: Checkpoint, profile: &str) -> Self {
        let (steps, pawns, before, path, bases, breaches) = Default::default();
        Self { start, profile: profile.to_owned(), steps, pawns, before, path, bases, breaches }
    }

    pub(crate) fn note_freeze(&mut self, order: usize, seconds: f64) {
        self.steps.push((order, Step::of(StepKind::Freeze(seconds))));
    }

    pub(crate) fn look_before(&mut self, judge: &Judge, player: Option<PlayerId>) {
        self.before = player.and_then(|id| judge.sight(id)).as_ref().map(regions::around);
    }

    /// Call it after the player's event, when it is known where that led. It has moved nobody else.
    pub(crate) fn note_pawns(
        &mut self,
        order: usize,
        judge: &Judge,
        player: PlayerId,
        base: Option<BodyId>,
    ) -> Result<()> {
        self.bases.extend(base);
        let after = judge.sight(player).as_ref().map(regions::around);
        let Some(stride) = self.before.into_iter().chain(after).reduce(regions::merged) else {
            return Ok(());
        };
        self.path.add(stride);
        let distance = |(id, body): &(BodyId, Body)| {
            let gap = (stride.min - body.pose.location).max(body.pose.location - stride.max);
            if base == Some(*id) { 0.0 } else { gap.max_element().max(0.0) }
        };
        let others = judge.other_pawns(Some(player));
        let mut near = Vec::from_iter(others.filter(|it| distance(it) <= NEAR_PAWN));
        near.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        let near = BTreeMap::from_iter(near.into_iter().take(MOST_PAWNS));

        let gone = self.pawns.keys().filter(|id| !near.contains_key(id)).map(|&id| (id, None));
        let moved = near.iter().filter(|(id, body)| self.pawns.get(id) != Some(body));
        let changes: PawnChanges = gone.chain(moved.map(|(&id, &body)| (id, Some(body)))).collect();
        if !changes.is_empty() {
            let json = serde_json::to_string(&changes).map_err(unreadable)?;
            self.steps.push((order, Step::of(StepKind::Pawns(json))));
        }
        self.pawns = near;
        Ok(())
    }

    pub(crate) fn note_event(
        &mut self,
        order: usize,
        event: wire::Event,
        verdict: Option<Verdict>,
    ) {
        let mut step = Step::of(StepKind::Event(Box::new(event)));
        verdict.into_iter().for_each(|verdict| step.record(verdict));
        self.steps.push((order, step));
    }

    /// The latest event broke a rule, and incident `number` has begun or grown.
    pub(crate) fn note_breach(&mut self, number: u32) {
        if let Some(&(order, _)) = self.steps.last() {
            self.breaches.entry(number).or_insert(order);
        }
    }

    /// The whole stretch, as a clip of incident `number` that has yet to be trimmed.
    pub(crate) fn to_clip(
        &self,
        config: &MatchConfig,
        player: &str,
        number: u32,
        changes: &[Change],
    ) -> Result<Clip> {
        let is_near = |bounds: &Bounds| self.path.is_within(NEAR_BODY, *bounds);
        let mut bodies = self.bases.clone();
        for (id, places) in changes.iter().filter_map(|change| change.body) {
            bodies.extend(places.iter().flatten().any(is_near).then_some(id));
        }
        let changes = (changes.iter())
            .filter(|change| change.body.is_none_or(|(id, _)| bodies.contains(&id)))
            .map(|it| (it.order, Step::of(StepKind::Event(Box::new(it.event.clone())))));
        let mut steps = Vec::from_iter(self.steps.iter().cloned().chain(changes));
        steps.sort_by_key(|&(order, _)| order);

        let breach = self.breaches.get(&number);
        let breach = steps.iter().rposition(|(order, _)| Some(order) == breach);
        let steps = Vec::from_iter(steps.into_iter().map(|(_, step)| step));
        Ok(Clip {
            version: VERSION,
            validator: env!("CARGO_PKG_VERSION").to_owned(),
            player: player.to_owned(),
            reports_all_effects: config.effects == Effects::Reported,
            profiles: self.profiles(config, &steps)?,
            profile: self.profile.clone(),
            start: serde_json::to_string(&self.start).map_err(unreadable)?,
            breach: breach.ok_or_else(|| unreadable("the incident did not come again"))? as u32,
            steps,
            incident: String::new(),
        })
    }

    fn profiles(&self, config: &MatchConfig, steps: &[Step]) -> Result<BTreeMap<String, String>> {
        let joined = steps.iter().filter_map(|step| match &step.event()?.kind {
            Some(Kind::Join(join)) => Some(&join.profile),
            _ => None,
        });
        let names = BTreeSet::from_iter(joined.chain([&self.profile]));
        (names.into_iter().filter_map(|name| Some((name, config.profile(name)?))))
            .map(|(name, it)| Ok((name.clone(), canonical_profile(&it).map_err(unreadable)?)))
            .collect()
    }
}
