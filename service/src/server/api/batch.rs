//! Turns a batch from the wire into domain types.
//!
//! What the game server says must be possible, or the batch is refused. What a client says is never
//! a reason to refuse, or one cheat could silence a whole match: it goes to the judge as it is.

use std::fmt::Debug;
use std::ops::RangeInclusive;

use surefoot_judge::{ClientMove, CustomValue, MoveKind, ServerEvent};
use surefoot_proto::v1::{self as wire, custom_data, event::Kind, r#move::ClaimedMode};
use surefoot_sim::{DVec3, Input, Mode, WORLD_LIMIT};

use super::{from_wire, names};
use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::matches::{Action, Batch, Event};
use crate::server::store::MatchSetup;

const DEFAULT_PROFILE: &str = "stock";

/// In seconds. It has room for a clock that counts from the year 1, as Unreal's `FDateTime` does.
const SERVER_TIME: RangeInclusive<f64> = -1e11..=1e11;
/// In seconds.
const DELTA_TIME: RangeInclusive<f32> = 0.0..=3_600.0;
/// Unreal's own bounds on global dilation are 0.0001 and 20, and an actor's multiplies that.
const TIME_DILATION: RangeInclusive<f32> = 1e-9..=1e4;
/// In degrees. It need not be normalised.
const YAW: RangeInclusive<f32> = -1e9..=1e9;

pub(super) fn decode(batch: wire::MoveBatch) -> Result<Batch, Refusal> {
    let wire::MoveBatch { match_id, sequence, start, events, last } = batch;
    names::required("match_id", &match_id)?;
    if sequence == 0 && (last || !events.is_empty()) {
        return Err(Refusal::invalid("sequence", "0 only asks for progress; count batches from 1"));
    }
    if events.len() > limits::EVENTS {
        return Err(Refusal::over_limit("events in one batch", limits::EVENTS));
    }
    let setup = start.filter(|_| sequence == 1).map(setup).transpose()?;
    let mut decoded = Vec::with_capacity(events.len());
    for (index, wire_event) in events.into_iter().enumerate() {
        decoded.push(event(wire_event).map_err(|refusal| refusal.in_event(index))?);
    }
    Ok(Batch { match_id, sequence, setup, events: decoded, last })
}

fn setup(start: wire::MatchStart) -> Result<MatchSetup, Refusal> {
    let wire::MatchStart { level, build, reports_all_effects, profile } = start;
    names::optional("start.level", &level)?;
    names::optional("start.build", &build)?;
    names::optional("start.profile", &profile)?;
    let default_profile = if profile.is_empty() { DEFAULT_PROFILE.to_owned() } else { profile };
    Ok(MatchSetup { level, build, default_profile, reports_all_effects })
}

fn event(wire::Event { slot, server_time, kind }: wire::Event) -> Result<Event, Refusal> {
    let server_time = Some(within("server_time", server_time, SERVER_TIME)?).filter(|&t| t != 0.0);
    let Some(kind) = kind else {
        return Err(Refusal::invalid("kind", "is missing, or needs a newer version of Surefoot"));
    };
    let action = match kind {
        Kind::Move(sent) => client_move(sent, server_time)?,
        Kind::Join(wire::Join { player, profile }) => {
            names::required("join.player", &player)?;
            names::optional("join.profile", &profile)?;
            Action::Join { player, profile: Some(profile).filter(|name| !name.is_empty()) }
        }
        Kind::Leave(_) => Action::Leave,
        Kind::DataDropped(_) => Action::DataDropped,
        Kind::Spawn(spawn) => Action::Server(ServerEvent::Spawn {
            location: in_world("spawn.location", spawn.location)?,
            yaw: within("spawn.yaw", spawn.yaw, YAW)?,
        }),
        Kind::Despawn(_) => Action::Server(ServerEvent::Despawn),
        Kind::Teleport(teleport) => Action::Server(ServerEvent::Teleport {
            location: in_world("teleport.location", teleport.location)?,
        }),
        Kind::Launch(launch) => Action::Server(ServerEvent::Launch {
            velocity: in_world("launch.velocity", launch.velocity)?,
        }),
        Kind::TimeDilation(wire::TimeDilation { factor }) => Action::Server(
            ServerEvent::TimeDilation(within("time_dilation.factor", factor, TIME_DILATION)?),
        ),
        Kind::Suspension(wire::Suspension { suspended }) => {
            Action::Server(if suspended { ServerEvent::Suspend } else { ServerEvent::Resume })
        }
    };
    Ok(Event { slot, server_time, action })
}

fn client_move(sent: wire::Move, server_time: Option<f64>) -> Result<Action, Refusal> {
    // Unreal's flags are one byte, so only a sender's widening can have set the other bits.
    let mut input = Input::new(sent.acceleration.map_or(DVec3::ZERO, from_wire), sent.flags as u8);
    input.yaw = sent.control_rotation.map(|rotation| rotation.yaw);
    input.pitch = sent.control_rotation.map(|rotation| rotation.pitch);

    let mut client_move = ClientMove::default();
    client_move.timestamp = sent.timestamp;
    client_move.server_time = server_time;
    client_move.delta_time =
        Some(within("move.delta_time", sent.delta_time, DELTA_TIME)?).filter(|&dt| dt > 0.0);
    client_move.kind = move_kind(sent.kind)?;
    client_move.input = input;
    client_move.location = sent.location.map(from_wire);
    client_move.mode = sent.claimed_mode.map(|ClaimedMode::PackedMode(packed)| {
        u8::try_from(packed).ok().and_then(Mode::from_packed).unwrap_or(Mode::None)
    });
    Ok(Action::Move(client_move, custom(sent.custom)?))
}

fn move_kind(number: i32) -> Result<MoveKind, Refusal> {
    match wire::MoveKind::try_from(number) {
        Ok(wire::MoveKind::Unspecified | wire::MoveKind::New) => Ok(MoveKind::New),
        Ok(wire::MoveKind::Pending) => Ok(MoveKind::Pending),
        Ok(wire::MoveKind::Old) => Ok(MoveKind::Old),
        Err(_) => Err(Refusal::invalid("move.kind", format_args!("{number} is not a MoveKind"))),
    }
}

fn custom(sent: Vec<wire::CustomData>) -> Result<Vec<(String, CustomValue)>, Refusal> {
    if sent.len() > limits::CUSTOM_DATA {
        return Err(Refusal::over_limit("pieces of custom data in a move", limits::CUSTOM_DATA));
    }
    let mut custom = Vec::with_capacity(sent.len());
    for wire::CustomData { name, value } in sent {
        names::required("move.custom.name", &name)?;
        custom.extend(value.map(|value| match value {
            custom_data::Value::Number(number) => (name, CustomValue::Number(number)),
            custom_data::Value::Vector(vector) => (name, CustomValue::Vector(from_wire(vector))),
        }));
    }
    Ok(custom)
}

fn in_world(field: &str, vector: Option<wire::Vector>) -> Result<DVec3, Refusal> {
    let vector = from_wire(vector.ok_or_else(|| Refusal::invalid(field, "is missing"))?);
    for part in vector.to_array() {
        within(field, part, -WORLD_LIMIT..=WORLD_LIMIT)?;
    }
    Ok(vector)
}

/// NaN is within no range.
fn within<T>(field: &str, value: T, range: RangeInclusive<T>) -> Result<T, Refusal>
where
    T: PartialOrd + Debug,
{
    if range.contains(&value) {
        return Ok(value);
    }
    let (least, most) = range.into_inner();
    Err(Refusal::invalid(field, format_args!("{value:?} is not between {least:?} and {most:?}")))
}
