//! One direction of an unreliable network link.

use std::collections::VecDeque;

use rand::RngExt;

use crate::Random;

/// How good a player's connection is.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Quality {
    /// In seconds.
    pub(crate) round_trip: f64,
    /// The share of packets lost in each direction, from 0 to 1.
    pub(crate) loss: f64,
}

/// The most that jitter adds to a packet's delay, as a share of that delay.
const JITTER: f64 = 0.2;

/// Delays and loses packets, and keeps the rest in order.
#[derive(Debug)]
pub(crate) struct Link<T> {
    quality: Quality,
    /// With their arrival times in seconds, soonest first.
    in_flight: VecDeque<(f64, T)>,
}

impl<T> Link<T> {
    pub(crate) fn new(quality: Quality) -> Self {
        Self { quality, in_flight: VecDeque::new() }
    }

    pub(crate) fn send(&mut self, now: f64, packet: T, random: &mut Random) {
        if random.random::<f64>() < self.quality.loss {
            return;
        }
        let arrival = now + self.quality.round_trip / 2.0 * (1.0 + JITTER * random.random::<f64>());
        // Packets queue behind one another, so jitter bunches them up.
        let queued = self.in_flight.back().map_or(arrival, |&(ahead, _)| ahead.max(arrival));
        self.in_flight.push_back((queued, packet));
    }

    /// The next packet that has arrived by `now`, and when it did.
    pub(crate) fn receive(&mut self, now: f64) -> Option<(f64, T)> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now)
    }

    pub(crate) fn clear(&mut self) {
        self.in_flight.clear();
    }
}
