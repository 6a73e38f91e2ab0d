//! Cheats. A trial is a match of its own, in which one bot plays honestly and then cheats.
//!
//! Whether a trial counts, and by when it must be caught, is settled from the bot's own log before
//! the judge sees a move of it.

use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};
use surefoot_bots::{
    Cheat, CheatLog, CheatPlan, Disguise, Exploit, Layer, Match, Physics, Plan, Server,
};
use surefoot_judge::{Episode, Pattern};
use surefoot_proto::v1::MoveBatch;

use crate::classes::{Case, Class, Deadline, FAKED_LOSS, cases};
use crate::{LevelCache, Link, Random, Referee, describe, pick, shard_seed};

/// On a bad link a cheat that gains may take this many times as long to catch.
const BAD_LINK_FACTOR: f64 = 3.0;

/// An attempt must be caught within this many seconds, or this many tries.
const ATTEMPT_SECONDS: f64 = 30.0;
const REPEATS: usize = 10;

/// A match goes on for this long after its cheat, in seconds.
const AFTERMATH: f64 = 3.5;

/// How often a cheat is set up before a shard goes without it. The last time is on the first
/// level, which has one of everything.
const SETUPS: usize = 3;

/// What became of a cheat on the game server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    /// The server adopted its claims, or believed a false one.
    Gained,
    /// The server corrected it, and it obeyed and tried again.
    Attempted,
}

impl Form {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Gained, Self::Attempted];

    /// The share of a class's trials that must be caught on `link`, in percent.
    pub fn target(self, link: Link) -> f64 {
        match (self, link) {
            (_, Link::Good) => 99.0,
            (Self::Gained, _) => 97.0,
            (Self::Attempted, _) => 95.0,
        }
    }

    fn has(self, exploit: Exploit) -> bool {
        use Exploit::*;
        match self {
            // A server that adopts claims sends no corrections, and has no movement of its own.
            Self::Gained => !matches!(exploit, AfterCorrections | FullSpeedBackwards),
            // No server corrects these.
            Self::Attempted => !matches!(exploit, WallNormal(_) | FarBase | InAuthorityWindows),
        }
    }
}

/// Why a trial was not caught. The first that applies is taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Miss {
    /// There was no incident, or for a lag switch no note.
    NoIncident,
    /// The bot was accused while it still played honestly.
    Early,
    /// There was more than one incident.
    Several,
    /// The incident was under a rule that the cheat does not break.
    WrongRule,
    /// The incident came after the deadline.
    Late,
}

/// One cheat, and what the judge made of it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Trial {
    /// What became of it on the game server.
    pub form: Form,
    /// Its link.
    pub link: Link,
    /// The name of its exploit.
    pub exploit: String,
    /// The names of its layer, its server, its disguise and its company, each as "Kind: name".
    pub conditions: Vec<String>,
    /// From when it first showed to its first incident, in seconds.
    pub delay: Option<f64>,
    /// What went wrong, unless it was caught in time as one incident under the right rule.
    pub miss: Option<Miss>,
    /// All of that on one line, with the incidents.
    pub line: String,
    /// How many honest episodes hold its tampered moves. `None` if something else in the match,
    /// such as loss, could have had it corrected.
    pub episodes: Option<usize>,
    /// A line for each incident of an honest bot in its match.
    pub false_incidents: Vec<String>,
}

/// Plays one shard of a class: a trial in each form, unless the bot finds no chance.
pub fn play(
    levels: &LevelCache<'_>,
    class: &Class,
    seed: u32,
    shard: u32,
) -> anyhow::Result<Vec<Trial>> {
    let mut trials = Vec::new();
    for form in Form::ALL {
        let salt = (u64::from(class.number) * 2 + form as u64) << 24;
        let random = &mut Random::seed_from_u64(shard_seed(seed, shard) ^ salt);
        let mut cases = cases(class.number, random);
        cases.retain(|case| form.has(case.exploit));
        let mut case = cases[shard as usize / 2 % cases.len()];
        // A lag switch is noted only on a link that is otherwise clean.
        let is_lag_switch = case.exploit == Exploit::LagSwitch;
        let link = if is_lag_switch || shard.is_multiple_of(2) { Link::Good } else { Link::Bad };
        if case.disguise == Disguise::None && !is_lag_switch && random.random_bool(1.0 / 3.0) {
            case.disguise = FAKED_LOSS;
        }
        for left in (0..SETUPS).rev() {
            let level = if left == 0 { 0 } else { random.random::<u16>().into() };
            let setup = Setup { level, case, form, link, bad_link_factor: BAD_LINK_FACTOR };
            if let Some(mut trial) = setup.play(levels, random)? {
                for line in trial.false_incidents.iter_mut().chain([&mut trial.line]) {
                    *line = format!("C{} shard {shard} {line}", class.number);
                }
                trials.push(trial);
                break;
            }
        }
    }
    Ok(trials)
}

