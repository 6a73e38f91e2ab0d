//! Logs and recordings from clients and servers that share no code with Surefoot, read in place.

use std::path::Path;
use std::sync::Arc;

use surefoot_formats::{FormatError, ImportOptions, MoveLog, load_profile, read_level};
use surefoot_judge::Rule::{self, Ability, Creep, Flight, Handling, Mode, Noclip, Speed, Teleport};
use surefoot_judge::{Effects, Incident, Judge};
use surefoot_sim::Level;

use crate::recorded::Recorded;

const LOG: &[&str] = &["moves.csv"];
const RECORDING: &[&str] = &["match.sfrec"];
const BOTH: &[&str] = &["moves.csv", "match.sfrec"];

/// Each with its files, and the rules that its one incident may be under.
const CHEATS: [(&str, &[&str], &[Rule]); 12] = [
    ("false-mode-teleport", BOTH, &[Teleport]),
    ("false-mode-speed", BOTH, &[Speed, Mode]),
    ("wall-in-a-silence", BOTH, &[Noclip]),
    ("high-jump-under-faked-loss", LOG, &[Flight]),
    ("no-slow-aiming", BOTH, &[Speed, Ability]),
    ("no-slow-granted", RECORDING, &[Speed, Ability]),
    ("air-turn", BOTH, &[Handling]),
    ("no-inertia", LOG, &[Handling]),
    ("fast-fall", BOTH, &[Handling]),
    ("cut-jumps", BOTH, &[Handling]),
    ("corrected-high-jumps", RECORDING, &[Flight]),
    ("own-movement-with-cheat", RECORDING, &[Speed, Creep]),
];

/// Plain logs of a game's own movement are left out, since they need a profile that describes it.
const HONEST: [(&str, &[&str]); 6] = [
    ("join-on-full-queue", BOTH),
    ("stall-then-burst", LOG),
    ("own-movement", RECORDING),
    ("air-strafing", RECORDING),
    ("coyote-time", RECORDING),
    ("ramp-lip", RECORDING),
];

fn incidents_in(case: &Path, file: &str) -> Vec<Incident> {
    let level = read_level(&case.join("level.json"), &ImportOptions::default()).unwrap().source;
    let profile = Arc::new(load_profile(&case.join("profile.toml")).unwrap());
    if RECORDING.contains(&file) {
        let mut recorded = Recorded::open(&case.join(file));
        recorded.level = Some(level);
        recorded.profiles.insert(recorded.start().profile.clone(), profile);
        return recorded.incidents();
    }
    let mut judge = Judge::new(Some(Arc::new(Level::new(&level).unwrap())), Effects::Reported);
    let player = judge.join("p", profile.clone());
    let read = MoveLog::open(&case.join(file)).unwrap().for_each(profile.settings(), |logged| {
        judge.judge_move(player, &logged.client_move);
        Ok::<_, FormatError>(())
    });
    read.unwrap();
    judge.finish();
    judge.take_findings().incidents
}

/// Judges each file, and lists all those whose incidents are not one under `rules`, or none without.
#[track_caller]
fn assert_all(cases: &[(&str, &[&str], &[Rule])]) {
    let Some(folder) = surefoot_samples::cases() else { return };
    let mut failures = Vec::new();
    for &(case, files, rules) in cases {
        for file in files {
            let incidents = incidents_in(&folder.join(case), file);
            // Where there are several players, the first is the one who cheats.
            let is_right =
                |it: &Incident| rules.contains(&it.rule) && ["p", "m-p0"].contains(&&*it.player);
            if incidents.len() != rules.len().min(1) || !incidents.iter().all(is_right) {
                failures.push(format!("{case}/{file}: {} incidents", incidents.len()));
                failures.extend(incidents.iter().take(3).map(|it| {
                    format!("    {} {} from {} s: {}", it.player, it.rule, it.from, it.summary)
                }));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn every_cheat_is_one_incident_under_its_rule() {
    assert_all(&CHEATS);
}

#[test]
fn honest_play_gives_no_incident() {
    assert_all(&HONEST.map(|(case, files)| (case, files, &[][..])));
}
