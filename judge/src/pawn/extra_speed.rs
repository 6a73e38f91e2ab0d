//! What gives a pawn speed besides its legs and its modes: root motion, forces, flight, water, the
//! slide and the grapple. Each widens the bounds of the reach test while it may be acting.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, CustomData, DVec3, Mode, Surroundings, WallRunLaw};

use super::SinceClaim;
use super::claim::ClaimContext;
use super::recent::{Event, Recent};
use crate::link::Delays;
use crate::reach::{MovementLimits, Reach, envelope_of};
use crate::rules::ability::is_real_anchor;
use crate::timeline::Interval;
use crate::tolerance::{IN_FLIGHT, LONGEST_SEGMENT};
use crate::tracks::Tracks;
use crate::{ClientMove, MoveKind};

/// Lost moves that span this long could have held the start of an ability, in seconds.
const HIDES_ABILITY: f32 = 0.06;

/// These could have held all of one, so that no claim names its mode, in seconds.
const HIDES_WHOLE_ABILITY: f32 = 0.18;

/// For how long flight or water may still show where no correction or effect is on its way, in seconds.
const FREE_MOTION_LINGERS: f32 = 0.2;

/// Speed that gravity adds to a grapple's between two of its pulls, in cm/s.
const SWING: f64 = 150.0;

/// The abilities with no mode whose bounds are known here.
const BOUNDED: [&str; 4] = ["sprint", "slide", "double_jump", "grapple"];

/// Speeds are in cm/s, and times in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct ExtraSpeed {
    root_motion: f64,
    /// Whether root motion adds to the pawn's own velocity.
    is_root_motion_added: bool,
    free_motion: f64,
    /// What waits for the next move: an animation's distance in cm, and a force's cm/s².
    animation: f64,
    force: DVec3,
    /// Whether a move since the last claim could have been part of a slide.
    may_slide: bool,
    was_sliding: bool,
    /// Until the next slide that a key may start, and the next that lost moves may have held.
    #[serde(default)]
    slide_waits: [f32; 2],
    /// For how long the grapple has had to explain the claims since the pawn last stood.
    grappled: f64,
    /// The last anchor that was named since the last claim.
    anchor: Option<DVec3>,
    /// The same before that claim. Lost moves may have gone on pulling towards it.
    #[serde(default)]
    earlier_anchor: Option<DVec3>,
    /// Whether the last claim named its mode.
    names_modes: bool,
}

fn could_hide(interval: &Interval, seconds: f32) -> bool {
    interval.lossy && interval.elapsed > seconds
}

impl ExtraSpeed {
    pub(super) fn expect_force(&mut self, acceleration: DVec3) {
        self.force += acceleration;
    }

    pub(super) fn expect_animation(&mut self, distance: f64) {
        self.animation += distance;
    }

    pub(super) fn expect_root_motion(&mut self, speed: f64, is_added: bool) {
        self.root_motion = self.root_motion.max(speed);
        self.is_root_motion_added |= is_added;
    }

    pub(super) fn take_slide(&mut self) -> bool {
        std::mem::take(&mut self.may_slide)
    }

    /// Takes note of what either track is doing after a move, and of what the client asked for.
    pub(super) fn observe(
        &mut self,
        character: &Character,
        tracks: &Tracks,
        recent: &mut Recent,
        sent: &ClientMove<'_>,
        interval: &Interval,
    ) {
        for track in tracks.both() {
            let is_strange = matches!(track.mode, Mode::NavWalking | Mode::None);
            recent.note_if(is_strange || track.custom_gravity().is_some(), Event::Unbounded);
            recent.note_if(track.has_root_motion(), Event::RootMotion);
            for (name, _) in character.active_abilities(track) {
                let is_bounded =
                    BOUNDED.contains(&name) || envelope_of(character, track.mode).is_some();
                recent.note_if(name != "sprint", Event::Ability);
                recent.note_if(!is_bounded, Event::Unbounded);
            }
        }
        if sent.kind == MoveKind::New {
            self.names_modes = sent.mode.is_some();
        }
        // The client may be granted what it asks for where neither track is. Its mode would say so.
        let hides = could_hide(interval, HIDES_ABILITY);
        for ability in character.abilities() {
            if hides || ability.is_wished_for(&sent.input, sent.custom) {
                recent.note(Event::AbilityRequest);
                let mode = ability.custom_mode().map(Mode::Custom);
                let is_bounded = match mode.and_then(|mode| envelope_of(character, mode)) {
                    Some(_) => self.names_modes || is_level_wall_run(character, ability.name()),
                    None => BOUNDED.contains(&ability.name()),
                };
                recent.note_if(!is_bounded, Event::Unbounded);
            }
        }
        if let Some(grapple) = &character.settings().abilities.grapple {
            self.anchor =
                CustomData::find_vector(sent.custom, &grapple.anchor_data).or(self.anchor);
        }
    }

    /// Whether [`widen`](Self::widen) has anything to do in this move.
    pub(super) fn may_act(
        &mut self,
        character: &Character,
        recent: &Recent,
        interval: &Interval,
        delays: &Delays,
    ) -> bool {
        if !recent.has(Event::RootMotion, delays.deadline.max(IN_FLIGHT)) {
            (self.root_motion, self.is_root_motion_added) = (0.0, false);
        }
        self.root_motion + self.animation > 0.0
            || self.force != DVec3::ZERO
            || character.settings().abilities.slide.is_some()
            || could_hide(interval, HIDES_WHOLE_ABILITY)
    }

