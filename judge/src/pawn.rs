//! Follows one pawn from claim to claim: the replay test, then the reach test and the rules.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Input, Mode, State, Surroundings};

use crate::allowance::IN_FLIGHT;
use crate::episodes::Mismatch;
use crate::reach::{Arrival, Reach, Stance, Stride};
use crate::replay::{Claim, Comparison, Fit, Replay};
use crate::rules::{Breach, MovementRules, Observation, is_wall_running};
use crate::timeline::Interval;
use crate::{Cause, ClientMove, Reason, Rule};

/// Silence after which the engine moves a pawn on by itself, and the longest that it does so, in
/// seconds.
const FORCED_UPDATES: std::ops::Range<f64> = 0.25..1.25;

/// Teleports that are remembered at once.
const MOST_DESTINATIONS: usize = 16;

/// A claim this level with the replay is taken to be in its mode, if it names none, in cm.
const SAME_HEIGHT: f64 = 0.5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pawn {
    replay: Replay,
    reach: Reach,
    rules: MovementRules,
    /// Seconds on the client's clock since the last claim.
    since_claim: f64,
    knowledge: Knowledge,
    recent: Recent,
    /// Where the server has lately put the pawn, and how many seconds ago. A client that is sent
    /// to several places in a row may visit each, while the server's line has only the last.
    destinations: Vec<(DVec3, f32)>,
}

/// How much is known of where the client is and how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Knowledge {
    Nothing,
    Location,
    Motion,
}

/// For how many more seconds each of these may still show in the client's claims.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Recent {
    loss: f32,
    effect: f32,
    profile_change: f32,
    /// A start in mid-run, before which a correction may have been sent.
    join: f32,
}

/// What the two tests made of one claim.
#[derive(Debug, Default)]
pub(crate) struct Assessment {
    /// Distance to the replay, in cm.
    pub(crate) error: f64,
    /// Distance to the server's line, in cm, while the client is not on it.
    pub(crate) separation: Option<f64>,
    pub(crate) snapped: bool,
    pub(crate) mismatch: Option<Mismatch>,
    pub(crate) breaches: Vec<Breach>,
    pub(crate) unverified: Option<Reason>,
}

/// One claim, and all that is needed to judge it.
pub(crate) struct Scene<'a> {
    pub(crate) character: &'a Character,
    pub(crate) world: &'a mut Surroundings,
    pub(crate) received: &'a ClientMove<'a>,
    pub(crate) claim: Claim,
    /// Set if the caller knows already that the claim cannot be verified.
    pub(crate) excuse: Option<Reason>,
}

impl Pawn {
    /// A pawn that the server has just put at `location`.
    pub(crate) fn spawned(
        character: &Character,
        world: &mut Surroundings,
        location: DVec3,
        yaw: f32,
    ) -> Self {
        let has_floor =
            character.floor_at(world, location, false).is_some_and(|floor| floor.walkable);
        let mode = if has_floor { Mode::Walking } else { Mode::Falling };
        let mut state = character.spawn(world, location, mode);
        state.yaw = yaw;
        let stance = Stance::survey(character, world, state.location, false);
        let mut pawn = Self {
            replay: Replay::new(state),
            reach: Reach::new(character, stance, mode),
            rules: MovementRules::default(),
            since_claim: 0.0,
            knowledge: Knowledge::Motion,
            recent: Recent::default(),
            destinations: Vec::new(),
        };
        // Moves of the pawn before it may still be on their way.
        pawn.replay.displace_server();
        pawn
    }

    /// A pawn that is first seen at a claim, doing who knows what.
    pub(crate) fn first_seen(character: &Character, world: &mut Surroundings, at: DVec3) -> Self {
        let pawn = Self::spawned(character, world, at, 0.0);
        Self { replay: Replay::new(*pawn.replay.client()), knowledge: Knowledge::Nothing, ..pawn }
    }

    /// The last claimed location, in cm.
    pub(crate) fn location(&self) -> DVec3 {
        self.reach.last().location
    }

    /// Makes the next claim a new starting point.
    pub(crate) fn lose_track(&mut self) {
        self.knowledge = Knowledge::Nothing;
    }

