//! Whole matches of bots: a slice of the evaluation, on the arena and on every sample level.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use surefoot_bots::{Match, Plan};
use surefoot_evaluation::adaptive::{Cover, search};
use surefoot_evaluation::{Link, Referee, cheats, honest};
use surefoot_judge::Cause;
use surefoot_proto::v1::{event::Kind, r#move::ClaimedMode};
use surefoot_sim::{Level, LevelSource, Mode};

const SEED: u32 = 1;

fn build(source: &LevelSource) -> Arc<Level> {
    Arc::new(Level::new(source).unwrap())
}

/// Seeds and shards, with what happens in them.
const RARE_TURNS: &[(u32, u32)] = &[
    // Among these five: a wall run that is held up, an ability between two claims, a step right
    // after a corrected one, a swallowed knockback, and lost moves after a teleport.
    (3002, 269),
    (3002, 310),
    (3002, 328),
    (3002, 348),
    (3002, 370),
    // A step from a floor that the replay has wrong.
    (3003, 30),
    // A knockback on a pawn that is stuck only in the game's level.
    (3003, 37),
    // One that comes while the server is ignoring a client that had gone silent.
    (3003, 401),
    // A respawn whose first five seconds of moves are lost.
    (3003, 436),
    // Three steps of a stair among lost moves.
    (3005, 145),
    // A fence that pushes the client out on one side, and the replay on the other.
    (3005, 182),
    // Flight that goes on for 3 s after the server has ended it.
    (3006, 163),
    // A fall along the edge of a ledge.
    (3006, 460),
    // Standing still on a floor that only the game's level has.
    (3006, 502),
    // Standing up beside a wall, where the replay stays crouched.
    (3006, 545),
    // A wall run that a correction takes back, and another on the same wall.
    (3006, 868),
    // A fall that a steep face holds up.
    (3006, 965),
    // A mantle onto the crest of a steep ramp.
    (3006, 1015),
    // A step in the first move after a spawn.
    (3006, 1099),
    // Standing up on an edge, where the replay has stood up already on the floor below.
    (3007, 76),
    // A run of corrections after a silence, each of which throws the client on.
    (3007, 145),
    // A correction too small to see, which turns the top of one jump into the start of another.
    (3007, 713),
    // A capsule that rattles between a pool's floor and its rim.
    (3007, 1022),
    // A plane constraint on hills, which hides a part of the velocity that lost moves have changed.
    (3009, 451),
    // Standing for seconds against a face that has no floor under it in our level.
    (3010, 415),
    // A small correction onto a ledge, from a place where the client was sunk into it.
    (3011, 482),
    // A crouch along an edge, where a standing capsule would nearly fit too.
    (3012, 118),
    // Root motion in forced updates, which flings the server's pawn 27 m.
    (3012, 199),
    // A correction of 27 m that is on its way when the server begins to trust the client.
    (3012, 451),
    // A wall run that stops and starts in a corner, on a face that only f32 finds.
    (3013, 48),
    // A wall run in open air and at its own pace, in a match that leaves effects out.
    (3014, 1113),
    // A correction back towards a pawn's first claim, which a silence of 3 s had followed.
    (3015, 570),
    // A correction into a pawn that only the client sees there, which pushes it on past the server.
    (3016, 35),
];

#[test]
fn honest_bots_are_never_accused_and_seldom_unverified() {
    let levels = surefoot_samples::levels().unwrap();

    for shard in 0..12 {
        let hour = honest::play(&levels, SEED, shard).unwrap();
        let (tally, moves) = (hour.tally, hour.tally.moves as f64);
        assert_eq!(hour.incidents, [""; 0]);
        assert!(!hour.has_full_context || tally.unverified * 50 < tally.moves, "{hour:?}");
        assert!(
            hour.link != Link::Good || hour.eventful || tally.clean as f64 > 0.99 * moves,
            "{hour:?}"
        );
    }
}

/// Each is too tangled for a formula, and comes about once in hundreds of hours.
#[test]
fn rare_turns_of_honest_play_accuse_nobody() {
    if surefoot_samples::sample("levels").is_none() {
        return;
    }
    let levels = surefoot_samples::levels().unwrap();

    for &(seed, shard) in RARE_TURNS {
        assert_eq!(honest::play(&levels, seed, shard).unwrap().incidents, [""; 0]);
    }
}

#[test]
fn cheats_are_caught_in_time_as_one_incident_under_their_rule() {
    let levels = surefoot_samples::levels().unwrap();
    let trials: Vec<_> =
        (0..14).flat_map(|shard| cheats::play(&levels, SEED, shard).unwrap()).collect();
    assert_eq!(trials.iter().map(|it| &it.class).collect::<BTreeSet<_>>().len(), 16);
    // Too few trials for each class to be held to these targets, as `scripts/evaluate` does.
    for (link, most_missed) in [(Link::Good, 0.01), (Link::Bad, 0.05)] {
        let tried = trials.iter().filter(|it| it.link == link);
        let faults: Vec<_> = tried.clone().filter_map(|it| it.fault.as_ref()).collect();
        assert!(faults.len() as f64 <= most_missed * tried.count() as f64, "{faults:#?}");
    }
}

#[test]
fn no_cover_lets_a_cheat_gain_a_hundredth_beyond_its_one_off_allowance() {
    for cover in [Cover::LosingMoves, Cover::FeigningCorrections] {
        let loot = search(cover, Some(1.0)).unwrap();
        assert!(
            loot.sustained < 0.01 + loot.one_off / 36_000.0 && loot.one_off < 1500.0,
            "{loot:?}"
        );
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
    assert_eq!(kinds.len(), 20);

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
