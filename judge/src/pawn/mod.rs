//! One pawn: its two tracks, what bounds its movement, and what the rules remember of it.

mod claim;
mod corrections;
mod course;
mod effects;
mod extra_speed;
mod model_fit;
mod modes;
mod nearby_bodies;
mod recent;
mod rights;
mod stance;
mod wedge;

use serde::{Deserialize, Serialize};
use surefoot_sim::{BodyId, BodyRole, Character, DVec3, Input, Mode, State, Surroundings};

pub(crate) use self::claim::{Assessment, ClaimContext};
use self::corrections::{Corrections, Reports};
use self::course::Course;
pub(crate) use self::course::Pace;
use self::extra_speed::ExtraSpeed;
use self::model_fit::ModelFit;
use self::modes::Modes;
pub(crate) use self::nearby_bodies::BodyChange;
use self::nearby_bodies::NearbyBodies;
use self::recent::{Event, Recent};
use self::rights::Rights;
use self::wedge::Wedge;
use crate::ClientMove;
use crate::decision::Context;
use crate::link::Delays;
use crate::reach::{MovementLimits, Posture, Reach, Stance, Trail};
use crate::rules::MovementRules;
use crate::timeline::Interval;
use crate::tolerance::IN_FLIGHT;
use crate::tracks::{Adoption, Deltas, ForcedUpdates, Surrounded, Tracks};

/// Silence after which the engine moves a pawn on by itself, and the longest that it does so, in
/// seconds.
const FORCED_UPDATES: std::ops::Range<f64> = 0.25..1.25;

/// The fastest that a base with no pose is taken to move, in cm/s, and the shortest ride that it is
/// taken to give, in seconds.
const UNKNOWN_BASE_SPEED: f64 = 3000.0;
const SHORTEST_RIDE: f64 = 0.25;

/// The longest that a correction is replayed across lost moves, in seconds. It bounds the work.
const LONGEST_REPLAYED: f32 = 0.5;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pawn {
    tracks: Tracks,
    adoption: Adoption,
    forced_updates: ForcedUpdates,
    corrections: Corrections,
    recent: Recent,
    rights: Rights,
    modes: Modes,
    model_fit: ModelFit,
    nearby: NearbyBodies,
    extra_speed: ExtraSpeed,
    reach: Reach,
    trail: Trail,
    course: Course,
    #[serde(default)]
    wedge: Wedge,
    rules: MovementRules,
    /// That of the last claim that was measured.
    base: Option<BodyId>,
    /// Whether the replay has a capsule that was guessed from a claim, and has not agreed since.
    #[serde(default)]
    is_posture_guessed: bool,
    since_claim: SinceClaim,
    knowledge: Knowledge,
}

/// What a pawn has shown of the game server, which holds for the player's next one too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Learnt {
    reports: Reports,
    model_fit: ModelFit,
}

