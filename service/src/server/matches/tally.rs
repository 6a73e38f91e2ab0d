//! Statistics and episodes that have not been committed yet.

use std::collections::BTreeMap;
use std::mem;

use surefoot_judge::{Judgement, Verdict};

use crate::server::store::{Counts, EpisodeRow, MinuteRow};
use crate::server::time::Time;

#[derive(Default)]
pub(super) struct Tally {
    minutes: BTreeMap<String, BTreeMap<Time, Counts>>,
    minute_rows: usize,
    episodes: Vec<EpisodeRow>,
}

impl Tally {
    /// Gives a player a row for the minute that holds `time`, even if they never move.
    pub(super) fn attend(&mut self, player: &str, time: Time) {
        self.update(player, time, |_| ());
    }

    pub(super) fn count(&mut self, player: &str, time: Time, judgement: &Judgement) {
        self.update(player, time, |counts| {
            let played_ns = (f64::from(judgement.played) * 1e9).round() as i64;
            counts.played_ns = counts.played_ns.saturating_add(played_ns);
            match judgement.verdict {
                Verdict::Clean => counts.clean += 1,
                Verdict::Desync(_) => counts.desync += 1,
                Verdict::Violation(_) => counts.violation += 1,
                Verdict::Unverified(reason) => *counts.unverified.entry(reason).or_default() += 1,
            }
        });
    }

    pub(super) fn add_episode(&mut self, episode: EpisodeRow) {
        self.episodes.push(episode);
    }

    /// How many rows a commit would write.
    pub(super) fn rows(&self) -> usize {
        self.minute_rows + self.episodes.len()
    }

    pub(super) fn take(&mut self) -> (Vec<MinuteRow>, Vec<EpisodeRow>) {
        let Self { minutes, episodes, .. } = mem::take(self);
        let rows = minutes.into_iter().flat_map(|(player, minutes)| {
            let row = move |(minute, counts)| MinuteRow { player: player.clone(), minute, counts };
            minutes.into_iter().map(row)
        });
        (rows.collect(), episodes)
    }

    fn update(&mut self, player: &str, time: Time, change: impl FnOnce(&mut Counts)) {
        // `entry` alone would copy the player's name on every move.
        let minutes = match self.minutes.get_mut(player) {
            Some(minutes) => minutes,
            None => self.minutes.entry(player.to_owned()).or_default(),
        };
        change(minutes.entry(time.floor_to_minute()).or_insert_with(|| {
            self.minute_rows += 1;
            Counts::default()
        }));
    }
}
