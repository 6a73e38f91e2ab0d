//! What else could have made honest play look like this incident.

use surefoot_proto::v1::{self as wire, Bearing, Explanation, Frame};

use crate::frames::{Drawn, FrameNotes};

/// How long before an incident a cause can lie, in seconds: as long as news can be in flight.
const LEAD: f32 = 2.0;

/// A frame that is this long is a hitch, in seconds.
const LONG_FRAME: f32 = 0.1;

/// After a wait this long the engine moves the pawn on by itself, in seconds.
const STALL: f64 = 0.25;

const MOVING_EVENTS: [&str; 11] = [
    "spawn",
    "teleport",
    "launch",
    "push",
    "mode_change",
    "gravity",
    "animation",
    "add_root_motion",
    "remove_root_motion",
    "retarget_root_motion",
    "suspension",
];
const EMPOWERING_EVENTS: [&str; 4] = ["grant", "parameter_change", "time_dilation", "join"];

/// The rules that no place in the level has a part in.
const PLACELESS_RULES: [&str; 3] = ["clock", "timestamp", "input"];

/// The rules that a new pawn could seem to break, since it starts elsewhere and on a new clock.
const RULES_OF_RESPAWNS: [&str; 3] = ["teleport", "clock", "timestamp"];

/// What the database knows about an incident's level.
#[derive(Debug, Clone, Copy, Default)]
pub struct Surrounding {
    /// Whether the match had one.
    pub has_level: bool,
    /// Whether another has since been uploaded for its name and build.
    pub is_replaced: bool,
    /// How many other players have an incident near the same spot.
    pub others: u64,
}

type Finding = (Bearing, String);

/// Every explanation, in a fixed order. Without `drawn`, those that need the moves are unknown.
pub fn explain(
    incident: &wire::Incident,
    drawn: Option<&Drawn>,
    surrounding: Surrounding,
) -> Vec<Explanation> {
    let stretch = drawn.map(|drawn| Stretch::of(drawn, &incident.rule));
    let from_moves = |find: fn(&Stretch<'_>) -> Finding| {
        stretch.as_ref().map_or_else(|| unknown("No moves are stored for this incident."), find)
    };
    let of_place = |finding: Finding| {
        if PLACELESS_RULES.contains(&&*incident.rule) {
            return ruled_out("Nothing in the level bears on this rule.");
        }
        finding
    };
    let findings = [
        ("loss", from_moves(loss)),
        ("hitch", from_moves(hitch)),
        ("launch", from_moves(|it| it.events(&MOVING_EVENTS, "launch, push or teleport"))),
        ("buff", from_moves(|it| it.events(&EMPOWERING_EVENTS, "grant or change of settings"))),
        ("base", of_place(from_moves(base))),
        ("stale_level", of_place(stale_level(incident, surrounding, stretch.as_ref()))),
        ("others_failing", of_place(others_failing(incident, surrounding))),
    ];
    let explanation = |(kind, (bearing, summary)): (&str, Finding)| Explanation {
        kind: kind.to_owned(),
        bearing: bearing.into(),
        summary,
    };
    findings.map(explanation).into()
}

/// From shortly before the incident began until its first violation, which is what has to be explained.
struct Stretch<'a> {
    drawn: &'a Drawn,
    since: f32,
    /// When the pawn was made, if what came before that is beside the point.
    spawned: Option<f32>,
}

impl<'a> Stretch<'a> {
    fn of(drawn: &'a Drawn, rule: &str) -> Self {
        let wire::Replay { frames, events, begin_time, .. } = &drawn.replay;
        let first = frames.first().map_or(0.0, |frame| frame.time);
        let spawned = (events.iter().rfind(|it| it.kind == "spawn" && it.time < *begin_time))
            .filter(|_| !RULES_OF_RESPAWNS.contains(&rule))
            .map(|spawn| spawn.time);
        Self { drawn, since: (begin_time - LEAD).max(spawned.unwrap_or(first)), spawned }
    }

    fn moves(&self) -> impl Iterator<Item = (&Frame, &FrameNotes)> {
        let all = self.drawn.replay.frames.iter().zip(&self.drawn.notes);
        // An event has the time of the move before it.
        all.filter(|(it, _)| (self.since..=0.0).contains(&it.time) && Some(it.time) != self.spawned)
    }

    fn when(&self) -> String {
        format!("in the {:.1} s before the first violation", self.since.abs())
    }

    fn lacks_events(&self) -> bool {
        let events = &self.drawn.replay.events;
        events.iter().any(|it| it.kind == "data_dropped" && (self.since..=0.0).contains(&it.time))
    }

