//! libFuzzer on the target that `SUREFOOT_FUZZ_TARGET` names. Without one, it lists the targets.
//!
//! If `SUREFOOT_FUZZ_SEEDS` names a directory, the target's seeds are written there first.
#![no_main]

#[path = "../../../service/formats/tests/formats/fuzzing/mod.rs"]
mod fuzzing;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs, process};

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};

use self::fuzzing::{Dice, TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| match env::var("SUREFOOT_FUZZ_TARGET") {
    Ok(name) => fuzzing::target(&name),
    Err(_) => {
        println!("{}", TARGETS.map(|target| target.name).join(" "));
        process::exit(0)
    }
});

fn write_seeds(target: &Target) {
    let Some(directory) = env::var_os("SUREFOOT_FUZZ_SEEDS").map(PathBuf::from) else { return };
    fs::create_dir_all(&directory).expect("the corpus should be writable");
    for (index, seed) in (target.seeds)().into_iter().enumerate() {
        fs::write(directory.join(format!("seed-{index}")), seed)
            .expect("the corpus should be writable");
    }
}

fuzz_target!(init: write_seeds(&TARGET), |bytes: &[u8]| {
    (TARGET.check)(bytes);
});

// libFuzzer's own changes break the framing, but learn from the comparisons that the code makes.
fuzz_mutator!(|room: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut dice = Dice(seed.into());
    if dice.below(2) == 0 {
        return fuzzer_mutate(room, size, most);
    }
    let mut bytes = room[..size].to_vec();
    TARGET.syntax.mutate(&mut bytes, &mut dice);
    bytes.truncate(most);
    room[..bytes.len()].copy_from_slice(&bytes);
    bytes.len()
});
