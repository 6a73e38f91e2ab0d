//! Whole matches of bots: a slice of the evaluation, on the arena and on every sample level.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use surefoot_bots::{Match, Plan};
use surefoot_evaluation::adaptive::{self, Effort, Server};
use surefoot_evaluation::cheats::{self, Form};
use surefoot_evaluation::classes::CLASSES;
use surefoot_evaluation::honest::{self, Difference};
use surefoot_evaluation::{LevelCache, Link, Referee};
use surefoot_judge::Cause;
use surefoot_proto::v1::{event::Kind, r#move::ClaimedMode};
use surefoot_sim::{Level, LevelSource, Mode};

const SEED: u32 = 1;

fn build(source: &LevelSource) -> Arc<Level> {
    Arc::new(Level::new(source).unwrap())
}

#[test]
fn honest_bots_are_never_accused_and_seldom_unverified() {
    let sources = surefoot_samples::levels().unwrap();
    let levels = LevelCache::new(&sources, SEED);

    for shard in 0..14 {
        let hour = honest::play(&levels, SEED, shard).unwrap();
        let (tally, condition) = (hour.tally, &hour.condition);
        assert_eq!(hour.incidents, [""; 0]);
        if condition.has_full_context && condition.difference != Difference::OwnMovement {
            assert!(tally.unverified * 50 < tally.moves, "{hour:?}");
            let is_easy = condition.link == Link::Good && !condition.eventful;
            // A level that is 1 cm off misses the target of 99%, as docs/evaluation.md says.
            let least = if condition.difference == Difference::Contacts { 97 } else { 99 };
            assert!(!is_easy || tally.clean * 100 > tally.moves * least, "{hour:?}");
        }
    }
}

#[test]
fn every_class_of_cheat_is_caught_and_four_in_five_trials_in_time() {
    let sources = surefoot_samples::levels().unwrap();
    let levels = LevelCache::new(&sources, SEED);
    let mut trials = Vec::new();
    for class in CLASSES {
        let own = (0..10).flat_map(|shard| cheats::play(&levels, class, SEED, shard).unwrap());
        let own = Vec::from_iter(own);
        for form in Form::ALL {
            let caught = own.iter().any(|it| it.form == form && it.miss.is_none());
            assert!(caught, "{class} is never caught as {form:?}: {own:#?}");
        }
        trials.extend(own);
    }
    // The targets are missed, and `scripts/evaluate` says so. This keeps what has been reached.
    for (form, link) in Form::ALL.into_iter().flat_map(|it| [(it, Link::Good), (it, Link::Bad)]) {
        let tried = trials.iter().filter(|it| it.form == form && it.link == link);
        let misses: Vec<_> = tried.clone().filter_map(|it| Some((it.miss?, &it.line))).collect();
        assert!(5 * misses.len() <= tried.count(), "{misses:#?}");
    }
}

#[test]
fn the_adaptive_bot_gains_under_one_percent_and_passes_walls_only_under_the_known_covers() {
    let sources = [("arena", surefoot_bots::arena())];
    let levels = LevelCache::new(&sources, SEED);
    for shard in 0..adaptive::shards(&levels) {
        let gains = adaptive::play(&levels, Effort::SLICE, shard).unwrap();
        // The targets are missed, and `scripts/evaluate` says so. This keeps what has been reached.
        assert!(gains.distance.as_ref().unwrap().0 < 0.01, "{gains:#?}");
        assert!(gains.server != Server::AdoptsNear || gains.height.unwrap() < 31.0, "{gains:#?}");
        for miss in &gains.misses {
            let has_cover = ["FalseBase", "Stall"].iter().any(|it| miss.contains(it));
            assert!(!miss.contains("accused") && (has_cover || !miss.contains("wall")), "{miss}");
        }
    }
}

#[test]
fn honest_bots_use_the_whole_arena_and_the_whole_stream() {
    let level = build(&surefoot_bots::arena());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.honest, plan.cheats) = (400.0, 12, Vec::new());
    let mut referee = Referee::new(&level, &plan).unwrap();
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
        referee.take(batch).unwrap();
    }
    assert!(on_stairs && on_base);
    assert_eq!(modes.len(), 9, "five of the engine's and four custom ones: {modes:?}");
    assert_eq!(data.len(), 6, "{data:?}");
    // All but leaving, despawning, suspension and dropped data.
    assert_eq!(kinds.len(), 21);

    let causes: BTreeSet<_> = referee.episodes.iter().map(|it| it.cause).collect();
    for cause in [
        Cause::PacketLoss,
        Cause::ServerImpulse,
        Cause::Base,
        Cause::PawnContact,
        Cause::RootMotion,
        Cause::Ability,
    ] {
        assert!(causes.contains(&cause), "no correction for {cause}");
    }
}

#[test]
fn on_a_lossy_link_alone_loss_is_named_as_the_cause() {
    let level = build(&surefoot_bots::arena());
    let mut plan = Plan::new(level.clone());
    (plan.seconds, plan.cheats, plan.eventful) = (180.0, Vec::new(), false);
    let mut referee = Referee::new(&level, &plan).unwrap();
    Match::new(plan).unwrap().for_each(|batch| referee.take(batch).unwrap());
    let episodes = referee.episodes;
    let from_loss =
        episodes.iter().filter(|it| it.cause == Cause::PacketLoss && it.snapped).count();
    assert!(
        from_loss > 10 && from_loss * 10 > episodes.len() * 8,
        "{from_loss} of {}",
        episodes.len()
    );
}
