//! One player's machine: hands, a predicting client, and its late view of the match.

use rand::RngExt;
use surefoot_sim::{BodyId, Character, Effect, State, Surroundings};

use crate::Random;
use crate::client::{Client, Mover};
use crate::director::Deed;
use crate::exploit::Act;
use crate::link::{Link, Quality};
use crate::packet::{Controls, Message, Packet};
use crate::roam::Roamer;
use crate::venue::{Venue, varied};
use crate::view::View;

/// The most that one frame differs from the usual one, as a share of it.
const FRAME_JITTER: f32 = 0.1;
/// How often a client on a lossy link freezes, in 1/s, and for how long at most, in seconds.
const HITCH_RATE: f32 = 0.01;
const LONGEST_HITCH: f32 = 0.8;
/// How often its packets stop getting out, in 1/s. They are lost for up to the longer of these
/// times, or held up for up to the shorter, in seconds.
const OUTAGE_RATE: f32 = 0.002;
const LONGEST_OUTAGE: f64 = 10.0;
const LONGEST_STALL: f64 = 1.5;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Progress {
    /// Until this time of the match, in seconds.
    Waiting(f64),
    Performing,
    /// It is over, on the pawn that performed it.
    Done,
    Forgotten,
}

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) to_server: Link<Packet>,
    pub(crate) from_server: Link<Message>,
    pub(crate) random: Random,
    slot: u32,
    world: Surroundings,
    view: View,
    /// In seconds.
    usual_frame: f32,
    roamer: Roamer,
    client: Client,
    /// In place of its class's, after a change of speed.
    character: Option<Character>,
    act: Option<Act>,
    progress: Progress,
    /// The timestamp at which it last had a correction, in seconds.
    corrected: f32,
    /// Until when its packets do not get out, in seconds of the match, and whether they are kept.
    outage: (f64, bool),
    /// Seconds of the match at which the last frame ended.
    now: f64,
}

/// The game's physics, with whatever a cheat does to it.
struct Machine<'a> {
    venue: &'a Venue,
    character: &'a Character,
    act: Option<&'a Act>,
    corrected: f32,
}

impl Mover for Machine<'_> {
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
    ) {
        match self.act {
            Some(act) => act.step(world, state, controls, [timestamp, seconds, self.corrected]),
            None => Mover::step(self.character, world, state, controls, timestamp, seconds),
        }
        self.venue.round(state);
    }
}

impl Player {
    /// An `act` comes with its cue, in seconds of the match.
    pub(crate) fn new(
        venue: &Venue,
        slot: u32,
        (frame_rate, link): (f32, Quality),
        unborn: State,
        act: Option<(f64, Act)>,
        random: Random,
    ) -> Self {
        Self {
            to_server: Link::new(link),
            from_server: Link::new(link),
            random,
            slot,
            world: Surroundings::new(venue.level.clone()),
            view: View::default(),
            usual_frame: 1.0 / frame_rate,
            roamer: Roamer::facing(0.0),
            client: Client::new(unborn),
            character: None,
            progress: act.as_ref().map_or(Progress::Forgotten, |&(cue, _)| Progress::Waiting(cue)),
            act: act.map(|(_, act)| act),
            corrected: f32::NEG_INFINITY,
            outage: (0.0, false),
            now: 0.0,
        }
    }

    pub(crate) fn cheats(&self) -> bool {
        self.act.is_some()
    }

    pub(crate) fn is_performing(&self) -> bool {
        self.progress == Progress::Performing
    }

    /// The act, if its time has come. It begins on the next pawn.
    pub(crate) fn due_act(&self, now: f64) -> Option<&Act> {
        self.act.as_ref().filter(|_| matches!(self.progress, Progress::Waiting(cue) if now >= cue))
    }

    pub(crate) fn possess(&mut self, state: State, body: Option<BodyId>, now: f64) {
        self.progress = match self.progress {
            Progress::Waiting(cue) if now >= cue => Progress::Performing,
            waiting @ Progress::Waiting(_) => waiting,
            _ => Progress::Forgotten,
        };
        self.roamer = Roamer::facing(state.rotation.yaw);
        (self.client, self.character, self.corrected) =
            (Client::new(state), None, f32::NEG_INFINITY);
        self.world.set_own_body(body);
        // Whatever is in flight is addressed to the old pawn.
        self.to_server.clear();
        self.from_server.clear();
    }

