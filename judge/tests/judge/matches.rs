//! Whole matches of bots, on the arena and on every sample level.
//!
//! `SOAK_SEEDS=100..140` plays those seeds in place of the first, `SOAK_LEVEL=dungeon` plays only
//! that level, and `--nocapture` shows the tally.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use surefoot_bots::{Entrant, Match, Plan};
use surefoot_judge::{Cause, Verdict};
use surefoot_proto::v1::{event::Kind, r#move::ClaimedMode};
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, Mode, Pose};

use crate::referee::Referee;

pub(crate) fn seeds() -> std::ops::Range<u64> {
    std::env::var("SOAK_SEEDS").map_or(1..2, |text| {
        let (from, to) = text.split_once("..").expect("SOAK_SEEDS looks like 100..140");
        from.parse().unwrap()..to.parse().unwrap()
    })
}

pub(crate) fn levels() -> Vec<(&'static str, LevelSource)> {
    let mut levels = surefoot_samples::levels().unwrap();
    if let Ok(wanted) = std::env::var("SOAK_LEVEL") {
        levels.retain(|(name, _)| *name == wanted);
    }
    assert!(!levels.is_empty(), "no such level");
    levels
}

fn build(source: &LevelSource) -> Arc<Level> {
    Arc::new(Level::new(source).unwrap())
}

fn play(plan: Plan, judged_on: &Arc<Level>) -> (Vec<Entrant>, Referee) {
    let (mut referee, game) = (Referee::new(judged_on, &plan), Match::new(plan).unwrap());
    let roster = game.roster().to_vec();
    game.for_each(|batch| referee.take(batch));
    (roster, referee)
}

/// Plays twelve honest bots for five minutes a seed on each level, and gives the lowest share of
/// clean moves. The bots' copy of the level is `offset` from the judge's.
fn honest_hours(round_trip: f64, loss: f64, offset: DVec3, eventful: bool) -> f64 {
    let (mut accused, mut least_clean) = (Vec::new(), 1.0_f64);
    for (name, source) in levels() {
        let mut shifted = source.clone();
        for instance in &mut shifted.instances {
            instance.transform = DAffine3::from_translation(offset) * instance.transform;
        }
        shifted.rest_poses.extend(
            source
                .instances
                .iter()
                .filter_map(|it| Some((it.body?, Pose::at(it.transform.translation)))),
        );
        let (level, played_on) = (build(&source), build(&shifted));
        let (mut clean, mut unverified, mut incidents) = (0.0, 0.0, 0);
        for seed in seeds() {
            let mut plan = Plan::new(played_on.clone());
            (plan.seed, plan.seconds, plan.honest, plan.cheats) = (seed, 300.0, 12, Vec::new());
            (plan.worst_round_trip, plan.worst_loss, plan.eventful) = (round_trip, loss, eventful);
            let (_, referee) = play(plan, &level);
            clean += referee.share(|verdict| *verdict == Verdict::Clean);
            unverified += referee.share(|verdict| matches!(verdict, Verdict::Unverified(_)));
            incidents += referee.incidents.len();
            accused.extend(referee.incidents.values().map(|it| {
                format!(
                    "{name}, seed {seed}, {} at {}..{} s, {:?}: {}",
                    it.player, it.from, it.to, it.location, it.summary
                )
            }));
        }
        let hours = seeds().count() as f64;
        let (clean, unverified) = (clean / hours, unverified / hours);
        println!(
            "{name}: {hours} player-hours, {incidents} incidents, {clean:.4} clean, {unverified:.4} unverified"
        );
        least_clean = least_clean.min(clean / (1.0 - unverified));
    }
    assert!(accused.is_empty(), "honest bots were accused:\n{}", accused.join("\n"));
    least_clean
}

#[test]
fn honest_bots_on_a_perfect_link_never_disagree() {
    assert!(honest_hours(0.2, 0.0, DVec3::ZERO, false) > 0.999_999);
}

#[test]
fn honest_bots_on_bad_links_are_never_accused() {
    assert!(honest_hours(0.4, 0.1, DVec3::ZERO, false) > 0.95);
}

