//! One player from hands to game server: input, client, link and the server's pawn.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_proto::v1::{self, event::Kind};
use surefoot_sim::{Character, DVec3, Input, Level, Mode, Surroundings};

use crate::client::Client;
use crate::game_server::GameServer;
use crate::link::{Link, Quality};
use crate::packet::{Packet, Reply, to_wire};
use crate::roam::Roamer;
use crate::stage::Stage;
use crate::{Cheat, Random};

/// The most that one frame differs from the usual one, as a share of it.
const FRAME_JITTER: f32 = 0.1;
/// How often a client freezes, in 1/s, and for how long at most, in seconds.
const HITCH_RATE: f32 = 0.01;
const LONGEST_HITCH: f32 = 0.8;
/// How far below the level a pawn dies, in cm.
const KILL_DEPTH: f64 = 500.0;
/// A pawn's longest life, in seconds, which also frees one that is trapped. It is long enough for
/// some clocks to reach their reset.
const LONGEST_LIFE: f64 = 300.0;

/// What all the bots of a match share.
#[derive(Debug)]
pub(crate) struct Venue {
    pub(crate) level: Arc<Level>,
    pub(crate) character: Character,
    /// Never empty.
    pub(crate) spots: Vec<DVec3>,
}

/// A cheat that is going to be performed.
#[derive(Debug)]
pub(crate) struct Act {
    pub(crate) cheat: Cheat,
    pub(crate) tampered: Character,
    pub(crate) stage: Stage,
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
pub(crate) struct Bot {
    slot: u32,
    random: Random,
    world: Surroundings,
    /// In seconds.
    usual_frame: f32,
    roamer: Roamer,
    client: Client,
    server: GameServer,
    to_server: Link<Packet>,
    to_client: Link<Reply>,
    act: Option<Act>,
    progress: Progress,
    /// Seconds of the match at which the last frame ended, and at which the pawn will die.
    now: f64,
    end_of_life: f64,
}

impl Bot {
    pub(crate) fn new(
        venue: &Venue,
        slot: u32,
        (frame_rate, link): (f32, Quality),
        act: Option<Act>,
        random: Random,
    ) -> Self {
        let mut world = Surroundings::new(venue.level.clone());
        let unborn = venue.character.spawn(&mut world, DVec3::ZERO, Mode::None);
        Self {
            slot,
            random,
            world,
            usual_frame: 1.0 / frame_rate,
            roamer: Roamer::facing(0.0),
            client: Client::new(unborn),
            server: GameServer::new(unborn),
            to_server: Link::new(link),
            to_client: Link::new(link),
            act,
            progress: Progress::Waiting,
            now: 0.0,
            end_of_life: 0.0,
        }
    }

    /// Plays until `until` seconds into the match, and adds what the game server reports.
    pub(crate) fn play(&mut self, venue: &Venue, until: f64, events: &mut Vec<v1::Event>) {
        while self.now < until {
            self.respawn_if_due(venue, events);
            self.frame(venue);
            while let Some((arrival, packet)) = self.to_server.receive(self.now) {
                let reply =
                    self.server.receive(&venue.character, &mut self.world, &packet, arrival);
                if let Some(reply) = reply {
                    self.to_client.send(arrival, reply, &mut self.random);
                }
                let run = venue.character.settings().abilities.wall_run.as_ref();
                let normal_name = run.map_or("", |run| &run.normal_data);
                let moves = packet.moves.iter().map(|sent| Kind::Move(sent.to_wire(normal_name)));
                events.extend(moves.map(|kind| self.event(arrival, kind)));
            }
        }
    }

    pub(crate) fn event(&self, time: f64, kind: Kind) -> v1::Event {
        // The server has been up for a while, and a time of 0 would mean that it is unknown.
        const UPTIME: f64 = 100.0;
        v1::Event { slot: self.slot, server_time: UPTIME + time, kind: Some(kind) }
    }

    fn respawn_if_due(&mut self, venue: &Venue, events: &mut Vec<v1::Event>) {
        let cued = self
            .act
            .as_ref()
            .filter(|act| self.progress == Progress::Waiting && self.now >= act.cue);
        let fell_out = self.server.state.location.z < venue.level.bounds().min.z - KILL_DEPTH;
        let (location, yaw) = if let Some(act) = cued {
            self.progress = Progress::Performing(0.0);
            (act.stage.location, act.stage.yaw)
        } else if fell_out || self.now >= self.end_of_life {
            let spot = venue.spots.choose(&mut self.random).copied().unwrap_or_default();
            (spot, self.random.random_range(0.0..360.0))
        } else {
            return;
        };

        let mut state = venue.character.spawn(&mut self.world, location, Mode::Walking);
        state.yaw = yaw;
        (self.client, self.server) = (Client::new(state), GameServer::new(state));
        // Whatever is in flight is addressed to the old pawn.
        self.to_server.clear();
        self.to_client.clear();
        self.roamer = Roamer::facing(yaw);
        self.end_of_life = self.now + self.random.random_range(LONGEST_LIFE / 10.0..LONGEST_LIFE);
        let spawn = v1::Spawn { location: Some(to_wire(state.location)), yaw };
        events.push(self.event(self.now, Kind::Spawn(spawn)));
    }

    fn frame(&mut self, venue: &Venue) {
        let honest = &venue.character;
        let performing = matches!(self.progress, Progress::Performing(_));
        let seconds = if performing { self.usual_frame } else { self.uneven_frame() };
        while let Some((_, reply)) = self.to_client.receive(self.now) {
            self.client.receive(honest, &mut self.world, &reply);
        }

        let (scripted, clock_rate) = self.perform(honest, seconds);
        let input = scripted.unwrap_or_else(|| {
            self.roamer.input(
                honest,
                &mut self.world,
                &self.client.state,
                &mut self.random,
                seconds,
            )
        });
        let character =
            self.act.as_ref().filter(|_| performing).map_or(honest, |act| &act.tampered);
        let packet = self.client.frame(character, &mut self.world, input, seconds);
        self.now += f64::from(seconds) / clock_rate;
        if let Some(mut packet) = packet {
            packet.trusted = self.act.is_some().then_some(self.client.state);
            self.to_server.send(self.now, packet, &mut self.random);
        }
    }

    /// The next frame's length, in seconds.
    fn uneven_frame(&mut self) -> f32 {
        let seconds =
            self.usual_frame * (1.0 + self.random.random_range(-FRAME_JITTER..FRAME_JITTER));
        if self.random.random::<f32>() < HITCH_RATE * seconds {
            return self.random.random_range(seconds..=LONGEST_HITCH.max(seconds));
        }
        seconds
    }

    /// Moves the act on by a frame. It gives the input if the act dictates one, and the clock's rate.
    fn perform(&mut self, honest: &Character, seconds: f32) -> (Option<Input>, f64) {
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
            honest.place(&mut self.world, &mut self.client.state, stage.destination, Mode::Walking);
        }
        let input = (*cheat != Cheat::Clock).then(|| cheat.input(honest, stage.yaw, time));
        (input, cheat.clock_rate())
    }
}
