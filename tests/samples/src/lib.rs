//! Finds the third-party levels and recordings that tests and benchmarks read in place.
//!
//! They are other people's work, so they live beside the checkout and not in it.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use surefoot_bots::arena;
use surefoot_formats::{Axes, FormatError, ImportOptions, read_level};
pub use surefoot_formats::{decode_level, encode_level};
use surefoot_sim::{DVec2, LevelSource, Shape};

/// Each level's file, and its metres per unit.
const LEVELS: [(&str, f64); 6] = [
    ("dungeon.obj", 1.0),
    ("nav_test.obj", 1.0),
    ("undulating.obj", 1.0),
    ("bridges.glb", 1.0),
    ("zdm2.glb", 1.0),
    ("pandora.obj", 0.125),
];

/// The path of a file or folder in the sample data. If it is absent, it says what is skipped.
pub fn sample(relative: &str) -> Option<PathBuf> {
    shared(&format!("data/{relative}"))
}

/// The same for the folder of cheats and honest play that were recorded from other code.
pub fn cases() -> Option<PathBuf> {
    shared("cases")
}

fn shared(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative);
    if !path.exists() {
        say_skipped(relative);
    }
    path.exists().then_some(path)
}

/// The path of a file or folder in `tests/fixtures`, which holds what a release made.
pub fn fixture(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(relative)
}

/// Also adds the line to the file that `SUREFOOT_TEST_SKIPS` names, for a list at the end of a run.
fn say_skipped(missing: &str) {
    let thread = std::thread::current();
    let line = format!("{}: no ../shared/{missing}\n", thread.name().unwrap_or("a test"));
    // Written directly, since the test runner hides what a passing test prints.
    let _ = write!(std::io::stderr(), "skipped in {line}");
    if let Some(list) = std::env::var_os("SUREFOOT_TEST_SKIPS") {
        let list = File::options().append(true).create(true).open(list);
        let _ = list.and_then(|mut list| list.write_all(line.as_bytes()));
    }
}

/// The arena, and every sample level that is present, each with its name.
pub fn levels() -> Result<Vec<(&'static str, LevelSource)>, FormatError> {
    let mut levels = vec![("arena", arena())];
    let Some(folder) = sample("levels") else { return Ok(levels) };
    for (file, scale) in LEVELS {
        let options = ImportOptions::new(Some(Axes::YUpMetres), scale);
        let name = file.split_once('.').map_or(file, |(name, _)| name);
        levels.push((name, read_level(&folder.join(file), &options)?.source));
    }
    Ok(levels)
}

/// The shape, with a heightfield turned into its triangles, for libraries that lay theirs out otherwise.
pub fn without_heightfield(shape: &Shape) -> Shape {
    let &Shape::Heightfield { columns, spacing, ref heights, ref holes } = shape else {
        return shape.clone();
    };
    let cell = |at: u32| [at % columns, at / columns];
    let vertex =
        |(at, &z): (u32, &f32)| (DVec2::from(cell(at).map(f64::from)) * spacing).extend(z.into());
    let triangles = (0..heights.len() as u32 - columns)
        .filter(|&at| at % columns < columns - 1 && !holes.contains(&cell(at)))
        .flat_map(|at| [[at, at + 1, at + columns + 1], [at, at + columns + 1, at + columns]]);
    let vertices = (0..).zip(heights.iter()).map(vertex).collect();
    Shape::Mesh { vertices, triangles: triangles.collect(), double_sided: false }
}
