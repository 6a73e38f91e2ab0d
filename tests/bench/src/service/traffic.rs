//! A recorded match of bots, and what judging it costs with nothing else around.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use surefoot_bots::{Match, Plan};
use surefoot_evaluation::Referee;
use surefoot_formats::{Event, RecordingWriter, canonical_profile, decode_event, encode_level};
use surefoot_judge::Profile;
use surefoot_proto::v1::MoveBatch;
use surefoot_sim::Level;
use tempfile::TempDir;

use super::{Figures, named};
use crate::timing::medians;

pub(super) struct Traffic {
    plan: Plan,
    batches: Vec<MoveBatch>,
    folder: TempDir,
}

impl Traffic {
    /// A minute of one class, left alone by the server and by each other.
    pub(super) fn calm() -> Result<Self> {
        Self::record(|_| {})
    }

    /// Four classes that block each other, among moving bodies and frequent server effects.
    pub(super) fn eventful() -> Result<Self> {
        Self::record(|plan| plan.eventful = true)
    }

    /// 64 honest bots at 60 Hz, with outcomes, on links of up to 200 ms and 3% loss.
    pub(super) fn record(adjust: impl FnOnce(&mut Plan)) -> Result<Self> {
        let arena = surefoot_bots::arena();
        let mut plan = Plan::new(Arc::new(Level::new(&arena)?));
        (plan.honest, plan.cheats, plan.frame_rates) = (64, Vec::new(), vec![60.0]);
        plan.eventful = false;
        adjust(&mut plan);
        let batches = Match::new(plan.clone())?.collect();
        let traffic = Self { plan, batches, folder: TempDir::new()? };

        let mut file = RecordingWriter::append(&traffic.file())?;
        file.level(&encode_level(&arena)?)?;
        for (name, settings) in traffic.plan.profiles() {
            file.profile(&name, &canonical_profile(&Profile::new(settings)?)?)?;
        }
        traffic.batches.iter().try_for_each(|batch| file.batch(batch))?;
        Ok(traffic)
    }

    pub(super) fn file(&self) -> PathBuf {
        self.folder.path().join("match.sfrec")
    }

    fn referee(&self) -> Result<Referee> {
        Referee::new(&self.plan.level, &self.plan)
    }

    /// The judge's own time for a move in µs, once the events are decoded.
    pub(super) fn judging(&self) -> Result<f64> {
        let decode = |batch: &MoveBatch| batch.events.iter().cloned().map(decode_event).collect();
        let batches: Vec<Vec<Event>> = self.batches.iter().map(decode).collect::<Result<_, _>>()?;
        let judge = || {
            let mut referee = self.referee()?;
            batches.iter().try_for_each(|events| referee.take_decoded(events, false))?;
            anyhow::Ok(referee.tally.moves)
        };
        let moves = judge()?;
        let [seconds] = medians(|_| drop(judge()));
        Ok(seconds * 1e6 / moves as f64)
    }

    /// Moves a second when each thread decodes and judges matches of its own, on one shared level.
    pub(super) fn scaling(&self) -> Result<Figures> {
        let play = || {
            let mut referee = self.referee()?;
            self.batches.iter().try_for_each(|batch| referee.take(batch.clone()))?;
            anyhow::Ok(referee.tally.moves)
        };
        let mut rates = [Vec::new(), Vec::new()];
        for threads in [1, 2].repeat(9) {
            let began = Instant::now();
            let moves: Result<u64> = std::thread::scope(|scope| {
                let running = Vec::from_iter((0..threads).map(|_| scope.spawn(play)));
                running.into_iter().map(|it| it.join().expect("the judge does not panic")).sum()
            });
            rates[threads - 1].push(moves? as f64 / began.elapsed().as_secs_f64());
        }
        let [one, two] = rates.map(|mut rates| {
            rates.sort_by(f64::total_cmp);
            rates[rates.len() / 2]
        });
        Ok(named(
            "threads",
            [("one_moves_per_s", one), ("two_moves_per_s", two), ("ratio", two / one)],
        ))
    }
}
