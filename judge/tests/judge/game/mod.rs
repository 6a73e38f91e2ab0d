//! A small game of formulas, with a client that predicts and a server that may correct it.
//!
//! A test describes one game, which is played at several frame rates and in several directions.

pub(crate) mod input;
pub(crate) mod link;
mod physics;
mod session;

use surefoot_judge::{Rule, ServerEvent};
use surefoot_sim::{DVec3, LevelSource, Settings};

pub(crate) use self::physics::{Pawn, Physics, STOCK, Step, by_direction, stock};
pub(crate) use self::session::Played;
use crate::log::{STANDING, level};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Server {
    /// The judge gets a plain log of moves, in which the client is never corrected.
    Unseen,
    /// It adopts every claim, and reports that.
    Adopts,
    /// It simulates by itself, reports its outcomes, and corrects the client.
    Corrects,
}

pub(crate) const EVERY_SERVER: &[Server] = &[Server::Unseen, Server::Adopts, Server::Corrects];

#[derive(Debug, Clone, Copy)]
struct Setup {
    /// Moves a second.
    rate: f64,
    /// Where the game's +X points in the world, in degrees.
    yaw: f32,
    /// In seconds.
    round_trip: f64,
    /// Whether the server reports its corrections and adoptions, which release 0.1.0 did not take.
    says_what_it_sent: bool,
}

const SETUPS: [Setup; 4] = [
    Setup { rate: 30.0, yaw: 200.0, round_trip: 0.15, says_what_it_sent: false },
    Setup { rate: 45.0, yaw: 90.0, round_trip: 0.2, says_what_it_sent: true },
    Setup { rate: 60.0, yaw: 35.0, round_trip: 0.05, says_what_it_sent: true },
    Setup { rate: 120.0, yaw: 290.0, round_trip: 0.09, says_what_it_sent: false },
];

type Movement<'a> = &'a dyn Fn(&mut Pawn, &Step);

pub(crate) struct Game<'a> {
    pub(crate) seconds: f64,
    /// What the judge is given. The pawns know only what their physics tells them.
    pub(crate) level: LevelSource,
    pub(crate) settings: Settings,
    pub(crate) start: DVec3,
    pub(crate) physics: Movement<'a>,
    /// What the client runs in place of `physics`.
    pub(crate) client: Option<Movement<'a>>,
    pub(crate) input: &'a dyn Fn(Step) -> Step,
    pub(crate) link: &'a dyn Fn(&Step) -> Option<f64>,
    /// Each is reported before the first move that passes its time.
    pub(crate) events: Vec<(f64, ServerEvent)>,
}

impl Default for Game<'_> {
    /// An honest stock character runs over open ground for 24 s, on a clean link.
    fn default() -> Self {
        Self {
            seconds: 24.0,
            level: level(&[]),
            settings: Settings::default(),
            start: DVec3::Z * STANDING,
            physics: &stock,
            client: None,
            input: &input::run,
            link: &link::clean,
            events: Vec::new(),
        }
    }
}

impl Game<'_> {
    /// Plays every setup against each of `servers`, and lists all those that `holds` refuses.
    #[track_caller]
    pub(crate) fn assert(&self, servers: &[Server], holds: impl Fn(&Played) -> bool) {
        let mut failures = Vec::new();
        for (&server, setup) in servers.iter().flat_map(|it| SETUPS.map(|setup| (it, setup))) {
            let played = session::play(self, server, setup);
            if !holds(&played) {
                let Played { findings, corrections, .. } = played;
                let (incidents, episodes) = (findings.incidents.len(), findings.episodes.len());
                failures.push(format!(
                    "{server:?}, {setup:?}: {incidents} incidents, {episodes} episodes, \
                     {corrections} corrections"
                ));
                let describe = |it: &surefoot_judge::Incident| {
                    format!("    {} from {} to {} s: {}", it.rule, it.from, it.to, it.summary)
                };
                failures.extend(findings.incidents.iter().take(3).map(describe));
            }
        }
        assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    }

    #[track_caller]
    pub(crate) fn assert_innocent(&self, servers: &[Server]) {
        self.assert(servers, |played| played.findings.incidents.is_empty());
    }

    /// There is exactly one incident, under one of `rules`.
    #[track_caller]
    pub(crate) fn assert_caught(&self, servers: &[Server], rules: &[Rule]) {
        self.assert(
            servers,
            |played| matches!(&played.findings.incidents[..], [only] if rules.contains(&only.rule)),
        );
    }
}
