//! One player's machine: input, a predicting client, and its late view of the match.

use rand::RngExt;
use surefoot_sim::{BodyId, Character, Effect, State, Surroundings};

use crate::Random;
use crate::action::ServerAction;
use crate::client::{Client, Mover};
use crate::exploit::{Cheater, Frame};
use crate::link::{Backlog, Link, Quality};
use crate::packet::{Controls, Message, Packet, Tampering};
use crate::roam::Roamer;
use crate::setup::MatchSetup;
use crate::view::View;

/// The most that one frame differs from the usual one, as a share of it.
const FRAME_JITTER: f32 = 0.1;
/// How often a client on a lossy link freezes, in 1/s, and for how long at most, in seconds.
const HITCH_RATE: f32 = 0.01;
const LONGEST_HITCH: f32 = 0.8;
/// How often all of its packets are lost, in 1/s, and for how long at most, in seconds.
const OUTAGE_RATE: f32 = 0.001;
const LONGEST_OUTAGE: f64 = 10.0;
/// The longest stall, the fullest queue, and the fullest that a player joins behind, in seconds.
const LONGEST_STALL: f64 = 5.0;
const FULLEST_QUEUE: f64 = 3.0;
const FULLEST_QUEUE_AT_JOIN: f64 = 1.5;
/// An honest clock is up to this share fast or slow. One in ten is slow by up to the second.
const CLOCK_DRIFT: f64 = 1e-4;
const SLOWEST_CLOCK: f64 = 0.03;

#[derive(Debug)]
pub(crate) struct Player {
    /// Each packet comes with the time of the match at which it was made, in seconds.
    pub(crate) to_server: Link<(f64, Packet)>,
    pub(crate) from_server: Link<Message>,
    pub(crate) random: Random,
    pub(crate) roamer: Roamer,
    pub(crate) cheater: Option<Cheater>,
    slot: u32,
    world: Surroundings,
    view: View,
    /// In seconds.
    usual_frame: f32,
    /// Client seconds per real second.
    clock_rate: f64,
    client: Client,
    /// In place of its class's, after a change of speed.
    character: Option<Character>,
    /// Until when its packets are lost, in seconds of the match.
    outage_end: f64,
    /// Seconds of the match at which the last frame ended.
    now: f64,
}

/// The game's physics, with whatever a cheat does to it.
struct ClientPhysics<'a> {
    setup: &'a MatchSetup,
    character: &'a Character,
    cheater: Option<&'a Cheater>,
}

impl Mover for ClientPhysics<'_> {
    fn character(&self) -> &Character {
        self.character
    }

    fn step(
        &self,
        world: &mut Surroundings,
        state: &mut State,
        controls: &Controls,
        timestamp: f32,
        seconds: f32,
    ) -> Tampering {
        let tampering = (self.cheater)
            .and_then(|it| it.step(self.character, world, state, controls, [timestamp, seconds]))
            .unwrap_or_else(|| {
                Mover::step(self.character, world, state, controls, timestamp, seconds)
            });
        self.setup.round(state);
        tampering
    }
}

/// The player's [`Frame`]. A method could not lend it out beside the cheater and the links.
macro_rules! frame {
    ($player:ident, $setup:ident, $seconds:expr) => {
        Frame {
            setup: $setup,
            honest: $player.character.as_ref().unwrap_or($setup.character_of($player.slot)),
            world: &mut $player.world,
            state: &$player.client.state,
            now: $player.now,
            timestamp: $player.client.timestamp(),
            seconds: $seconds,
        }
    };
}

impl Player {
    pub(crate) fn new(
        setup: &MatchSetup,
        slot: u32,
        (frame_rate, link): (f32, Quality),
        unborn: State,
        cheater: Option<Cheater>,
        mut random: Random,
    ) -> Self {
        let is_slow = cheater.is_none() && random.random_bool(0.1);
        let slowest = if is_slow { SLOWEST_CLOCK } else { CLOCK_DRIFT };
        Self {
            to_server: Link::new(link),
            from_server: Link::new(link),
            clock_rate: 1.0 + random.random_range(-slowest..CLOCK_DRIFT),
            random,
            roamer: Roamer::facing(0.0),
            cheater,
            slot,
            world: Surroundings::new(setup.plan.level.clone()),
            view: View::default(),
            usual_frame: 1.0 / frame_rate,
            client: Client::new(unborn),
            character: None,
            outage_end: 0.0,
            now: 0.0,
        }
    }

    pub(crate) fn possess(&mut self, setup: &MatchSetup, state: State, body: Option<BodyId>) {
        if let Some(cheater) = &mut self.cheater {
            cheater.lose_pawn(&mut frame!(self, setup, 0.0));
        }
        self.roamer = Roamer::facing(state.rotation.yaw);
        (self.client, self.character) = (Client::new(state), None);
        self.world.set_own_body(body);
        // Whatever is in flight is addressed to the old pawn.
        self.to_server.clear();
        self.from_server.clear();
    }

    /// The player is about to be seen for the first time, on some links from behind a queue.
    pub(crate) fn join(&mut self, setup: &MatchSetup) {
        if setup.plan.backlog_rate > 0.0 && self.is_link_calm() && self.random.random() {
            let delay = self.random.random_range(0.2..FULLEST_QUEUE_AT_JOIN);
            self.to_server.backlog = Backlog::queue(self.now, 0.0, delay, &mut self.random);
        }
    }

