//! The trials of cheats as Markdown.

use std::collections::{BTreeMap, BTreeSet};

use surefoot_evaluation::Link;
use surefoot_evaluation::cheats::{Form, Miss, Trial};
use surefoot_evaluation::classes::Class;

use crate::tables::{head, percent};

const LINKS: [Link; 2] = [Link::Good, Link::Bad];
const MISSES: [Miss; 5] =
    [Miss::NoIncident, Miss::Late, Miss::WrongRule, Miss::Several, Miss::Early];

/// Prints every table and every miss, and says whether the targets hold.
pub(crate) fn print(classes: &[(&Class, Vec<Trial>)]) -> bool {
    let all = || classes.iter().flat_map(|(_, trials)| trials);
    let mut holds = true;
    for form in Form::ALL {
        let title = format!("{form:?} cheats");
        head(
            &title,
            &[
                "Class",
                "Good link",
                "Median delay",
                "Bad link",
                "Median delay",
                "No incident",
                "Late",
                "Wrong rule",
                "Several incidents",
                "Accused before",
                "Booked as honest",
            ],
        );
        let of_form = |trial: &&Trial| trial.form == form;
        for (class, trials) in classes {
            let trials: Vec<_> = trials.iter().filter(of_form).collect();
            holds &= meets_targets(form, &trials);
            row(&class.to_string(), &trials);
        }
        row("All", &Vec::from_iter(all().filter(of_form)));
        for condition in BTreeSet::from_iter(all().filter(of_form).flat_map(|it| &it.conditions)) {
            let under = all().filter(of_form).filter(|it| it.conditions.contains(condition));
            row(condition, &Vec::from_iter(under));
        }
    }

    head("Misses by cheat", &["Class", "Cheat", "Gained", "Attempted"]);
    for (class, trials) in classes {
        let mut counts = BTreeMap::<_, [(usize, usize); 2]>::new();
        for trial in trials {
            let (missed, tried) =
                &mut counts.entry(&trial.exploit).or_default()[trial.form as usize];
            (*missed, *tried) = (*missed + usize::from(trial.miss.is_some()), *tried + 1);
        }
        for (exploit, counts) in counts {
            let cells = counts.map(|(missed, tried)| format!("{missed} of {tried}"));
            println!("| C{} | {exploit} | {} |", class.number, cells.join(" | "));
        }
    }
    println!();
    for trial in all() {
        trial.miss.iter().for_each(|miss| println!("- {miss:?}: {}", trial.line));
        trial.false_incidents.iter().for_each(|line| println!("- Honest bot accused: {line}"));
        if let (None, Some(episodes @ 1..)) = (trial.miss, trial.episodes) {
            println!("- Caught, but {episodes} episodes were booked as honest: {}", trial.line);
        }
    }
    holds
}

/// How many of those on `link` were caught, and how many there are.
fn caught(trials: &[&Trial], link: Link) -> (u64, u64) {
    let on_link = || trials.iter().filter(|it| it.link == link);
    (on_link().filter(|it| it.miss.is_none()).count() as u64, on_link().count() as u64)
}

fn meets_targets(form: Form, trials: &[&Trial]) -> bool {
    let holds_on = |link| {
        let (caught, tried) = caught(trials, link);
        tried == 0 || percent(caught, tried) >= form.target(link)
    };
    !trials.is_empty() && LINKS.into_iter().all(holds_on)
}

fn row(name: &str, trials: &[&Trial]) {
    let links = LINKS.map(|link| {
        let (caught, tried) = caught(trials, link);
        let mut delays: Vec<_> =
            trials.iter().filter(|it| it.link == link).filter_map(|it| it.delay).collect();
        delays.sort_by(f64::total_cmp);
        let median = delays.get(delays.len() / 2).map(|it| format!("{:.2} s", it.max(0.0)));
        let share =
            (tried > 0).then(|| format!("{caught} of {tried} ({:.1}%)", percent(caught, tried)));
        [share, median].map(Option::unwrap_or_default).join(" | ")
    });
    let misses =
        MISSES.map(|miss| trials.iter().filter(|it| it.miss == Some(miss)).count().to_string());
    let episodes: Vec<_> = trials.iter().filter_map(|it| it.episodes).collect();
    let booked = format!("{} in {} trials", episodes.iter().sum::<usize>(), episodes.len());
    println!("| {name} | {} | {} | {booked} |", links.join(" | "), misses.join(" | "));
}
