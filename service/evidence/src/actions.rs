//! The server's events, in a few words each.

use surefoot_proto::v1::{self as wire, event::Kind, push};
use surefoot_sim::Mode;

use crate::frames::from_wire;

/// The name of an event's field, and what it did. `None` for what is routine or not the player's.
pub(crate) fn describe(kind: &Kind, follows_spawn: bool) -> Option<(&'static str, String)> {
    let either = |is: bool, yes: &str, no: &str| if is { yes } else { no }.to_owned();
    Some(match kind {
        Kind::Move(_) | Kind::RoundTrip(_) | Kind::PlaceBody(_) | Kind::RemoveBody(_) => {
            return None;
        }
        Kind::Join(it) => ("join", format!("Joined with the profile {}", it.profile)),
        Kind::Leave(_) => ("leave", "Left the match".to_owned()),
        Kind::Spawn(it) => ("spawn", format!("Spawned at {}", place(it.location))),
        Kind::Despawn(_) => ("despawn", "Despawned".to_owned()),
        Kind::Teleport(it) => ("teleport", format!("Teleported to {}", place(it.location))),
        Kind::Launch(it) => ("launch", format!("Launched at {:.0} cm/s", length(it.velocity))),
        Kind::Push(it) => ("push", pushed(it.kind?)),
        // Senders say so again with every new pawn.
        Kind::TimeDilation(it) if it.factor == 1.0 && follows_spawn => return None,
        Kind::TimeDilation(it) => {
            ("time_dilation", format!("Time set to {} × its rate", it.factor))
        }
        Kind::Suspension(it) => ("suspension", either(it.suspended, "Suspended", "Resumed")),
        Kind::DataDropped(_) => ("data_dropped", "The game server lost events".to_owned()),
        Kind::ModeChange(it) => {
            let mode = Mode::from_packed(it.packed_mode.try_into().ok()?)?;
            ("mode_change", format!("Mode set to {mode}"))
        }
        Kind::Gravity(_) => ("gravity", "Gravity turned".to_owned()),
        Kind::Grant(it) => ("grant", either(it.granted, "Granted ", "Withdrew ") + &it.name),
        Kind::Animation(_) => ("animation", "Moved by an animation".to_owned()),
        Kind::AddRootMotion(it) => ("add_root_motion", format!("Root motion {} began", it.name)),
        Kind::RemoveRootMotion(it) => {
            ("remove_root_motion", format!("Root motion {} ended", it.name))
        }
        Kind::RetargetRootMotion(it) => {
            ("retarget_root_motion", format!("Root motion {} was led elsewhere", it.name))
        }
        Kind::ForcedUpdate(it) => {
            ("forced_update", format!("Moved on by the server for {:.2} s", it.delta_time))
        }
        // Ten a second would bury the other events, and the moves show which were corrected.
        Kind::CorrectionSent(_) => return None,
        Kind::ClientAuthority(it) => {
            ("client_authority", either(it.trusted, "Client trusted", "Client no longer trusted"))
        }
        Kind::ParameterChange(it) => {
            let changes = it.parameters.iter().map(|it| format!("{} = {}", it.name, it.value));
            ("parameter_change", format!("Set {}", Vec::from_iter(changes).join(", ")))
        }
    })
}

fn pushed(kind: push::Kind) -> String {
    match kind {
        push::Kind::VelocityChange(it) => format!("Pushed by {:.0} cm/s", length(Some(it))),
        push::Kind::Impulse(it) => format!("Given an impulse of {:.0} kg·cm/s", length(Some(it))),
        push::Kind::Force(it) => format!("Pushed with a force of {:.0} kg·cm/s²", length(Some(it))),
        push::Kind::Velocity(it) => format!("Velocity set to {:.0} cm/s", length(Some(it))),
    }
}

fn place(vector: Option<wire::Vector>) -> String {
    let wire::Vector { x, y, z } = vector.unwrap_or_default();
    format!("({x:.0}, {y:.0}, {z:.0})")
}

fn length(vector: Option<wire::Vector>) -> f64 {
    from_wire(vector.unwrap_or_default()).length()
}
