//! The smallest speed, clock, jump and step cheats that are reliably caught.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use surefoot_bots::Exploit;
use surefoot_sim::{DAffine3, DVec3, LevelSource, Shape};

use crate::cheats::{Form, Miss, Setup};
use crate::classes::{Case, Deadline};
use crate::{LevelCache, Link, Random, shard_seed};

/// How many of each size are tried in one shard.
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
    /// How many had an incident.
    pub caught: usize,
}

/// A walled floor of 40 m, with blocks of this height in cm along two sides.
fn yard(ledge: f64) -> LevelSource {
    let mut source = LevelSource::default();
    let mut block = |half_extent, centre| {
        source.place(Shape::Box { half_extent }, DAffine3::from_translation(centre));
    };
    block(DVec3::new(2000.0, 2000.0, 50.0), DVec3::NEG_Z * 50.0);
    for way in [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y] {
        block(
            DVec3::new(2000.0, 2000.0, 400.0) - way.abs() * 1950.0,
            way * 2050.0 + DVec3::Z * 400.0,
        );
    }
    for x in [-1700.0, 1700.0] {
        block(DVec3::new(300.0, 2000.0, ledge / 2.0), DVec3::new(x, 0.0, ledge / 2.0));
    }
    source
}

/// Plays one shard: every size, on one link and in one form. Each goes on for two minutes or ten repeats.
pub fn play(seed: u32, shard: u32) -> anyhow::Result<Vec<Rung>> {
    type Ladder = (&'static str, &'static [f32], fn(f32) -> Exploit);
    let ladders: [Ladder; 4] = [
        ("Speed, % too fast", &[0.4, 0.5, 0.6, 0.8, 1.0], |size| Exploit::Creep(size / 100.0)),
        ("Clock, % too fast", &[0.3, 0.4, 0.6, 1.0, 2.0], |size| {
            Exploit::Clock(1.0 + size / 100.0)
        }),
        ("Jump, % too high", &[2.0, 3.0, 5.0, 10.0, 20.0, 50.0], |size| {
            Exploit::HighJump(1.0 + size / 100.0)
        }),
        ("Step, cm high", &[47.0, 48.0, 50.0, 55.0, 60.0, 70.0, 90.0], |size| {
            Exploit::Ledge(size - 0.5)
        }),
    ];
    let link = [Link::Good, Link::Bad][shard as usize % 2];
    let form = Form::ALL[shard as usize / 2 % 2];
    let (mut rungs, random) = (Vec::new(), &mut Random::seed_from_u64(shard_seed(seed, shard)));
    for (kind, sizes, exploit) in ladders {
        for &size in sizes {
            let exploit = exploit(size);
            let ledge = if matches!(exploit, Exploit::Ledge(_)) { size.into() } else { 20.0 };
            let sources = [("yard", yard(ledge))];
            let levels = LevelCache::new(&sources, seed);
            let deadline =
                exploit.try_seconds().map_or(Deadline::Seconds(120.0), |_| Deadline::TenRepeats);
            let mut rung = Rung { kind: kind.to_owned(), size, link, trials: 0, caught: 0 };
            for _ in 0..COPIES {
                let case = Case::new(exploit, deadline);
                let setup = Setup { level: 0, case, form, link, bad_link_factor: 1.0 };
                let Some(trial) = setup.play(&levels, random)? else { continue };
                rung.trials += 1;
                rung.caught += usize::from(trial.miss != Some(Miss::NoIncident));
            }
            rungs.push(rung);
        }
    }
    Ok(rungs)
}
