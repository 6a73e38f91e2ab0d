//! Follows one pawn from claim to claim: the replay test, then the reach test and the rules.

mod effects;
mod excuse;
mod follow;
mod modes;
mod recent;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, DVec3, Input, Mode, State, Surroundings};

use self::recent::{Recent, renew};
use crate::allowance::{IN_FLIGHT, NEAR_BODY};
use crate::episodes::Mismatch;
use crate::reach::{Arrival, Reach, Stance};
use crate::replay::{Claim, Replay};
use crate::rules::mode::ForgedMode;
use crate::rules::{Breach, MovementRules, Observation};
use crate::timeline::Interval;
use crate::{ClientMove, Reason};

/// Silence after which the engine moves a pawn on by itself, and the longest that it does so, in
/// seconds.
const FORCED_UPDATES: std::ops::Range<f64> = 0.25..1.25;

/// Lost moves that span this long could have held a whole dash, in seconds.
const HIDES_ABILITY: f32 = 0.06;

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
    /// The mode that the game's code last set.
    given_mode: Option<Mode>,
    /// The mode that it was first seen in, for as long as it keeps to that.
    #[serde(default)]
    inherited_mode: Option<Mode>,
    #[serde(default)]
    forged_mode: ForgedMode,
    /// Whether the server adopts the client's claims.
    trusted: bool,
    /// What a forced update runs with.
    last_input: Input,
    /// The timestamp that forced updates have taken the server to, while the client is behind it.
    forced_until: Option<f32>,
}

/// How much is known of where the client is and how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Knowledge {
    Nothing,
    Location,
    Motion,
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
        state.rotation.yaw = yaw;
        let stance = Stance::survey(character, world, state.location, false);
        let mut pawn = Self {
            replay: Replay::new(state),
            reach: Reach::new(character, stance, mode),
            rules: MovementRules::default(),
            since_claim: 0.0,
            knowledge: Knowledge::Motion,
            recent: Recent::default(),
            destinations: Vec::new(),
            given_mode: None,
            inherited_mode: None,
            forged_mode: ForgedMode::default(),
            trusted: false,
            last_input: Input::default(),
            forced_until: None,
        };
        // Moves of the pawn before it may still be on their way.
        pawn.replay.displace_server();
        pawn
    }

    /// A pawn that is first seen at a claim, doing who knows what.
    pub(crate) fn first_seen(character: &Character, world: &mut Surroundings, at: DVec3) -> Self {
        let pawn = Self::spawned(character, world, at, 0.0);
        Self {
            replay: Replay::new(pawn.replay.client().clone()),
            knowledge: Knowledge::Nothing,
            ..pawn
        }
    }

    /// The last claimed location, in cm.
    pub(crate) fn location(&self) -> DVec3 {
        self.reach.last().location
    }

    /// Makes the next claim a new starting point.
    pub(crate) fn lose_track(&mut self) {
        (self.knowledge, self.forced_until) = (Knowledge::Nothing, None);
    }

    /// The pawn as the server has it, as far as that is known.
    pub(crate) fn on_server(&self) -> &State {
        self.replay.server()
    }

    /// Replays one accepted move, which came after `silence` seconds of real time.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
        interval: &Interval,
        silence: f64,
    ) {
        self.recent.age(interval.delta);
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
        let server_delta = self.server_delta(character, received, interval);
        if server_delta > 0.0 {
            self.last_input = received.input.sanitised();
        }
        self.replay.step(character, world, received, [interval.delta, server_delta]);

        let hidden = interval.lossy && interval.elapsed > HIDES_ABILITY;
        self.recent.observe_wishes(character, received, hidden);
        for line in self.replay.lines() {
            self.recent.observe_line(character, line);
            renew(&mut self.recent.pawn, world.has_pawn_near(line.location, NEAR_BODY));
        }
    }

    pub(crate) fn assess(&mut self, scene: &mut Scene<'_>) -> Assessment {
        let seconds = std::mem::take(&mut self.since_claim);
        if self.knowledge == Knowledge::Nothing || seconds <= 0.0 {
            return self.start_from_claim(scene);
        }
        let Scene { character, received, claim, .. } = *scene;
        let comparison = self.replay.compare(character, &claim);
        let replayed = self.replay.client().clone();
        let stance = if comparison.agrees() {
            Stance::from_replay(character, &replayed, claim.location)
        } else if !replayed.crouched && (self.reach.last().crouched || self.recent.loss > 0.0) {
            Stance::survey_either(character, scene.world, claim.location)
        } else {
            Stance::survey(character, scene.world, claim.location, replayed.crouched)
        };
        let named = claim.mode.or_else(|| self.unnamed_ability(scene, &stance, seconds));
        let believable = |mode| self.believable_mode(character, scene.world, &stance, mode);
        let mode = match named {
            Some(mode) => believable(mode),
            None if comparison.agrees() => replayed.mode,
            None if (claim.location.z - replayed.location.z).abs() < SAME_HEIGHT
                && !matches!(replayed.mode, Mode::Custom(_)) =>
            {
                believable(replayed.mode)
            }
            None if matches!(replayed.mode, Mode::Swimming | Mode::Flying) => {
                believable(replayed.mode)
            }
            None => believable(Mode::Walking),
        };
        renew(&mut self.recent.other_physics, mode == Mode::Swimming);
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
        self.check_mode(scene, &arrival, &stride, &mut assessment);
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
        let mode = self.believable_mode(
            character,
            scene.world,
            &stance,
            claim.mode.unwrap_or(Mode::Walking),
        );
        // Grants, gravity and root motion outlast whatever made the claim a new start.
        let mut state = self.replay.client().clone();
        character.place(scene.world, &mut state, claim.location, Mode::Falling);
        (state.crouched, state.velocity) = (stance.crouched, DVec3::ZERO);
        character.place(scene.world, &mut state, claim.location, mode);
        self.replay.restart_client(state);
        (self.inherited_mode, self.forged_mode) = (claim.mode, ForgedMode::default());
        self.reach = Reach::new(character, stance, mode);
        self.rules = MovementRules::default();
        (self.knowledge, self.recent.join) = (Knowledge::Location, IN_FLIGHT);
        Assessment { unverified: scene.excuse.or(Some(Reason::Joining)), ..Assessment::default() }
    }
}
