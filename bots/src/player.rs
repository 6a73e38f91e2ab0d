//! One player's machine: hands, a predicting client, and its late view of the match.

use rand::RngExt;
use surefoot_sim::{BodyId, Character, Effect, Mode, State, Surroundings};

use crate::client::Client;
use crate::game::Venue;
use crate::link::{Link, Quality};
use crate::packet::{Controls, Message, Packet};
use crate::roam::Roamer;
use crate::stage::Stage;
use crate::view::View;
use crate::{Cheat, Random};

/// The most that one frame differs from the usual one, as a share of it.
const FRAME_JITTER: f32 = 0.1;
/// How often a client freezes, in 1/s, and for how long at most, in seconds.
const HITCH_RATE: f32 = 0.01;
const LONGEST_HITCH: f32 = 0.8;

/// A cheat that is going to be performed.
#[derive(Debug)]
pub(crate) struct Act {
    pub(crate) cheat: Cheat,
    pub(crate) tampered: Character,
    pub(crate) stage: Stage,
    /// The length of its moves, as rehearsed, in seconds.
    pub(crate) frame: f32,
    /// When the bot is respawned on its stage, in seconds of the match.
    pub(crate) cue: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Progress {
    Waiting,
    /// Seconds into the act.
    Performing(f32),
    Done,
}

#[derive(Debug)]
pub(crate) struct Player {
    pub(crate) to_server: Link<Packet>,
    pub(crate) from_server: Link<Message>,
    pub(crate) random: Random,
    world: Surroundings,
    view: View,
    /// In seconds.
    usual_frame: f32,
    hitches: bool,
    roamer: Roamer,
    client: Client,
    act: Option<Act>,
    progress: Progress,
    /// Seconds of the match at which the last frame ended.
    now: f64,
}

impl Player {
    pub(crate) fn new(
        venue: &Venue,
        (frame_rate, link): (f32, Quality),
        unborn: State,
        act: Option<Act>,
        random: Random,
    ) -> Self {
        Self {
            to_server: Link::new(link),
            from_server: Link::new(link),
            random,
            world: Surroundings::new(venue.level.clone()),
            view: View::default(),
            usual_frame: 1.0 / frame_rate,
            hitches: link.loss > 0.0,
            roamer: Roamer::facing(0.0),
            client: Client::new(unborn),
            act,
            progress: Progress::Waiting,
            now: 0.0,
        }
    }

    pub(crate) fn cheats(&self) -> bool {
        self.act.is_some()
    }

    /// Begins the act if its time has come, and gives the stage to respawn on.
    pub(crate) fn take_cue(&mut self, now: f64) -> Option<Stage> {
        let act =
            self.act.as_ref().filter(|act| self.progress == Progress::Waiting && now >= act.cue)?;
        self.progress = Progress::Performing(0.0);
        Some(act.stage)
    }

    pub(crate) fn possess(&mut self, state: State, body: Option<BodyId>) {
        self.roamer = Roamer::facing(state.rotation.yaw);
        self.client = Client::new(state);
        self.world.set_own_body(body);
        // Whatever is in flight is addressed to the old pawn.
        self.to_server.clear();
        self.from_server.clear();
    }

    /// Runs frames until `until` seconds into the match.
    pub(crate) fn play(&mut self, venue: &Venue, honest: &Character, until: f64) {
        while self.now < until {
            let performing = matches!(self.progress, Progress::Performing(_));
            let seconds = match self.act.as_ref().filter(|_| performing) {
                Some(act) => act.frame,
                None => self.uneven_frame(),
            };
            self.view.advance(venue, self.now - self.from_server.latency(), seconds);
            self.world.set_bodies(self.view.bodies());
            self.listen(venue, honest);

            let (scripted, clock_rate) = self.perform(honest, seconds);
            let controls = scripted.unwrap_or_else(|| {
                self.roamer.controls(
                    honest,
                    &mut self.world,
                    &self.client.state,
                    &mut self.random,
                    seconds,
                )
            });
            let character =
                self.act.as_ref().filter(|_| performing).map_or(honest, |act| &act.tampered);
            let packet = self.client.frame(character, &mut self.world, controls, seconds);
            self.world.set_bodies(None);
            self.now += f64::from(seconds) / clock_rate;
            if let Some(packet) = packet {
                self.to_server.send(self.now, packet, &mut self.random);
            }
        }
    }

    fn listen(&mut self, venue: &Venue, character: &Character) {
        while let Some(message) = self.from_server.receive(self.now) {
            match message {
                Message::Reply(reply) => self.client.receive(character, &mut self.world, &reply),
                Message::Pawn(slot, update, sent_at) => {
                    self.view.hear_of(venue, slot, &update, sent_at)
                }
                Message::Dilation(dilation) => self.client.set_dilation(dilation),
                Message::Effect(effect) => self.client.learn(character, &mut self.world, &effect),
            }
        }
    }

    /// The next frame's length, in seconds.
    fn uneven_frame(&mut self) -> f32 {
        let seconds =
            self.usual_frame * (1.0 + self.random.random_range(-FRAME_JITTER..FRAME_JITTER));
        if self.hitches && self.random.random::<f32>() < HITCH_RATE * seconds {
            return self.random.random_range(seconds..=LONGEST_HITCH.max(seconds));
        }
        seconds
    }

    /// Moves the act on by a frame. It gives the input if the act dictates one, and the clock's rate.
    fn perform(&mut self, honest: &Character, seconds: f32) -> (Option<Controls>, f64) {
        let (Some(Act { cheat, stage, .. }), Progress::Performing(start)) =
            (&self.act, self.progress)
        else {
            return (None, 1.0);
        };
        let time = start..start + seconds;
        self.progress = if time.end < cheat.seconds() {
            Progress::Performing(time.end)
        } else {
            Progress::Done
        };
        if *cheat == Cheat::Teleport && time.contains(&(cheat.seconds() / 2.0)) {
            self.client.learn(honest, &mut self.world, &Effect::Teleport(stage.destination));
            self.client.learn(honest, &mut self.world, &Effect::Mode(Mode::Walking));
        }
        let controls =
            (*cheat != Cheat::Clock).then(|| cheat.input(honest, stage.yaw, time).into());
        (controls, cheat.clock_rate())
    }
}