    fn events(&self, kinds: &[&str], what: &str) -> Finding {
        let latest = (self.drawn.replay.events.iter())
            .filter(|it| !matches!(&*it.kind, "spawn" | "join") || Some(it.time) != self.spawned)
            .rfind(|it| (self.since..=0.0).contains(&it.time) && kinds.contains(&&*it.kind));
        match latest {
            Some(it) => applies(format!(
                "{}, {:.1} s before the first violation. The judge allowed for that.",
                it.summary,
                it.time.abs()
            )),
            None if self.lacks_events() => {
                unknown(format!("The game server lost events {}.", self.when()))
            }
            None if self.drawn.reports_all_effects => {
                ruled_out(format!("The server reported no {what} {}.", self.when()))
            }
            None => unknown(format!("The match does not report every {what}.")),
        }
    }
}

fn loss(stretch: &Stretch<'_>) -> Finding {
    match stretch.moves().filter(|(_, it)| it.judgement.follows_loss).count() {
        0 => ruled_out(format!("The timestamps show no lost move {}.", stretch.when())),
        1 => applies(format!("The timestamps have a gap {}.", stretch.when())),
        gaps => applies(format!("The timestamps have {gaps} gaps {}.", stretch.when())),
    }
}

fn hitch(stretch: &Stretch<'_>) -> Finding {
    let frame = stretch.moves().map(|(_, it)| it.judgement.played).fold(0.0, f32::max);
    let wait = stretch.moves().filter_map(|(_, it)| it.wait).reduce(f64::max);
    let (when, frame_ms) = (stretch.when(), frame * 1e3);
    match wait {
        Some(wait) if wait > STALL => {
            applies(format!("The server heard nothing for {:.0} ms {when}.", wait * 1e3))
        }
        _ if frame > LONG_FRAME => applies(format!("One move spanned {frame_ms:.0} ms {when}.")),
        Some(wait) => ruled_out(format!(
            "The longest move {when} was {frame_ms:.0} ms, and the longest wait {:.0} ms.",
            wait * 1e3
        )),
        None => unknown("No move was long, but the match does not say when moves arrived."),
    }
}

fn base(stretch: &Stretch<'_>) -> Finding {
    let when = stretch.when();
    let has_base = |frame: &Frame| frame.r#move.as_ref().is_some_and(|it| it.base.is_some());
    if stretch.moves().any(|(_, it)| it.is_touched) {
        applies(format!("A movable body or another pawn was close enough to touch {when}."))
    } else if stretch.moves().any(|(frame, _)| has_base(frame)) {
        applies(format!("The client claimed a moving base {when}, though none was near."))
    } else if stretch.lacks_events() {
        unknown(format!("The game server lost events {when}."))
    } else if stretch.drawn.reports_all_effects {
        ruled_out(format!("No movable body or other pawn was close enough to touch {when}."))
    } else {
        unknown("The match does not report every moving body.")
    }
}

fn stale_level(
    incident: &wire::Incident,
    level: Surrounding,
    stretch: Option<&Stretch<'_>>,
) -> Finding {
    let compared = stretch.into_iter().flat_map(Stretch::moves);
    let compared = Vec::from_iter(compared.filter_map(|(_, it)| it.judgement.agreement));
    let (moves, disagreed) = (compared.len(), compared.iter().filter(|it| !it.agrees).count());
    // A server that takes the client's word says nothing of the level where it matters.
    let is_compared_there = stretch
        .and_then(|it| it.moves().last())
        .is_some_and(|(_, it)| it.judgement.agreement.is_some());
    if !level.has_level {
        unknown("The match had no level.")
    } else if incident.approximate_level {
        applies(
            "The level was made from render meshes, which may not be what the game collides with.",
        )
    } else if level.is_replaced {
        applies("Another version of this level has been uploaded for this build since the match.")
    } else if disagreed > 0 {
        applies(format!(
            "The game server itself differed from the reference in {disagreed} of {moves} moves here."
        ))
    } else if is_compared_there {
        ruled_out(format!("The game server agreed with the reference in all {moves} moves here."))
    } else {
        unknown(
            "No newer level has been uploaded, but no outcome of the server's own confirms this spot.",
        )
    }
}

fn others_failing(incident: &wire::Incident, level: Surrounding) -> Finding {
    match level.others {
        _ if incident.held_by != 0 => applies(format!(
            "Fault {} explains this incident, and holds it back.",
            incident.held_by
        )),
        _ if incident.location.is_none() || !level.has_level => {
            unknown("The incident has no place in a level.")
        }
        0 => ruled_out("No other player has an incident within 3 m of here."),
        1 => applies("One other player has an incident within 3 m of here."),
        others => applies(format!("{others} other players have an incident within 3 m of here.")),
    }
}

fn applies(why: impl Into<String>) -> Finding {
    (Bearing::Applies, why.into())
}

fn ruled_out(why: impl Into<String>) -> Finding {
    (Bearing::RuledOut, why.into())
}

fn unknown(why: impl Into<String>) -> Finding {
    (Bearing::Unknown, why.into())
}
