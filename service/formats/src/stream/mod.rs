//! Turns an event from the wire into the judge's types.
//!
//! What the game server says must be possible, or the event is refused. What a client says is never
//! a reason to refuse, or one cheat could silence a whole match: it goes to the judge as it is.

mod bodies;
mod fields;
mod root_motion;

use std::ops::RangeInclusive;
use std::sync::Arc;

use surefoot_judge::{ClientMove, CustomData, CustomValue, MoveKind, ServerEvent, WorldEvent};
use surefoot_proto::v1::{self as wire, custom_data, event::Kind, r#move::ClaimedMode, push};
use surefoot_sim::{BodyId, DVec3, Effect, Input, Mode, MovementOverrides, ServerOutcome};

use self::fields::{
    ANGLE, Result, body_id, from_wire, in_world, in_world_or_zero, inside, invalid, present,
    rotation, within,
};
pub use self::fields::{FieldError, check_name};

/// Pieces of custom data in one move.
const CUSTOM_DATA: usize = 32;
/// In seconds. It has room for a clock that counts from the year 1, as Unreal's `FDateTime` does.
const SERVER_TIME: RangeInclusive<f64> = -1e11..=1e11;
/// In seconds.
const DELTA_TIME: RangeInclusive<f32> = 0.0..=3_600.0;
/// In seconds.
const ROUND_TRIP: RangeInclusive<f32> = 0.0..=60.0;
/// Unreal's own bounds on global dilation are 0.0001 and 20, and an actor's multiplies that.
const TIME_DILATION: RangeInclusive<f32> = 1e-9..=1e4;

/// An event whose every field has been checked.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The sender's number for the player.
    pub slot: u32,
    /// In seconds from any origin.
    pub server_time: Option<f64>,
    /// What happened.
    pub action: Action,
}

impl Event {
    /// One that did not come from the wire. The caller checks its numbers.
    pub fn new(slot: u32, server_time: Option<f64>, action: Action) -> Self {
        Self { slot, server_time, action }
    }
}

/// What an [`Event`] says.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Action {
    /// A client's move. A move only borrows its custom data, so that is kept beside it.
    Move(ClientMove<'static>, Vec<(String, CustomValue)>),
    /// The slot is bound to a player.
    Join {
        /// Their account id.
        player: String,
        /// `None` is the match's.
        profile: Option<String>,
    },
    /// The slot is freed.
    Leave,
    /// Something was done to the slot's pawn.
    Server(ServerEvent),
    /// Something happened that concerns no slot.
    World(WorldEvent),
}

