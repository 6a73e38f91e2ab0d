//! The replay test: does a claim match the reference simulation?
//!
//! After a mismatch a client either carries on from where it says it is, or snaps to the server's
//! position once a correction reaches it. Both lines are followed until they meet again.

mod comparison;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, ClientMove, DVec3, Mode, ServerOutcome, State, Surroundings};

pub(crate) use self::comparison::{Claim, Comparison, Fit, LEAST_BLIND_SNAP};
use self::comparison::{Passage, TOWARDS_SERVER};
use crate::allowance::{BLIND_SNAPS, CATCHING_UP, IN_FLIGHT, ROUNDING};

/// The shortest time between two corrections, in seconds: a little under the engine's 0.05.
const CORRECTION_INTERVAL: f32 = 0.04;

/// How far a corrected client may stray from the server's line beyond what was seen, in cm. It
/// replays moves that the server never got.
const STRAY_MARGIN: f64 = 10.0;

/// A line that the client has not come near for this long is not the real server's, in seconds.
const ABANDONED_AFTER: f32 = 5.0;

/// Two lines whose velocities differ by more have only crossed, in cm/s.
const SAME_VELOCITY: f64 = 1.0;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Replay {
    /// Follows the client's claims.
    client: State,
    /// Follows only the inputs and the server's effects. `None` while it is the same line.
    server: Option<State>,
    dispute: Option<Dispute>,
    since_claim: Passage,
    /// How much of [`BLIND_SNAPS`] is used up, in cm.
    blind_snaps: f64,
    /// For how many more seconds a contact, at which the real server may have gone another way than
    /// the replay, may show in corrections.
    contact_echo: f32,
    /// From the client's line to its last claim, and from the server's to its last outcome, in cm.
    /// Within the engine's threshold a line is left where it is.
    #[serde(default)]
    offsets: [DVec3; 2],
    /// Between the two lines after the last claim, in cm.
    #[serde(default)]
    separation: f64,
}

/// The time after a mismatch in which corrections may be on their way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Dispute {
    /// The furthest that legal claims have been from the server's line, in cm.
    radius: f64,
    /// Whether the server moved the pawn, so that distance from its line says nothing of loss.
    displaced: bool,
    /// In seconds.
    since_mismatch: f32,
    /// In seconds.
    since_snap: f32,
}

impl Dispute {
    fn may_snap(&self) -> bool {
        self.since_snap >= CORRECTION_INTERVAL
    }
}

impl Replay {
    pub(crate) fn new(state: State) -> Self {
        Self {
            client: state,
            server: None,
            dispute: None,
            since_claim: Passage::default(),
            blind_snaps: 0.0,
            contact_echo: 0.0,
            offsets: [DVec3::ZERO; 2],
            separation: 0.0,
        }
    }

    pub(crate) fn client(&self) -> &State {
        &self.client
    }

    pub(crate) fn server(&self) -> &State {
        self.server.as_ref().unwrap_or(&self.client)
    }

    /// Whether the client is somewhere else than the server has it.
    pub(crate) fn is_split(&self) -> bool {
        self.server.is_some()
    }

    /// The client's line, and then the server's if that is another.
    pub(crate) fn lines(&mut self) -> impl Iterator<Item = &mut State> {
        std::iter::once(&mut self.client).chain(&mut self.server)
    }

