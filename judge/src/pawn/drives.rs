//! What gives a pawn speed besides its legs and its modes: root motion, forces, flight, water, the
//! slide and the grapple. Each raises the bounds of the reach test while it may be acting.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, CustomData, DVec3, Mode, Surroundings};

use super::recent::renew;
use super::{Pawn, Scene};
use crate::reach::{Powers, envelope_of};
use crate::rules::ability::is_real_anchor;
use crate::timeline::Interval;
use crate::{ClientMove, MoveKind};

/// Lost moves that span this long could have held the start of an ability, in seconds.
const HIDES_ABILITY: f32 = 0.06;

/// These could have held all of one, so that no claim names its mode, in seconds.
const HIDES_WHOLE_ABILITY: f32 = 0.18;

/// For how long flight or water may still show where no moves are lost, in seconds.
const FREE_MOTION_LINGERS: f32 = 0.2;

/// Speed that gravity adds to a grapple's between two of its pulls, in cm/s.
const SWING: f64 = 150.0;

/// The abilities with no mode whose bounds are known here.
const BOUNDED: [&str; 4] = ["sprint", "slide", "double_jump", "grapple"];

/// Speeds are in cm/s, and times in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Drives {
    pub(super) root_motion: f64,
    free_motion: f64,
    /// What waits for the next move: an animation's distance in cm, and a force's cm/s².
    pub(super) animation: f64,
    pub(super) force: DVec3,
    /// Whether a move since the last claim could have been part of a slide.
    pub(super) may_slide: bool,
    /// Whether a move since the last claim named a mode that has no physics here.
    unchecked_stay: bool,
    was_sliding: bool,
    slide_wait: f32,
    /// For how long the grapple has had to explain the claims since the pawn last stood.
    grappled: f64,
    /// The last anchor that was named since the last claim.
    anchor: Option<DVec3>,
}

impl Pawn {
    /// Takes note of what either line is doing after a move, and of what the client asked for.
    pub(super) fn follow_drives(
        &mut self,
        character: &Character,
        patience: f32,
        sent: &ClientMove<'_>,
        interval: &Interval,
    ) {
        let hides = interval.lossy && interval.elapsed > HIDES_ABILITY;
        let force = std::mem::take(&mut self.drives.force);
        if force != DVec3::ZERO {
            let powers = self.powers(character, patience);
            self.reach.expect_push(&powers, force * f64::from(interval.delta));
        }
        self.observe_lines(character);
        self.observe_wishes(character, sent, hides);
        self.allow_root_motion(character, patience, interval);
        self.allow_slide(character, patience, sent, hides);
        if hides
            && character.envelopes().iter().any(|(name, _)| !is_level_wall_run(character, name))
        {
            if interval.elapsed > HIDES_WHOLE_ABILITY {
                let speed = self.powers(character, patience).burst_speed;
                self.reach.allow_any_way(speed);
            }
            self.replay.note_contact();
        }
    }

    fn observe_lines(&mut self, character: &Character) {
        let recent = &mut self.recent;
        for line in self.replay.lines() {
            let is_strange = matches!(line.mode, Mode::NavWalking | Mode::None);
            renew(&mut recent.other_physics, is_strange || line.custom_gravity().is_some());
            renew(&mut recent.root_motion, line.has_root_motion());
            for (name, _) in character.active_abilities(line) {
                let is_bounded =
                    BOUNDED.contains(&name) || envelope_of(character, line.mode).is_some();
                renew(&mut recent.ability, name != "sprint");
                renew(&mut recent.unbounded_ability, !is_bounded);
            }
        }
    }

    /// The client may be granted what it asks for where neither line is. Its mode would say so.
    fn observe_wishes(&mut self, character: &Character, sent: &ClientMove<'_>, hides: bool) {
        for ability in character.abilities() {
            if hides || ability.is_wished_for(&sent.input, sent.custom) {
                renew(&mut self.recent.wish, true);
                if !hides {
                    // Whether it starts can hang on a trace that the real server sees otherwise.
                    self.replay.note_contact();
                }
                let has_envelope = ability
                    .custom_mode()
                    .and_then(|it| envelope_of(character, Mode::Custom(it)))
                    .is_some();
                let is_unnamed = has_envelope
                    && !(self.names_modes || sent.mode.is_some())
                    && !is_level_wall_run(character, ability.name());
                let is_unknown = !has_envelope && !BOUNDED.contains(&ability.name());
                renew(&mut self.recent.unbounded_ability, is_unnamed || is_unknown);
            }
        }
        // A stay between two claims cannot be held against its envelope.
        let is_unchecked = sent.kind != MoveKind::New
            && sent.mode.is_some_and(|it| !character.simulates(it) && it != self.reach.last_mode());
        self.drives.unchecked_stay = is_unchecked
            || (self.drives.unchecked_stay && sent.mode.is_none_or(|it| character.simulates(it)));
        if sent.kind == MoveKind::New {
            renew(
                &mut self.recent.unbounded_ability,
                std::mem::take(&mut self.drives.unchecked_stay),
            );
        }
        renew(&mut self.recent.base, sent.base.is_some());
        if let Some(grapple) = &character.settings().abilities.grapple {
            self.drives.anchor =
                CustomData::find_vector(sent.custom, &grapple.anchor_data).or(self.drives.anchor);
        }
    }

