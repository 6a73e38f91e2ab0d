//! The two tracks: where the game server has a pawn, and where its client does.
//!
//! The server's track runs the moves that arrived, and is put right by each outcome. The client's
//! runs them from the last claim. While the two are the same, a move is simulated once.

mod adoption;
mod anchors;
mod comparison;
mod forced_updates;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, ClientMove, DVec3, Input, Mode, ServerOutcome, State, Surroundings};

pub(crate) use self::adoption::{Adoption, Surrounded};
use self::anchors::Anchors;
pub(crate) use self::comparison::{Claim, Comparison, Fit, Passage};
pub(crate) use self::forced_updates::ForcedUpdates;
use crate::tolerance::ROUNDING;

/// Two states whose velocities differ by more have only crossed, in cm/s.
const SAME_VELOCITY: f64 = 1.0;

/// A claim that is further from the client's track has not merely been rounded, in cm.
const CLEARLY_OFF: f64 = 1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tracks {
    client: State,
    /// `None` while it is the client's.
    server: Option<State>,
    anchors: Anchors,
    passage: Passage,
    /// From the client's track to its last claim, and from the server's to its last outcome, in cm.
    /// Within the engine's threshold a track is left where it is.
    offsets: [DVec3; 2],
    /// From the last outcome to the last claim, in cm, if the server confirmed that.
    confirmed_offset: Option<DVec3>,
    /// Between the last claim and the nearest anchor, in cm.
    anchor_error: f64,
    /// Seconds since the server last had a new reason to correct the client.
    dispute_age: f32,
    /// Whether it has done something to its pawn, or sent a correction, since it last adopted a claim.
    has_news: bool,
    /// Whether it has run on by itself since the last move that it ran, and so has none to answer.
    #[serde(default)]
    is_forced: bool,
    /// Between the last claim and the furthest anchor, in cm.
    #[serde(default)]
    anchor_range: f64,
}

/// For how many seconds each side ran a move.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Deltas {
    pub(crate) client: f32,
    pub(crate) server: f32,
    /// With the lost moves before it, which a client replays after a correction.
    pub(crate) replayed: f32,
}

impl Tracks {
    pub(crate) fn new(state: State) -> Self {
        Self {
            client: state,
            server: None,
            anchors: Anchors::default(),
            passage: Passage::default(),
            offsets: [DVec3::ZERO; 2],
            confirmed_offset: None,
            anchor_error: 0.0,
            dispute_age: 0.0,
            has_news: false,
            is_forced: false,
            anchor_range: 0.0,
        }
    }

    pub(crate) fn client(&self) -> &State {
        &self.client
    }

    pub(crate) fn server(&self) -> &State {
        self.server.as_ref().unwrap_or(&self.client)
    }

    pub(crate) fn passage(&self) -> &Passage {
        &self.passage
    }

    /// Whether the client is somewhere else than the server has it.
    pub(crate) fn is_split(&self) -> bool {
        self.server.is_some()
    }

    /// Whether a correction could move the client.
    pub(crate) fn has_anchors(&self) -> bool {
        self.is_split() || !self.anchors.is_empty()
    }

    /// The client's track, and then the server's if that is another.
    pub(crate) fn both(&self) -> impl Iterator<Item = &State> {
        std::iter::once(&self.client).chain(&self.server)
    }

    pub(crate) fn both_mut(&mut self) -> impl Iterator<Item = &mut State> {
        std::iter::once(&mut self.client).chain(&mut self.server)
    }

    /// Where the corrections that may be in flight lead.
    pub(crate) fn anchors_mut(&mut self) -> impl Iterator<Item = &mut State> {
        self.anchors.states()
    }

