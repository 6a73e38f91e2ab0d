//! Honest play: twelve bots for five minutes in most shards, which is one player-hour.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use surefoot_bots::{Layer, Match, Physics, Plan};
use surefoot_sim::{DVec3, Level};

use crate::residuals::Residuals;
use crate::{LevelCache, Link, Random, Referee, Tally, describe, pick, shard_seed};

const FRAME_RATES: [f32; 12] =
    [20.0, 60.0, 30.0, 144.0, 20.0, 60.0, 30.0, 500.0, 45.0, 90.0, 30.0, 240.0];

/// How often the game server freezes, in 1/s.
const SERVER_HITCH_RATE: f64 = 0.004;

/// How the game differs from what the judge is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Difference {
    /// Not at all.
    None,
    /// Its level is 1 cm off, and its borderline contacts go the other way.
    Contacts,
    /// It rounds positions to f32, 7 km from the origin.
    F32,
    /// It has movement of its own, which its server simulates and reports the outcomes of.
    OwnMovement,
}

/// What one shard is played under.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Condition {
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
    /// Whether the server adopted every claim.
    pub trusted: bool,
}

impl std::fmt::Display for Condition {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { level, layer, link, difference, eventful, trusted, .. } = self;
        let company = if *eventful { "eventful" } else { "calm" };
        let server = if *trusted { "Trusts" } else { "Corrects" };
        write!(out, "{level}, {layer}, {link:?} link, physics {difference:?}, {company}, {server}")
    }
}

/// One shard, ready to be played.
#[derive(Debug)]
pub struct Shard {
    /// What it is played under.
    pub condition: Condition,
    /// The bots' match.
    pub plan: Plan,
    /// The level that the judge is given, which may differ a little from the bots'.
    pub judged_on: Arc<Level>,
}

/// What one shard found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Hour {
    /// What it was played under.
    pub condition: Condition,
    /// The verdicts.
    pub tally: Tally,
    /// A line for each incident, all of which are false.
    pub incidents: Vec<String>,
    /// How many notes were made.
    pub notes: usize,
    /// What the rules measured.
    pub residuals: Residuals,
    /// The highest score, as a share of the threshold.
    pub highest_score: f32,
}

impl Shard {
    /// The levels take turns, and the rest of its condition is drawn from its seed and number.
    pub fn new(levels: &LevelCache<'_>, seed: u32, shard: u32) -> anyhow::Result<Self> {
        use Difference::{Contacts, F32, OwnMovement};
        let (nth, random) = (shard as usize, &mut Random::seed_from_u64(shard_seed(seed, shard)));
        let same = Difference::None;
        let difference =
            pick(random, &[same, same, Contacts, Contacts, Contacts, F32, OwnMovement]);
        let layers =
            [Layer::Corrections, Layer::Outcomes, Layer::Corrections, Layer::Events, Layer::Moves];
        let layer = pick(random, if difference == OwnMovement { &layers[..2] } else { &layers });
        let link = pick(random, &[Link::Good, Link::Mixed, Link::Bad, Link::Congested]);

        let mut plan = if difference == F32 { levels.far_out(nth)? } else { levels.plan(nth)? };
        let judged_on = plan.level.clone();
        if difference == Contacts {
            let way = DVec3::from([(); 3].map(|()| random.random_range(-1.0..1.0)));
            plan = levels.moved(nth, way.normalize_or(DVec3::X))?;
        }
        let level = levels.name(nth).to_owned();
        // A move among its small props costs five times as much as elsewhere.
        plan.seconds = if level == "bridges" { 100.0 } else { 300.0 };
        (plan.seed, plan.honest, plan.frame_rates) = (random.random(), 12, FRAME_RATES.into());
        (plan.layer, plan.eventful, plan.late_joins) = (layer, random.random(), true);
        plan.trusts_honest_bots =
            layer > Layer::Moves && difference != OwnMovement && random.random_bool(0.12);
        plan.physics = match difference {
            Difference::None => Physics::Reference,
            Contacts => Physics::Borderline,
            F32 => Physics::F32,
            OwnMovement => Physics::OwnMovement,
        };
        link.apply_to(&mut plan);
        (plan.backlog_rate, plan.server_hitch_rate) = match link {
            Link::Good => (0.0, 0.0),
            Link::Mixed | Link::Bad => (0.002, SERVER_HITCH_RATE),
            Link::Congested => (0.02, SERVER_HITCH_RATE),
        };

        let (has_full_context, eventful, trusted) =
            (plan.reports_all_effects(), plan.eventful, plan.trusts_honest_bots);
        let layer =
            format!("{layer:?}{}", if has_full_context { "" } else { ", effects unreported" });
        let condition =
            Condition { level, layer, has_full_context, link, difference, eventful, trusted };
        Ok(Self { condition, plan, judged_on })
    }
}

/// Plays one shard.
pub fn play(levels: &LevelCache<'_>, seed: u32, shard: u32) -> anyhow::Result<Hour> {
    let Shard { condition, plan, judged_on } = Shard::new(levels, seed, shard)?;
    let mut referee = Referee::new(&judged_on, &plan)?;
    Match::new(plan)?.try_for_each(|batch| referee.take(batch))?;
    let line = |incident| format!("shard {shard} ({condition}): {}", describe(incident));
    let incidents = referee.incidents.values().map(line).collect();
    let Referee { tally, residuals, highest_score, notes, .. } = referee;
    Ok(Hour { condition, tally, incidents, notes: notes.len(), residuals, highest_score })
}
