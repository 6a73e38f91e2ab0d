//! Taking one claim through the replay test, the reach test and the rules.

use surefoot_sim::{Character, DVec3, Mode, Surroundings};

use super::correction::Leap;
use super::follow::beyond_rounding;
use super::recent::renew;
use super::{Knowledge, Pawn};
use crate::allowance::ROUNDING;
use crate::episodes::Mismatch;
use crate::overdraft::{Origin, Strayed};
use crate::reach::{Arrival, Powers, Stride, Trail};
use crate::replay::{Claim, Comparison};
use crate::rules::{Breach, Observation, ability};
use crate::solo::Headway;
use crate::{Agreement, ClientMove, Reason, Rule};

/// What the two tests made of one claim.
#[derive(Debug, Default)]
pub(crate) struct Assessment {
    /// Distance to the replay, in cm.
    pub(crate) error: f64,
    /// Distance to the server's line, in cm, while the client is not on it.
    pub(crate) separation: Option<f64>,
    pub(crate) snapped: bool,
    pub(super) leap: Leap,
    /// Set if the server has reported a correction for this move.
    pub(crate) correction: Option<Mismatch>,
    /// Whether something was let pass that would otherwise be a breach.
    pub(crate) is_excused: bool,
    /// Whether the claim has the client's line behind it, whatever the server is about to do.
    pub(crate) agrees: bool,
    pub(crate) mismatch: Option<Mismatch>,
    pub(crate) breaches: Vec<Breach>,
    pub(crate) unverified: Option<Reason>,
    /// What this stride adds.
    pub(crate) strayed: Strayed,
    pub(crate) agreement: Option<Agreement>,
    pub(crate) headway: Option<Headway>,
}

impl Assessment {
    /// For a claim of which only the server's own correction, if any, is known.
    pub(crate) fn of_correction(correction: Option<Mismatch>) -> Self {
        Self { correction, separation: correction.map(|it| it.error), ..Self::default() }
    }
}

/// One claim, and all that is needed to judge it.
pub(crate) struct Scene<'a> {
    pub(crate) character: &'a Character,
    pub(crate) world: &'a mut Surroundings,
    pub(crate) received: &'a ClientMove<'a>,
    pub(crate) claim: Claim,
    pub(crate) origin: Origin,
    pub(crate) powers: Powers,
    /// How long news takes to show in this client's moves, in seconds.
    pub(crate) patience: f32,
    /// In the pawn's seconds, if the server reports it.
    pub(crate) round_trip: Option<f32>,
    /// The mode that the client was taken to be in at its last claim.
    pub(crate) last_mode: Mode,
    /// The rule of an incident that the player is in the middle of.
    pub(crate) offence: Option<Rule>,
    /// Set if the caller knows already that the claim cannot be verified.
    pub(crate) excuse: Option<Reason>,
}

impl Pawn {
    pub(crate) fn last_mode(&self) -> Mode {
        self.reach.last_mode()
    }

    pub(crate) fn assess(&mut self, scene: &mut Scene<'_>, assessment: &mut Assessment) {
        let seconds = std::mem::take(&mut self.since_claim);
        self.names_modes = scene.claim.mode.is_some();
        let mut server_slip = None;
        if self.knowledge == Knowledge::Nothing || seconds <= 0.0 {
            *assessment = self.start_from_claim(scene);
        } else {
            server_slip = (scene.received.outcome.as_ref())
                .map(|it| (self.replay.server_slip(it), self.on_server().mode));
            self.assess_stride(scene, seconds, server_slip.map(|it| it.0), assessment);
        }
        self.moves_since_claim = 0;
        self.follow_outcome(scene, server_slip, assessment);
    }

    fn assess_stride(
        &mut self,
        scene: &mut Scene<'_>,
        seconds: f64,
        server_slip: Option<DVec3>,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, origin, .. } = *scene;
        let comparison = self.replay.compare(character, &claim);
        let stance = self.stance_at(scene, &comparison);
        let mode = self.mode_at(scene, &stance, &comparison, seconds);
        self.allow_free_motion(&scene.powers, scene.world, (claim.location, mode));
        self.allow_grapple(scene, seconds, comparison.agrees());