#[test]
fn honest_bots_whose_contacts_are_a_centimetre_off_are_never_accused() {
    assert!(honest_hours(0.4, 0.1, DVec3::new(0.6, -0.6, 0.5), false) > 0.9);
}

#[test]
fn honest_bots_of_every_class_among_pawns_bodies_and_effects_are_never_accused() {
    assert!(honest_hours(0.4, 0.1, DVec3::ZERO, true) > 0.9);
}

#[test]
fn every_cheat_is_one_incident_under_its_rule() {
    let mut wrong = Vec::new();
    for (name, source) in levels() {
        let level = build(&source);
        let mut performed = 0;
        for seed in seeds().flat_map(|seed| seed * 3..seed * 3 + 3) {
            let mut plan = Plan::new(level.clone());
            (plan.seed, plan.seconds, plan.honest) = (seed, 20.0, 0);
            let (roster, referee) = play(plan, &level);
            for entrant in roster {
                let theirs: Vec<_> =
                    referee.incidents.values().filter(|it| it.player == entrant.player).collect();
                let expected =
                    entrant.cheat.filter(|_| entrant.had_chance).map(|cheat| cheat.label());
                if !theirs.iter().map(|it| it.rule.label()).eq(expected) {
                    wrong.push(format!("{name}, seed {seed}, {entrant:?}: {theirs:?}"));
                }
                assert!(entrant.had_chance || name != "arena", "the arena must suit {entrant:?}");
                performed += usize::from(entrant.had_chance);
            }
        }
        println!("{name}: {performed} of {} cheats had a chance", seeds().count() * 18);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn honest_bots_use_the_whole_arena_and_the_whole_stream() {
    let level = build(&surefoot_bots::arena());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.honest, plan.cheats) = (400.0, 12, Vec::new());
    let mut referee = Referee::new(&level, &plan);
    let (mut modes, mut kinds, mut data) = (HashSet::new(), HashSet::new(), BTreeSet::new());
    let (mut on_stairs, mut on_base) = (false, false);
    for batch in Match::new(plan).unwrap() {
        for kind in batch.events.iter().filter_map(|event| event.kind.as_ref()) {
            kinds.insert(std::mem::discriminant(kind));
            let Kind::Move(sent) = kind else { continue };
            let (Some(ClaimedMode::PackedMode(byte)), Some(at)) =
                (sent.claimed_mode, sent.location)
            else {
                panic!("{sent:?} claims nothing");
            };
            modes.insert(Mode::from_packed(byte as u8).unwrap());
            data.extend(sent.custom.iter().map(|data| data.name.clone()));
            on_base |= sent.base.is_some();
            on_stairs |=
                byte == 1 && (-700.0..-450.0).contains(&at.x) && at.y > 1600.0 && at.z > 200.0;
        }
        referee.take(batch);
    }
    assert!(on_stairs && on_base);
    assert_eq!(modes.len(), 9, "five of the engine's and four custom ones: {modes:?}");
    assert_eq!(data.len(), 6, "{data:?}");
    // All but leaving, despawning, suspension, dropped data and the cheats' client authority.
    assert_eq!(kinds.len(), 17);

    let causes: BTreeSet<_> = referee.episodes.iter().map(|it| it.cause).collect();
    for cause in [
        Cause::PacketLoss,
        Cause::ServerImpulse,
        Cause::Base,
        Cause::PawnContact,
        Cause::RootMotion,
    ] {
        assert!(causes.contains(&cause), "no correction for {cause}");
    }
}

#[test]
fn on_a_lossy_link_alone_loss_is_named_as_the_cause() {
    let level = build(&surefoot_bots::arena());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.cheats, plan.eventful) = (180.0, Vec::new(), false);
    let episodes = play(plan, &level).1.episodes;
    let from_loss =
        episodes.iter().filter(|it| it.cause == Cause::PacketLoss && it.snapped).count();
    assert!(
        from_loss > 10 && from_loss * 10 > episodes.len() * 8,
        "{from_loss} of {}",
        episodes.len()
    );
}
