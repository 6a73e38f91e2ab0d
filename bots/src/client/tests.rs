use std::sync::Arc;

use surefoot_sim::{Level, Mode, ServerPawn, Settings};

use super::*;

const DASH: u8 = 0x40;

/// A client and its server on open floor, with the test as the link between them.
struct Pair {
    character: Character,
    world: Surroundings,
    client: Client,
    server: ServerPawn,
    now: f64,
}

impl Pair {
    fn new() -> Self {
        let character = Character::new(Settings::parkour()).unwrap();
        let mut world = Surroundings::new(Arc::new(Level::new(&crate::arena()).unwrap()));
        let state = character.spawn(&mut world, DVec3::new(-500.0, 100.0, 90.15), Mode::Walking);
        Self {
            character,
            world,
            client: Client::new(state.clone()),
            server: ServerPawn::new(state, 0.0),
            now: 0.0,
        }
    }

    fn frame(&mut self, way: DVec3, flags: u8, rate: f32) -> Option<Packet> {
        self.now += 1.0 / f64::from(rate);
        self.client.frame(
            &self.character,
            &mut self.world,
            Input::new(way * 2048.0, flags).into(),
            1.0 / rate,
        )
    }

    fn deliver(&mut self, packet: &Packet) -> Option<Reply> {
        for sent in packet {
            _ = self.server.receive(&self.character, &mut self.world, &sent.whole(), self.now);
        }
        self.server.reply(&self.character.settings().network, self.now)
    }

    fn hear(&mut self, reply: &Reply) {
        self.client.receive(&self.character, &mut self.world, reply);
    }
}

fn kinds(packet: &Packet) -> Vec<MoveKind> {
    packet.iter().map(|sent| sent.bare.kind).collect()
}

#[test]
fn at_a_high_frame_rate_equal_moves_are_combined_and_the_server_still_agrees() {
    let (mut pair, mut new_moves) = (Pair::new(), 0);
    for _ in 0..241 {
        let Some(packet) = pair.frame(DVec3::X, 0, 240.0) else { continue };
        assert!(!kinds(&packet).contains(&MoveKind::Pending));
        new_moves += 1;
        pair.deliver(&packet).inspect(|reply| pair.hear(reply));
    }
    assert_eq!(new_moves, 61);
    assert_eq!(pair.client.state, *pair.server.state());
}

#[test]
fn a_move_that_cannot_be_combined_goes_with_the_pending_one() {
    let mut pair = Pair::new();
    pair.frame(DVec3::ZERO, 0, 240.0).unwrap();
    assert!(pair.frame(DVec3::X, 0, 240.0).is_none());
    assert_eq!(kinds(&pair.frame(DVec3::Y, 0, 240.0).unwrap()), [MoveKind::Pending, MoveKind::New]);
}

#[test]
fn a_lost_jump_is_resent_until_it_is_acknowledged() {
    let mut pair = Pair::new();
    let _lost = pair.frame(DVec3::ZERO, Input::JUMP, 50.0);
    let next = pair.frame(DVec3::ZERO, 0, 50.0).unwrap();
    assert_eq!(kinds(&next), [MoveKind::Old, MoveKind::New]);
    let reply = pair.deliver(&next).unwrap();
    assert_eq!((&reply.correction, pair.server.state().mode), (&None, Mode::Falling));
    pair.hear(&reply);
    assert_eq!(kinds(&pair.frame(DVec3::ZERO, 0, 50.0).unwrap()), [MoveKind::New]);
}

#[test]
fn a_replay_after_a_correction_restores_what_abilities_remembered() {
    let mut pair = Pair::new();
    let moved = pair.server.state().location + DVec3::Y * 100.0;
    pair.server.apply(&pair.character, &mut pair.world, &Effect::Teleport(moved));
    let first = pair.frame(DVec3::X, 0, 50.0).unwrap();
    let correction = pair.deliver(&first).unwrap();
    // The dash's cooldown is running when the correction arrives, and must not bar its replay.
    for flags in [DASH; 20] {
        let packet = pair.frame(DVec3::X, flags, 50.0).unwrap();
        pair.deliver(&packet);
    }
    pair.hear(&correction);
    assert!(pair.client.state.location.x > -500.0 + 300.0);
    assert_eq!(pair.client.state, *pair.server.state());
}