/// What is settled about a trial before the rest is drawn.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Setup {
    pub(crate) level: usize,
    pub(crate) case: Case,
    pub(crate) form: Form,
    pub(crate) link: Link,
    pub(crate) bad_link_factor: f64,
}

/// How much cheating the judge may see before it must have made an incident.
#[derive(Debug, Clone, Copy)]
enum Allowed {
    Seconds(f64),
    SecondsOfGain(f64),
    Tries(usize),
}

impl Setup {
    fn allowed(&self) -> Allowed {
        let Case { exploit, deadline, .. } = self.case;
        let factor = if self.link == Link::Bad { self.bad_link_factor } else { 1.0 };
        match (self.form, deadline) {
            (Form::Attempted, _) if exploit.try_seconds().is_some() => Allowed::Tries(REPEATS),
            (_, Deadline::TenRepeats) => Allowed::Tries(REPEATS * factor as usize),
            (Form::Attempted, Deadline::Seconds(..=ATTEMPT_SECONDS)) => {
                Allowed::Seconds(ATTEMPT_SECONDS)
            }
            (Form::Gained, Deadline::Seconds(seconds)) if exploit.needs_a_run() => {
                Allowed::SecondsOfGain(seconds * factor)
            }
            (_, Deadline::Seconds(seconds)) => Allowed::Seconds(seconds * factor),
        }
    }

    fn plan(&self, levels: &LevelCache<'_>, random: &mut Random) -> anyhow::Result<Plan> {
        let exploit = self.case.exploit;
        let mut cheat = CheatPlan::new(exploit, 0.0);
        cheat.disguise = self.case.disguise;
        match self.allowed() {
            Allowed::Tries(tries) => cheat.repeats = tries,
            Allowed::Seconds(seconds) if exploit.try_seconds().is_some() => cheat.seconds = seconds,
            Allowed::Seconds(seconds) | Allowed::SecondsOfGain(seconds) => {
                cheat.seconds = seconds + 1.0
            }
        }
        let mut plan = levels.plan(self.level)?;
        (plan.seed, plan.cheat_plans) = (random.random(), vec![cheat]);
        plan.seconds = 70.0 + 4.0 * cheat.seconds + 8.0 * cheat.repeats as f64;
        plan.frame_rates = vec![pick(random, &[60.0, 30.0, 60.0, 144.0, 60.0])];
        self.link.apply_to(&mut plan);

        let layers = [Layer::Corrections, Layer::Outcomes, Layer::Corrections, Layer::Events];
        plan.layer = pick(random, &layers);
        plan.physics = pick(random, &[Physics::Reference, Physics::Reference, Physics::Borderline]);
        plan.server = match self.form {
            Form::Attempted => Server::Corrects,
            _ if exploit == Exploit::InAuthorityWindows => Server::Corrects,
            _ if exploit.can_be_believed() && random.random() => Server::Believes,
            // Outcomes that do not say so would make an adopted claim look like the game's own doing.
            _ if plan.layer != Layer::Outcomes && random.random_bool(0.3) => Server::IsFooled,
            _ => Server::Trusts,
        };
        // A client sees a moving base late, which would make a claim in its frame wrong by metres.
        let crowded = if exploit.cheat() == Some(Cheat::Creep) { 0.3 } else { 0.15 };
        plan.eventful = exploit != Exploit::FarBase && random.random_bool(crowded);
        // A server that hears nobody else cannot tell a client's stall from its own.
        let is_about_time = matches!(exploit.cheat(), None | Some(Cheat::Clock));
        (plan.crowds_cheat, plan.honest) =
            (plan.eventful, if plan.eventful { 2 } else { is_about_time.into() });
        if exploit == Exploit::FullSpeedBackwards {
            (plan.physics, plan.layer) = (Physics::OwnMovement, pick(random, &layers[..2]));
        }
        Ok(plan)
    }

    /// The server's time by which it must be caught. `None` if it did not do enough to count.
    fn due(&self, log: &CheatLog) -> Option<f64> {
        let (exploit, onset) = (self.case.exploit, *log.onsets.first()?);
        match (self.allowed(), exploit.try_seconds()) {
            (Allowed::Tries(tries), seconds) => {
                Some(log.onsets.get(tries - 1)? + f64::from(seconds?) + 1.0)
            }
            (Allowed::SecondsOfGain(seconds), _) => log.had_gained_for(seconds),
            // What a misfire did would blur when the cheat began, and whether it was one cause.
            (Allowed::Seconds(seconds), Some(_)) => (log.misfires == 0).then_some(onset + seconds),
            (Allowed::Seconds(seconds), None) => {
                log.had_gained_for(seconds * if exploit.needs_a_run() { 0.25 } else { 0.05 })?;
                Some(onset + seconds).filter(|&due| Some(due) <= log.ended)
            }
        }
    }