    /// Runs a move for as many seconds as each side gave it.
    pub(crate) fn step(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        &ClientMove { ref input, custom, .. }: &ClientMove<'_>,
        [seconds, server_seconds]: [f32; 2],
    ) {
        if server_seconds != seconds {
            self.displace_server();
        }
        let start = self.client.location;
        let outcome = character.step_with_data(world, &mut self.client, input, custom, seconds);
        let passage = &mut self.since_claim;
        passage.travel += self.client.location - start;
        passage.collided |= outcome.collided;
        passage.depenetrated |= outcome.depenetrated;
        passage.touched_ground |= self.client.mode == Mode::Walking;

        let on_server = self.server.as_mut().map_or(outcome, |server| {
            character.step_with_data(world, server, input, custom, server_seconds)
        });
        BLIND_SNAPS.refill(&mut self.blind_snaps, seconds);
        let uses_ability =
            [self.client(), self.server()].iter().any(|line| matches!(line.mode, Mode::Custom(_)));
        let touched =
            uses_ability || [outcome, on_server].iter().any(|it| it.collided || it.kept_from_ledge);
        self.contact_echo =
            if touched { IN_FLIGHT } else { (self.contact_echo - seconds).max(0.0) };
        if let Some(dispute) = &mut self.dispute {
            dispute.since_mismatch += seconds;
            dispute.since_snap += seconds;
            if dispute.since_mismatch > IN_FLIGHT || dispute.since_snap > ABANDONED_AFTER {
                (self.server, self.dispute) = (None, None);
            }
        }
    }

    pub(crate) fn compare(&mut self, character: &Character, claim: &Claim) -> Comparison {
        let passage = std::mem::take(&mut self.since_claim);
        let error = claim.location.distance(self.client.location);
        let slip = claim.location - self.client.location - self.offsets[0];
        let follows = claim.matches(&self.client, character);
        let Some(server) = &self.server else {
            let fit = if follows { Fit::Follows } else { Fit::Differs };
            return Comparison { fit, error, server_error: error, slip, passage };
        };

        let server_error = claim.location.distance(server.location);
        let same_velocity = server.velocity.distance(self.client.velocity) <= SAME_VELOCITY;
        let prefers_server = !follows || server_error + ROUNDING < error;
        if claim.matches(server, character) && (prefers_server || same_velocity) {
            (self.client, self.server) = (server.clone(), None);
            self.note_snap();
            let fit = if prefers_server { Fit::Rejoins } else { Fit::Follows };
            return Comparison { fit, error: server_error, server_error, slip, passage };
        }
        // What looked like a correction a moment ago may have been noise, and this the real one.
        let is_unmistakable =
            error >= LEAST_BLIND_SNAP && server_error <= (1.0 - TOWARDS_SERVER) * error;
        let closer_by = self.client.location.distance(server.location) - server_error;
        let fit = if follows {
            Fit::Follows
        } else if is_unmistakable
            || (closer_by >= TOWARDS_SERVER * error
                && error > ROUNDING
                // Or it is only our line that has moved away.
                && self.separation - server_error >= TOWARDS_SERVER * error / 2.0
                && self.dispute.is_some_and(|dispute| dispute.may_snap()))
        {
            Fit::Approaches
        } else {
            Fit::Differs
        };
        Comparison { fit, error, server_error, slip, passage }
    }

    /// Whether a claim is as near to the server's line as the last one, or as legal ones have lately been.
    pub(crate) fn is_near_server(&self, comparison: &Comparison) -> bool {
        self.dispute.is_some_and(|it| {
            comparison.server_error <= it.radius.max(self.separation) + STRAY_MARGIN
        })
    }

    /// From the last claim to the server's line, in cm.
    pub(crate) fn separation(&self) -> f64 {
        self.separation
    }

    /// Whether a claim is further from the server's line than the last one was.
    pub(crate) fn has_receded(&self, comparison: &Comparison) -> bool {
        comparison.server_error > self.separation + STRAY_MARGIN
    }

    /// Puts a claim down to a correction to a place where the replay never was, if that can be.
    /// `haste` is how many times its own top speed the character may have, which carries it further.
    pub(crate) fn spend_blind_snap(&mut self, comparison: &Comparison, haste: f64) -> bool {
        let cost = (comparison.error.min(comparison.server_error) / haste).max(LEAST_BLIND_SNAP);
        let admitted = self.contact_echo > 0.0 && BLIND_SNAPS.pays(&mut self.blind_snaps, cost);
        if admitted {
            // The real server's pawn is evidently nearer to here than to our line.
            let dispute = self.open_dispute();
            dispute.radius = comparison.server_error.max(if dispute.since_mismatch < 0.0 {
                dispute.radius
            } else {
                0.0
            });
        }
        admitted
    }

