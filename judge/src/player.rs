//! One player in one match: their clock and their pawn.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Bodies, Body, BodyId, Bounds, Effect, Level, Surroundings, is_in_world};

use crate::allowance::{IN_FLIGHT, Origin};
use crate::pawn::{Assessment, Pawn, Scene};
use crate::record::Record;
use crate::replay::Claim;
use crate::rules::clock::Clock;
use crate::rules::{Breach, input, timestamp};
use crate::timeline::{Interval, Timeline, Timing};
use crate::{
    ClientMove, Effects, Findings, Judgement, MoveKind, Profile, Reason, ServerEvent, Verdict,
};

/// The most play time that one move adds, in seconds. A longer gap was not spent playing.
const LONGEST_PLAYED: f32 = 10.0;

/// A claim this near to a new pawn is not one of the pawn before it, in cm.
const SAME_PAWN: f64 = 100.0;

/// What is known of a player while they are in the match.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracking {
    timeline: Timeline,
    clock: Clock,
    pawn: Option<Pawn>,
    /// The last timestamp that a clock could show, in seconds.
    timestamp: f32,
    /// Why the last claim was unverified. Moves that claim nothing share its standing.
    standing: Option<Reason>,
    suspended: bool,
    /// The id under which their pawn blocks others.
    pub(crate) body: Option<BodyId>,
    /// Set if the pawn's gravity was turned before it was first seen. The replay lacks that.
    unseen_gravity: bool,
    /// Why the client may be acting on something that was not seen, and for how many more seconds.
    blind_spell: Option<(Reason, f32)>,
}

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) tracking: Tracking,
    profile: Arc<Profile>,
    world: Option<Surroundings>,
}

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) record: Record,
    /// `None` once they have left.
    pub(crate) session: Option<Box<Session>>,
}

impl Default for Tracking {
    fn default() -> Self {
        Self {
            timeline: Timeline::default(),
            clock: Clock::default(),
            pawn: None,
            timestamp: 0.0,
            standing: Some(Reason::Joining),
            suspended: false,
            body: None,
            unseen_gravity: false,
            blind_spell: None,
        }
    }
}

impl Session {
    pub(crate) fn new(
        tracking: Tracking,
        profile: Arc<Profile>,
        level: Option<&Arc<Level>>,
    ) -> Self {
        let mut world = level.cloned().map(Surroundings::new);
        world.iter_mut().for_each(|world| world.set_own_body(tracking.body));
        Self { tracking, profile, world }
    }

    pub(crate) fn show(&mut self, bodies: Option<Arc<Bodies>>) {
        if let Some(world) = &mut self.world {
            world.set_bodies(bodies);
        }
    }

    /// The pawn as other pawns meet it on the server.
    pub(crate) fn body(&self) -> Option<Body> {
        let pawn = self.tracking.pawn.as_ref().filter(|_| !self.tracking.suspended)?;
        Some(self.profile.character().body_of(pawn.on_server()))
    }

    pub(crate) fn note_change_in(&mut self, region: &Bounds) {
        self.tracking.pawn.iter_mut().for_each(|pawn| pawn.note_change_in(region));
    }

    pub(crate) fn set_profile(&mut self, profile: Arc<Profile>) {
        let changed = profile.settings() != self.profile.settings();
        if let Some(pawn) = self.tracking.pawn.as_mut().filter(|_| changed) {
            pawn.note_profile_change();
        }
        self.profile = profile;
    }

    /// Events are missing, so nothing that was known of the pawn can be relied on.
    pub(crate) fn lose_track(&mut self) {
        let tracking = &mut self.tracking;
        tracking.timeline.forget();
        tracking.pawn.iter_mut().for_each(Pawn::lose_track);
        tracking.standing = Some(Reason::Joining);
        // A launch or a correction may have been among them.
        tracking.blind_spell = Some((Reason::Gap, IN_FLIGHT));
    }

    pub(crate) fn apply(&mut self, event: &ServerEvent) {
        let Self { tracking, profile, world } = self;
        let character = profile.character();
        match (event, &mut tracking.pawn, world) {
            (&ServerEvent::Spawn { location, yaw, body }, pawn, world) => {
                *pawn = world.as_mut().map(|world| {
                    world.set_own_body(body);
                    Pawn::spawned(character, world, location, yaw)
                });
                tracking.timeline.spawn();
                tracking.clock.restart(None);
                (tracking.suspended, tracking.blind_spell) = (false, None);
                (tracking.body, tracking.unseen_gravity) = (body, false);
                tracking.standing = pawn.is_none().then_some(Reason::NoLevel);
            }
            (ServerEvent::Despawn, pawn, _) => {
                (*pawn, tracking.body) = (None, None);
                tracking.timeline.forget();
            }
            (&ServerEvent::TimeDilation(dilation), ..) => {
                tracking.clock.note_dilation_ended(tracking.timeline.dilation());
                tracking.timeline.set_dilation(dilation);
            }
            (ServerEvent::Suspend, ..) => tracking.suspended = true,
            (ServerEvent::Effect(effect), Some(pawn), Some(world)) => {
                tracking.unseen_gravity &= !matches!(effect, Effect::Gravity(_));
                pawn.apply(character, world, effect);
            }
            (&ServerEvent::ForcedUpdate(seconds), Some(pawn), Some(world)) => {
                pawn.force(character, world, tracking.timeline.last(), seconds);
            }
            (&ServerEvent::ClientAuthority(trusted), Some(pawn), _) => pawn.set_trusted(trusted),
            (ServerEvent::Resume, ..) => {
                tracking.suspended = false;
                tracking.blind_spell = Some((Reason::Suspended, IN_FLIGHT));
            }
            // With no pawn yet to apply an effect to, all that can be done is to wait it out.
            (ServerEvent::Effect(effect), ..) => {
                tracking.blind_spell = Some((Reason::Joining, IN_FLIGHT));
                tracking.unseen_gravity |= matches!(effect, Effect::Gravity(_));
            }
            _ => {}
        }
    }

