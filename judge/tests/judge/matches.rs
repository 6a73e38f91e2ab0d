//! Whole matches of bots, on the arena and on every sample level.
//!
//! `SOAK_SEEDS=100..140` plays those seeds in place of the first, `SOAK_LEVEL=dungeon` plays only
//! that level, and `--nocapture` shows the tally.

use std::sync::Arc;

use surefoot_bots::{Entrant, Match, Plan};
use surefoot_judge::{Cause, Verdict};
use surefoot_proto::v1::{event::Kind, r#move::ClaimedMode};
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, Mode};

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
    let game = Match::new(plan).unwrap();
    let (roster, mut referee) = (game.roster().to_vec(), Referee::new(judged_on));
    game.for_each(|batch| referee.take(&batch));
    (roster, referee)
}

/// Plays twelve honest bots for five minutes a seed on each level, and gives the lowest share of
/// clean moves. The bots' copy of the level is `offset` from the judge's.
fn honest_hours(round_trip: f64, loss: f64, offset: DVec3) -> f64 {
    let (mut accused, mut least_clean) = (Vec::new(), 1.0_f64);
    for (name, source) in levels() {
        let mut shifted = source.clone();
        for instance in &mut shifted.instances {
            instance.transform = DAffine3::from_translation(offset) * instance.transform;
        }
        let (level, played_on) = (build(&source), build(&shifted));
        let (mut clean, mut unverified, mut incidents) = (0.0, 0.0, 0);
        for seed in seeds() {
            let mut plan = Plan::new(played_on.clone());
            (plan.seed, plan.seconds, plan.honest, plan.cheats) = (seed, 300.0, 12, Vec::new());
            (plan.worst_round_trip, plan.worst_loss) = (round_trip, loss);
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
    assert!(honest_hours(0.2, 0.0, DVec3::ZERO) > 0.999_999);
}

#[test]
fn honest_bots_on_bad_links_are_never_accused() {
    assert!(honest_hours(0.4, 0.1, DVec3::ZERO) > 0.95);
}

#[test]
fn honest_bots_whose_contacts_are_a_centimetre_off_are_never_accused() {
    assert!(honest_hours(0.4, 0.1, DVec3::new(0.6, -0.6, 0.5)) > 0.9);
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
fn honest_bots_use_the_whole_arena_and_loss_is_named_as_the_cause() {
    let level = build(&surefoot_bots::arena());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.cheats) = (180.0, Vec::new());
    let mut referee = Referee::new(&level);
    let mut claims = Vec::new();
    for batch in Match::new(plan).unwrap() {
        referee.take(&batch);
        claims.extend(batch.events.into_iter().filter_map(|event| match event.kind? {
            Kind::Move(sent) => {
                let ClaimedMode::PackedMode(byte) = sent.claimed_mode?;
                Some((Mode::from_packed(byte as u8)?, sent.location?))
            }
            _ => None,
        }));
    }
    let count = |mode| claims.iter().filter(|(claimed, _)| *claimed == mode).count();
    assert!(count(Mode::Falling) > 1000 && count(Mode::Custom(1)) > 1000);
    let on_stairs = |(mode, at): &(Mode, surefoot_proto::v1::Vector)| {
        *mode == Mode::Walking && (-700.0..-450.0).contains(&at.x) && at.y > 1600.0 && at.z > 200.0
    };
    assert!(claims.iter().any(on_stairs));

    let from_loss =
        referee.episodes.iter().filter(|it| it.cause == Cause::PacketLoss && it.snapped).count();
    assert!(
        from_loss > 10 && from_loss * 10 > referee.episodes.len() * 8,
        "{from_loss} of {}",
        referee.episodes.len()
    );
}
