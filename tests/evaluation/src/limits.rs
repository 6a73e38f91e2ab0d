//! The smallest speed, clock, jump and step cheats that are reliably caught.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use surefoot_bots::Exploit;
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, Shape};

use crate::Link;
use crate::cheats::try_out;

/// How many of each size play side by side in one shard.
const COPIES: usize = 5;

/// How many cheats of one kind and size were caught at all, in one shard.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rung {
    /// What is exaggerated, with its unit.
    pub kind: String,
    /// By how much.
    pub size: f32,
    /// The link.
    pub link: Link,
    /// How many had a chance.
    pub trials: usize,
    /// How many had a violation.
    pub caught: usize,
}

/// A floor of 40 m, with blocks of this height in cm along two sides.
fn yard(ledge: f64) -> anyhow::Result<Arc<Level>> {
    let mut source = LevelSource::default();
    let mut block = |half_extent, centre| {
        source.place(Shape::Box { half_extent }, DAffine3::from_translation(centre));
    };
    block(DVec3::new(2000.0, 2000.0, 50.0), DVec3::NEG_Z * 50.0);
    for x in [-1700.0, 1700.0] {
        block(DVec3::new(300.0, 2000.0, ledge / 2.0), DVec3::new(x, 0.0, ledge / 2.0));
    }
    Ok(Arc::new(Level::new(&source)?))
}

/// Plays one shard: every size, on one link and one kind of server.
pub fn play(seed: u32, shard: u32) -> anyhow::Result<Vec<Rung>> {
    type Ladder = (&'static str, &'static [f32], fn(f32) -> Exploit);
    let ladders: [Ladder; 4] = [
        ("Speed, % too fast", &[0.4, 0.5, 0.6, 0.8, 1.0], |size| Exploit::Creep(size / 100.0)),
        ("Clock, % too fast", &[0.2, 0.3, 0.4, 0.6], |size| Exploit::Clock(1.0 + size / 100.0)),
        ("Jump, % too high", &[10.0, 15.0, 20.0, 30.0, 50.0, 80.0], |size| {
            Exploit::HighJump(1.0 + size / 100.0)
        }),
        ("Step, cm high", &[47.0, 48.0, 50.0, 55.0, 60.0, 70.0, 90.0], |size| {
            Exploit::Ledge(size - 0.5)
        }),
    ];
    let link = [Link::Good, Link::Bad][shard as usize % 2];
    let mut rungs = Vec::new();
    for (kind, sizes, exploit) in ladders {
        for &size in sizes {
            let level =
                yard(if matches!(exploit(size), Exploit::Ledge(_)) { size.into() } else { 20.0 })?;
            let trials = try_out(
                ("yard", &level),
                &[(kind, exploit(size), f64::INFINITY); COPIES],
                link,
                seed,
                shard,
            )?;
            let caught = trials.iter().filter(|trial| trial.delay.is_some()).count();
            rungs.push(Rung { kind: kind.to_owned(), size, link, trials: trials.len(), caught });
        }
    }
    Ok(rungs)
}
