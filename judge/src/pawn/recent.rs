//! What has lately happened to a pawn that may still show in its client's claims.

use serde::{Deserialize, Deserializer, Serialize};

use crate::Cause;
use crate::decision::Context;
use crate::link::Delays;
use crate::tolerance::IN_FLIGHT;

/// What happened within this long belongs to the same packet, in seconds.
const JUST_NOW: f32 = 0.02;

/// For how long a contact or a lost move can go on adding to a residual, in seconds.
const SHOWS_FOR: f32 = 0.5;

/// The same for the velocity that a correction or a corner gave it, which lasts until the next landing.
const ARC_SHOWS_FOR: f32 = 1.0;

/// How much later than other news a client may see where another pawn has gone, in seconds: it is
/// not sent in every frame, and the client goes on from the last that it heard.
const PROXY_LAG: f32 = 0.25;

/// Earlier than anything that matters, in seconds.
const NEVER: f64 = -1e6;

/// Checkpoints hold these in this order, so a new one goes last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    /// A move that may span a lost one.
    Loss,
    /// One that no combining of frames could look like.
    SureLoss,
    /// A wall, an edge or a slope.
    Contact,
    /// One that the replay or the client is in.
    Ability,
    /// A move that asked for one, or lost moves that could have.
    AbilityRequest,
    /// Another pawn nearby.
    Pawn,
    /// A body under it, or one that changed nearby.
    Base,
    /// A claim in the frame of a body that it stands on, which the client may see elsewhere.
    Carried,
    Effect,
    RootMotion,
    /// Flight or water.
    FreeMotion,
    /// A change of grants or settings.
    Parameters,
    /// One that no bounds can span, such as another capsule.
    ProfileChange,
    /// Physics with no bounds: custom gravity, NavWalking, or an ability with no envelope.
    Unbounded,
    /// A correction that the server sent, or may have.
    CorrectionSent,
    /// A claim that may be the first after an honest correction.
    CorrectionTaken,
    /// A corner or a crevice that held it, and that the engine may let it out of any way.
    Wedged,
    /// A body that changed nearby.
    BodyChange,
}

const EVENTS: usize = Event::BodyChange as usize + 1;

/// Times are in seconds of the pawn's moves.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Recent {
    now: f64,
    /// When any event last happened, and when each did.
    latest: f64,
    #[serde(deserialize_with = "read_times")]
    times: [f64; EVENTS],
}

/// An event that is newer than the checkpoint has not happened.
fn read_times<'de, D: Deserializer<'de>>(from: D) -> Result<[f64; EVENTS], D::Error> {
    let stored = Vec::<f64>::deserialize(from)?;
    Ok(std::array::from_fn(|nth| stored.get(nth).copied().unwrap_or(NEVER)))
}

impl Default for Recent {
    fn default() -> Self {
        Self { now: 0.0, latest: NEVER, times: [NEVER; EVENTS] }
    }
}

impl Recent {
    pub(super) fn advance(&mut self, seconds: f32) {
        self.now += f64::from(seconds);
    }

    pub(super) fn note(&mut self, event: Event) {
        (self.times[event as usize], self.latest) = (self.now, self.now);
    }

    pub(super) fn note_if(&mut self, happens: bool, event: Event) {
        if happens {
            self.note(event);
        }
    }

    pub(super) fn forget(&mut self, event: Event) {
        self.times[event as usize] = NEVER;
    }

    /// Whether `event` has happened in the last `seconds`.
    pub(super) fn has(&self, event: Event, seconds: f32) -> bool {
        self.now - self.times[event as usize] <= seconds.into()
    }

    pub(super) fn has_any(&self, events: &[Event], seconds: f32) -> bool {
        events.iter().any(|&event| self.has(event, seconds))
    }

    /// The worst that has applied in the last `lasted` seconds.
    pub(super) fn context(&self, delays: &Delays, may_be_corrected: bool, lasted: f32) -> Context {
        use Event::*;
        let [deadline, shows_for, arc_shows_for] =
            [delays.deadline, SHOWS_FOR, ARC_SHOWS_FOR].map(|seconds| seconds + lasted);
        let is_crowded = || {
            self.has(Pawn, deadline + PROXY_LAG)
                || self.has(Base, deadline)
                || self.has(Wedged, arc_shows_for)
        };
        // A delay changes nothing for a client that has nothing to hear of.
        let news = [Pawn, Base, Effect, RootMotion, Parameters, CorrectionTaken];
        if delays.are_long() && (may_be_corrected || self.has_any(&news, deadline + delays.queue)) {
            Context::Delayed
        } else if self.now - self.latest > (deadline + PROXY_LAG).max(arc_shows_for).into() {
            Context::Clear
        } else if self.has(CorrectionTaken, arc_shows_for) {
            if is_crowded() { Context::CrowdCorrection } else { Context::Correction }
        } else if is_crowded() {
            Context::Crowd
        } else if self.has_any(&[Effect, RootMotion, FreeMotion], deadline) {
            Context::Effect
        } else if self.has(Loss, shows_for) {
            Context::Lossy
        } else if self.has_any(&[Contact, Ability], shows_for) {
            Context::Contact
        } else {
            Context::Clear
        }
    }

    /// The likely cause of a mismatch. `at_claim` is what the claim itself suggests.
    pub(super) fn cause(&self, at_claim: Option<Cause>) -> Cause {
        let causes = [
            (Event::RootMotion, IN_FLIGHT, Cause::RootMotion),
            (Event::Effect, IN_FLIGHT, Cause::ServerImpulse),
            (Event::Parameters, IN_FLIGHT, Cause::ParameterChange),
            (Event::SureLoss, IN_FLIGHT, Cause::PacketLoss),
            // A long move may be frames that were combined, so it counts only for its own claim.
            (Event::Loss, JUST_NOW, Cause::PacketLoss),
            (Event::Pawn, IN_FLIGHT, Cause::PawnContact),
            (Event::Base, IN_FLIGHT, Cause::Base),
            (Event::Ability, IN_FLIGHT, Cause::Ability),
        ];
        let found = causes.into_iter().find(|&(event, seconds, _)| self.has(event, seconds));
        let may_be_loss = self.has(Event::Loss, IN_FLIGHT).then_some(Cause::PacketLoss);
        found.map(|it| it.2).or(at_claim).or(may_be_loss).unwrap_or(Cause::Unknown)
    }
}
