//! Follows one pawn from claim to claim: the replay test, then the reach test and the rules.

mod assess;
mod case;
mod company;
mod correction;
mod doubts;
mod drives;
mod effects;
mod excuse;
mod follow;
mod last_resort;
mod ledgers;
mod modes;
mod pardons;
mod recent;
mod rights;
mod routine;
mod start;

use serde::{Deserialize, Serialize};
use surefoot_sim::{BodyRole, Character, DVec3, Input, Mode, State, Surroundings};

pub(crate) use self::assess::{Assessment, Scene};
pub(crate) use self::company::BodyChange;
use self::company::Company;
use self::drives::Drives;
use self::recent::{Recent, renew};
use self::rights::Rights;
use self::start::Start;
use crate::ClientMove;
use crate::allowance::{BUMPS, DOUBTS, IN_FLIGHT, LAST_RESORTS, LEAPS, NEAR_BODY};
use crate::reach::{Posture, Powers, Reach, Stance, Trail};
use crate::replay::Replay;
use crate::rules::MovementRules;
use crate::rules::ability::Stamina;
use crate::rules::creep::Creep;
use crate::rules::impulse::Impulse;
use crate::rules::mode::ForgedMode;
use crate::timeline::Interval;

/// Silence after which the engine moves a pawn on by itself, and the longest that it does so, in
/// seconds.
const FORCED_UPDATES: std::ops::Range<f64> = 0.25..1.25;

/// A time that is this many times as long as a move holds more than one.
const SEVERAL_MOVES: f32 = 1.3;

/// How long after a claim on a pawn the next may come, in seconds.
const OFF_A_PAWN: f32 = 0.3;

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
    #[serde(default)]
    trail: Trail,
    #[serde(default)]
    rights: Rights,
    #[serde(default)]
    company: Company,
    #[serde(default)]
    drives: Drives,
    /// These three add up over longer than an excuse lasts, and so are apart from `rules`.
    #[serde(default)]
    creep: Creep,
    #[serde(default)]
    impulse: Impulse,
    #[serde(default)]
    stamina: Stamina,
    /// Whether its root motion adds to its own velocity.
    #[serde(default)]
    is_root_motion_added: bool,
    /// Whether its last claim named a mode.
    #[serde(default)]
    names_modes: bool,
    /// Whether the server reports what it makes of its moves.
    #[serde(default)]
    has_outcomes: bool,
    /// A loss can leave client and server too little apart to correct, until a contact much later.
    #[serde(default)]
    has_lost_moves: bool,
    #[serde(default)]
    reports_forced_updates: bool,
    /// The timestamp that it was first seen at, while that may be of its very first move.
    #[serde(default)]
    first_move: Option<f32>,
    #[serde(default)]
    start: Option<Start>,
    /// How many moves have come since the last claim. A lost one counts too.
    #[serde(default)]
    moves_since_claim: u8,
    /// The means of its last two strides in cm/s, the later first.
    #[serde(default)]
    velocities: [DVec3; 2],
    /// How much of [`BUMPS`] is used up, in cm.
    #[serde(default)]
    bumped: f64,
    /// How much of [`DOUBTS`] is used up.
    #[serde(default)]
    doubted: f64,
    /// The same of [`LEAPS`].
    #[serde(default)]
    leapt: f64,
    /// The same of [`LAST_RESORTS`].
    #[serde(default)]
    resorted: f64,
    /// For how long it has been away from the server's line without straining a rule, in seconds.
    #[serde(default)]
    apart_for: f64,
}