        let arrival = Arrival {
            origin,
            seconds,
            stance,
            mode,
            comparison: &comparison,
            may_slide: std::mem::take(&mut self.drives.may_slide),
            may_use_ability: self.recent.wish > 0.0,
            replayed: self.replay.client(),
        };
        let stride = self.reach.advance(character, &scene.powers, scene.world, &arrival);
        Self::extend_trail(&mut self.trail, scene, &stride);
        if self.is_routine(scene, &stride, &comparison) {
            self.pass(scene, &stride);
            (assessment.error, assessment.agrees) = (comparison.error, true);
        } else {
            let replayed = &arrival.replayed.clone();
            // With a copy of the line, since the rules may move it.
            let (comparison, Arrival { may_slide, may_use_ability, .. }) = (&comparison, arrival);
            let arrival = Arrival {
                origin,
                seconds,
                stance,
                mode,
                replayed,
                comparison,
                may_slide,
                may_use_ability,
            };
            *assessment = self.examine(scene, &arrival, &stride, server_slip);
        }

        self.trail.note(&stride.origin, seconds, claim.location, self.reach.ceiling(&scene.powers));
        self.velocities = [stride.mean_velocity(), self.velocities[0]];
        assessment.headway = Some(Headway {
            speed: self.velocities[0].truncate().length() as f32,
            most_speed: (stride.allowed_run / seconds) as f32,
            most_rise: stride.allowed_rise as f32,
        });
        if !assessment.snapped {
            assessment.strayed.client = beyond_rounding(comparison.slip);
            if claim.mode.unwrap_or(mode) != Mode::Walking {
                assessment.strayed.aloft = stride.travel().length();
            }
        }
    }

    /// Takes a stride through the rules, and whatever they find through the allowances.
    #[inline(never)]
    fn examine(
        &mut self,
        scene: &mut Scene<'_>,
        arrival: &Arrival<'_>,
        stride: &Stride,
        server_slip: Option<DVec3>,
    ) -> Assessment {
        let Scene { character, received, claim, powers, patience, last_mode, .. } = *scene;
        let Arrival { stance, mode, replayed, comparison, .. } = *arrival;
        if self.knowledge == Knowledge::Location
            && !stance.is_on_floor()
            && stride.rise() > 0.0
            && !comparison.agrees()
            && self.first_move.take().is_some()
        {
            // It has jumped, perhaps in a move that never came.
            self.recent.note_lost_start();
        }
        let seen = Observation {
            character,
            powers: &powers,
            stride,
            comparison,
            replayed,
            last_mode,
            mode,
            sent: received,
            lossy: self.recent.loss > 0.0,
            has_root_motion: self.recent.root_motion > 0.0,
            rights_in_flight: self.rights.are_in_flight(patience),
        };

        let mut assessment = Assessment {
            error: comparison.error,
            snapped: comparison.is_snap(),
            agrees: comparison.agrees(),
            ..Assessment::default()
        };
        assessment.leap = self.leap_in(scene, stride, comparison);
        if !assessment.snapped {
            let before = self.rules.run_so_far();
            assessment.breaches = self.rules.check(&seen, scene.world);
            if assessment.leap == Leap::Sideways {
                self.rules.take_back_run(before);
            }
        }
        self.excuse(scene, stride, comparison, &mut assessment);
        self.name_thrown_runner(stride, comparison, &mut assessment);
        self.check_ledgers(scene, &seen, server_slip, &mut assessment);
        for breach in &mut assessment.breaches {
            ability::attribute(breach, &seen, scene.world, self.rights.lost());
        }
        self.check_mode(scene, arrival, stride, &mut assessment);
        self.follow(scene, arrival, stride, &mut assessment);

        if assessment.breaches.iter().any(|breach| breach.rule != Rule::Creep) {
            // It has been answered for.
            self.trail.vouch_for(claim.location);
        }
        self.remember(comparison, &assessment);
        self.note_straying(scene, stride, comparison, &assessment);
        assessment
    }

    /// Notes what about this claim bears on the next ones.
    fn remember(&mut self, comparison: &Comparison, assessment: &Assessment) {
        renew(&mut self.recent.tossed, assessment.snapped || assessment.is_excused);
        let has_touched = comparison.passage.collided || comparison.passage.depenetrated;
        let is_out = comparison.slip.length().min(comparison.error) > ROUNDING
            && self.moves_since_claim == 1;
        let is_innocent =
            !assessment.snapped && assessment.breaches.is_empty() && !self.rules.is_strained();
        renew(&mut self.recent.unsettled, has_touched && is_out && is_innocent);
    }

    fn extend_trail(trail: &mut Trail, scene: &Scene<'_>, stride: &Stride) {
        let rules = &scene.character.settings().rules;
        let run = stride.allowed_run.max(scene.powers.run_speed * stride.seconds);
        let rounding = stride.rounding(rules);
        let distance = run * (1.0 + f64::from(rules.creep.margin)) + rounding;
        let input = scene.received.input.acceleration.truncate().normalize_or_zero();
        trail.begin(stride.from.location, stride.seconds);
        trail.extend(stride.seconds, distance, input);
    }
}
