//! Follows one player's clock and the server's effects on them, to tell which moves are of use.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_judge::ServerEvent;
use surefoot_sim::{ClientMove, DVec3, Effect, MoveClock, MoveKind, NetworkSettings};

/// How long a client may take to act on an effect, or to be corrected for it, in seconds.
const SETTLING: f64 = 0.75;
/// After this many rejected timestamps in a row, the client has a new clock.
const MOST_REJECTED: u8 = 8;

#[derive(Debug, Default)]
pub(super) struct Pawn {
    clock: MoveClock,
    has_clock: bool,
    rejected: u8,
    /// Seconds of play so far.
    pub(super) time: f64,
    pub(super) grants: BTreeSet<String>,
    /// Until this `time`, something other than its own input may be moving it.
    unsettled_until: f64,
    /// When each root motion source ends, likewise.
    sources: BTreeMap<String, f64>,
    is_suspended: bool,
    has_own_gravity: bool,
    has_own_parameters: bool,
}

/// What a move is to the client's path.
pub(super) enum Timing {
    /// The server ignores it.
    Ignored,
    /// It follows the last one by this many seconds.
    Follows(f32),
    /// What came before it is unknown.
    Begins,
}

impl Pawn {
    pub(super) fn time(&mut self, sent: &ClientMove<'_>, network: &NetworkSettings) -> Timing {
        let tick = self.clock.accept(sent.timestamp, network).ok();
        let had_clock = std::mem::replace(&mut self.has_clock, true);
        let timing = match (tick.filter(|_| had_clock), sent.delta_time) {
            (Some(tick), Some(used)) if tick.delta == tick.elapsed || used > tick.delta => {
                Timing::Follows(used)
            }
            (Some(tick), None) if tick.delta == tick.elapsed => Timing::Follows(tick.delta),
            (Some(_), _) => Timing::Begins,
            (None, _) if had_clock && self.rejected < MOST_REJECTED => {
                self.rejected += u8::from(sent.kind != MoveKind::Old);
                return Timing::Ignored;
            }
            (None, _) => {
                self.clock.set_last(if sent.timestamp.is_finite() { sent.timestamp } else { 0.0 });
                Timing::Begins
            }
        };
        self.rejected = 0;
        match timing {
            // The bounds keep every velocity finite and every replay short.
            Timing::Follows(seconds) if (1e-5..=1.0).contains(&seconds) => {
                self.time += f64::from(seconds);
                timing
            }
            _ => Timing::Begins,
        }
    }

    /// Whether it moves by its input and its profile alone.
    pub(super) fn is_left_alone(&mut self) -> bool {
        self.sources.retain(|_, end| *end > self.time);
        self.time >= self.unsettled_until
            && self.sources.is_empty()
            && !(self.is_suspended || self.has_own_gravity || self.has_own_parameters)
    }

    pub(super) fn unsettle(&mut self) {
        self.unsettled_until = self.time + SETTLING;
    }

    /// Takes note of an event, and says whether it breaks the client's path.
    pub(super) fn undergo(&mut self, event: &ServerEvent) -> bool {
        match event {
            ServerEvent::RoundTrip(_) | ServerEvent::ClientAuthority(_) => return false,
            ServerEvent::Spawn { .. } | ServerEvent::Despawn => {
                *self = Self::default();
                return true;
            }
            ServerEvent::TimeDilation(factor) => self.clock.set_dilation(*factor),
            ServerEvent::Suspend => self.is_suspended = true,
            ServerEvent::Resume => self.is_suspended = false,
            ServerEvent::Parameters(set) => self.has_own_parameters = **set != Default::default(),
            ServerEvent::Effect(effect) => self.feel(effect),
            // A forced update, or a correction that was sent: the client's path will jump.
            _ => {}
        }
        self.unsettle();
        true
    }

    fn feel(&mut self, effect: &Effect) {
        /// More grants or sources than this at once are no real game's.
        const MOST: usize = 64;
        match effect {
            Effect::Gravity(down) => self.has_own_gravity = down.normalize() != DVec3::NEG_Z,
            Effect::Grant { name, granted: false } => drop(self.grants.remove(name)),
            Effect::Grant { name, .. } if self.grants.len() < MOST => {
                self.grants.insert(name.clone());
            }
            Effect::AddRootMotion(source) if self.sources.len() < MOST => {
                let lasts = if source.duration < 0.0 { f32::INFINITY } else { source.duration };
                let end = self.time + f64::from(source.delay + lasts) + SETTLING;
                self.sources.insert(source.name.clone(), end);
            }
            Effect::RemoveRootMotion(name) => drop(self.sources.remove(name)),
            _ => {}
        }
    }
}