/// How much is known of where the client is and how it moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Knowledge {
    Nothing,
    Location,
    Motion,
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
        let stance = Stance::survey(character, world, state.location, Posture::default());
        let powers = Powers::of(character, &state);
        let mut pawn = Self {
            replay: Replay::new(state),
            reach: Reach::new(&powers, stance, mode),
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
            trail: Trail::default(),
            rights: Rights::default(),
            company: Company::default(),
            drives: Drives::default(),
            creep: Creep::default(),
            impulse: Impulse::default(),
            stamina: Stamina::default(),
            is_root_motion_added: false,
            names_modes: false,
            has_outcomes: false,
            has_lost_moves: false,
            reports_forced_updates: false,
            first_move: None,
            start: None,
            moves_since_claim: 0,
            velocities: Default::default(),
            bumped: 0.0,
            doubted: 0.0,
            leapt: 0.0,
            resorted: 0.0,
            apart_for: 0.0,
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

    /// Its client's link loses moves, whether or not any of this pawn's have been missed.
    pub(crate) fn note_lossy_link(&mut self) {
        self.has_lost_moves = true;
    }

    /// Makes the next claim a new starting point.
    pub(crate) fn lose_track(&mut self) {
        (self.knowledge, self.forced_until) = (Knowledge::Nothing, None);
    }

    /// The pawn as the server has it, as far as that is known.
    pub(crate) fn on_server(&self) -> &State {
        self.replay.server()
    }

    pub(crate) fn on_client(&self) -> &State {
        self.replay.client()
    }

    pub(crate) fn crept(&self) -> (f64, f64) {
        self.creep.total()
    }

    /// The mode that the client's line is in.
    pub(crate) fn mode(&self) -> Mode {
        self.replay.client().mode
    }

    /// The most that it may be able to do. `patience` is how long news takes to show, in seconds.
    #[inline(always)]
    pub(crate) fn powers(&mut self, character: &Character, patience: f32) -> Powers {
        self.rights.powers(character, self.replay.client(), patience).carried(self.company.speeds())
    }

    /// In cm/s², under any right that is remembered: a move that is sent again may be as old as any.
    pub(crate) fn most_acceleration(&mut self, character: &Character) -> f64 {
        self.rights.powers(character, self.replay.client(), f32::INFINITY).acceleration
    }

    /// Replays one accepted move, which came after `silence` seconds of real time.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
        interval: &Interval,
        (silence, patience): (f64, f32),
    ) {
        self.age(interval, patience);
        let unheard = silence.max(interval.elapsed.into());
        if unheard > FORCED_UPDATES.start && !self.has_outcomes && !self.reports_forced_updates {
            // The server's pawn went on alone, and the client's the other way for all we know. It
            // goes on for the whole time even if moves come, since they are then behind its clock.
            let powers = self.powers(character, patience);
            self.replay.doubt_server(2.0 * self.reach.range(&powers, FORCED_UPDATES.end));
        }
        if unheard > FORCED_UPDATES.start {
            self.recent.note_silence();
        }
        if self.first_move.take_if(|first| *first > SEVERAL_MOVES * interval.elapsed).is_some() {
            self.recent.note_lost_start();
        }
        self.first_move = self.first_move.filter(|_| received.timestamp < IN_FLIGHT / 2.0);
        renew(&mut self.recent.loss, interval.lossy);
        renew(&mut self.recent.sure_loss, interval.surely_lossy);
        self.has_lost_moves |= self.recent.loss > 0.0 || interval.is_short;
        if self.has_lost_moves {
            // On such a link, a late start is a loss too.
            self.recent.loss = self.recent.loss.max(self.recent.late_start);
        }
        self.since_claim += f64::from(interval.elapsed);
        self.moves_since_claim =
            self.moves_since_claim.saturating_add(1 + u8::from(interval.lossy));
        let server_delta = self.server_delta(character, received, interval);
        if server_delta > 0.0 {
            self.last_input = received.input.sanitised();
        }
        self.replay.step(character, world, received, [interval.delta, server_delta]);

        self.follow_drives(character, patience, received, interval);
        if received.base.and_then(|id| world.body(id)).is_some_and(|it| it.role == BodyRole::Pawn) {
            // The claim is in the frame of a pawn that the client may see anywhere.
            self.recent.other_physics = self.recent.other_physics.max(OFF_A_PAWN);
        }
        for line in self.replay.lines() {
            if let Some(top) = world.top_of_pawns_near(line.location, NEAR_BODY) {
                self.company.note_top(top);
                self.recent.pawn = IN_FLIGHT;
            }
        }
    }

    fn age(&mut self, interval: &Interval, patience: f32) {
        self.recent.age(interval.delta);
        BUMPS.refill(&mut self.bumped, interval.delta);
        DOUBTS.refill(&mut self.doubted, interval.delta);
        LAST_RESORTS.refill(&mut self.resorted, interval.delta);
        LEAPS.refill(&mut self.leapt, interval.delta);
        self.company.age(interval.delta);
        self.rights.age(interval.delta, patience);
        self.age_drives(interval.elapsed);
        self.destinations.retain_mut(|(_, age)| {
            *age += interval.elapsed;
            *age <= IN_FLIGHT
        });
    }
}