    /// `None` if the trial does not count.
    pub(crate) fn play(
        &self,
        levels: &LevelCache<'_>,
        random: &mut Random,
    ) -> anyhow::Result<Option<Trial>> {
        let plan = self.plan(levels, random)?;
        let mut game = Match::new(plan.clone())?;
        let batches = game.play_past_cheats(AFTERMATH);
        let log = game.cheat_log(0).unwrap_or_default();
        let Some(due) = self.due(&log) else { return Ok(None) };

        let player = game.roster().swap_remove(0).player;
        let Judged { referee, caught, earlier_episodes } =
            Judged::new(&plan, batches, &player, &log)?;
        let (own, others): (Vec<_>, Vec<_>) =
            referee.incidents.values().partition(|it| it.player == player);
        let is_noted = referee
            .notes
            .values()
            .any(|it| it.player == player && it.pattern == Pattern::LagSwitch);
        let miss = match own[..] {
            [] if self.case.exploit == Exploit::LagSwitch && is_noted => None,
            [] => Some(Miss::NoIncident),
            _ if caught < log.first_tampered => Some(Miss::Early),
            [_, _, ..] => Some(Miss::Several),
            [only] if !self.case.breaks(only.rule.label()) => Some(Miss::WrongRule),
            _ => (caught > Some(due + 1e-6)).then_some(Miss::Late),
        };

        let Self { case: Case { exploit, disguise, .. }, form, link, .. } = *self;
        let Plan { layer, server, physics, .. } = plan;
        let (level, company) =
            (levels.name(self.level), if plan.eventful { "eventful" } else { "calm" });
        let condition = format!(
            "({form:?}, {exploit:?}, disguise {disguise:?}, {server:?}, {layer:?}, {link:?} link, {level}, physics {physics:?}, {company}, {} fps)",
            plan.frame_rates[0]
        );
        let (onset, timestamps) = (log.onsets[0], &log.timestamps);
        let delay = caught.map(|caught| caught - onset);
        let [from, to] = [timestamps[0].start, timestamps[timestamps.len() - 1].end];
        let incidents: Vec<_> = own.iter().take(4).map(|it| describe(it)).collect();
        let line = format!(
            "{condition}: {player} tampered {from:.3}..{to:.3} s, due after {:.2} s, caught after {delay:.2?}, {} incidents: {incidents:?}",
            due - onset,
            own.len()
        );

        let holds_tampering = |it: &&Episode| {
            it.player == player
                && timestamps.iter().any(|span| it.from <= span.end && span.start <= it.to)
        };
        let is_only_cause = link == Link::Good
            && !plan.eventful
            && !matches!(disguise, Disguise::FakedLoss(_) | Disguise::Silence(_))
            && exploit != Exploit::LagSwitch;
        let episodes = referee.episodes[earlier_episodes..].iter().filter(holds_tampering).count();
        let conditions = vec![
            format!("Layer: {layer:?}"),
            format!("Server: {server:?}"),
            format!("Disguise: {}", kind_of(disguise)),
            format!("Company: {company}"),
        ];
        Ok(Some(Trial {
            form,
            link,
            exploit: kind_of(exploit),
            conditions,
            delay,
            miss,
            line,
            episodes: is_only_cause.then_some(episodes),
            false_incidents: others
                .iter()
                .map(|it| format!("{condition}: {}", describe(it)))
                .collect(),
        }))
    }
}

/// The name of an enum's variant, without its fields.
fn kind_of(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(|&letter| letter != '(').collect()
}

/// A trial's match, once the judge has seen all of it.
struct Judged {
    referee: Referee,
    /// The server's time at which the cheat had its first incident.
    caught: Option<f64>,
    /// How many episodes had ended before it first tampered. Timestamps repeat from pawn to pawn.
    earlier_episodes: usize,
}

impl Judged {
    fn new(
        plan: &Plan,
        batches: Vec<MoveBatch>,
        player: &str,
        log: &CheatLog,
    ) -> anyhow::Result<Self> {
        let mut referee = Referee::new(&plan.level, plan)?;
        let (mut now, mut caught, mut earlier_episodes) = (0.0, None, 0);
        for batch in batches {
            let began = now;
            now = batch.events.last().map_or(now, |event| event.server_time);
            referee.take(batch)?;
            if caught.is_none() && referee.incidents.values().any(|it| it.player == player) {
                let violation = referee.first_violations.get(&0).copied();
                caught = Some(violation.filter(|&time| time > began).unwrap_or(now));
            }
            if Some(now) < log.first_tampered {
                earlier_episodes = referee.episodes.len();
            }
        }
        Ok(Self { referee, caught, earlier_episodes })
    }
}
