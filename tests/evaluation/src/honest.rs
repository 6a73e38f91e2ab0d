//! Honest play: twelve bots for five minutes in most shards, which is one player-hour.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use surefoot_bots::{Layer, Match, Physics, Plan};
use surefoot_sim::{DAffine3, DVec3, Level, LevelSource, Pose};

use crate::{Levels, Link, Random, Referee, Tally, shard_seed};

const FRAME_RATES: [f32; 12] =
    [20.0, 60.0, 30.0, 144.0, 20.0, 60.0, 30.0, 500.0, 45.0, 90.0, 30.0, 240.0];

/// Where a level is put for a game that keeps positions in f32, in cm: 7 km out.
const FAR_OUT: DVec3 = DVec3::new(7e5, 1e5, 0.0);

/// How the game differs from what the judge is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Difference {
    /// Not at all.
    None,
    /// Its level is 1 cm off, and its borderline contacts go the other way.
    Contacts,
    /// It rounds positions to f32, 7 km from the origin.
    F32,
}

/// What one shard found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hour {
    /// The level's name.
    pub level: String,
    /// The layer's name, and whether effects are declared unreported.
    pub layer: String,
    /// Whether the judge was given all that the game did.
    pub has_full_context: bool,
    /// The range of links.
    pub link: Link,
    /// The game's physics.
    pub difference: Difference,
    /// Whether it had every class, server effects, pawns and moving bodies.
    pub eventful: bool,
    /// The verdicts.
    pub tally: Tally,
    /// A line for each incident, all of which are false.
    pub incidents: Vec<String>,
    /// How many notes were made.
    pub notes: usize,
}

fn moved(source: &LevelSource, offset: DVec3) -> anyhow::Result<Arc<Level>> {
    let (mut moved, shift) = (source.clone(), DAffine3::from_translation(offset));
    for instance in moved.instances.iter_mut().chain(&mut moved.navigation) {
        instance.transform = shift * instance.transform;
    }
    moved.volumes.iter_mut().for_each(|volume| volume.transform = shift * volume.transform);
    // A game gives its bodies' poses in its own world, so only their shapes can be a little off.
    let frame = if offset.length() > 10.0 { offset } else { DVec3::ZERO };
    let bodies = source
        .instances
        .iter()
        .filter_map(|it| Some((it.body?, Pose::at(it.transform.translation + frame))));
    moved.rest_poses.extend(bodies);
    Ok(Arc::new(Level::new(&moved)?))
}

/// Plays one shard. Any 630 in a row on seven levels cover every combination of conditions.
pub fn play(levels: &Levels, seed: u32, shard: u32) -> anyhow::Result<Hour> {
    let nth = shard as usize;
    let (name, source) = &levels[nth % levels.len()];
    // A move among its small props costs five times as much as elsewhere.
    let seconds = if *name == "bridges" { 100.0 } else { 300.0 };
    let difference = [
        Difference::Contacts,
        Difference::None,
        Difference::Contacts,
        Difference::F32,
        Difference::None,
    ][nth % 5];
    let layer = [Layer::Moves, Layer::Events, Layer::Outcomes][nth % 3];
    let link = [Link::Bad, Link::Mixed, Link::Good][nth / 3 % 3];

    let mut random = Random::seed_from_u64(shard_seed(seed, shard));
    let way = DVec3::from([(); 3].map(|()| random.random_range(-1.0..1.0))).normalize_or(DVec3::X);
    let judged_on =
        moved(source, if difference == Difference::F32 { FAR_OUT } else { DVec3::ZERO })?;
    let mut plan = Plan::new(if difference == Difference::Contacts {
        moved(source, way)?
    } else {
        judged_on.clone()
    });
    (plan.seed, plan.seconds, plan.honest, plan.cheats) =
        (random.random(), seconds, 12, Vec::new());
    (plan.layer, plan.eventful, plan.frame_rates) = (layer, nth % 2 == 1, FRAME_RATES.into());
    plan.physics = match difference {
        Difference::None => Physics::Reference,
        Difference::Contacts => Physics::Borderline,
        Difference::F32 => Physics::F32,
    };
    link.apply_to(&mut plan);

    let (mut referee, has_full_context, eventful) =
        (Referee::new(&judged_on, &plan)?, plan.reports_all_effects(), plan.eventful);
    Match::new(plan)?.try_for_each(|batch| referee.take(batch))?;
    let layer = format!("{layer:?}{}", if has_full_context { "" } else { ", effects unreported" });
    let describe = |it: &surefoot_judge::Incident| {
        let at = it.location.unwrap_or_default();
        format!(
            "shard {shard} ({name}, {layer}, {link:?}, {difference:?}, eventful {eventful}): {} {} {:.3}..{:.3} s at {at:.0}: {}",
            it.player, it.rule, it.from, it.to, it.summary
        )
    };
    let incidents = referee.incidents.values().map(describe).collect();
    Ok(Hour {
        level: (*name).to_owned(),
        layer,
        has_full_context,
        link,
        difference,
        eventful,
        tally: referee.tally,
        incidents,
        notes: referee.notes.len(),
    })
}
