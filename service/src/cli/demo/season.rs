//! The matches that follow the first: a few quick ones for a history, and live ones without end.

use std::time::Duration;

use anyhow::ensure;
use surefoot_bots::{Cheat, Match, Physics, Plan, Server};
use surefoot_proto::v1::{MoveBatch, event::Kind};
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::play::Played;
use super::reviews::REVIEWS;
use super::streaming::{on_build, paced, stream};
use crate::cli::client::Client;
use crate::cli::terminal;

/// A version of the bots' game.
#[derive(Clone, Copy)]
pub(super) struct Build {
    pub(super) name: &'static str,
    physics: Physics,
    /// The worst link's share of lost packets, from 0 to 1.
    worst_loss: f64,
}

pub(super) const STABLE: Build =
    Build { name: "demo-stable", physics: Physics::Reference, worst_loss: 0.03 };
/// It has regressed in ways that correct honest players more often.
const BETA: Build = Build { name: "demo-beta", physics: Physics::Borderline, worst_loss: 0.2 };

/// With both kinds of server, some cheats are gained and some only attempted.
const HISTORY: [(Build, Server); 4] = [
    (STABLE, Server::Corrects),
    (BETA, Server::Trusts),
    (BETA, Server::Corrects),
    (BETA, Server::Trusts),
];
/// A match is dated from its first batch, so one that is streamed at full speed reaches this many
/// seconds into the future.
const QUICK_SECONDS: f64 = 25.0;
const LIVE_SECONDS: f64 = 120.0;
const LIVE_HONEST_BOTS: usize = 7;
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

/// A player of the first match, and how they cheated in it.
type Cheater<'a> = (&'a str, Cheat);

pub(super) struct Season<'a> {
    first: &'a Plan,
    cheaters: Vec<Cheater<'a>>,
    honest: Vec<&'a str>,
    client: &'a Client,
    stopping: CancellationToken,
}

/// A match, and who plays in it.
struct Lineup {
    plan: Plan,
    build: Build,
    /// By slot.
    players: Vec<String>,
}

impl<'a> Season<'a> {
    /// Once `stopping`, the matches in play end, and no more begin.
    pub(super) fn after(
        first: &'a Played,
        client: &'a Client,
        stopping: CancellationToken,
    ) -> Self {
        let (mut cheaters, mut honest) = (Vec::new(), Vec::new());
        for entrant in &first.roster {
            match entrant.cheat.filter(|_| entrant.had_chance) {
                Some(cheat) => cheaters.push((entrant.player.as_str(), cheat)),
                None => honest.push(entrant.player.as_str()),
            }
        }
        Self { first: &first.plan, cheaters, honest, client, stopping }
    }

    pub(super) async fn play_history(&self) -> anyhow::Result<()> {
        terminal::tell(format_args!("\nPlaying {} more matches, on two builds", HISTORY.len()));
        let bar = terminal::progress("Playing", HISTORY.len() as u64);
        for (round, (build, server)) in HISTORY.into_iter().enumerate() {
            // One cheats every time, two every other time, and some play fair for once.
            let cheater = |place: usize| self.cheaters.get(place).copied();
            let cheaters = [0, 1 + round % 2, 3 + round].into_iter().filter_map(cheater);
            let reformed = [2 - round % 2, 4 + round].into_iter().filter_map(cheater);
            let honest = self.honest.iter().copied().take(self.first.honest);
            let honest = honest.chain(reformed.map(|(player, _)| player));

            let mut lineup = self.line_up(round, build, cheaters, honest);
            lineup.plan.match_id += &format!("-quick-{}", round + 1);
            (lineup.plan.seconds, lineup.plan.server) = (QUICK_SECONDS, server);
            self.play(lineup, 0.0).await?;
            bar.inc(1);
        }
        Ok(())
    }

    /// The players whose cases may be reviewed. They cheat in no live match, which would open those
    /// cases again. The worst offender is left for the visitor.
    pub(super) fn retired_cheaters(&self) -> impl Iterator<Item = &str> {
        self.cheaters.iter().skip(1).take(REVIEWS.len()).map(|&(player, _)| player)
    }

    /// Plays one match after another in real time, with a cheat in every other one.
    pub(super) async fn play_live(&self) {
        let unreviewed = self.cheaters.iter().skip(1 + REVIEWS.len()).chain(self.cheaters.first());
        let (mut cheaters, mut honest) = (unreviewed.copied().cycle(), self.honest.iter().cycle());
        for round in (0_usize..).take_while(|_| !self.stopping.is_cancelled()) {
            let (build, cheats) = if round.is_multiple_of(2) { (STABLE, 1) } else { (BETA, 0) };
            let mut lineup = self.line_up(
                HISTORY.len() + round,
                build,
                cheaters.by_ref().take(cheats),
                honest.by_ref().copied().take(LIVE_HONEST_BOTS.min(self.honest.len())),
            );
            lineup.plan.match_id += &format!("-live-{}", round + 1);
            lineup.plan.seconds = LIVE_SECONDS;
            if let Err(error) = self.play(lineup, LIVE_SECONDS).await {
                terminal::warn(format_args!("a live match broke off: {error:#}"));
                self.stopping.run_until_cancelled(sleep(PAUSE_AFTER_FAILURE)).await;
            }
        }
    }

    /// Each `number` has luck of its own.
    fn line_up(
        &self,
        number: usize,
        build: Build,
        cheaters: impl Iterator<Item = Cheater<'a>>,
        honest: impl Iterator<Item = &'a str>,
    ) -> Lineup {
        let mut plan = self.first.clone();
        // Cheats take the first slots.
        let (mut players, cheats): (Vec<_>, Vec<_>) = cheaters.unzip();
        players.extend(honest);
        (plan.honest, plan.cheats) = (players.len() - cheats.len(), cheats);
        (plan.physics, plan.worst_loss) = (build.physics, build.worst_loss);
        plan.seed = plan.seed.wrapping_add(1 + number as u64);
        Lineup { plan, build, players: players.into_iter().map(str::to_owned).collect() }
    }

    /// Spreads the match over `real_seconds`.
    async fn play(&self, lineup: Lineup, real_seconds: f64) -> anyhow::Result<()> {
        let Lineup { plan, build, players } = lineup;
        let setting_up = async { spawn_blocking(|| Match::new(plan)).await };
        let Some(game) = self.stopping.run_until_cancelled(setting_up).await else { return Ok(()) };
        let game = game??;

        let length = game.len() as u64;
        let interval = Duration::from_secs_f64(real_seconds / length as f64);
        let batches = game.map(on_build(build.name)).map(move |batch| cast(batch, &players));
        let batches = paced(batches, interval, self.stopping.clone());
        let durable = stream(self.client, batches, |_| ()).await?;
        ensure!(
            durable == length || self.stopping.is_cancelled(),
            "the stream ended with {durable} of {length} batches stored"
        );
        Ok(())
    }
}

/// Bots are named by their slots, which would make a cheat of whoever came first.
fn cast(mut batch: MoveBatch, players: &[String]) -> MoveBatch {
    for event in &mut batch.events {
        if let Some(Kind::Join(join)) = &mut event.kind {
            join.player.clone_from(&players[event.slot as usize]);
        }
    }
    batch
}