impl Action {
    /// Joins the two parts of a [`Self::Move`], and lends the whole move to `visit`.
    pub fn with_custom<T>(
        bare: &ClientMove<'_>,
        custom: &[(String, CustomValue)],
        visit: impl FnOnce(&ClientMove<'_>) -> T,
    ) -> T {
        if custom.is_empty() {
            return visit(bare);
        }
        let custom =
            Vec::from_iter(custom.iter().map(|(name, value)| CustomData { name, value: *value }));
        let mut whole: ClientMove<'_> = *bare;
        whole.custom = &custom;
        visit(&whole)
    }
}

/// Checks and converts one event.
pub fn decode_event(sent: wire::Event) -> std::result::Result<Event, FieldError> {
    let wire::Event { slot, server_time, kind } = sent;
    let server_time = Some(within("server_time", server_time, SERVER_TIME)?).filter(|&t| t != 0.0);
    let Some(kind) = kind else {
        return Err(invalid("kind", "is missing, or needs a newer version of Surefoot"));
    };
    Ok(Event { slot, server_time, action: action(kind, server_time)? })
}

fn action(kind: Kind, server_time: Option<f64>) -> Result<Action> {
    let effect = |effect| Action::Server(ServerEvent::Effect(effect));
    let named = |field, name: String, required| check_name(field, &name, required).map(|()| name);
    Ok(match kind {
        Kind::Move(sent) => client_move(sent, server_time)?,
        Kind::Join(wire::Join { player, profile }) => Action::Join {
            player: named("join.player", player, true)?,
            profile: Some(named("join.profile", profile, false)?).filter(|name| !name.is_empty()),
        },
        Kind::Leave(_) => Action::Leave,

        Kind::DataDropped(_) => Action::World(WorldEvent::DataDropped),
        Kind::PlaceBody(sent) => {
            let (id, body) = bodies::placed(*sent)?;
            Action::World(WorldEvent::PlaceBody(id, body))
        }
        Kind::RemoveBody(sent) => {
            Action::World(WorldEvent::RemoveBody(bodies::id("remove_body.id", sent.id)?))
        }

        Kind::Spawn(spawn) => Action::Server(ServerEvent::Spawn {
            location: in_world("spawn.location", spawn.location)?,
            yaw: within("spawn.yaw", spawn.yaw, ANGLE)?,
            body: (spawn.body != 0).then(|| spawn.body.into()),
        }),
        Kind::Despawn(_) => Action::Server(ServerEvent::Despawn),
        Kind::TimeDilation(wire::TimeDilation { factor }) => Action::Server(
            ServerEvent::TimeDilation(within("time_dilation.factor", factor, TIME_DILATION)?),
        ),
        Kind::Suspension(wire::Suspension { suspended }) => {
            Action::Server(if suspended { ServerEvent::Suspend } else { ServerEvent::Resume })
        }
        Kind::ForcedUpdate(sent) => Action::Server(forced_update(sent)?),
        Kind::CorrectionSent(sent) => Action::Server(correction_sent(sent)?),
        Kind::ClientAuthority(sent) => Action::Server(ServerEvent::ClientAuthority(sent.trusted)),

        Kind::RoundTrip(wire::RoundTrip { seconds }) => Action::Server(ServerEvent::RoundTrip(
            within("round_trip.seconds", seconds, ROUND_TRIP)?,
        )),
        Kind::ParameterChange(sent) => Action::Server(ServerEvent::Parameters(parameters(sent)?)),

        Kind::Teleport(sent) => {
            effect(Effect::Teleport(in_world("teleport.location", sent.location)?))
        }
        Kind::Launch(sent) => effect(Effect::Launch(in_world("launch.velocity", sent.velocity)?)),
        Kind::Push(sent) => effect(pushed(sent)?),
        Kind::ModeChange(sent) => {
            effect(Effect::Mode(mode("mode_change.packed_mode", sent.packed_mode)?))
        }
        Kind::Gravity(sent) => {
            let direction = in_world("gravity.direction", sent.direction)?;
            direction
                .try_normalize()
                .ok_or_else(|| invalid("gravity.direction", "has no length"))?;
            effect(Effect::Gravity(direction))
        }
        Kind::Grant(wire::Grant { name, granted }) => {
            effect(Effect::Grant { name: named("grant.name", name, true)?, granted })
        }
        Kind::Animation(sent) => effect(Effect::Animation {
            translation: in_world_or_zero("animation.translation", sent.translation)?,
            rotation: rotation("animation.rotation", sent.rotation)?,
        }),
        Kind::AddRootMotion(sent) => {
            let source = root_motion::source(*sent).map_err(inside("add_root_motion"));
            effect(Effect::AddRootMotion(Arc::new(source?)))
        }
        Kind::RemoveRootMotion(sent) => {
            effect(Effect::RemoveRootMotion(named("remove_root_motion.name", sent.name, false)?))
        }
        Kind::RetargetRootMotion(sent) => effect(Effect::RetargetRootMotion {
            name: named("retarget_root_motion.name", sent.name, false)?,
            target: in_world("retarget_root_motion.target", sent.target)?,
        }),
    })
}

fn mode(field: &str, packed: u32) -> Result<Mode> {
    let mode = u8::try_from(packed).ok().and_then(Mode::from_packed);
    mode.ok_or_else(|| invalid(field, format_args!("{packed} is no mode")))
}

fn parameters(sent: wire::ParameterChange) -> Result<Box<MovementOverrides>> {
    let mut overrides = Box::<MovementOverrides>::default();
    for wire::Parameter { name, value } in sent.parameters {
        check_name("parameter_change.parameters.name", &name, true)?;
        if !overrides.set(&name, value) {
            let problem = format!("{name:?} is no key of [movement] that can be {value:?}");
            return Err(invalid("parameter_change.parameters", problem));
        }
    }
    Ok(overrides)
}

fn outcome(sent: wire::MoveOutcome) -> Result<ServerOutcome> {
    let mut outcome = ServerOutcome::new(
        in_world("outcome.location", sent.location)?,
        in_world_or_zero("outcome.velocity", sent.velocity)?,
        mode("outcome.packed_mode", sent.packed_mode)?,
    );
    (outcome.corrected, outcome.adopted) = (sent.corrected, sent.adopted);
    Ok(outcome)
}

fn forced_update(sent: wire::ForcedUpdate) -> Result<ServerEvent> {
    let unclaimed = |sent| wire::MoveOutcome { corrected: false, adopted: Some(false), ..sent };
    let outcome = sent.outcome.map(unclaimed).map(outcome).transpose();
    Ok(ServerEvent::ForcedUpdate {
        seconds: within("forced_update.delta_time", sent.delta_time, DELTA_TIME)?,
        outcome: outcome.map_err(inside("forced_update"))?,
    })
}

fn correction_sent(sent: wire::CorrectionSent) -> Result<ServerEvent> {
    Ok(ServerEvent::CorrectionSent {
        // The server only repeats what the client said.
        timestamp: sent.timestamp,
        location: in_world("correction_sent.location", sent.location)?,
        velocity: in_world_or_zero("correction_sent.velocity", sent.velocity)?,
        mode: mode("correction_sent.packed_mode", sent.packed_mode)?,
        base: base(sent.base),
    })
}

/// Components count from 1, so 0 is no base.
fn base(sent: Option<wire::BodyId>) -> Option<BodyId> {
    sent.map(body_id).filter(|base| base.component != 0)
}

fn pushed(sent: wire::Push) -> Result<Effect> {
    let (effect, field, vector): (fn(DVec3) -> Effect, _, _) =
        match present("push.kind", sent.kind)? {
            push::Kind::VelocityChange(it) => (Effect::VelocityChange, "push.velocity_change", it),
            push::Kind::Impulse(it) => (Effect::Impulse, "push.impulse", it),
            push::Kind::Force(it) => (Effect::Force, "push.force", it),
            push::Kind::Velocity(it) => (Effect::Velocity, "push.velocity", it),
        };
    in_world(field, Some(vector)).map(effect)
}

fn client_move(sent: wire::Move, server_time: Option<f64>) -> Result<Action> {
    // Unreal's flags are one byte, so only a sender's widening can have set the other bits.
    let mut input = Input::new(sent.acceleration.map_or(DVec3::ZERO, from_wire), sent.flags as u8);
    if let Some(wire::ControlRotation { yaw, pitch, roll }) = sent.control_rotation {
        (input.yaw, input.pitch, input.roll) = (Some(yaw), Some(pitch), Some(roll));
    }

    let mut client_move = ClientMove::default();
    client_move.timestamp = sent.timestamp;
    client_move.server_time = server_time;
    client_move.delta_time =
        Some(within("move.delta_time", sent.delta_time, DELTA_TIME)?).filter(|&dt| dt > 0.0);
    client_move.kind = move_kind(sent.kind)?;
    client_move.input = input;
    client_move.outcome =
        sent.outcome.map(|sent| outcome(*sent)).transpose().map_err(inside("move"))?;
    client_move.location = sent.location.map(from_wire);
    client_move.base = base(sent.base);
    if let Some(ClaimedMode::PackedMode(packed)) = sent.claimed_mode {
        client_move.set_packed_mode(u8::try_from(packed).unwrap_or(Mode::None.packed()));
    }
    Ok(Action::Move(client_move, custom(sent.custom)?))
}

fn move_kind(number: i32) -> Result<MoveKind> {
    match wire::MoveKind::try_from(number) {
        Ok(wire::MoveKind::Unspecified | wire::MoveKind::New) => Ok(MoveKind::New),
        Ok(wire::MoveKind::Pending) => Ok(MoveKind::Pending),
        Ok(wire::MoveKind::Old) => Ok(MoveKind::Old),
        Err(_) => Err(invalid("move.kind", format_args!("{number} is not a MoveKind"))),
    }
}

fn custom(sent: Vec<wire::CustomData>) -> Result<Vec<(String, CustomValue)>> {
    if sent.len() > CUSTOM_DATA {
        let what = "pieces of custom data in a move";
        return Err(FieldError::OverLimit { what, limit: CUSTOM_DATA });
    }
    let mut custom = Vec::with_capacity(sent.len());
    for wire::CustomData { name, value } in sent {
        check_name("move.custom.name", &name, true)?;
        custom.extend(value.map(|value| match value {
            custom_data::Value::Number(number) => (name, CustomValue::Number(number)),
            custom_data::Value::Vector(vector) => (name, CustomValue::Vector(from_wire(vector))),
        }));
    }
    Ok(custom)
}
