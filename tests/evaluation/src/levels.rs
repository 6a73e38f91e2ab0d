//! The levels to play on, built once for all the shards of a run.

use std::sync::{Arc, OnceLock};

use anyhow::anyhow;
use surefoot_bots::{Plan, SpawnPoints};
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, Pose};

/// The levels to play on, each with its name.
pub type Levels = [(&'static str, LevelSource)];

/// Where a level is put for a game that keeps positions in f32, in cm: 7 km out.
const FAR_OUT: DVec3 = DVec3::new(7e5, 1e5, 0.0);

type Kept = OnceLock<Result<Plan, String>>;

/// Levels with their spawn points. Each is asked for by any number, since they take turns.
#[derive(Debug)]
pub struct LevelCache<'a> {
    sources: &'a Levels,
    seed: u32,
    /// For each level: where it is, and far out.
    plans: Vec<[Kept; 2]>,
}

fn kept(cell: &Kept, make: impl FnOnce() -> anyhow::Result<Plan>) -> anyhow::Result<Plan> {
    let plan = cell.get_or_init(|| make().map_err(|error| format!("{error:#}")));
    plan.clone().map_err(|error| anyhow!(error))
}

impl<'a> LevelCache<'a> {
    /// `sources` must not be empty. The spawn points follow from `seed`.
    pub fn new(sources: &'a Levels, seed: u32) -> Self {
        Self { sources, seed, plans: vec![Default::default(); sources.len()] }
    }

    /// How many levels there are.
    pub(crate) fn count(&self) -> usize {
        self.sources.len()
    }

    /// The name of the `nth` level.
    pub fn name(&self, nth: usize) -> &'static str {
        self.sources[nth % self.sources.len()].0
    }

    /// A match with no players on the `nth` level.
    pub fn plan(&self, nth: usize) -> anyhow::Result<Plan> {
        let nth = nth % self.sources.len();
        kept(&self.plans[nth][0], || {
            let mut plan = Plan::new(Arc::new(Level::new(&self.sources[nth].1)?));
            plan.spawn_points = Some(SpawnPoints::find(&plan.level, self.seed.into())?);
            (plan.honest, plan.cheats) = (0, Vec::new());
            Ok(plan)
        })
    }

    /// The same with the level far from the origin.
    pub(crate) fn far_out(&self, nth: usize) -> anyhow::Result<Plan> {
        kept(&self.plans[nth % self.sources.len()][1], || self.moved(nth, FAR_OUT))
    }

    /// The same with the level moved by `offset`, in cm.
    pub(crate) fn moved(&self, nth: usize, offset: DVec3) -> anyhow::Result<Plan> {
        let source = &self.sources[nth % self.sources.len()].1;
        let (mut moved, shift) = (source.clone(), DAffine3::from_translation(offset));
        for instance in moved.instances.iter_mut().chain(&mut moved.navigation) {
            instance.transform = shift * instance.transform;
        }
        moved.volumes.iter_mut().for_each(|volume| volume.transform = shift * volume.transform);
        // A game gives its bodies' poses in its own world, so only their shapes can be a little off.
        let frame = if offset.length() > 10.0 { offset } else { DVec3::ZERO };
        let bodies = (source.instances.iter())
            .filter_map(|it| Some((it.body?, Pose::at(it.transform.translation + frame))));
        moved.rest_poses.extend(bodies);

        let mut plan = self.plan(nth)?;
        plan.level = Arc::new(Level::new(&moved)?);
        plan.spawn_points = plan.spawn_points.map(|points| points.moved(offset));
        Ok(plan)
    }
}