    fn allow_root_motion(&mut self, character: &Character, patience: f32, interval: &Interval) {
        let animation = std::mem::take(&mut self.drives.animation);
        if self.recent.root_motion == 0.0 {
            self.drives.root_motion = 0.0;
            return;
        }
        let animated = animation / f64::from(interval.delta).max(1e-3);
        self.drives.root_motion = self.drives.root_motion.max(animated);
        // A source that catches up after being blocked is as fast as the server found it to be.
        let on_server =
            if self.replay.is_split() { self.replay.server().velocity.length() } else { 0.0 };
        let own = if self.is_root_motion_added {
            self.powers(character, patience).run_speed
        } else {
            0.0
        };
        self.reach.allow_any_way((self.drives.root_motion + own).max(on_server));
    }

    fn allow_slide(
        &mut self,
        character: &Character,
        patience: f32,
        sent: &ClientMove<'_>,
        hides: bool,
    ) {
        let Some(slide) = &character.settings().abilities.slide else { return };
        let run_speed = self.powers(character, patience).run_speed;
        let (drives, line) = (&mut self.drives, self.replay.client());
        let wanted =
            (hides || sent.input.has(slide.flag)) && line.is_granted(slide.grant.as_deref());
        let is_new = wanted && (!drives.was_sliding || hides);
        if is_new
            && drives.slide_wait <= 0.0
            && line.velocity.length() >= f64::from(slide.entry_speed) / 2.0
        {
            drives.slide_wait = slide.cooldown;
            self.reach.allow(DVec3::X * (run_speed + f64::from(slide.boost + slide.jump_boost)));
        }
        (drives.was_sliding, drives.may_slide) = (wanted, drives.may_slide || wanted);
    }

    pub(super) fn age_drives(&mut self, seconds: f32) {
        self.drives.slide_wait = (self.drives.slide_wait - seconds).max(0.0);
    }

    /// In flight and in water, the speed that a character enters with can turn any way.
    pub(super) fn allow_free_motion(
        &mut self,
        powers: &Powers,
        world: &Surroundings,
        claimed: (DVec3, Mode),
    ) {
        let is_free = |mode| matches!(mode, Mode::Flying | Mode::Swimming);
        let (client, server) = (self.replay.client(), self.replay.server());
        let on_server = if self.replay.is_split() && is_free(server.mode) {
            server.velocity.length()
        } else {
            0.0
        };
        let is_wet = || world.level().medium_at(claimed.0).is_water;
        if is_free(claimed.1) || is_free(client.mode) || is_free(server.mode) || is_wet() {
            if self.recent.free_motion == 0.0 {
                self.drives.free_motion =
                    powers.free_speed.max(self.reach.speed_of(client.velocity));
            }
            self.drives.free_motion = self.drives.free_motion.max(on_server);
            self.recent.free_motion =
                self.recent.loss.max(self.recent.effect).max(FREE_MOTION_LINGERS);
        }
        if self.recent.free_motion > 0.0 {
            self.reach.allow_any_way(self.drives.free_motion);
        }
    }

    /// A real anchor explains claims that the replay missed, for as long as one pull lasts.
    pub(super) fn allow_grapple(&mut self, scene: &mut Scene<'_>, seconds: f64, agrees: bool) {
        let anchor = self.drives.anchor.take();
        let Some(grapple) = &scene.character.settings().abilities.grapple else { return };
        if self.reach.last().is_on_floor() || anchor.is_none() {
            self.drives.grappled = (self.drives.grappled
                - seconds * f64::from(grapple.max_duration / grapple.cooldown.max(0.01)))
            .max(0.0);
        }
        let is_granted =
            self.replay.client().is_granted(grapple.grant.as_deref()) || self.recent.grant > 0.0;
        if let Some(anchor) = anchor.filter(|_| {
            !agrees && is_granted && self.drives.grappled <= grapple.max_duration.into()
        }) && is_real_anchor(grapple, scene.world, scene.claim.location, anchor)
        {
            self.drives.grappled += seconds;
            renew(&mut self.recent.ability, true);
            self.reach.allow_any_way(f64::from(grapple.max_speed) + SWING);
        }
    }
}

/// Such a run can be told from the claims alone.
fn is_level_wall_run(character: &Character, ability: &str) -> bool {
    let law = character.settings().abilities.wall_run.as_ref().map(|run| run.law);
    ability == "wall_run" && law == Some(surefoot_sim::WallRunLaw::FixedSpeed)
}
