//! Short matches in the yard. Their claims are simulated, so that the judge is following the
//! player when a mutation strikes.

use surefoot_formats::{Action, decode_event};
use surefoot_judge::{ClientMove, CustomData, CustomValue, ServerEvent};
use surefoot_proto::v1::{self as wire, custom_data, event::Kind, r#move::ClaimedMode};
use surefoot_sim::{DVec3, Input, Mode, State, Surroundings};

use super::events::{interruptions, join, vector};
use super::{ATHLETE, YARD};

/// In seconds. Long, so that a few moves outlast the judge's patience with a newcomer.
const FRAME: f32 = 0.1;
/// The Y of each lane, in cm: by the wall, a step, a ledge, a platform, a ramp, dunes and water.
const LANES: [f64; 7] = [0.0, -300.0, -600.0, -900.0, -1200.0, -1500.0, -1800.0];

struct Play {
    world: Surroundings,
    state: State,
    timestamp: f32,
    reports_outcomes: bool,
    events: Vec<wire::Event>,
}

impl Play {
    fn in_lane(lane: usize, reports_outcomes: bool) -> Self {
        let mut world = Surroundings::new(YARD.clone());
        let start = DVec3::new(0.0, LANES[lane % LANES.len()], 100.0);
        let state = ATHLETE.character().spawn(&mut world, start, Mode::Falling);
        let mut play = Self { world, state, timestamp: 0.0, reports_outcomes, events: Vec::new() };
        for (slot, player, location) in [(2, "bo", start - DVec3::X * 90.0), (1, "ada", start)] {
            let spawn = wire::Spawn { location: Some(vector(location)), yaw: 1.0, body: 20 + slot };
            play.send(slot, join(player));
            play.send(slot, Kind::Spawn(spawn));
        }
        play.send(1, Kind::RoundTrip(wire::RoundTrip { seconds: 0.05 }));
        play.run(3, 0, &[]);
        play
    }

    fn send(&mut self, slot: u32, kind: Kind) {
        let server_time = 100.0 + f64::from(self.timestamp);
        let event = wire::Event { slot, server_time, kind: Some(kind) };
        if let Action::Server(ServerEvent::Effect(effect)) =
            decode_event(event.clone()).unwrap().action
        {
            ATHLETE.character().apply(&mut self.world, &mut self.state, &effect);
        }
        self.events.push(event);
    }

    fn run(&mut self, moves: usize, flags: u8, custom: &[CustomData<'_>]) {
        let input = Input::new(DVec3::new(2000.0, 200.0, 0.0), flags).facing(5.0).quantised();
        for _ in 0..moves {
            let (world, state) = (&mut self.world, &mut self.state);
            ATHLETE.character().step_with_data(world, state, &input, custom, FRAME);
            self.timestamp += FRAME;
            let claim = ClientMove::claiming(world, state, self.timestamp, input);
            let outcome = wire::MoveOutcome {
                location: Some(vector(state.location)),
                velocity: Some(vector(state.velocity)),
                packed_mode: state.mode.packed().into(),
                corrected: false,
                adopted: Some(false),
            };
            let sent = wire::Move {
                timestamp: self.timestamp,
                acceleration: Some(vector(input.acceleration)),
                flags: flags.into(),
                control_rotation: input.yaw.map(|yaw| wire::ControlRotation {
                    yaw,
                    pitch: 1.0,
                    roll: 0.0,
                }),
                location: claim.location.map(vector),
                claimed_mode: Some(ClaimedMode::PackedMode(state.packed_mode().into())),
                custom: custom.iter().map(on_the_wire).collect(),
                base: claim.base.map(|id| wire::BodyId { component: id.component, bone: id.bone }),
                outcome: self.reports_outcomes.then(|| outcome.into()),
                ..Default::default()
            };
            self.send(1, Kind::Move(sent));
        }
    }

    fn into_batch(self) -> wire::MoveBatch {
        let start = wire::MatchStart {
            level: "yard".into(),
            reports_all_effects: true,
            ..Default::default()
        };
        let sequence = self.events.len() as u64 * 2 / 3;
        wire::MoveBatch { sequence, start: Some(start), events: self.events, ..Default::default() }
    }
}

fn on_the_wire(data: &CustomData<'_>) -> wire::CustomData {
    let value = match data.value {
        CustomValue::Number(number) => custom_data::Value::Number(number),
        CustomValue::Vector(parts) => custom_data::Value::Vector(vector(parts)),
        other => panic!("the seeds do not know {other:?}"),
    };
    wire::CustomData { name: data.name.into(), value: Some(value) }
}

/// A run, a jump and a wall run, and then the flag of each other ability.
pub(crate) fn short_match() -> Vec<wire::Event> {
    let mut play = Play::in_lane(0, false);
    for flags in [0x80, 0x01, 0x10, 0x10, 0x01, 0x20, 0x40, 0x02] {
        play.run(1, flags, &[]);
    }
    play.events
}

pub(super) fn all() -> Vec<wire::MoveBatch> {
    let interrupted = interruptions().into_iter().enumerate().map(|(index, group)| {
        let is_about_bodies = matches!(group[0], Kind::PlaceBody(_));
        let mut play = Play::in_lane(if is_about_bodies { 3 } else { index }, index % 2 == 0);
        for kind in group {
            play.send(1, kind);
            play.run(3, 0, &[]);
        }
        play.run(4, 0, &[]);
        play
    });

    let point =
        |name, parts: [f64; 3]| CustomData { name, value: CustomValue::Vector(parts.into()) };
    let abilities = [
        (0, 0x11, point("wall_normal", [0.0, -1.0, 0.0])),
        (2, 0x20, point("climb_normal", [-1.0, 0.0, 0.0])),
        (1, 0x40, point("dash_direction", [1.0, 0.1, 0.0])),
        (2, 0x00, point("mantle_target", [190.0, -590.0, 130.0])),
        (1, 0x01, point("grapple_anchor", [300.0, 40.0, 350.0])),
        (4, 0x82, CustomData { name: "stance", value: CustomValue::Number(2.0) }),
    ];
    let athletic = abilities.into_iter().map(|(lane, flags, data)| {
        let mut play = Play::in_lane(lane, lane == 1);
        play.run(6, flags, &[data]);
        play.run(6, 0, &[]);
        play
    });

    // A leap that no input explains, and then the way back that a correction would take.
    let corrected = [false, true].map(|reports_outcomes| {
        let mut play = Play::in_lane(1, reports_outcomes);
        for leap in [[0.0, 0.0, 0.0], [600.0, 0.0, 300.0], [-600.0, 5.0, 0.0]] {
            play.state.location += DVec3::from(leap);
            play.run(8, 0, &[]);
        }
        play
    });
    interrupted.chain(athletic).chain(corrected).map(Play::into_batch).collect()
}