    /// Something that neither line met may have sent client and server different ways.
    pub(crate) fn note_contact(&mut self) {
        self.contact_echo = IN_FLIGHT;
    }

    pub(crate) fn note_claim(&mut self, location: DVec3) {
        self.offsets[0] = location - self.client.location;
        self.separation = location.distance(self.server().location);
    }

    /// How the way from the server's last outcome differs from the way that its line went, in cm.
    pub(crate) fn server_slip(&self, outcome: &ServerOutcome) -> DVec3 {
        outcome.location - self.server().location - self.offsets[1]
    }

    /// Brings the server's line to where the real server is. If that is where the client is, they
    /// are one line again. The outcome is no proof of anything there: it may only echo the claim.
    pub(crate) fn follow_server(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        outcome: &ServerOutcome,
    ) {
        let &ServerOutcome { location, velocity, mode, corrected, .. } = outcome;
        let is_at =
            |line: &State| line.mode == mode && line.location.distance(location) <= ROUNDING;
        let same_velocity = |line: &State| line.velocity.distance(velocity) <= SAME_VELOCITY;
        if !corrected && (Claim { location, mode: Some(mode) }).matches(&self.client, character) {
            self.server = self.server.take().filter(|line| is_at(line) && same_velocity(line));
        } else {
            self.open_dispute();
            self.insist();
            let line = self.server.get_or_insert_with(|| self.client.clone());
            if !is_at(line) {
                character.place(world, line, location, mode);
            }
            line.velocity = velocity;
        }
        self.offsets[1] = location - self.server().location;
    }

    /// Keeps the server's line, although the client does not come near it.
    pub(crate) fn insist(&mut self) {
        if let Some(dispute) = &mut self.dispute {
            (dispute.since_mismatch, dispute.since_snap) =
                (dispute.since_mismatch.min(0.0), dispute.since_snap.min(IN_FLIGHT));
        }
    }

    pub(crate) fn note_snap(&mut self) {
        if let Some(dispute) = &mut self.dispute {
            (dispute.since_snap, dispute.displaced) = (0.0, false);
        }
    }

    /// Notes that a legal claim was `server_error` cm from the server's line.
    pub(crate) fn note_honest_distance(&mut self, server_error: f64) {
        if let Some(dispute) = self.dispute.as_mut().filter(|dispute| !dispute.displaced) {
            dispute.radius = dispute.radius.max(server_error);
        }
    }

    /// Allows for the server having moved the pawn up to `distance` cm in ways that were not seen.
    pub(crate) fn doubt_server(&mut self, distance: f64) {
        // It set out from wherever the client was last put, which our line may never have reached.
        let distance = distance + self.separation;
        let dispute = self.open_dispute();
        dispute.radius = dispute.radius.max(distance);
        (dispute.since_mismatch, dispute.since_snap) =
            (-CATCHING_UP, dispute.since_snap.min(CORRECTION_INTERVAL));
    }

    /// The server's line, to apply an effect that the client has yet to hear of.
    pub(crate) fn displace_server(&mut self) -> &mut State {
        let dispute = self.open_dispute();
        (dispute.displaced, dispute.since_snap) = (true, CORRECTION_INTERVAL);
        self.server.get_or_insert_with(|| self.client.clone())
    }

    /// Makes the client's line carry on from `state`, while the server's keeps to its own course.
    pub(crate) fn follow_client(&mut self, state: State) {
        self.open_dispute();
        self.server.get_or_insert_with(|| self.client.clone());
        self.client = state;
    }

    /// The server takes the client's word, so there is nothing to dispute.
    pub(crate) fn adopt_client(&mut self) {
        (self.server, self.dispute) = (None, None);
    }

    /// Replaces the client's line where nothing is known of it, without disputing anything.
    pub(crate) fn restart_client(&mut self, state: State) {
        (self.client, self.since_claim) = (state, Passage::default());
    }

    fn open_dispute(&mut self) -> &mut Dispute {
        let dispute = self.dispute.get_or_insert_default();
        dispute.since_mismatch = dispute.since_mismatch.min(0.0);
        dispute
    }
}
