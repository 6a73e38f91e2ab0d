//! The results as Markdown. Each table's function says whether its targets hold.

use std::collections::BTreeMap;

use surefoot_evaluation::adaptive::Loot;
use surefoot_evaluation::cheats::Trial;
use surefoot_evaluation::honest::Hour;
use surefoot_evaluation::limits::Rung;
use surefoot_evaluation::{Link, Tally};

fn head(title: &str, columns: &[&str]) {
    println!("\n## {title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

pub(crate) fn honest(hours: &[Hour]) -> bool {
    head(
        "Honest play",
        &["Condition", "Player-hours", "Incidents", "Notes", "Clean", "Unverified"],
    );
    type Grouping = fn(&Hour) -> String;
    let groupings: [Grouping; 6] = [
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

    let full = || hours.iter().filter(|it| it.has_full_context);
    let condition = |it: &Hour| {
        format!(
            "{}, {}, {:?} link, {:?}, eventful {}",
            it.level, it.layer, it.link, it.difference, it.eventful
        )
    };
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
        worst(grouped(full().filter(|it| it.link == Link::Good), condition), |it| {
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
    let good = grouped(full().filter(|it| it.link == Link::Good), |_| String::new());
    hours.iter().all(|it| it.incidents.is_empty())
        && unverified < 2.0
        && good.values().all(|(it, ..)| percent(it.clean, it.moves) >= 99.0)
}

/// The verdicts, incidents and notes of each group.
fn grouped<'a>(
    hours: impl Iterator<Item = &'a Hour>,
    key: impl Fn(&Hour) -> String,
) -> BTreeMap<String, (Tally, usize, usize)> {
    let mut groups = BTreeMap::<_, (Tally, usize, usize)>::new();
    for hour in hours {
        let group = groups.entry(key(hour)).or_default();
        group.0 += hour.tally;
        (group.1, group.2) = (group.1 + hour.incidents.len(), group.2 + hour.notes);
    }
    groups
}

pub(crate) fn cheats(trials: &[Trial]) -> bool {
    head("Cheats", &["Class", "Good link", "Median delay", "Bad link", "Median delay"]);
    let mut classes: Vec<_> = trials.iter().map(|it| it.class.as_str()).collect();
    classes.sort_by_key(|class| (class.find(' '), *class));
    classes.dedup();
    let mut holds = true;
    for class in classes {
        let cells = [(Link::Good, 99.0), (Link::Bad, 95.0)].map(|(link, target)| {
            let theirs: Vec<_> =
                trials.iter().filter(|it| it.class == class && it.link == link).collect();
            let caught = theirs.iter().filter(|it| it.fault.is_none()).count();
            let share = percent(caught as u64, theirs.len() as u64);
            holds &= theirs.is_empty() || share >= target;
            let mut delays: Vec<_> = theirs.iter().filter_map(|it| it.delay).collect();
            delays.sort_by(f64::total_cmp);
            let median = delays
                .get(delays.len() / 2)
                .map_or(String::new(), |it| format!("{:.2} s", it.max(0.0)));
            if theirs.is_empty() {
                " | ".to_owned()
            } else {
                format!("{caught} of {} ({share:.1}%) | {median}", theirs.len())
            }
        });
        println!("| {class} | {} |", cells.join(" | "));
    }
    println!();
    for (corrected, name) in [(true, "corrects"), (false, "accepts")] {
        let told: Vec<_> = trials
            .iter()
            .filter(|it| it.corrected == corrected)
            .filter_map(|it| it.advantage_is_right)
            .collect();
        let right = told.iter().filter(|&&it| it).count();
        println!(
            "Attempted or gained, on a server that {name}: right in {right} of {}.",
            told.len()
        );
    }
    trials.iter().filter_map(|it| it.fault.as_ref()).for_each(|fault| println!("- {fault}"));
    holds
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

pub(crate) fn adaptive(loots: &[Loot]) -> bool {
    head("What goes unflagged", &["Cover", "Lead after 10 s", "Lead after 10 min"]);
    for Loot { cover, one_off, sustained } in loots {
        println!("| {cover:?} | {one_off:.0} cm | {:.2}% |", 100.0 * sustained);
    }
    loots.iter().all(|loot| loot.sustained < 0.01)
}
