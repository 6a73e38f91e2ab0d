//! The fuzzer's checks, on the same few thousand mutants of its seeds in every run.

use std::collections::HashSet;
use std::mem::discriminant;
use std::panic::catch_unwind;

use prost::Message;
use surefoot_proto::v1::{Event, MoveBatch};

use crate::fuzzing::{Dice, target};

/// The least share of mutants on each side of a reader's checks. With fewer, one side goes untested.
const FAIR_SHARE: f64 = 0.05;

fn assert_mutants_keep_the_promises(name: &str, count: usize) {
    let target = target(name);
    let seeds = (target.seeds)();
    for (index, seed) in seeds.iter().enumerate() {
        assert!((target.check)(seed), "seed {index} is refused: {}", seed.escape_ascii());
    }

    let (mut dice, mut accepted) = (Dice(1), 0);
    for seed in seeds.iter().cycle().take(count) {
        let mut mutant = seed.clone();
        while mutant == *seed || dice.below(2) == 0 {
            target.syntax.mutate(&mut mutant, &mut dice);
        }
        let outcome = catch_unwind(|| (target.check)(&mutant));
        accepted +=
            u32::from(outcome.unwrap_or_else(|_| panic!("on b\"{}\"", mutant.escape_ascii())));
    }
    let share = f64::from(accepted) / count as f64;
    println!("{name}: {accepted} of {count} mutants were accepted");
    assert!((FAIR_SHARE..1.0 - FAIR_SHARE).contains(&share));
}

macro_rules! mutants {
    ($($name:ident: $count:literal),+) => {$(
        #[test]
        fn $name() {
            assert_mutants_keep_the_promises(stringify!($name), $count);
        }
    )+};
}

mutants!(gltf: 500, glb: 500, obj: 1000, level_json: 500, level_binary: 1000);
mutants!(profile: 200, csv: 300, json_lines: 300, recording: 1000, batch: 300);

#[test]
fn the_seeds_hold_every_kind_of_event() {
    let batches = (target("batch").seeds)().into_iter().map(|it| MoveBatch::decode(&*it).unwrap());
    let events: Vec<_> = batches.flat_map(|batch| batch.events).collect();
    let seeded: HashSet<_> = events.iter().flat_map(|it| &it.kind).map(discriminant).collect();

    // Every kind is a message, so an empty one under each field number finds them all.
    let kinds = (1..200).filter_map(|number| {
        let mut bytes = Vec::new();
        prost::encoding::message::encode(number, &(), &mut bytes);
        Event::decode(&*bytes).ok()?.kind
    });
    assert_eq!(seeded, kinds.map(|kind| discriminant(&kind)).collect());
}