    /// Runs frames until `until` seconds into the match.
    pub(crate) fn play(&mut self, venue: &Venue, until: f64) {
        while self.now < until {
            let time = self.client.timestamp();
            if self.is_performing()
                && self.act.as_ref().is_some_and(|act| time >= act.exploit.seconds())
            {
                self.progress = Progress::Done;
            }
            let seconds = match self.act.as_ref().filter(|_| self.is_performing()) {
                Some(act) => act.frame,
                None => self.uneven_frame(),
            };
            self.view.advance(venue, self.now - self.from_server.latency(), seconds);
            self.world.set_bodies(self.view.bodies());
            self.listen(venue);

            let act = self.act.as_ref().filter(|_| self.progress == Progress::Performing);
            let character = self.character.as_ref().unwrap_or(venue.character_of(self.slot));
            let controls =
                act.and_then(|act| act.controls(time..time + seconds)).unwrap_or_else(|| {
                    self.roamer.controls(
                        character,
                        &mut self.world,
                        &self.client.state,
                        &mut self.random,
                        seconds,
                    )
                });
            let machine = Machine { venue, character, act, corrected: self.corrected };
            let packet = self.client.frame(&machine, &mut self.world, controls, seconds);
            self.world.set_bodies(None);
            self.now += f64::from(seconds) / act.map_or(1.0, |act| act.clock_rate(time));
            if let Some(packet) = packet {
                self.send(packet);
            }
        }
    }

    fn send(&mut self, mut packet: Packet) {
        let mut delay = match self.outage {
            (until, _) if self.now >= until => 0.0,
            (until, true) => until - self.now,
            (_, false) => f64::INFINITY,
        };
        if let Some(act) = self
            .act
            .as_ref()
            .filter(|_| matches!(self.progress, Progress::Performing | Progress::Done))
        {
            packet
                .iter_mut()
                .for_each(|sent| sent.is_tampered = sent.bare.timestamp > act.stage.onset);
            act.doctor(&mut packet);
            delay =
                if self.is_performing() { act.delay(self.client.timestamp()).into() } else { 0.0 };
        }
        if delay.is_finite() {
            self.to_server.send(self.now + delay, packet, &mut self.random);
        }
    }

    fn listen(&mut self, venue: &Venue) {
        while let Some(message) = self.from_server.receive(self.now) {
            match message {
                Message::Reply(mut reply) => {
                    let act = self.act.as_ref().filter(|_| self.progress == Progress::Performing);
                    reply.correction = reply
                        .correction
                        .filter(|_| act.is_none_or(|act| act.exploit.obeys_corrections()));
                    if reply.correction.is_some() {
                        self.corrected = self.client.timestamp();
                    }
                    let character =
                        self.character.as_ref().unwrap_or(venue.character_of(self.slot));
                    let machine = Machine { venue, character, act, corrected: self.corrected };
                    self.client.receive(&machine, &mut self.world, &reply);
                }
                Message::Pawn(slot, update, sent_at) => {
                    self.view.hear_of(venue, slot, &update, sent_at)
                }
                Message::Deed(deed) => self.heed(venue.character_of(self.slot), deed),
            }
        }
    }

    fn heed(&mut self, character: &Character, deed: Deed) {
        let mut deed = Some(deed);
        if let Some(act) = self.act.as_mut().filter(|_| self.progress == Progress::Performing)
            && let Some((heeded, has_tampered)) = deed.take().map(|deed| act.heed(deed))
        {
            deed = heeded;
            if has_tampered {
                act.stage.onset = act.stage.onset.min(self.client.timestamp());
            }
        }
        match deed {
            Some(Deed::Dilation(dilation)) => self.client.set_dilation(dilation),
            Some(Deed::WalkSpeed(speed)) => {
                self.character = speed.map(|_| varied(character, speed, false))
            }
            Some(Deed::Told(effect @ (Effect::Launch(_) | Effect::AddRootMotion(_)))) => {
                self.client.apply(character, &mut self.world, &effect)
            }
            Some(Deed::Told(effect)) => self.client.learn(character, &mut self.world, &effect),
            _ => {}
        }
    }

    /// The next frame's length, in seconds.
    fn uneven_frame(&mut self) -> f32 {
        let seconds =
            self.usual_frame * (1.0 + self.random.random_range(-FRAME_JITTER..FRAME_JITTER));
        if !self.to_server.loses_packets() {
            return seconds;
        }
        let luck = self.random.random::<f32>() / seconds;
        if luck < OUTAGE_RATE && !self.cheats() && self.now >= self.outage.0 {
            let is_stall = self.random.random();
            let longest = if is_stall { LONGEST_STALL } else { LONGEST_OUTAGE };
            self.outage = (self.now + longest * self.random.random::<f64>().powi(2), is_stall);
        } else if luck < HITCH_RATE {
            return self.random.random_range(seconds..=LONGEST_HITCH.max(seconds));
        }
        seconds
    }
}
