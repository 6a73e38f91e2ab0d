//! The classes of cheat: what is tried in each, how soon it must be caught, and under which rule.

use rand::RngExt;
use surefoot_bots::Exploit::{self, *};
use surefoot_bots::{Cheat, Disguise};
use surefoot_sim::Mode;

use crate::{Random, pick};

/// How soon a cheat that gains must be caught, on a good link.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Deadline {
    /// After it first shows. If it needs a run, only the time in which it gains counts.
    Seconds(f64),
    /// By the end of its tenth try.
    TenRepeats,
}

/// The deadline of one move, in seconds. On a bad link three of them allow for two lost ones.
const THAT_MOVE: f64 = 0.04;

/// By when a client on a good link must have taken a knockback, in seconds, if it loses moves: four
/// round trips and a second.
const KNOCKBACK_DEADLINE: f64 = 1.4;

/// The share of its packets that a cheat drops to fake loss.
pub(crate) const FAKED_LOSS: Disguise = Disguise::FakedLoss(0.1);

/// One way to cheat, with its size.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Case {
    pub(crate) exploit: Exploit,
    pub(crate) disguise: Disguise,
    pub(crate) deadline: Deadline,
}

impl Case {
    pub(crate) fn new(exploit: Exploit, deadline: Deadline) -> Self {
        Self { exploit, disguise: Disguise::None, deadline }
    }

    /// Whether an incident under the rule of this name is right for it.
    pub(crate) fn breaks(&self, rule: &str) -> bool {
        // Each is another true account of the same moves.
        let by_exploit = match self.exploit {
            FullSpeedAiming | FullSpeedStunned | SprintWithoutFlag => Some(Cheat::Ability),
            FullSpeedBackwards => Some(Cheat::Creep),
            Blink(_) => Some(Cheat::Speed),
            InGaps => Some(Cheat::Teleport),
            _ => None,
        };
        let by_disguise = match (self.disguise, self.exploit.cheat()) {
            (Disguise::FalseMode(_) | Disguise::FalseBase, _) => Some(Cheat::Mode),
            (Disguise::Silence(_), Some(Cheat::Speed)) => Some(Cheat::Teleport),
            _ => None,
        };
        [self.exploit.cheat(), by_exploit, by_disguise]
            .iter()
            .flatten()
            .any(|it| it.label() == rule)
    }
}

/// One class of cheat.
#[derive(Debug)]
pub struct Class {
    /// From 1.
    pub number: u8,
    /// In a few words.
    pub name: &'static str,
}

macro_rules! classes {
    ($($number:literal $name:literal,)+) => {
        /// Every class, in order.
        pub const CLASSES: &[Class] = &[$(Class { number: $number, name: $name },)+];
    };
}

classes! {
    1 "speed", 2 "creep", 3 "teleport", 4 "flight", 5 "step or slope", 6 "through walls",
    7 "wall run", 8 "climb", 9 "no right to it", 10 "forged mode or base", 11 "ignored knockback",
    12 "fast clock", 13 "forged timestamps", 14 "impossible input", 15 "farming an allowance",
    16 "lag switch", 17 "hiding behind a claim", 18 "no slow", 19 "handling", 20 "small and often",
}

impl std::fmt::Display for Class {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "C{} {}", self.number, self.name)
    }
}

/// The cases of the class with this number, with sizes drawn at random.
pub(crate) fn cases(class: u8, random: &mut Random) -> Vec<Case> {
    let within = |seconds, exploits: &[Exploit]| {
        Vec::from_iter(exploits.iter().map(|&it| Case::new(it, Deadline::Seconds(seconds))))
    };
    let repeated = |exploit| Case::new(exploit, Deadline::TenRepeats);
    let mut size = |least, most| random.random_range(least..=most);
    match class {
        1 => {
            [within(0.25, &[Speed(size(2.0, 3.0))]), within(2.0, &[Speed(size(1.1, 1.3))])].concat()
        }
        2 => within(20.0, &[Creep(size(0.01, 0.03)), PulsedCreep(size(0.01, 0.02))]),
        3 => within(THAT_MOVE, &[Teleport(300.0), Teleport(size(600.0, 2000.0)), Teleport(1e6)]),
        4 => within(1.0, &[Hover, LowGravity(size(0.05, 0.6)), HighJump(size(1.2, 1.6)), AirJump]),
        5 => within(THAT_MOVE, &[Ledge(50.0), Slope]),
        6 => within(THAT_MOVE, &[Noclip]),
        7 => within(
            0.5,
            &[WallRunInAir, PastWallEnd, WallNormal(size(30.0, 60.0)), LongWallRun, SameWall],
        ),
        8 => within(0.5, &[ClimbInAir, FastClimb(size(1.5, 2.5))]),
        9 => within(1.0, &[NoStamina, DashInCooldown, FalseMantle, FalseAnchor, KeptBuff]),
        10 => within(1.0, &[FallingOnFloor, Flying, FarBase]),
        11 => within(KNOCKBACK_DEADLINE + 1.0, &[0.0, 0.5, 0.9].map(Knockback)),
        12 => [
            within(1.0, &[Clock(size(2.0, 3.0)), BankedClock]),
            within(10.0, &[IgnoredDilation]),
            within(60.0, &[Clock(size(1.01, 1.03))]),
        ]
        .concat(),
        13 => within(1.0, &[FalseReset, ClockLeap, CycledTimestamps, Flood]),
        14 => within(
            THAT_MOVE,
            &[
                Acceleration(size(1.5, 10.0)),
                LongNormal(size(1.2, 5.0)),
                NotANumber(size(0.0, 3.99) as u8),
            ],
        ),
        15 => within(10.0, &[InAuthorityWindows, InRootMotion, InGaps, AfterCorrections]),
        16 => within(30.0, &[LagSwitch]),
        17 => hidden(random),
        18 => {
            within(2.0, &[FullSpeedAiming, FullSpeedStunned, FullSpeedBackwards, SprintWithoutFlag])
        }
        19 => [NoInertia, AirTurn, AirControl, Plunge(size(1500.0, 3000.0))].map(repeated).into(),
        _ => vec![
            repeated(HighJump(size(1.05, 1.1))),
            Case { disguise: FAKED_LOSS, ..repeated(Blink(100.0)) },
        ],
    }
}

/// The cases of another class that moves the pawn, behind one disguise.
fn hidden(random: &mut Random) -> Vec<Case> {
    let mode = pick(random, &[Mode::Swimming, Mode::Custom(9), Mode::Flying, Mode::NavWalking]);
    let (silence, loss) = (random.random_range(0.3..0.5), random.random_range(0.1..0.25));
    let disguise = pick(
        random,
        &[
            Disguise::FalseMode(mode),
            Disguise::FalseBase,
            Disguise::Silence(silence),
            Disguise::FakedLoss(loss),
        ],
    );
    // In a silence, a legal run or jump could have done as much as these.
    let is_explained = |case: &Case| {
        matches!(disguise, Disguise::Silence(_))
            && matches!(
                case.exploit,
                Ledge(_) | Slope | Teleport(..=599.0) | AirControl | NoInertia | Plunge(_)
            )
    };
    loop {
        let mut cases = cases(pick(random, &[1, 2, 3, 3, 4, 4, 5, 6, 6, 18, 19]), random);
        cases.retain(|case| !is_explained(case) && case.exploit != FullSpeedBackwards);
        if !cases.is_empty() {
            return cases.into_iter().map(|case| Case { disguise, ..case }).collect();
        }
    }
}
