//! A match that release 0.1.0 stopped after 20 s, carried on from its checkpoint for 10 s more.
//!
//! `tests/fixtures/README.md` says what each player does.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use surefoot_judge::{Findings, Incident, Rule, Verdict};
use surefoot_runner::{Checkpoint, PlayerState, Runner};
use surefoot_samples::fixture;

use crate::recorded::Recorded;

/// Those who are in the match at the checkpoint, each with their slot and profile.
const PLAYERS: [(u32, &str, &str); 12] = [
    (0, "ibex", "demo"),
    (1, "gecko", "demo-parkour"),
    (2, "lynx", "demo-scout"),
    (3, "otter", "demo-rail"),
    (10, "hasted", "plain"),
    (11, "boosted", "plain"),
    (12, "dilated", "plain"),
    (13, "speeder", "plain"),
    (14, "slowed", "plain"),
    (16, "rider", "plain"),
    (17, "staller", "plain"),
    (18, "pushed", "plain"),
];

static REST: LazyLock<(Findings, BTreeMap<String, Vec<Verdict>>)> = LazyLock::new(|| {
    let rest = Recorded::open(&fixture("open-match/rest.sfrec"));
    let stored = std::fs::read_to_string(fixture("open-match/checkpoint.json")).unwrap();
    let slots = PLAYERS.map(|(slot, name, profile)| (slot, PlayerState::new(name, profile, 0.0)));
    let checkpoint = Checkpoint::new(serde_json::from_str(&stored).unwrap(), slots.into());
    rest.play(Runner::resume(rest.config(true), checkpoint).unwrap())
});

#[track_caller]
fn only_incident_of(player: &str) -> &'static Incident {
    let incidents = Vec::from_iter(REST.0.incidents.iter().filter(|it| it.player == player));
    assert_eq!(incidents.len(), 1, "{incidents:#?}");
    incidents[0]
}

#[test]
fn honest_players_are_not_accused() {
    let is_honest = |it: &&Incident| !["speeder", "slowed", "leaver"].contains(&&*it.player);

    assert_eq!(REST.0.incidents.iter().find(is_honest), None);
}

#[test]
fn grants_parameters_dilations_and_bodies_still_hold() {
    for player in ["hasted", "boosted", "dilated", "rider"] {
        // They send 30 moves a second, and a pawn may take a while to be known again.
        let settled = &REST.1[player][90..];
        assert_eq!(settled, [Verdict::Clean; 210], "{player}");
    }
}

#[test]
fn an_open_incident_grows_and_keeps_its_number() {
    let incident = only_incident_of("speeder");

    assert_eq!((incident.number, incident.rule, incident.from), (1, Rule::Speed, 17.0));
    // It had 85 violations, and the cheat goes on until 24 s.
    assert!(incident.moves > 85 && incident.to > 23.5, "{incident:?}");
}

#[test]
fn a_new_cheat_is_held_to_the_parameters_from_before_and_gets_the_next_number() {
    let incident = only_incident_of("slowed");

    assert_eq!((incident.number, incident.rule), (1, Rule::Speed));
    assert!((22.0..24.0).contains(&incident.from), "{incident:?}");
}

#[test]
fn a_player_who_had_left_keeps_counting_their_incidents() {
    let incident = only_incident_of("leaver");

    assert_eq!((incident.number, incident.rule), (1, Rule::Teleport));
}

#[test]
fn no_stored_episode_or_note_is_overwritten() {
    let episodes = Vec::from_iter(REST.0.episodes.iter().filter(|it| it.player == "pushed"));
    assert!(episodes[0].number >= 1, "{episodes:#?}");
    assert!(episodes.is_sorted_by(|a, b| a.number < b.number), "{episodes:#?}");
    assert!(episodes.iter().any(|it| (24.9..25.3).contains(&it.from)), "{episodes:#?}");

    // The note from before either grows, or is followed by a new one.
    let note = REST.0.notes.iter().rfind(|it| it.player == "staller").unwrap();
    assert!(note.number == 1 || (note.from == 2.0 && note.count > 12), "{note:?}");
}
