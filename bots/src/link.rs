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
/// Packets that take another route and are overtaken, for each one that is lost.
const REORDERED: f64 = 0.25;
/// The most that such a route adds, in seconds.
const DETOUR: f64 = 0.06;

/// Delays, loses and reorders packets.
#[derive(Debug)]
pub(crate) struct Link<T> {
    quality: Quality,
    /// With their arrival times in seconds, soonest first.
    in_flight: VecDeque<(f64, T)>,
    /// When the last packet on the usual route arrives.
    queue_end: f64,
    reliable_end: f64,
}

impl<T> Link<T> {
    pub(crate) fn new(quality: Quality) -> Self {
        Self { quality, in_flight: VecDeque::new(), queue_end: 0.0, reliable_end: 0.0 }
    }

    /// One way, without jitter, in seconds.
    pub(crate) fn latency(&self) -> f64 {
        self.quality.round_trip / 2.0
    }

    pub(crate) fn loses_packets(&self) -> bool {
        self.quality.loss > 0.0
    }

    pub(crate) fn send(&mut self, now: f64, packet: T, random: &mut Random) {
        let luck: f64 = random.random();
        if luck >= self.quality.loss * (1.0 + REORDERED) {
            self.queue(now, packet, random);
        } else if luck >= self.quality.loss {
            self.deliver_at(now + self.latency() + random.random_range(0.0..DETOUR), packet);
        }
    }

    /// Each loss costs a round trip, and holds up whatever is sent reliably after it.
    pub(crate) fn send_reliably(&mut self, mut now: f64, packet: T, random: &mut Random) {
        while random.random::<f64>() < self.quality.loss.min(0.9) {
            now += self.quality.round_trip;
        }
        self.reliable_end = self.reliable_end.max(self.arrival(now, random));
        self.deliver_at(self.reliable_end, packet);
    }

    /// Packets queue behind one another, so jitter bunches them up.
    fn queue(&mut self, now: f64, packet: T, random: &mut Random) {
        self.queue_end = self.queue_end.max(self.arrival(now, random));
        self.deliver_at(self.queue_end, packet);
    }

    fn arrival(&self, now: f64, random: &mut Random) -> f64 {
        now + self.latency() * (1.0 + JITTER * random.random::<f64>())
    }

    fn deliver_at(&mut self, arrival: f64, packet: T) {
        let place = self.in_flight.partition_point(|(other, _)| *other <= arrival);
        self.in_flight.insert(place, (arrival, packet));
    }

    /// The next packet that has arrived by `now`.
    pub(crate) fn receive(&mut self, now: f64) -> Option<T> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now).map(|(_, packet)| packet)
    }

    pub(crate) fn clear(&mut self) {
        self.in_flight.clear();
        (self.queue_end, self.reliable_end) = (0.0, 0.0);
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_link_delays_loses_and_reorders_as_its_quality_says() {
        let mut link = Link::new(Quality { round_trip: 0.2, loss: 0.1 });
        let (mut random, mut arrived) = (Random::seed_from_u64(1), Vec::new());
        for tick in 0..20_000 {
            let now = f64::from(tick) / 100.0;
            link.send(now, now, &mut random);
            while let Some(sent) = link.receive(now) {
                assert!((0.099..0.171).contains(&(now - sent)));
                arrived.push(sent);
            }
        }
        assert!((17_800..18_200).contains(&arrived.len()));
        let overtaken = arrived.windows(2).filter(|pair| pair[1] < pair[0]).count();
        assert!((200..500).contains(&overtaken), "{overtaken}");
    }
}