    /// Runs frames until `until` seconds into the match.
    pub(crate) fn play(&mut self, setup: &MatchSetup, until: f64) {
        while self.now < until {
            let seconds = self.uneven_frame(setup);
            self.view.advance(setup, self.now - self.from_server.latency(), seconds);
            self.world.set_bodies(self.view.bodies());
            self.listen(setup);

            let mut frame = frame!(self, setup, seconds);
            let controls = match &mut self.cheater {
                Some(cheater) => cheater.controls(&mut frame, &mut self.roamer, &mut self.random),
                None => self.roamer.controls(
                    frame.honest,
                    frame.world,
                    frame.state,
                    &mut self.random,
                    seconds,
                ),
            };
            let character = self.character.as_ref().unwrap_or(setup.character_of(self.slot));
            let cheater = self.cheater.as_ref();
            let physics = ClientPhysics { setup, character, cheater };
            let packet = self.client.frame(&physics, &mut self.world, controls, seconds);
            let rate = self.clock_rate * cheater.map_or(1.0, |it| it.clock_rate(self.now));
            self.now += f64::from(seconds) / rate;

            if let Some(cheater) = &mut self.cheater
                && let Some(effect) = cheater
                    .observe(&mut frame!(self, setup, seconds), self.client.has_just_cheated())
            {
                self.client.apply(setup.character_of(self.slot), &mut self.world, &effect);
            }
            if let Some(packet) = packet.filter(|_| self.now >= self.outage_end) {
                self.send(setup, packet);
            }
            self.world.set_bodies(None);
        }
    }

    fn send(&mut self, setup: &MatchSetup, mut packet: Packet) {
        let delay = self.cheater.as_mut().map_or(Some(0.0), |cheater| {
            let frame = frame!(self, setup, 0.0);
            cheater.forge(&frame, &mut packet);
            cheater.delay(&frame, &mut self.random)
        });
        if let Some(delay) = delay {
            self.to_server.send(self.now + f64::from(delay), (self.now, packet), &mut self.random);
        }
    }

    fn listen(&mut self, setup: &MatchSetup) {
        while let Some(message) = self.from_server.receive(self.now) {
            match message {
                Message::Reply(reply) => {
                    if let Some(cheater) =
                        self.cheater.as_mut().filter(|_| reply.correction.is_some())
                    {
                        cheater.note_correction(self.client.timestamp());
                    }
                    let character =
                        self.character.as_ref().unwrap_or(setup.character_of(self.slot));
                    let physics =
                        ClientPhysics { setup, character, cheater: self.cheater.as_ref() };
                    self.client.receive(&physics, &mut self.world, &reply);
                }
                Message::Pawn(slot, update, sent_at) => {
                    self.view.hear_of(setup, slot, &update, sent_at)
                }
                Message::Action(action) => self.heed(setup, action),
            }
        }
    }

    fn heed(&mut self, setup: &MatchSetup, action: ServerAction) {
        let character = setup.character_of(self.slot);
        let heeded = match &mut self.cheater {
            Some(cheater) => cheater.heed(action),
            None => Some(action),
        };
        match heeded {
            Some(ServerAction::Dilation(dilation)) => self.client.set_dilation(dilation),
            Some(ServerAction::WalkSpeed(speed)) => {
                self.character = speed
                    .map(|speed| setup.varied(self.slot, |it| it.movement.max_walk_speed = speed));
            }
            Some(ServerAction::Told(effect @ (Effect::Launch(_) | Effect::AddRootMotion(_)))) => {
                self.client.apply(character, &mut self.world, &effect)
            }
            Some(ServerAction::Told(effect)) => {
                self.client.learn(character, &mut self.world, &effect)
            }
            _ => {}
        }
    }

    fn is_link_calm(&self) -> bool {
        self.now >= self.outage_end && self.to_server.backlog.is_over(self.now)
    }

    /// The next frame's length, in seconds. The link's troubles begin here too.
    fn uneven_frame(&mut self, setup: &MatchSetup) -> f32 {
        let seconds =
            self.usual_frame * (1.0 + self.random.random_range(-FRAME_JITTER..FRAME_JITTER));
        let is_lossy = self.to_server.loses_packets();
        let mut luck = self.random.random::<f32>() / seconds;
        let mut happens = |rate: f32| {
            luck -= rate;
            (-rate..0.0).contains(&luck)
        };
        let [hitch, outage, backlog] =
            [HITCH_RATE, OUTAGE_RATE, setup.plan.backlog_rate].map(&mut happens);
        if hitch && is_lossy {
            return self.random.random_range(seconds..=LONGEST_HITCH.max(seconds));
        }
        // A cheat whose moves never arrive gains nothing, so its outages end before it begins.
        let room =
            self.cheater.as_ref().map_or(f64::INFINITY, |it| it.cue().unwrap_or(0.0) - self.now);
        if outage && is_lossy && self.is_link_calm() {
            self.outage_end =
                self.now + LONGEST_OUTAGE.min(room) * self.random.random::<f64>().powi(2);
        } else if backlog && self.is_link_calm() {
            self.begin_backlog();
        }
        seconds
    }

    /// Half of them hold up what the server sends as well.
    fn begin_backlog(&mut self) {
        let (now, random) = (self.now, &mut self.random);
        let share: f64 = random.random_range(0.05..=1.0);
        self.to_server.backlog = if random.random() {
            Backlog::stall(now, share * LONGEST_STALL)
        } else {
            let peak = share * FULLEST_QUEUE;
            Backlog::queue(now, peak / random.random_range(0.1..0.8), peak, random)
        };
        if random.random() {
            self.from_server.backlog = self.to_server.backlog;
        }
    }
}
