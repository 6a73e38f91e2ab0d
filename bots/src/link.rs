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

/// A delay that builds up in some router's buffer, stands, and drains. Nothing is lost in it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Backlog {
    /// When it begins to grow, is full, begins to drain, and is empty, in seconds.
    times: [f64; 4],
    /// The delay while it is full, in seconds.
    peak: f64,
}

impl Backlog {
    /// Nothing gets through for `seconds`, and then everything does.
    pub(crate) fn stall(now: f64, seconds: f64) -> Self {
        Self { times: [now, now, now, now + seconds], peak: seconds }
    }

    /// One that takes `growth` seconds to reach a delay of `peak`.
    pub(crate) fn queue(now: f64, growth: f64, peak: f64, random: &mut Random) -> Self {
        let drains = now + growth + random.random_range(0.0..3.0);
        let empty = drains + peak / random.random_range(0.1..0.9);
        Self { times: [now, now + growth, drains, empty], peak }
    }

    /// What it adds to a packet that is sent at `now`, in seconds.
    fn delay(&self, now: f64) -> f64 {
        let [begins, full, drains, empty] = self.times;
        if !(begins..empty).contains(&now) {
            0.0
        } else if now < full {
            self.peak * (now - begins) / (full - begins)
        } else {
            self.peak * ((empty - now) / (empty - drains)).min(1.0)
        }
    }

    pub(crate) fn is_over(&self, now: f64) -> bool {
        now >= self.times[3]
    }
}

/// Delays, loses and reorders packets.
#[derive(Debug)]
pub(crate) struct Link<T> {
    quality: Quality,
    pub(crate) backlog: Backlog,
    /// With their arrival times in seconds, soonest first.
    in_flight: VecDeque<(f64, T)>,
    /// When the last packet on the usual route arrives.
    queue_end: f64,
    reliable_end: f64,
}

impl<T> Link<T> {
    pub(crate) fn new(quality: Quality) -> Self {
        let (backlog, in_flight) = Default::default();
        Self { quality, backlog, in_flight, queue_end: 0.0, reliable_end: 0.0 }
    }

    /// One way, without jitter, in seconds.
    pub(crate) fn latency(&self) -> f64 {
        self.quality.round_trip / 2.0
    }

    /// The same with the backlog, for a packet that is sent at `now`.
    pub(crate) fn delay(&self, now: f64) -> f64 {
        self.latency() + self.backlog.delay(now)
    }

    pub(crate) fn loses_packets(&self) -> bool {
        self.quality.loss > 0.0
    }

    pub(crate) fn send(&mut self, now: f64, packet: T, random: &mut Random) {
        let luck: f64 = random.random();
        if luck >= self.quality.loss * (1.0 + REORDERED) {
            self.queue(now, packet, random);
        } else if luck >= self.quality.loss {
            self.deliver_at(now + self.delay(now) + random.random_range(0.0..DETOUR), packet);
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
        now + self.delay(now) + self.latency() * JITTER * random.random::<f64>()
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

    #[test]
    fn a_backlog_holds_packets_up_and_then_delivers_them_all_in_order() {
        let mut random = Random::seed_from_u64(1);
        for backlog in [Backlog::stall(1.0, 3.0), Backlog::queue(1.0, 5.0, 3.0, &mut random)] {
            let mut link = Link { backlog, ..Link::new(Quality::default()) };
            let mut delays = Vec::new();
            for tick in 0..5000 {
                let now = f64::from(tick) / 100.0;
                link.send(now, tick, &mut random);
                while let Some(sent) = link.receive(now) {
                    assert_eq!(sent as usize, delays.len());
                    delays.push(tick - sent);
                }
            }
            assert_eq!((delays.len(), delays[0], delays[4999]), (5000, 0, 0));
            assert!((299..=301).contains(delays.iter().max().unwrap()));
        }
    }
}
