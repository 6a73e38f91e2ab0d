//! Statistics and episodes that have not been committed yet.

use std::collections::BTreeMap;
use std::mem;

use surefoot_judge::{Judgement, Verdict};

use super::roster::{Occupant, Seat};
use crate::server::self_checks::Cell;
use crate::server::store::{AgreementCounts, AgreementRow, Counts, EpisodeRow, MinuteRow};
use crate::server::time::Time;

#[derive(Default)]
pub(super) struct Tally {
    /// One for each player who has been in the match since it was last brought into memory.
    sheets: Vec<Sheet>,
    by_player: BTreeMap<String, SheetId>,
    /// How many rows the sheets hold.
    sheet_rows: usize,
    episodes: Vec<EpisodeRow>,
}

/// Saves looking a player up for every move.
#[derive(Debug, Clone, Copy)]
pub(super) struct SheetId(usize);

/// One player's part.
#[derive(Default)]
struct Sheet {
    /// In order of time.
    minutes: Vec<(Time, Counts)>,
    /// One for each profile and mode, of which a player uses few between two commits.
    agreements: Vec<AgreementRow>,
}

impl Tally {
    pub(super) fn sheet_of(&mut self, player: &str) -> SheetId {
        *self.by_player.entry(player.to_owned()).or_insert_with(|| {
            self.sheets.push(Sheet::default());
            SheetId(self.sheets.len() - 1)
        })
    }

    /// Gives a player a row for the minute that holds `time`, even if they never move.
    pub(super) fn attend(&mut self, sheet: SheetId, time: Time) {
        self.update(sheet, |sheet| {
            sheet.minute(time);
        });
    }

    pub(super) fn count(&mut self, seat: &Seat, time: Time, judgement: &Judgement) {
        self.update(seat.sheet, |sheet| {
            sheet.count_verdict(time, judgement);
            sheet.count_agreement(&seat.occupant, judgement);
        });
    }

    pub(super) fn count_round_trip(&mut self, sheet: SheetId, time: Time, seconds: f32) {
        self.update(sheet, |sheet| {
            let counts = sheet.minute(time);
            counts.round_trip_us += (f64::from(seconds) * 1e6).round() as i64;
            counts.round_trips += 1;
        });
    }

    pub(super) fn add_episode(&mut self, episode: EpisodeRow) {
        let sheet = self.sheet_of(&episode.episode.player);
        self.attend(sheet, episode.ended_at);
        self.episodes.push(episode);
    }

    /// How many rows a commit would write.
    pub(super) fn rows(&self) -> usize {
        self.sheet_rows + self.episodes.len()
    }

    pub(super) fn take(&mut self) -> (Vec<MinuteRow>, Vec<AgreementRow>, Vec<EpisodeRow>) {
        let (mut minutes, mut agreements) = (Vec::new(), Vec::new());
        for (player, &SheetId(index)) in &self.by_player {
            let sheet = mem::take(&mut self.sheets[index]);
            let row = |(minute, counts)| MinuteRow { player: player.clone(), minute, counts };
            minutes.extend(sheet.minutes.into_iter().map(row));
            agreements.extend(sheet.agreements);
        }
        self.sheet_rows = 0;
        (minutes, agreements, mem::take(&mut self.episodes))
    }

    fn update(&mut self, SheetId(index): SheetId, change: impl FnOnce(&mut Sheet)) {
        let sheet = &mut self.sheets[index];
        let before = sheet.rows();
        change(sheet);
        self.sheet_rows += sheet.rows() - before;
    }
}

impl Sheet {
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
        }
    }

    fn count_agreement(&mut self, occupant: &Occupant, judgement: &Judgement) {
        let Some(agreement) = judgement.agreement else { return };
        let (mode, Occupant { player, profile, .. }) = (agreement.mode, occupant);
        let rows = &mut self.agreements;
        let index = rows.iter().position(|row| row.mode == mode && row.profile == *profile);
        let index = index.unwrap_or_else(|| {
            let (player, profile) = (player.clone(), profile.clone());
            rows.push(AgreementRow { player, profile, mode, counts: AgreementCounts::default() });
            rows.len() - 1
        });
        rows[index].counts.add(&agreement);
    }
}
