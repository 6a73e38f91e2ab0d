//! Slots, and the times of findings. No match here has a level, so only its clocks, its input and
//! the server's corrections are judged.

#![allow(clippy::unwrap_used)]

use surefoot_formats::{Action, Event};
use surefoot_judge::{ClientMove, Rule, ServerEvent, ServerOutcome};
use surefoot_runner::{EventError, MatchConfig, PlayerLimits, Runner, TimedFindings};
use surefoot_sim::{DVec3, Mode};

/// The server's time at the match's start, in seconds.
const START: f64 = 700.0;
const MOVES_A_SECOND: u32 = 32;

fn config() -> MatchConfig {
    MatchConfig::new(None, true)
}

fn join(slot: u32, player: &str) -> Event {
    Event::new(slot, Some(START), Action::Join { player: player.to_owned(), profile: None })
}

fn leave(slot: u32) -> Event {
    Event::new(slot, None, Action::Leave)
}

/// A player stands in slot 0 for some whole seconds. `alter` sees each move's time in the match.
fn stand(seconds: std::ops::Range<u32>, alter: impl Fn(f64, &mut ClientMove<'_>)) -> Vec<Event> {
    let event = |tick| {
        let time = f64::from(tick + 1) / f64::from(MOVES_A_SECOND);
        let mut sent = ClientMove::default();
        (sent.timestamp, sent.server_time) = (time as f32 + 20.0, Some(START + time));
        sent.location = Some(DVec3::ZERO);
        sent.outcome = Some(ServerOutcome::new(DVec3::ZERO, DVec3::ZERO, Mode::Walking));
        alter(time, &mut sent);
        Event::new(0, sent.server_time, Action::Move(sent, Vec::new()))
    };
    (seconds.start * MOVES_A_SECOND..seconds.end * MOVES_A_SECOND).map(event).collect()
}

fn forge_input(sent: &mut ClientMove<'_>) {
    sent.input.acceleration = DVec3::NAN;
}

fn play(runner: &mut Runner, events: &[Event]) -> TimedFindings {
    for event in events {
        runner.apply(event).unwrap();
    }
    runner.take_findings()
}

#[test]
fn an_event_that_does_not_fit_its_slot_is_refused_and_changes_nothing() {
    let mut runner = Runner::new(config());
    play(&mut runner, &[join(0, "ann")]);
    let before = runner.checkpoint();
    let limits = PlayerLimits { at_once: 9, in_all: 9 };
    let mut stray = stand(0..1, |_, _| {}).remove(0);
    stray.slot = 4;

    for (event, error) in [
        (stray, EventError::UnboundSlot(4)),
        (leave(4), EventError::UnboundSlot(4)),
        (Event::new(4, None, Action::Server(ServerEvent::Despawn)), EventError::UnboundSlot(4)),
        (join(0, "bob"), EventError::SlotTaken(0, "ann".into())),
        (join(1, "ann"), EventError::InAnotherSlot("ann".into(), 0)),
    ] {
        assert_eq!(runner.apply(&event), Err(error.clone()));
        assert_eq!(runner.check(&[join(0, "ann"), event], limits), Err((1, error)));
    }
    let unknown = runner.join(1, "bob", Some("tank"), None);
    assert_eq!(unknown, Err(EventError::UnknownProfile("tank".into())));
    assert_eq!(runner.checkpoint(), before);
}

#[test]
fn one_who_has_left_frees_a_slot_and_still_counts_among_the_different_players() {
    let mut runner = Runner::new(config());
    play(&mut runner, &[join(0, "ann"), leave(0)]);
    let limits = PlayerLimits { at_once: 1, in_all: 2 };
    let refused = |events: &[Event]| runner.check(events, limits).err();
    let over = |what, limit| EventError::OverLimit { what, limit };

    assert_eq!(refused(&[join(0, "bob"), leave(0), join(5, "ann")]), None);
    assert_eq!(
        refused(&[join(0, "bob"), join(1, "ann")]),
        Some((1, over("players in a match at once", 1)))
    );
    assert_eq!(
        refused(&[join(0, "bob"), leave(0), join(0, "cy")]),
        Some((2, over("different players in one match", 2)))
    );
}

#[test]
fn an_incident_keeps_the_time_of_its_first_violation_across_a_checkpoint() {
    let cheat = |time: f64, sent: &mut ClientMove<'_>| {
        if time >= 1.5 {
            forge_input(sent);
        }
    };
    let mut runner = Runner::new(config());
    play(&mut runner, &[join(0, "eve")]);
    let key = ("eve".to_owned(), 0);

    let first = &play(&mut runner, &stand(0..2, cheat)).incidents[&key];
    let stored = serde_json::to_string(&runner.checkpoint()).unwrap();
    let mut runner = Runner::resume(config(), serde_json::from_str(&stored).unwrap()).unwrap();
    let later = &play(&mut runner, &stand(2..3, cheat)).incidents[&key];

    assert_eq!((first.incident.rule, first.began, first.is_new), (Rule::Input, 1.5, true));
    assert_eq!((later.began, later.is_new), (1.5, false));
    assert!(later.incident.moves > first.incident.moves);
    assert_eq!(later.circumstances.profile.as_deref(), Some("stock"));
}

#[test]
fn without_server_times_a_finding_has_the_time_played() {
    let mut runner = Runner::new(config());
    runner.join(0, "eve", None, None).unwrap();
    let events = stand(0..3, |time, sent| {
        sent.server_time = None;
        if time == 2.0 {
            forge_input(sent);
        }
    });

    let (_, found) = play(&mut runner, &events).incidents.pop_first().unwrap();

    assert!((found.began - 2.0).abs() < 0.05, "{found:?}");
}

#[test]
fn an_episode_has_the_time_of_its_last_mismatch_though_its_player_leaves() {
    let mut events = vec![join(0, "ann")];
    events.extend(stand(0..6, |time, sent| {
        if [1.0, 5.75].contains(&time) {
            sent.location = Some(DVec3::new(8.0, 0.0, 0.0));
            sent.outcome.iter_mut().for_each(|outcome| outcome.corrected = true);
        }
    }));
    events.push(leave(0));

    let episodes = play(&mut Runner::new(config()), &events).episodes;

    assert_eq!(Vec::from_iter(episodes.iter().map(|it| it.ended)), [1.0, 5.75]);
}
