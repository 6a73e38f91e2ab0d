//! One player in one match: their clock and their pawn.

mod moves;
mod released;
mod unknown_base;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_sim::{
    Bodies, Body, BodyId, Character, Effect, Level, MovementOverrides, SettingsError, Surroundings,
};

use self::released::PawnV1;
use self::unknown_base::ShownPose;
use crate::advantage::Distances;
use crate::link::Link;
use crate::pawn::{BodyChange, Learnt, Pawn};
use crate::record::Record;
use crate::rules::clock::Clock;
use crate::rules::timestamp::Timestamps;
use crate::rules::unknown_base::UnknownBase;
use crate::solo::{Sight, Totals};
use crate::timeline::Timeline;
use crate::tolerance::IN_FLIGHT;
use crate::{Profile, Reason, ServerEvent};

/// What is known of a player while they are in the match.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Tracking {
    timeline: Timeline,
    clock: Clock,
    timestamps: Timestamps,
    #[serde(flatten)]
    pub(crate) link: Link,
    #[serde(rename = "tracked_pawn")]
    pawn: Option<Pawn>,
    #[serde(rename = "pawn", skip_serializing_if = "Option::is_none")]
    pawn_v1: Option<Box<PawnV1>>,
    unknown_base: UnknownBase,
    shown_pose: Option<ShownPose>,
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
    #[serde(rename = "blind_spell")]
    unseen_event: Option<(Reason, f32)>,
    /// What the server has changed in their pawn's settings.
    overrides: Option<Box<MovementOverrides>>,
    #[serde(rename = "strayed")]
    distances: Distances,
    /// Whether the server has reported an outcome for them, and a spawn.
    has_outcomes: bool,
    has_spawned: bool,
}

#[derive(Debug)]
pub(crate) struct Session {
    pub(crate) tracking: Tracking,
    /// As they joined with it, and with the overrides.
    joined_with: Arc<Profile>,
    profile: Arc<Profile>,
    world: Option<Surroundings>,
}

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) record: Record,
    /// `None` once they have left.
    pub(crate) session: Option<Box<Session>>,
}

impl Player {
    /// Their part of a checkpoint.
    pub(crate) fn saved(&self) -> (Record, Option<Tracking>) {
        (self.record.clone(), self.session.as_ref().map(|session| session.tracking.clone()))
    }
}

impl Default for Tracking {
    fn default() -> Self {
        Self {
            timeline: Timeline::default(),
            clock: Clock::default(),
            link: Link::default(),
            pawn: None,
            pawn_v1: None,
            unknown_base: UnknownBase::default(),
            shown_pose: None,
            timestamp: 0.0,
            standing: Some(Reason::Joining),
            suspended: false,
            body: None,
            unseen_gravity: false,
            unseen_event: None,
            timestamps: Timestamps::default(),
            overrides: None,
            distances: Distances::default(),
            has_outcomes: false,
            has_spawned: false,
        }
    }
}

impl Session {
    pub(crate) fn new(
        mut tracking: Tracking,
        profile: Arc<Profile>,
        level: Option<&Arc<Level>>,
    ) -> Self {
        let mut world = level.cloned().map(Surroundings::new);
        world.iter_mut().for_each(|world| world.set_own_body(tracking.body));
        let current = overridden(&profile, tracking.overrides.as_deref());
        let current = current.unwrap_or_else(|_| profile.clone());
        if let Some(stored) = tracking.pawn_v1.take() {
            tracking.pawn = Some(stored.take_up(current.character()));
            // A launch or a correction may have been on its way.
            tracking.unseen_event = Some((Reason::Joining, IN_FLIGHT));
        }
        Self { tracking, profile: current, joined_with: profile, world }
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

    pub(crate) fn sight(&self) -> Option<Sight<'_>> {
        let pawn = self.tracking.pawn.as_ref()?;
        let (client, server, claimed) = (pawn.on_client(), pawn.on_server(), pawn.location());
        Some(Sight {
            character: self.character(),
            client,
            server,
            claimed,
            body: self.tracking.body,
        })
    }

    pub(crate) fn totals(&self) -> Totals {
        let creep = self.tracking.pawn.as_ref().map(Pawn::crept).unwrap_or_default();
        Totals { clock: self.tracking.clock.total(), creep }
    }

    pub(crate) fn note_body_change(&mut self, change: &BodyChange) {
        self.tracking.pawn.iter_mut().for_each(|pawn| pawn.note_body_change(change));
    }

    pub(crate) fn note_pawn_leap(&mut self, id: BodyId) {
        self.tracking.pawn.iter_mut().for_each(|pawn| pawn.note_pawn_leap(id));
    }

    pub(crate) fn note_server_freeze(&mut self, seconds: f64) {
        self.tracking.clock.note_server_freeze(seconds);
    }

    pub(crate) fn set_profile(&mut self, profile: Arc<Profile>) {
        let current = overridden(&profile, self.tracking.overrides.as_deref());
        self.switch_to(current.unwrap_or_else(|_| profile.clone()));
        self.joined_with = profile;
    }

