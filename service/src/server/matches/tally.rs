//! Statistics and episodes that have not been committed yet.

use std::collections::BTreeMap;
use std::mem;

use surefoot_judge::{Judgement, PlayerId, Verdict};
use surefoot_runner::{Player, PlayerState};

use crate::server::self_checks::Cell;
use crate::server::store::{AgreementCounts, AgreementRow, Counts, EpisodeRow, MinuteRow};
use crate::server::time::Time;

#[derive(Default)]
pub(super) struct Tally {
    /// Only for those with something to commit.
    players: BTreeMap<PlayerId, PlayerCounters>,
    /// How many rows they hold.
    player_rows: usize,
    episodes: Vec<EpisodeRow>,
}

struct PlayerCounters {
    name: String,
    /// In order of time.
    minutes: Vec<(Time, Counts)>,
    /// One for each profile and mode, of which a player uses few between two commits.
    agreements: Vec<AgreementRow>,
}

impl Tally {
    /// Gives a player a row for the minute that holds `time`, even if they never move.
    pub(super) fn attend(&mut self, player: PlayerId, name: &str, time: Time) {
        self.update(player, name, |counters| {
            counters.minute(time);
        });
    }

    pub(super) fn count(&mut self, player: &Player, time: Time, judgement: &Judgement) {
        self.update(player.id, &player.state.name, |counters| {
            counters.count_verdict(time, judgement);
            counters.count_agreement(&player.state, judgement);
        });
    }

    pub(super) fn count_round_trip(&mut self, player: &Player, time: Time, seconds: f32) {
        self.update(player.id, &player.state.name, |counters| {
            let counts = counters.minute(time);
            counts.round_trip_us += (f64::from(seconds) * 1e6).round() as i64;
            counts.round_trips += 1;
        });
    }

    pub(super) fn add_episode(&mut self, player: PlayerId, episode: EpisodeRow) {
        self.attend(player, &episode.episode.player, episode.ended_at);
        self.episodes.push(episode);
    }

    /// How many rows a commit would write.
    pub(super) fn rows(&self) -> usize {
        self.player_rows + self.episodes.len()
    }

    pub(super) fn take(&mut self) -> (Vec<MinuteRow>, Vec<AgreementRow>, Vec<EpisodeRow>) {
        let (mut minutes, mut agreements) = (Vec::new(), Vec::new());
        let mut players = Vec::from_iter(mem::take(&mut self.players).into_values());
        // Matches that share players then lock their rows in one order.
        players.sort_by(|a, b| a.name.cmp(&b.name));
        for counters in players {
            let row =
                |(minute, counts)| MinuteRow { player: counters.name.clone(), minute, counts };
            minutes.extend(counters.minutes.into_iter().map(row));
            agreements.extend(counters.agreements);
        }
        self.player_rows = 0;
        (minutes, agreements, mem::take(&mut self.episodes))
    }

    fn update(&mut self, player: PlayerId, name: &str, change: impl FnOnce(&mut PlayerCounters)) {
        let counters = self.players.entry(player).or_insert_with(|| PlayerCounters {
            name: name.to_owned(),
            minutes: Vec::new(),
            agreements: Vec::new(),
        });
        let before = counters.rows();
        change(counters);
        self.player_rows += counters.rows() - before;
    }
}

impl PlayerCounters {
    fn rows(&self) -> usize {
        self.minutes.len() + self.agreements.len()
    }

    fn minute(&mut self, time: Time) -> &mut Counts {
        let minute = time.floor_to_minute();
        let place = self.minutes.binary_search_by_key(&minute, |(minute, _)| *minute);
        let index = place.unwrap_or_else(|index| {
            self.minutes.insert(index, (minute, Counts::default()));
            index
        });
        &mut self.minutes[index].1
    }

    fn count_verdict(&mut self, time: Time, judgement: &Judgement) {
        let counts = self.minute(time);
        let played_ns = (f64::from(judgement.played) * 1e9).round() as i64;
        counts.played_ns = counts.played_ns.saturating_add(played_ns);
        match judgement.verdict {
            Verdict::Clean => counts.clean += 1,
            Verdict::Desync(_) => counts.desync += 1,
            Verdict::Violation(_) => counts.violation += 1,
            Verdict::Unverified(reason) => *counts.unverified.entry(reason).or_default() += 1,
        }
        // Only a move that was checked and passed speaks for the level.
        if let (Verdict::Clean | Verdict::Desync(_), Some(location)) =
            (judgement.verdict, judgement.location)
        {
            counts.trail.visit(Cell::at(location));
            // A claim that the server corrected is not where its pawn stood.
            if judgement.verdict == Verdict::Clean
                && judgement.agreement.is_some_and(|it| it.is_off_level)
            {
                counts.off_level.visit(Cell::at(location));
            }
        }
    }

    fn count_agreement(&mut self, player: &PlayerState, judgement: &Judgement) {
        let Some(agreement) = judgement.agreement else { return };
        let (mode, PlayerState { name, profile, .. }) = (agreement.mode, player);
        let rows = &mut self.agreements;
        let index = rows.iter().position(|row| row.mode == mode && row.profile == *profile);
        let index = index.unwrap_or_else(|| {
            let (player, profile) = (name.clone(), profile.clone());
            rows.push(AgreementRow { player, profile, mode, counts: AgreementCounts::default() });
            rows.len() - 1
        });
        rows[index].counts.add(&agreement);
    }
}