    pub(crate) fn teleport(&mut self, character: &Character, world: &mut Surroundings, to: DVec3) {
        if self.destinations.len() == MOST_DESTINATIONS {
            self.destinations.remove(0);
        }
        self.destinations.push((to, 0.0));
        let server = self.replay.displace_server();
        let floor = character.floor_at(world, to, server.crouched);
        let stays_walking =
            server.mode == Mode::Walking && floor.is_some_and(|floor| floor.walkable);
        character.place(
            world,
            server,
            to,
            if stays_walking { Mode::Walking } else { Mode::Falling },
        );
        self.recent.effect = IN_FLIGHT;
    }

    pub(crate) fn launch(&mut self, velocity: DVec3) {
        self.replay.displace_server().launch(velocity);
        self.reach.expect_launch(velocity);
        self.recent.effect = IN_FLIGHT;
    }

    pub(crate) fn note_profile_change(&mut self) {
        self.recent.profile_change = IN_FLIGHT;
    }

    /// Replays one accepted move, which came after `silence` seconds of real time.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        input: &Input,
        interval: &Interval,
        silence: f64,
    ) {
        let Recent { loss, effect, profile_change, join } = &mut self.recent;
        for seconds_left in [loss, effect, profile_change, join] {
            *seconds_left = (*seconds_left - interval.delta).max(0.0);
        }
        self.destinations.retain_mut(|(_, age)| {
            *age += interval.elapsed;
            *age <= IN_FLIGHT
        });
        let unheard = silence.max(interval.elapsed.into());
        if unheard > FORCED_UPDATES.start {
            // The server's pawn went on alone, and the client's the other way for all we know.
            self.replay
                .doubt_server(2.0 * self.reach.range(character, unheard.min(FORCED_UPDATES.end)));
        }
        if interval.lossy || unheard > FORCED_UPDATES.start {
            self.recent.loss = IN_FLIGHT;
        }
        self.since_claim += f64::from(interval.elapsed);
        self.replay.step(character, world, input, interval.delta);
    }

    pub(crate) fn assess(&mut self, scene: &mut Scene<'_>) -> Assessment {
        let seconds = std::mem::take(&mut self.since_claim);
        if self.knowledge == Knowledge::Nothing || seconds <= 0.0 {
            return self.start_from_claim(scene);
        }
        let Scene { character, received, claim, .. } = *scene;
        let comparison = self.replay.compare(character, &claim);
        let replayed = *self.replay.client();
        let stance = if comparison.agrees() {
            Stance::from_replay(character, &replayed, claim.location)
        } else if !replayed.crouched && (self.reach.last().crouched || self.recent.loss > 0.0) {
            Stance::survey_either(character, scene.world, claim.location)
        } else {
            Stance::survey(character, scene.world, claim.location, replayed.crouched)
        };
        let mode = match claim.mode.or_else(|| self.unnamed_ability(scene, &stance, seconds)) {
            Some(mode) => believable_mode(character, &stance, mode),
            None if comparison.agrees() => replayed.mode,
            None if (claim.location.z - replayed.location.z).abs() < SAME_HEIGHT
                && !matches!(replayed.mode, Mode::Custom(_)) =>
            {
                believable_mode(character, &stance, replayed.mode)
            }
            None => believable_mode(character, &stance, Mode::Walking),
        };
        let timestamp = received.timestamp;
        let arrival = Arrival {
            timestamp,
            seconds,
            stance,
            mode,
            replayed: &replayed,
            comparison: &comparison,
        };
        let stride = self.reach.advance(character, scene.world, &arrival);

        let mut assessment = Assessment { error: comparison.error, ..Assessment::default() };
        assessment.snapped = comparison.is_snap();
        if !assessment.snapped {
            let (claimed_mode, custom) = (claim.mode, received.custom);
            let seen = Observation { character, stride: &stride, mode, claimed_mode, custom };
            assessment.breaches = self.rules.check(&seen, scene.world);
        }
        self.excuse(scene, &stride, &comparison, &mut assessment);
        self.follow(scene, &arrival, &stride, &mut assessment);
        assessment
    }

    fn start_from_claim(&mut self, scene: &mut Scene<'_>) -> Assessment {
        let Scene { character, received, claim, .. } = *scene;
        let crouched =
            character.settings().movement.can_crouch && received.input.has(Input::CROUCH);
        let stance = if crouched {
            Stance::survey(character, scene.world, claim.location, true)
        } else {
            Stance::survey_either(character, scene.world, claim.location)
        };
        let mode = believable_mode(character, &stance, claim.mode.unwrap_or(Mode::Walking));
        let mut state = character.spawn(scene.world, claim.location, Mode::Falling);
        (state.crouched, state.yaw) = (stance.crouched, self.replay.client().yaw);
        character.place(scene.world, &mut state, claim.location, mode);
        self.replay.restart_client(state);
        self.reach = Reach::new(character, stance, mode);
        self.rules = MovementRules::default();
        (self.knowledge, self.recent.join) = (Knowledge::Location, IN_FLIGHT);
        Assessment { unverified: scene.excuse.or(Some(Reason::Joining)), ..Assessment::default() }
    }

    /// The ability that a client which names no mode acts as if it were using.
    fn unnamed_ability(
        &self,
        scene: &mut Scene<'_>,
        stance: &Stance,
        seconds: f64,
    ) -> Option<Mode> {
        let Scene { character, received, claim, .. } = *scene;
        let settings = character.settings().abilities.wall_run.as_ref()?;
        let vertical_speed = (claim.location.z - self.location().z) / seconds;
        let capsule = character.capsule(claim.location, stance.crouched);
        let data = (&received.input, received.custom);
        (!stance.is_on_floor()
            && is_wall_running(settings, scene.world, capsule, data, vertical_speed))
        .then_some(Mode::Custom(settings.custom_mode))
    }

    /// Sets aside the breaches that missing context, or a correction, could explain.
    fn excuse(
        &mut self,
        scene: &Scene<'_>,
        stride: &Stride,
        comparison: &Comparison,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, .. } = *scene;
        let breaches = &assessment.breaches;
        let breached = !breaches.is_empty();
        let teleported = breaches.iter().any(|breach| breach.rule == Rule::Teleport);
        let only_fast = breaches.iter().all(|breach| breach.rule == Rule::Speed);
        let only_high =
            breaches.iter().all(|breach| matches!(breach.rule, Rule::Flight | Rule::StepUp));
        let lossy = self.recent.loss > 0.0;
        let joining =
            std::mem::replace(&mut self.knowledge, Knowledge::Motion) == Knowledge::Location;
        let bounds = scene.world.level().bounds();

        let blind = if scene.excuse.is_some() {
            scene.excuse
        } else if claim.mode.is_some_and(|mode| !character.simulates(mode)) {
            Some(Reason::UnknownMode)
        // No geometry beyond the level could explain a leap out of it.
        } else if !(bounds.covers(stride.from.location)
            && (teleported || bounds.covers(claim.location)))
        {
            Some(Reason::OutsideLevel)
        } else if (joining && !comparison.is_exact())
            || (breached && lossy && self.recent.join > 0.0)
        {
            Some(Reason::Joining)
        } else if breached && self.recent.profile_change > 0.0 {
            Some(Reason::ProfileChanged)
        } else {
            None
        };
        if blind.is_some() {
            // A stride that is unexplained by far is a jump in place, and no measure of velocity.
            let estimate = if teleported { DVec3::ZERO } else { stride.travel() / stride.seconds };
            self.reach.allow_roughly(character, estimate);
        } else if breached && self.visits_destination(character, claim.location) {
            self.reach.allow_roughly(character, self.replay.server().velocity);
            assessment.unverified = Some(Reason::Gap);
            assessment.breaches.clear();
            return self.rules = MovementRules::default();
        } else if breached
            && only_high
            && self.reach.spend_unseen_jump(character, lossy || stride.could_hide_moves())
        {
            assessment.breaches.clear();
            return self.rules.forgive_height();
        } else if breached && lossy && self.replay.admits_correction(comparison, only_fast) {
            assessment.snapped = true;
        } else {
            return;
        }
        assessment.unverified = blind;
        assessment.breaches.clear();
        self.rules = MovementRules::default();
    }

    /// Whether `location` follows from one of the server's teleports, which is then used up.
    fn visits_destination(&mut self, character: &Character, location: DVec3) -> bool {
        let is_near = |&(place, age): &(DVec3, f32)| {
            place.distance(location) <= self.reach.range(character, age.into())
        };
        let Some(visited) = self.destinations.iter().position(is_near) else { return false };
        self.destinations.drain(..=visited);
        true
    }

    /// Brings the client's line to the claim, and describes any disagreement.
    fn follow(
        &mut self,
        scene: &mut Scene<'_>,
        arrival: &Arrival<'_>,
        stride: &Stride,
        assessment: &mut Assessment,
    ) {
        let Scene { character, claim, .. } = *scene;
        let Arrival { comparison, replayed, stance, mode, .. } = *arrival;
        if comparison.fit == Fit::Rejoins {
            self.destinations.clear();
        }
        if assessment.snapped {
            self.rules.interrupt();
            self.replay.note_snap();
            self.reach.allow(self.replay.server().velocity);
            if comparison.fit != Fit::Rejoins || !comparison.is_exact() {
                self.reach.allow_roughly(character, self.replay.server().velocity);
            }
        }

        let joining = assessment.unverified == Some(Reason::Joining);
        if !comparison.agrees() || joining {
            let mut state = if assessment.snapped { *self.replay.server() } else { *replayed };
            let leapt = assessment.breaches.iter().any(|breach| breach.rule == Rule::Teleport);
            if !(assessment.snapped || leapt) {
                state.velocity = self.reach.bounded(estimated_velocity(character, arrival, stride));
            }
            state.crouched = stance.crouched;
            character.place(scene.world, &mut state, claim.location, mode);
            if joining {
                self.replay.restart_client(state)
            } else {
                self.replay.follow_client(state)
            }
        }

        if self.replay.is_split() {
            assessment.separation = Some(comparison.server_error);
            if !assessment.snapped && assessment.breaches.is_empty() && !self.rules.is_strained() {
                self.replay.note_honest_distance(comparison.server_error);
            }
        }
        let unheard_effect = self.recent.effect > 0.0 && self.replay.is_split();
        if assessment.unverified.is_none() && (!comparison.agrees() || unheard_effect) {
            assessment.mismatch = Some(Mismatch {
                cause: self.cause(arrival),
                location: claim.location,
                mode: replayed.mode,
                error: comparison.error,
            });
        }
        if !comparison.agrees() {
            let gap = stride.is_gap().then_some(Reason::Gap);
            let buried = stance.is_buried().then_some(Reason::InsideGeometry);
            assessment.unverified = assessment.unverified.or(buried).or(gap);
        }
    }

    fn cause(&self, arrival: &Arrival<'_>) -> Cause {
        let modes = [arrival.mode, arrival.replayed.mode];
        if self.recent.effect > 0.0 {
            Cause::ServerImpulse
        } else if self.recent.profile_change > 0.0 {
            Cause::ParameterChange
        } else if self.recent.loss > 0.0 {
            Cause::PacketLoss
        } else if modes.iter().any(|mode| matches!(mode, Mode::Custom(_))) {
            Cause::Ability
        } else if arrival.comparison.passage.collided || modes[0] != modes[1] {
            Cause::Geometry
        } else {
            Cause::Unknown
        }
    }
}

/// Walking needs something to stand on, or a client could jump from mid-air by saying so.
fn believable_mode(character: &Character, stance: &Stance, claimed: Mode) -> Mode {
    let is_believable =
        character.simulates(claimed) && (claimed != Mode::Walking || stance.is_on_floor());
    if is_believable { claimed } else { Mode::Falling }
}

/// The client's velocity at the end of a stride, which a move does not carry.
fn estimated_velocity(character: &Character, arrival: &Arrival<'_>, stride: &Stride) -> DVec3 {
    let replayed: &State = arrival.replayed;
    let passage = arrival.comparison.passage;
    let mean = stride.travel() / stride.seconds;
    // Where the replay ran freely, it knows how the velocity changed within the stride.
    let run = if passage.collided || stride.is_gap() {
        mean
    } else {
        replayed.velocity + mean - passage.travel / stride.seconds
    };
    let gravity = f64::from(character.settings().movement.gravity());
    let falling = arrival.mode == Mode::Falling;
    run.with_z(if falling { mean.z - gravity * stride.seconds / 2.0 } else { 0.0 })
}