    pub(super) fn widen(
        &mut self,
        character: &Character,
        limits: &MovementLimits,
        tracks: &Tracks,
        reach: &mut Reach,
        sent: &ClientMove<'_>,
        interval: &Interval,
    ) {
        let (force, seconds) = (std::mem::take(&mut self.force), f64::from(interval.delta));
        if force != DVec3::ZERO {
            reach.expect_push(limits, force * seconds);
        }
        let animated = std::mem::take(&mut self.animation) / seconds.max(1e-3);
        self.root_motion = self.root_motion.max(animated);
        if self.root_motion > 0.0 {
            // A source that catches up after being blocked is as fast as the server found it to be.
            let on_server = if tracks.is_split() { tracks.server().velocity.length() } else { 0.0 };
            let own = if self.is_root_motion_added { limits.run_speed } else { 0.0 };
            reach.allow_any_way((self.root_motion + own).max(on_server));
        }
        if let Some(slide) = &character.settings().abilities.slide {
            let (hides, client) = (could_hide(interval, HIDES_ABILITY), tracks.client());
            let wanted =
                (hides || sent.input.has(slide.flag)) && client.is_granted(slide.grant.as_deref());
            self.slide_waits = self.slide_waits.map(|wait| (wait - interval.elapsed).max(0.0));
            // A slide that may never have been must not use up the next real one.
            let is_pressed = sent.input.has(slide.flag) && !self.was_sliding;
            let wait = &mut self.slide_waits[usize::from(!is_pressed)];
            if wanted
                && (is_pressed || hides)
                && *wait <= 0.0
                && client.velocity.length() >= f64::from(slide.entry_speed) / 2.0
            {
                *wait = slide.cooldown;
                reach.allow(
                    DVec3::X * (limits.run_speed + f64::from(slide.boost + slide.jump_boost)),
                );
            }
            (self.was_sliding, self.may_slide) =
                (sent.input.has(slide.flag), self.may_slide || wanted);
        }
        let mut envelopes = character.envelopes().iter();
        if could_hide(interval, HIDES_WHOLE_ABILITY)
            && envelopes.any(|(name, _)| !is_level_wall_run(character, name))
        {
            reach.allow_any_way(limits.burst_speed);
        }
    }

    /// In flight and in water, the speed that a character enters with can turn any way.
    pub(super) fn widen_for_free_motion(
        &mut self,
        at: &ClaimContext<'_>,
        (mode, may_be_corrected): (Mode, bool),
        tracks: &Tracks,
        recent: &mut Recent,
        reach: &mut Reach,
    ) {
        let is_free = |mode| matches!(mode, Mode::Flying | Mode::Swimming);
        let is_wet = |world: &Surroundings| world.level().medium_at(at.claim.location).is_water;
        let is_late = recent.has(Event::Effect, IN_FLIGHT)
            || (may_be_corrected && recent.has(Event::Loss, IN_FLIGHT));
        let lingers = if is_late { IN_FLIGHT } else { FREE_MOTION_LINGERS };
        if is_free(mode) || tracks.both().any(|track| is_free(track.mode)) || is_wet(at.world) {
            if !recent.has(Event::FreeMotion, lingers) {
                let speed = reach.speed_of(tracks.client().velocity);
                self.free_motion = at.limits.free_speed.max(speed);
            }
            if tracks.is_split() && is_free(tracks.server().mode) {
                self.free_motion = self.free_motion.max(tracks.server().velocity.length());
            }
            recent.note(Event::FreeMotion);
        }
        if recent.has(Event::FreeMotion, lingers) {
            reach.allow_any_way(self.free_motion);
        }
    }

    /// A real anchor explains claims that the replay missed, for as long as one pull lasts.
    /// `is_missed` says that this may be such a claim, of a client that may have the grant.
    pub(super) fn widen_for_grapple(
        &mut self,
        at: &mut ClaimContext<'_>,
        (since, is_missed): (&SinceClaim, bool),
        recent: &mut Recent,
        reach: &mut Reach,
    ) {
        let Some(grapple) = &at.character.settings().abilities.grapple else { return };
        let (named, seconds) = (self.anchor.take(), since.seconds);
        let earlier = std::mem::replace(&mut self.earlier_anchor, named);
        let anchor = named.or(earlier.filter(|_| since.has_missing_moves));
        if reach.last().is_on_floor() || anchor.is_none() {
            let recovery = f64::from(grapple.max_duration / grapple.cooldown.max(0.01));
            self.grappled = (self.grappled - seconds * recovery).max(0.0);
        }
        if let Some(anchor) = anchor
            && is_missed
            && self.grappled <= grapple.max_duration.into()
            && is_real_anchor(grapple, at.world, at.claim.location, anchor)
        {
            // The pull may have begun at the very end of a gap.
            self.grappled += seconds.min(LONGEST_SEGMENT);
            recent.note(Event::Ability);
            reach.allow_any_way(f64::from(grapple.max_speed) + SWING);
        }
    }
}

/// Such a run can be told from the claims alone.
fn is_level_wall_run(character: &Character, ability: &str) -> bool {
    let law = character.settings().abilities.wall_run.as_ref().map(|run| run.law);
    ability == "wall_run" && law == Some(WallRunLaw::FixedSpeed)
}
