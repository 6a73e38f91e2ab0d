//! Cheats: in each shard, every exploit is tried once on one level, link, layer and kind of server.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use surefoot_bots::{Exploit, Layer, Match, Plan, Server};
use surefoot_judge::Pattern;
use surefoot_sim::Level;

use crate::{Levels, Link, Random, Referee, shard_seed};

/// A deadline that is one move, in seconds. On a bad link three of them allow for two lost ones.
const THAT_MOVE: f64 = 0.04;

/// On a bad link a cheat may take this many times as long to catch.
const BAD_LINK_FACTOR: f64 = 3.0;

/// An exploit, its class of cheat, and how soon it must be caught, in seconds.
pub type Case = (&'static str, Exploit, f64);

/// One cheat's attempt.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    /// Its class.
    pub class: String,
    /// Its link.
    pub link: Link,
    /// Whether the server corrected it.
    pub corrected: bool,
    /// From its first move's arrival to the first violation, in seconds.
    pub delay: Option<f64>,
    /// What went wrong, if it was not caught in time as one incident under its rule.
    pub fault: Option<String>,
    /// With outcomes: whether the incident is right about the advantage having been gained.
    pub advantage_is_right: Option<bool>,
}

fn cases(random: &mut Random) -> Vec<Case> {
    use Exploit::*;
    let mut between = |least, most| random.random_range(least..=most);
    vec![
        ("C1 speed", Speed(between(2.0, 3.0)), 0.25),
        ("C1 speed", Speed(between(1.1, 1.3)), 2.0),
        ("C2 creep", Creep(between(0.01, 0.03)), 20.0),
        ("C2 creep", PulsedCreep(between(0.01, 0.02)), 20.0),
        ("C3 teleport", Teleport(300.0), THAT_MOVE),
        ("C3 teleport", Teleport(between(600.0, 2000.0)), THAT_MOVE),
        ("C3 teleport", Teleport(1e6), THAT_MOVE),
        ("C4 flight", Hover, 1.0),
        ("C4 flight", LowGravity(between(0.05, 0.6)), 1.0),
        ("C4 flight", HighJump(between(1.2, 1.6)), 1.0),
        ("C4 flight", AirJump, 1.0),
        ("C5 step or slope", Ledge(50.0), THAT_MOVE),
        ("C5 step or slope", Slope, THAT_MOVE),
        ("C6 through walls", Noclip, THAT_MOVE),
        ("C7 wall run", WallRunInAir, 0.5),
        ("C7 wall run", PastWallEnd, 0.5),
        ("C7 wall run", WallNormal(between(30.0, 60.0)), 0.5),
        ("C7 wall run", LongWallRun, 0.5),
        ("C7 wall run", SameWall, 0.5),
        ("C8 climb", ClimbInAir, 0.5),
        ("C8 climb", FastClimb(between(1.5, 2.5)), 0.5),
        ("C9 no right to it", NoStamina, 1.0),
        ("C9 no right to it", DashInCooldown, 1.0),
        ("C9 no right to it", FalseMantle, 1.0),
        ("C9 no right to it", FalseAnchor, 1.0),
        ("C9 no right to it", KeptBuff, 1.0),
        ("C10 forged mode", FallingOnFloor, 1.0),
        ("C10 forged mode", Flying, 1.0),
        ("C11 knockback", Knockback(0.0), 1.0),
        ("C11 knockback", Knockback(0.5), 1.0),
        ("C11 knockback", Knockback(0.9), 1.0),
        ("C12 fast clock", Clock(between(2.0, 3.0)), 1.0),
        ("C12 fast clock", Clock(between(1.01, 1.03)), 60.0),
        ("C12 fast clock", BankedClock, 1.0),
        ("C12 fast clock", IgnoredDilation, 60.0),
        ("C13 forged timestamps", FalseReset, 1.0),
        ("C13 forged timestamps", ClockLeap, 1.0),
        ("C13 forged timestamps", Flood, 1.0),
        ("C14 impossible input", Acceleration(between(1.5, 10.0)), THAT_MOVE),
        ("C14 impossible input", LongNormal(between(1.2, 5.0)), THAT_MOVE),
        ("C14 impossible input", NotANumber(between(0.0, 3.99) as u8), THAT_MOVE),
        ("C15 farming", InAuthorityWindows, 10.0),
        ("C15 farming", InRootMotion, 10.0),
        ("C15 farming", InGaps, 10.0),
        ("C15 farming", AfterCorrections, 10.0),
        ("C16 lag switch", LagSwitch, 0.0),
    ]
}

