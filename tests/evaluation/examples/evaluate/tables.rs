//! The results as Markdown. Each table's function says whether its targets hold.

use std::collections::BTreeMap;

use surefoot_evaluation::adaptive::Gains;
use surefoot_evaluation::honest::{Condition, Difference, Hour};
use surefoot_evaluation::limits::Rung;
use surefoot_evaluation::residuals::Residuals;
use surefoot_evaluation::{Link, Tally};

pub(crate) fn head(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub(crate) fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

pub(crate) fn honest(hours: &[Hour]) -> bool {
    head(
        "Honest play",
        &["Condition", "Player-hours", "Incidents", "Notes", "Clean", "Unverified"],
    );
    type Grouping = fn(&Condition) -> String;
    let groupings: [Grouping; 7] = [
        |_| "All".to_owned(),
        |it| {
            format!(
                "{:?} link{}",
                it.link,
                if it.has_full_context { "" } else { ", effects unreported" }
            )
        },
        |it| format!("Layer: {}", it.layer),
        |it| format!("Physics differs: {:?}", it.difference),
        |it| {
            (if it.eventful { "Every class, effect and body" } else { "One class, left alone" })
                .to_owned()
        },
        |it| format!("The server {}", if it.trusted { "adopts claims" } else { "corrects" }),
        |it| format!("Level: {}", it.level),
    ];
    for grouping in groupings {
        for (name, (tally, incidents, notes)) in grouped(hours.iter(), grouping) {
            let (clean, unverified) =
                (percent(tally.clean, tally.moves), percent(tally.unverified, tally.moves));
            println!(
                "| {name} | {:.0} | {incidents} | {notes} | {clean:.2}% | {unverified:.2}% |",
                tally.seconds / 3600.0
            );
        }
    }

    // A game's own movement is no fault of the judge's, and can be neither clean nor verified.
    let is_known = |it: &Condition| it.has_full_context && it.difference != Difference::OwnMovement;
    let full = || hours.iter().filter(|it| is_known(&it.condition));
    let condition = Condition::to_string;
    let worst = |groups: BTreeMap<String, (Tally, usize, usize)>, share: fn(Tally) -> f64| {
        groups
            .into_iter()
            .map(|(name, (tally, ..))| (share(tally), name))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap_or_default()
    };
    let (unverified, place) =
        worst(grouped(full(), condition), |it| percent(it.unverified, it.moves));
    println!("\nMost unverified with full context: {unverified:.2}% ({place}).");
    let (unclean, place) =
        worst(grouped(full().filter(|it| it.condition.link == Link::Good), condition), |it| {
            100.0 - percent(it.clean, it.moves)
        });
    println!("Least clean on a good link: {:.2}% ({place}).", 100.0 - unclean);
    for (name, (tally, ..)) in grouped(hours.iter(), |it| format!("{:?}", it.difference)) {
        println!(
            "Outcomes that agree where the physics differs by {name}: {:.3}%.",
            percent(tally.agreeing, tally.outcomes)
        );
    }
    hours.iter().flat_map(|it| &it.incidents).for_each(|incident| println!("- {incident}"));
    let good = grouped(full().filter(|it| it.condition.link == Link::Good), |_| String::new());
    let (played, incidents) = hours.iter().fold((0.0, 0), |(played, incidents), it| {
        (played + it.tally.seconds / 3600.0, incidents + it.incidents.len())
    });
    incidents as f64 <= played / 1000.0
        && unverified < 2.0
        && good.values().all(|(it, ..)| percent(it.clean, it.moves) >= 99.0)
}

/// The verdicts, incidents and notes of each group.
fn grouped<'a>(
    hours: impl Iterator<Item = &'a Hour>,
    key: impl Fn(&Condition) -> String,
) -> BTreeMap<String, (Tally, usize, usize)> {
    let mut groups = BTreeMap::<_, (Tally, usize, usize)>::new();
    for hour in hours {
        let group = groups.entry(key(&hour.condition)).or_default();
        group.0 += hour.tally;
        (group.1, group.2) = (group.1 + hour.incidents.len(), group.2 + hour.notes);
    }
    groups
}

pub(crate) fn limits(rungs: &[Rung]) {
    head(
        "Smallest cheats that are caught",
        &["Cheat", "Every time, on a good link", "95% of the time, on a bad link"],
    );
    let mut kinds: Vec<_> = rungs.iter().map(|it| it.kind.as_str()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    for kind in kinds {
        let cells = [(Link::Good, 100.0), (Link::Bad, 95.0)].map(|(link, target)| {
            let mut sizes = BTreeMap::<_, (usize, usize)>::new();
            for rung in rungs.iter().filter(|it| it.kind == kind && it.link == link) {
                let (caught, trials) = sizes.entry(rung.size.to_bits()).or_default();
                (*caught, *trials) = (*caught + rung.caught, *trials + rung.trials);
            }
            let reliable = sizes.iter().rev().take_while(|(_, (caught, trials))| {
                percent(*caught as u64, *trials as u64) >= target
            });
            reliable.last().map_or(
                "none of the sizes tried".to_owned(),
                |(&size, (caught, trials))| {
                    format!("{} ({caught} of {trials})", f32::from_bits(size))
                },
            )
        });
        println!("| {kind} | {} |", cells.join(" | "));
    }
}

pub(crate) fn adaptive(shards: &[Gains]) -> bool {
    head(
        "What the adaptive bot gains",
        &["Shard", "Place", "Server", "Distance", "Height", "Walls passed", "How it ran"],
    );
    for Gains { shard, place, server, distance, height, walls, .. } in shards {
        let cells = [
            distance.as_ref().map(|(share, _)| format!("{:.3}%", 100.0 * share)),
            height.map(|height| format!("{:.1} cm", height.max(0.0))),
            walls.map(|(passed, tried)| format!("{passed} of {tried}")),
            distance.as_ref().map(|(_, how)| how.clone()),
        ];
        let cells = cells.map(|cell| cell.unwrap_or("no site".to_owned()));
        println!("| {shard} | {place} | {server:?} | {} |", cells.join(" | "));
    }
    println!();
    for Gains { shard, place, server, misses, .. } in shards {
        for miss in misses {
            println!("- adaptive shard {shard} ({place}, {server:?}): {miss}");
        }
    }
    shards.iter().all(|it| it.misses.is_empty())
}

/// Prints what the rules measured in honest play, and how near that came to an incident.
pub(crate) fn residuals(played: &[Hour]) -> Residuals {
    let mut all = Residuals::default();
    played.iter().for_each(|hour| all.add(&hour.residuals));
    println!("\n## Honest residuals\n\n{}", all.table());
    for share in [0.25, 0.5, 0.75, 1.0] {
        let shards = played.iter().filter(|it| it.highest_score >= share).count();
        println!(
            "Shards in which a score reached {:.0}% of the threshold: {shards}.",
            100.0 * share
        );
    }
    all
}