    fn switch_to(&mut self, profile: Arc<Profile>) {
        let changed = profile.settings() != self.profile.settings();
        if let Some(pawn) = self.tracking.pawn.as_mut().filter(|_| changed) {
            pawn.note_new_settings(self.profile.character(), profile.character());
        }
        self.profile = profile;
    }

    fn change_parameters(&mut self, changes: &MovementOverrides) -> Result<(), SettingsError> {
        let mut overrides = self.tracking.overrides.clone().unwrap_or_default();
        overrides.merge(changes);
        let changed = overridden(&self.joined_with, Some(&overrides));
        if changed.is_err() {
            self.tracking.unseen_event = Some((Reason::ProfileChanged, IN_FLIGHT));
        }
        self.switch_to(changed?);
        self.tracking.overrides = Some(overrides);
        Ok(())
    }

    /// Events are missing, so nothing that was known of the pawn can be relied on.
    pub(crate) fn lose_track(&mut self) {
        let tracking = &mut self.tracking;
        tracking.timeline.forget();
        tracking.pawn.iter_mut().for_each(Pawn::lose_track);
        tracking.standing = Some(Reason::Joining);
        // A launch or a correction may have been among them.
        tracking.unseen_event = Some((Reason::Gap, IN_FLIGHT));
    }

    pub(crate) fn apply(
        &mut self,
        event: &ServerEvent,
        learnt: &mut Learnt,
    ) -> Result<(), SettingsError> {
        match event {
            ServerEvent::Parameters(changes) => return self.change_parameters(changes),
            ServerEvent::Spawn { .. } => {
                (self.tracking.overrides, self.profile) = (None, self.joined_with.clone())
            }
            _ => {}
        }
        let Self { tracking, profile, world, .. } = self;
        let character = profile.character();
        match (event, &mut tracking.pawn, world) {
            (&ServerEvent::Spawn { location, yaw, body }, pawn, world) => {
                *pawn = world.as_mut().map(|world| {
                    world.set_own_body(body);
                    Pawn::spawned(
                        character,
                        world,
                        (location, yaw),
                        pawn.as_ref().map_or(*learnt, Pawn::learnt),
                    )
                });
                tracking.timeline.spawn();
                tracking.clock.spawn();
                tracking.has_spawned = true;
                (tracking.suspended, tracking.unseen_event) = (false, None);
                (tracking.body, tracking.unseen_gravity) = (body, false);
                tracking.standing = pawn.is_none().then_some(Reason::NoLevel);
            }
            (ServerEvent::Despawn, pawn, world) => {
                world.iter_mut().for_each(|world| world.set_own_body(None));
                *learnt = pawn.take().map_or(*learnt, |pawn| pawn.learnt());
                tracking.body = None;
                tracking.timeline.forget();
            }
            (&ServerEvent::TimeDilation(dilation), ..) => {
                tracking.clock.note_dilation_ended(tracking.timeline.dilation());
                tracking.timeline.set_dilation(dilation);
            }
            (&ServerEvent::RoundTrip(seconds), ..) => tracking.link.round_trip = Some(seconds),
            (
                &ServerEvent::CorrectionSent { location, velocity, mode, base, .. },
                Some(pawn),
                Some(world),
            ) => {
                pawn.note_correction(character, world, (location, base), (velocity, mode));
            }
            (ServerEvent::Suspend, ..) => tracking.suspended = true,
            (ServerEvent::Effect(effect), Some(pawn), Some(world)) => {
                tracking.unseen_gravity &= !matches!(effect, Effect::Gravity(_));
                pawn.apply(character, world, effect);
            }
            (ServerEvent::ForcedUpdate { seconds, outcome }, Some(pawn), Some(world)) => {
                pawn.force(
                    character,
                    world,
                    (tracking.timeline.last(), *seconds),
                    outcome.as_ref(),
                );
            }
            (&ServerEvent::ClientAuthority(trusted), Some(pawn), _) => pawn.set_trusted(trusted),
            (ServerEvent::Resume, ..) => {
                tracking.suspended = false;
                tracking.unseen_event = Some((Reason::Suspended, IN_FLIGHT));
            }
            // With no pawn yet to apply an effect to, all that can be done is to wait it out.
            (ServerEvent::Effect(effect), ..) => {
                tracking.unseen_event = Some((Reason::Joining, IN_FLIGHT));
                tracking.unseen_gravity |= matches!(effect, Effect::Gravity(_));
            }
            (
                ServerEvent::ForcedUpdate { .. }
                | ServerEvent::CorrectionSent { .. }
                | ServerEvent::ClientAuthority(_)
                | ServerEvent::Parameters(_),
                ..,
            ) => {}
        }
        Ok(())
    }

    fn character(&self) -> &Character {
        self.profile.character()
    }
}

fn overridden(
    profile: &Arc<Profile>,
    overrides: Option<&MovementOverrides>,
) -> Result<Arc<Profile>, SettingsError> {
    let Some(overrides) = overrides else { return Ok(profile.clone()) };
    Ok(Arc::new(profile.character().overridden(overrides)?.into()))
}