    pub(crate) fn judge(
        &mut self,
        record: &mut Record,
        received: &ClientMove<'_>,
        effects: Effects,
        out: &mut Findings,
    ) -> Judgement {
        let last_location = self.tracking.pawn.as_ref().map(Pawn::location);
        let is_at_pawn = last_location
            .zip(received.location)
            .is_some_and(|(last, claimed)| last.distance(claimed) < SAME_PAWN);
        let timing =
            self.tracking.timeline.admit(received, &self.profile.settings().network, is_at_pawn);
        if !matches!(timing, Timing::Impossible) {
            self.tracking.timestamp = received.timestamp;
        }
        let now = self.tracking.timestamp;
        let origin = Origin { timestamp: now, location: last_location };
        let mut breaches: Vec<Breach> = input::check(origin, received).into_iter().collect();
        let received = &input::believable(received);

        let mut played = 0.0;
        let assessment = match timing {
            Timing::Impossible => {
                breaches.push(timestamp::impossible(origin, received.timestamp));
                None
            }
            Timing::Resent => None,
            Timing::Stray => {
                self.tracking.standing = Some(Reason::Gap);
                None
            }
            Timing::First => {
                self.tracking.clock.restart(received.server_time.filter(|time| time.is_finite()));
                self.tracking.pawn.iter_mut().for_each(Pawn::lose_track);
                self.tracking.standing = Some(Reason::Joining);
                self.assess(received)
            }
            Timing::Accepted(interval) => {
                played = interval.elapsed.min(LONGEST_PLAYED);
                record.incidents.age(played, &mut out.incidents);
                record.episodes.age(played, &mut out.episodes);
                breaches.extend(self.advance(origin, received, &interval));
                self.assess(received)
            }
        };

        let mut judgement = Judgement { played, ..Judgement::new(Verdict::Clean) };
        if let Some(mut assessment) = assessment {
            self.tracking.standing = assessment.unverified;
            record.keep_episode(now, &assessment, out);
            judgement.error = assessment.error as f32;
            if let Some(mismatch) = assessment.mismatch {
                judgement.verdict =
                    Verdict::Desync(record.episodes.cause().unwrap_or(mismatch.cause));
            }
            breaches.append(&mut assessment.breaches);
        }
        if let Some(reason) = self.tracking.standing {
            judgement.verdict = Verdict::Unverified(reason);
        }

        let mut violated = None;
        for breach in breaches {
            if effects == Effects::Unreported && breach.effect_could_explain {
                judgement.verdict = Verdict::Unverified(Reason::EffectsUnreported);
            } else {
                violated = violated.or(Some(record.incidents.record(&record.name, now, breach)));
            }
        }
        judgement.verdict = violated.map_or(judgement.verdict, Verdict::Violation);
        judgement
    }

    /// Lets an accepted move's time pass, on the clock and for the pawn.
    fn advance(
        &mut self,
        origin: Origin,
        received: &ClientMove<'_>,
        interval: &Interval,
    ) -> Option<Breach> {
        let Tracking { timeline, clock, pawn, blind_spell, .. } = &mut self.tracking;
        *blind_spell = blind_spell
            .map(|(reason, left)| (reason, left - interval.delta))
            .filter(|&(_, left)| left > 0.0);
        if let (Some(pawn), Some(world)) = (pawn, &mut self.world) {
            let silence = clock.silence(received.server_time);
            pawn.step(self.profile.character(), world, received, interval, silence);
        }
        clock.check(origin, (received.kind, received.server_time), interval, timeline.dilation())
    }

    /// Tests the move's claim. `None` for a move whose claim the engine does not check.
    fn assess(&mut self, received: &ClientMove<'_>) -> Option<Assessment> {
        let tracking = &mut self.tracking;
        let Some(world) = &mut self.world else {
            tracking.standing = Some(Reason::NoLevel);
            return None;
        };
        if received.kind != MoveKind::New {
            return None;
        }
        if received.location.is_none() {
            tracking.standing = Some(Reason::NoClaim);
            return None;
        }
        let Some(location) = received.world_location(world).filter(|&it| is_in_world(it)) else {
            // The base may take them anywhere, and let them go at any speed.
            tracking.standing = Some(Reason::UnknownBase);
            tracking.blind_spell = Some((Reason::UnknownBase, IN_FLIGHT));
            return None;
        };
        let character = self.profile.character();
        let suspended = tracking.suspended.then_some(Reason::Suspended);
        let excuse = (suspended.or(tracking.blind_spell.map(|(reason, _)| reason)))
            .or(tracking.unseen_gravity.then_some(Reason::NoEnvelope));
        let pawn =
            tracking.pawn.get_or_insert_with(|| Pawn::first_seen(character, world, location));
        let claim = Claim { location, mode: received.mode };
        Some(pawn.assess(&mut Scene { character, world, received, claim, excuse }))
    }
}