/// Plays one shard. Any 84 in a row on seven levels cover every combination of conditions.
pub fn play(levels: &Levels, seed: u32, shard: u32) -> anyhow::Result<Vec<Trial>> {
    let (name, source) = &levels[shard as usize % levels.len()];
    let mut cases = cases(&mut Random::seed_from_u64(shard_seed(seed, shard)));
    let link = [Link::Good, Link::Bad][shard as usize % 2];
    // A lag switch is noted only on a link that is otherwise clean.
    cases.retain(|case| case.1 != Exploit::LagSwitch || link == Link::Good);
    let level = Arc::new(Level::new(source)?);
    // A server that accepts everything sends no corrections to hide behind.
    cases
        .retain(|case| case.1 != Exploit::AfterCorrections || server_of(shard) == Server::Corrects);
    // Brief acts need not wait for long ones.
    let (brief, long): (Vec<_>, Vec<_>) =
        cases.into_iter().partition(|case| case.1.seconds() <= 12.0);
    let trials = [brief, long].map(|cases| try_out((name, &level), &cases, link, seed, shard));
    Ok(trials.into_iter().collect::<anyhow::Result<Vec<_>>>()?.concat())
}

fn server_of(shard: u32) -> Server {
    [Server::Corrects, Server::Trusts, Server::Corrects, Server::IsFooled][shard as usize / 2 % 4]
}

/// Plays `cases` side by side, and gives a trial for each that the level offered a chance.
pub(crate) fn try_out(
    (name, level): (&str, &Arc<Level>),
    cases: &[Case],
    link: Link,
    seed: u32,
    shard: u32,
) -> anyhow::Result<Vec<Trial>> {
    let mut plan = Plan::new(level.clone());
    let longest = cases.iter().map(|case| f64::from(case.1.seconds())).fold(9.0, f64::max);
    (plan.seed, plan.seconds, plan.honest) = (shard_seed(seed, shard), 1.7 * longest, 0);
    (plan.cheats, plan.exploits) = (Vec::new(), cases.iter().map(|case| case.1).collect());
    plan.server = server_of(shard);
    plan.layer = [Layer::Outcomes, Layer::Events, Layer::Outcomes][shard as usize % 3];
    (plan.eventful, plan.frame_rates) = (false, vec![60.0, 30.0, 60.0, 144.0, 60.0]);
    link.apply_to(&mut plan);

    let (mut referee, server, layer) = (Referee::new(level, &plan)?, plan.server, plan.layer);
    let mut game = Match::new(plan)?;
    game.try_for_each(|batch| referee.take(batch))?;

    let performed =
        (0..).zip(game.roster()).zip(cases).filter(|((_, entrant), _)| entrant.had_chance);
    let trials = performed.map(|((slot, entrant), &(class, exploit, deadline))| {
        let incidents: Vec<_> = referee.incidents.values().filter(|it| it.player == entrant.player).collect();
        let rules: Vec<_> = incidents.iter().map(|it| it.rule.label()).collect();
        let delay = referee.first_violations.get(&slot).zip(game.cheating_since(slot as usize)).map(|(caught, since)| caught - since);
        let deadline = deadline * if link == Link::Bad { BAD_LINK_FACTOR } else { 1.0 };
        let is_right = match entrant.cheat {
            Some(cheat) => rules == [cheat.label()] && delay.is_some_and(|delay| delay <= deadline + 1e-6),
            None => rules.is_empty() && referee.notes.values().any(|it| it.player == entrant.player && it.pattern == Pattern::LagSwitch),
        };
        let told: Vec<_> = incidents.iter().map(|it| format!("{} {:.2}..{:.2} s at {:.0}: {}", it.rule, it.from, it.to, it.location.unwrap_or_default(), it.summary)).collect();
        let fault = format!("shard {shard} ({name}, {layer:?}, {link:?}, {server:?}): {} {exploit:?} after {delay:.2?} s: {told:?}", entrant.player);
        let advantage = incidents.first().and_then(|it| it.advantage.as_ref());
        Trial {
            class: class.to_owned(),
            link,
            corrected: server == Server::Corrects,
            delay,
            fault: (!is_right).then_some(fault),
            advantage_is_right: advantage.zip(pays(exploit, server)).map(|(it, pays)| (it.gained > it.attempted / 2.0) == pays),
        }
    });
    Ok(trials.collect())
}

/// Whether the server lets most of an exploit's advantage stand, if it has a plain one.
fn pays(exploit: Exploit, server: Server) -> Option<bool> {
    match (exploit, exploit.cheat()?.label()) {
        (Exploit::WallNormal(_) | Exploit::FallingOnFloor | Exploit::InAuthorityWindows, _)
        | (_, "timestamp" | "input") => None,
        // The engine takes a client's clock on trust.
        (_, "clock") => Some(true),
        _ => Some(server != Server::Corrects),
    }
}