/// The moves since the last claim.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct SinceClaim {
    /// On the client's clock.
    seconds: f64,
    /// On the server's clock, or the client's if that is unknown.
    #[serde(default)]
    real_seconds: f64,
    moves: u8,
    has_missing_moves: bool,
    /// Whether one of them was unusually long or short.
    #[serde(default)]
    may_hide_loss: bool,
    /// Whether one of them asked for a jump.
    #[serde(default)]
    has_jump: bool,
    /// Whether the server ignored the last of them, having run that time by itself.
    is_ignored: bool,
    /// The part of `seconds` on a base whose pose is unknown.
    on_unknown_base: f64,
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
    fn new(character: &Character, state: State, knowledge: Knowledge) -> Self {
        let stance = Stance::from_replay(character, &state, state.location);
        Self {
            reach: Reach::new(&MovementLimits::of(character, &state), stance, state.mode),
            tracks: Tracks::new(state),
            adoption: Adoption::default(),
            forced_updates: ForcedUpdates::default(),
            corrections: Corrections::default(),
            recent: Recent::default(),
            rights: Rights::default(),
            modes: Modes::default(),
            model_fit: ModelFit::default(),
            nearby: NearbyBodies::default(),
            extra_speed: ExtraSpeed::default(),
            trail: Trail::default(),
            course: Course::default(),
            wedge: Wedge::default(),
            rules: MovementRules::default(),
            base: None,
            is_posture_guessed: false,
            since_claim: SinceClaim::default(),
            knowledge,
        }
    }

    /// A pawn that the server has just put at `location`.
    pub(crate) fn spawned(
        character: &Character,
        world: &mut Surroundings,
        (location, yaw): (DVec3, f32),
        learnt: Learnt,
    ) -> Self {
        let has_floor =
            character.floor_at(world, location, false).is_some_and(|floor| floor.walkable);
        let mode = if has_floor { Mode::Walking } else { Mode::Falling };
        let mut state = character.spawn(world, location, mode);
        state.rotation.yaw = yaw;
        let stance = Stance::survey(character, world, state.location, Posture::default());
        let mut pawn = Self::new(character, state, Knowledge::Motion);
        pawn.reach = Reach::new(&MovementLimits::of(character, pawn.on_client()), stance, mode);
        (pawn.corrections.reports, pawn.model_fit) = (learnt.reports, learnt.model_fit);
        pawn
    }

    pub(crate) fn learnt(&self) -> Learnt {
        Learnt { reports: self.corrections.reports, model_fit: self.model_fit }
    }

    /// A pawn that is first seen at a claim, doing who knows what.
    pub(crate) fn first_seen(
        character: &Character,
        world: &mut Surroundings,
        at: DVec3,
        learnt: Learnt,
    ) -> Self {
        Self { knowledge: Knowledge::Nothing, ..Self::spawned(character, world, (at, 0.0), learnt) }
    }

    /// A pawn of which only what the server has given it is known: what `state` keeps, such as its
    /// grants, the mode that was set for it, and whether its claims are adopted.
    pub(crate) fn taken_up(
        character: &Character,
        state: State,
        given_mode: Option<Mode>,
        is_trusted: bool,
    ) -> Self {
        let (modes, adoption) = (Modes::given(given_mode), Adoption::trusting(is_trusted));
        Self { modes, adoption, ..Self::new(character, state, Knowledge::Nothing) }
    }

    /// The last claimed location, in cm.
    pub(crate) fn location(&self) -> DVec3 {
        self.reach.last().location
    }

    /// Makes the next claim a new starting point.
    pub(crate) fn lose_track(&mut self) {
        self.knowledge = Knowledge::Nothing;
        self.forced_updates.forget();
    }

    /// The pawn as the server has it, as far as that is known.
    pub(crate) fn on_server(&self) -> &State {
        self.tracks.server()
    }

    pub(crate) fn on_client(&self) -> &State {
        self.tracks.client()
    }

    /// The centimetres that it has crept ahead, and the seconds that took.
    pub(crate) fn crept(&self) -> (f64, f64) {
        self.rules.creep.total()
    }

    /// The mode that the client's track is in.
    pub(crate) fn mode(&self) -> Mode {
        self.tracks.client().mode
    }

    /// The most that it may be able to do. `deadline` is how long news takes to show, in seconds.
    #[inline(always)]
    pub(crate) fn limits(&mut self, character: &Character, deadline: f32) -> MovementLimits {
        self.rights.limits(character, self.tracks.client(), deadline).carried(self.nearby.speeds())
    }

    /// In cm/s², under any right of the last few seconds: a move that is sent again may be as old as any.
    pub(crate) fn most_acceleration(&mut self, character: &Character) -> f64 {
        self.rights.limits(character, self.tracks.client(), f32::INFINITY).acceleration
    }

    /// The move that was just run claims a place on a base whose pose is unknown.
    pub(crate) fn note_unknown_base(&mut self) {
        self.since_claim.on_unknown_base = self.since_claim.seconds;
    }

    /// Whether a base could have carried it to `location` since its last claim.
    pub(crate) fn could_ride_to(&self, location: DVec3) -> bool {
        let seconds = self.since_claim.seconds.max(SHORTEST_RIDE);
        self.location().distance(location) <= UNKNOWN_BASE_SPEED * seconds
    }

    /// The top speed of a move on the ground, in cm/s, as far as it is known.
    pub(crate) fn top_speed(&mut self, character: &Character, delays: &Delays) -> f64 {
        let limits = self.limits(character, delays.deadline);
        if self.recent.has_any(&[Event::AbilityRequest, Event::Ability], IN_FLIGHT) {
            return limits.burst_speed;
        }
        let switches = self.on_client().switches;
        self.rights.take_input_speed(character, switches, delays.deadline).min(limits.burst_speed)
    }

    /// Whether the server has lately done something to it that may move it.
    pub(crate) fn is_helped(&self, delays: &Delays) -> bool {
        self.recent
            .has_any(&[Event::Effect, Event::RootMotion], delays.deadline + delays.correction)
    }

    /// Whether the server has said or shown that it adopts claims.
    pub(crate) fn may_be_adopted(&self) -> bool {
        self.adoption.is_trusted() || self.adoption.has_shown_itself()
    }

    /// Whether a correction may be on its way to the client.
    fn may_be_corrected(&self, delays: &Delays) -> bool {
        self.corrections.are_in_flight(&self.recent, delays, self.adoption.is_trusted())
    }

    /// The worst that has applied in the last `lasted` seconds.
    fn context(&self, delays: &Delays, lasted: f32) -> Context {
        self.recent.context(delays, self.may_be_corrected(delays), lasted)
    }

    /// The client has played for `seconds` in moves that the server ignored.
    pub(crate) fn note_ignored(&mut self, seconds: f32) {
        self.since_claim.seconds += f64::from(seconds);
        self.since_claim.has_missing_moves = true;
        self.forced_updates.forget();
        self.corrections.note_loss();
        [Event::Loss, Event::SureLoss].into_iter().for_each(|event| self.recent.note(event));
    }

    /// Replays one accepted move, which came after `silence` seconds of real time.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        received: &ClientMove<'_>,
        interval: &Interval,
        (silence, delays): (f64, &Delays),
    ) {
        self.recent.advance(interval.delta);
        // Moves that come in a burst have had no answer yet, however much play they hold.
        self.corrections
            .age(received.server_time.map_or(interval.delta, |_| silence as f32), delays);
        self.nearby.age(interval.delta);
        self.model_fit.age(interval.delta);
        self.rights.age(interval.delta, delays.deadline);
        self.note_timing(character, interval, silence, delays);
        self.since_claim.real_seconds +=
            received.server_time.map_or(interval.elapsed.into(), |_| silence);

        let network = &character.settings().network;
        let deltas = Deltas {
            client: interval.on_client,
            server: self.forced_updates.left_of(received, interval.delta, network),
            replayed: if interval.is_capped {
                interval.elapsed.min(LONGEST_REPLAYED)
            } else {
                interval.on_client
            },
        };
        self.since_claim.is_ignored = deltas.server == 0.0;
        self.tracks.step(character, world, received, deltas, delays.correction);
        self.since_claim.has_jump |= received.input.has(Input::JUMP);
        self.rights.note_input(character, &self.tracks, &received.input);
        self.note_surroundings(world, received, delays);
        self.note_outcome(character, received, deltas.server, delays);

        self.extra_speed.observe(character, &self.tracks, &mut self.recent, received, interval);
        if self.extra_speed.may_act(character, &self.recent, interval, delays) {
            let limits = self.limits(character, delays.deadline);
            let Self { extra_speed, tracks, reach, .. } = self;
            extra_speed.widen(character, &limits, tracks, reach, received, interval);
        }
    }

    fn note_timing(
        &mut self,
        character: &Character,
        interval: &Interval,
        silence: f64,
        delays: &Delays,
    ) {
        let since = &mut self.since_claim;
        since.seconds += f64::from(interval.elapsed);
        since.moves = since.moves.saturating_add(1);
        since.has_missing_moves |= interval.lossy;

        let is_silent = silence.max(interval.elapsed.into()) > FORCED_UPDATES.start;
        // A server that withholds time has its pawn fall behind, as if moves were lost.
        let is_withheld = interval.delta < interval.on_client;
        self.recent.note_if(interval.lossy || is_silent || is_withheld, Event::Loss);
        self.recent.note_if(interval.surely_lossy || is_silent, Event::SureLoss);
        if is_silent || delays.loses_packets {
            self.corrections.note_loss();
        }
        if is_withheld {
            self.corrections.suspect_loss();
        }
        self.since_claim.may_hide_loss |= interval.lossy || interval.is_short;
        let is_seen =
            self.corrections.reports != Reports::Nothing || self.forced_updates.are_reported();
        if is_silent && !is_seen {
            // The server's pawn went on alone, and the client's the other way for all we know.
            let limits = self.limits(character, delays.deadline);
            let distance = self.reach.range_apart(&limits, FORCED_UPDATES.end);
            self.corrections.note_unseen(distance);
        }
    }

    fn note_surroundings(
        &mut self,
        world: &Surroundings,
        received: &ClientMove<'_>,
        delays: &Delays,
    ) {
        let base = received.base.and_then(|id| world.body(id));
        // The claim is then in the frame of something that the client may see elsewhere.
        self.recent.note_if(base.is_some_and(|it| it.role == BodyRole::Pawn), Event::Pawn);
        self.recent.note_if(self.tracks.client().base().is_some(), Event::Base);
        for track in self.tracks.both() {
            for (id, bounds) in world.pawns_near(track.location, NearbyBodies::range(delays)) {
                self.nearby.note_pawn(id, &bounds);
                self.recent.note(Event::Pawn);
            }
        }
    }

    fn note_outcome(
        &mut self,
        character: &Character,
        received: &ClientMove<'_>,
        seconds: f32,
        delays: &Delays,
    ) {
        let Some(outcome) = &received.outcome else {
            if self.corrections.reports == Reports::Nothing && !self.rules.impulse.is_owed() {
                self.tracks.end_dispute_after(IN_FLIGHT.max(delays.correction));
            }
            return;
        };
        self.corrections.reports = self.corrections.reports.max(Reports::Queued);
        let (recent, passage) = (&self.recent, self.tracks.passage());
        self.adoption.observe(character, outcome, seconds, || {
            let movers = [Event::Pawn, Event::Base, Event::Effect, Event::RootMotion];
            if passage.depenetrated || recent.has_any(&movers, seconds + delays.correction) {
                Surrounded::Moved
            } else if passage.collided || passage.server_collided {
                Surrounded::Touching
            } else {
                Surrounded::Free
            }
        });
    }
}