    /// Runs a move. A correction may take `in_flight` seconds to show in the client's claims.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        &ClientMove { ref input, custom, .. }: &ClientMove<'_>,
        deltas: Deltas,
        in_flight: f32,
    ) {
        if deltas.server != deltas.client || (deltas.server != deltas.replayed && self.is_split()) {
            self.displace_server(false);
        }
        self.is_forced &= deltas.server == 0.0;
        let (start, was_walking) = (self.client.location, self.client.mode == Mode::Walking);
        let moved = character.step_with_data(world, &mut self.client, input, custom, deltas.client);
        let on_server = self.server.as_mut().map_or(moved, |server| {
            character.step_with_data(world, server, input, custom, deltas.server)
        });

        let passage = &mut self.passage;
        passage.travel += self.client.location - start;
        passage.collided |= moved.collided || moved.kept_from_ledge;
        passage.depenetrated |= moved.depenetrated;
        passage.touched_ground |= self.client.mode == Mode::Walking;
        passage.server_collided |=
            on_server.collided || on_server.kept_from_ledge || on_server.depenetrated;
        let jumps = was_walking && input.has(Input::JUMP) && self.client.velocity.z > 0.0;
        passage.since_jump =
            passage.since_jump.or(jumps.then_some(0.0)).map(|since| since + deltas.client);

        if self.has_anchors() {
            self.anchors.age(deltas.client, in_flight);
            for anchor in self.anchors.states() {
                character.step_with_data(world, anchor, input, custom, deltas.replayed);
            }
            self.dispute_age += deltas.client;
        }
    }

    /// How the way from the server's last outcome differs from the way that its track went, in cm.
    pub(crate) fn server_residual(&self, outcome: &ServerOutcome) -> DVec3 {
        outcome.location - self.server().location - self.offsets[1]
    }

    /// Brings the server's track to where the game server has the pawn. `is_confirmed` says that
    /// the client has it there too.
    pub(crate) fn follow_outcome(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        outcome: &ServerOutcome,
        is_confirmed: bool,
    ) {
        let &ServerOutcome { location, velocity, mode, .. } = outcome;
        let (server, shift) = (self.server(), location - self.server().location);
        let is_placed = server.mode == mode && shift.length_squared() <= ROUNDING * ROUNDING;
        if !(is_placed && server.velocity.distance_squared(velocity) <= SAME_VELOCITY) {
            let is_other = !(Claim { location, mode: Some(mode) }).is_at(character, server);
            let track = if is_confirmed && !self.is_split() {
                self.passage.travel += shift;
                self.passage.is_overruled = is_other;
                &mut self.client
            } else if !is_other {
                self.server.get_or_insert_with(|| self.client.clone())
            } else {
                self.displace_server(false)
            };
            if !is_placed {
                character.place(world, track, location, mode);
            }
            track.velocity = velocity;
        }
        (self.offsets[1], self.dispute_age) = (location - self.server().location, 0.0);
    }

    /// Holds a claim against the tracks, and moves the client's to an anchor that the claim is at.
    /// `outcome` is the server's own result for it, and whether that confirms it.
    pub(crate) fn compare(
        &mut self,
        character: &Character,
        claim: &Claim,
        outcome: Option<(DVec3, bool)>,
    ) -> Comparison {
        let offset = outcome.map(|(location, _)| claim.location - location);
        let is_confirmed = outcome.is_some_and(|it| it.1);
        let last_offset =
            std::mem::replace(&mut self.confirmed_offset, offset.filter(|_| is_confirmed));
        let against_server = offset.zip(last_offset).map(|(now, last)| now - last);
        let error = claim.location.distance(self.client.location);
        let mut comparison = Comparison {
            fit: if claim.is_at(character, &self.client) { Fit::Follows } else { Fit::Differs },
            error,
            server_error: error,
            anchor_error: error,
            last_anchor_error: self.anchor_error,
            last_anchor_range: self.anchor_range,
            residual: against_server
                .unwrap_or(claim.location - self.client.location - self.offsets[0]),
            is_against_server: against_server.is_some(),
            is_confirmed,
            passage: std::mem::take(&mut self.passage),
        };
        if self.has_anchors() {
            self.compare_with_anchors(character, claim, &mut comparison);
        }
        if is_confirmed && comparison.fit == Fit::Differs {
            comparison.fit = Fit::Follows;
        }
        comparison
    }

    fn compare_with_anchors(&mut self, character: &Character, claim: &Claim, it: &mut Comparison) {
        it.server_error = claim.location.distance(self.server().location);
        it.anchor_error = claim.location.distance(self.nearest_anchor(claim.location).location);
        let is_better = |error: f64| it.fit == Fit::Differs || error + ROUNDING < it.error;
        let is_at_server = |server: &mut State| {
            let is_same = server.velocity.distance(self.client.velocity) <= SAME_VELOCITY;
            // If both lead here at other velocities, the next claim shows which it has.
            let has_left = it.fit == Fit::Differs || it.error > CLEARLY_OFF;
            it.is_confirmed
                || (claim.is_at(character, server)
                    && (is_same || (has_left && is_better(it.server_error))))
        };
        if let Some(server) = self.server.take_if(is_at_server) {
            if is_better(it.server_error) {
                it.fit = Fit::Corrected;
                self.anchors.drop_earlier();
            }
            (self.client, it.error) = (server, it.server_error);
        } else if let Some((place, anchor)) = self.anchors.nearest(claim.location)
            && !it.is_confirmed
            && claim.is_at(character, anchor)
            && is_better(it.anchor_error)
        {
            let anchor = anchor.clone();
            self.follow_client(anchor);
            self.anchors.drop_before(place);
            (it.fit, it.error) = (Fit::Corrected, it.anchor_error);
        }
    }

    /// The server's track, or a correction in flight if that leads nearer to `location`.
    pub(crate) fn nearest_anchor(&self, location: DVec3) -> &State {
        let (server, distance) = (self.server(), |state: &State| state.location.distance(location));
        let anchor = self.anchors.nearest(location).map(|(_, anchor)| anchor);
        anchor.filter(|anchor| distance(anchor) < distance(server)).unwrap_or(server)
    }

    pub(crate) fn note_claim(&mut self, location: DVec3) {
        self.offsets[0] = location - self.client.location;
        (self.anchor_error, self.anchor_range) = if self.has_anchors() {
            let furthest =
                self.anchors.range_from(location).max(location.distance(self.server().location));
            (location.distance(self.nearest_anchor(location).location), furthest)
        } else {
            (0.0, 0.0)
        };
    }

    /// The server's track, to do something to it that the client has yet to hear of. A correction
    /// from before that is kept, if one was due or `is_urgent`.
    pub(crate) fn displace_server(&mut self, is_urgent: bool) -> &mut State {
        let is_sent = is_urgent || (self.anchors.is_due() && !self.is_forced);
        if let Some(server) = self.server.as_ref().filter(|_| is_sent) {
            self.anchors.push(server.clone());
        }
        (self.dispute_age, self.has_news) = (0.0, true);
        self.server.get_or_insert_with(|| self.client.clone())
    }

    /// The server's track, to run it on without a move.
    pub(crate) fn force_server(&mut self) -> &mut State {
        self.displace_server(false);
        self.is_forced = true;
        self.displace_server(false)
    }

    /// Keeps a correction that went out, unless it is just what the server's track has.
    pub(crate) fn note_correction(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        (location, velocity, mode): (DVec3, DVec3, Mode),
    ) {
        self.has_news = true;
        let server = self.server();
        if server.location.distance(location) > ROUNDING
            || server.velocity.distance(velocity) > SAME_VELOCITY
        {
            let mut anchor = server.clone();
            character.place(world, &mut anchor, location, mode);
            anchor.velocity = velocity;
            self.anchors.push(anchor);
        }
    }

    /// Makes the client's track carry on from `state`, while the server's keeps to its own course.
    pub(crate) fn follow_client(&mut self, state: State) {
        let before = std::mem::replace(&mut self.client, state);
        if self.server.is_none() {
            (self.server, self.dispute_age) = (Some(before), 0.0);
        }
    }

    /// The client is leaving its track. A server that is not heard of may have been with it until
    /// now, whatever became of the server's track.
    pub(crate) fn branch(&mut self) {
        if self.is_split() && self.anchors.is_due() {
            self.anchors.push(self.client.clone());
        }
    }

    /// The client has shown that the server is where its track is.
    pub(crate) fn renew_dispute(&mut self) {
        self.dispute_age = 0.0;
    }

    /// The server has taken the client's word. `may_correct` says that it may have sent a
    /// correction before it did.
    pub(crate) fn adopt_client(&mut self, may_correct: bool, outcome: Option<&ServerOutcome>) {
        let is_new = std::mem::take(&mut self.has_news) || self.anchors.is_empty();
        if let Some(server) = self.server.take().filter(|_| may_correct && is_new) {
            self.anchors.push(server);
        }
        self.anchors.note_adoption();
        self.offsets[1] = outcome.map_or(DVec3::ZERO, |it| it.location - self.client.location);
    }

    /// The server got to an adopted claim by itself, at `velocity` in cm/s. So did the client, then.
    pub(crate) fn take_velocity(&mut self, velocity: DVec3) {
        if self.client.velocity.distance(velocity) > SAME_VELOCITY {
            self.client.velocity = velocity;
        }
    }

    /// With no outcomes, a client that stays away for `seconds` shows that the game server is with
    /// it, and not with the reference.
    pub(crate) fn end_dispute_after(&mut self, seconds: f32) {
        if self.dispute_age > seconds {
            self.server = None;
        }
    }

    /// Replaces the client's track where nothing is known of it, without disputing anything.
    pub(crate) fn restart_client(&mut self, state: State) {
        (self.client, self.passage, self.confirmed_offset) = (state, Passage::default(), None);
    }
}
