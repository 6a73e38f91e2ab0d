//! Plays a recording's batches as the service took them.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use surefoot_audit::parts::counted;
use surefoot_formats::{
    Action, Event, ImportOptions, LevelFormat, Record, Recording, builtin_profile, decode_event,
    parse_level, parse_profile,
};
use surefoot_judge::{Effects, Profile, WorldEvent};
use surefoot_proto::v1::{MatchStart, MoveBatch};
use surefoot_runner::{EventError, Slots};

use super::LoadedLevel;
use super::playback::{ReplayEvent, Visit};
use super::players::PlayerIndex;
use crate::cli::terminal;

pub(super) struct Recorded {
    name: String,
    records: Recording<Box<dyn Read>>,
    /// In the binary form.
    level: Option<Vec<u8>>,
    first: MoveBatch,
    start: MatchStart,
    profiles: Profiles,
    players: PlayerIndex,
    /// The number of the player in each slot.
    slots: Slots<usize>,
    /// How many batches have been skipped over, and the first of them.
    missing: Option<(u64, u64)>,
}

impl Recorded {
    /// Reads up to the first batch. `chosen` takes the place of every profile.
    pub(super) fn open(
        records: Recording<Box<dyn Read>>,
        name: &str,
        chosen: Option<Arc<Profile>>,
    ) -> anyhow::Result<Self> {
        let (level, first, start, players, slots, missing) = Default::default();
        let (name, profiles) = (name.to_owned(), Profiles { chosen, ..Profiles::default() });
        let mut it = Self { name, records, level, first, start, profiles, players, slots, missing };
        let first = it.next_batch()?;
        let name = &it.name;
        it.first = first.with_context(|| {
            format!("{name}: the recording holds no batch; record a match that has begun")
        })?;
        match it.first.start.take() {
            Some(start) => it.start = start,
            None => ensure!(
                it.profiles.chosen.is_some(),
                "{name}: the recording begins at batch {}, and lacks the match's start; join it \
                 to the end of the file that has batch 1, or give --profile",
                it.first.sequence
            ),
        }
        Ok(it)
    }

    /// Leaves every other class its own profile.
    pub(super) fn replace_only(&mut self, class: &str) {
        self.profiles.chosen_for = Some(class.to_owned());
    }

    pub(super) fn effects(&self) -> Effects {
        if self.start.reports_all_effects { Effects::Reported } else { Effects::Unreported }
    }

    pub(super) fn take_level(&mut self) -> anyhow::Result<Option<LoadedLevel>> {
        let Some(encoded) = self.level.take() else {
            terminal::warn(format_args!(
                "{}: the recording carries no level; give one with --level",
                self.name
            ));
            return Ok(None);
        };
        let _spinner = terminal::spinner("Reading the level");
        let load = || {
            let read = parse_level(&encoded, LevelFormat::NativeBinary, &ImportOptions::default());
            anyhow::Ok(LoadedLevel::new(read?)?)
        };
        load().map(Some).with_context(|| format!("{}: its level", self.name))
    }

    pub(super) fn play(mut self, mut visit: impl Visit) -> anyhow::Result<Vec<String>> {
        let (mut next, mut sequence) = (Some(std::mem::take(&mut self.first)), 0);
        let mut has_ended = false;
        while let Some(batch) = next {
            let skipped = batch.sequence - sequence - 1;
            if skipped > 0 {
                self.missing.get_or_insert((0, sequence + 1)).0 += skipped;
                visit(ReplayEvent::World(&WorldEvent::DataDropped))?;
            }
            (sequence, has_ended) = (batch.sequence, batch.last);
            for (index, sent) in batch.events.into_iter().enumerate() {
                let event = decode_event(sent).map_err(anyhow::Error::from);
                let played = event.and_then(|event| self.event(&event, &mut visit));
                played
                    .with_context(|| format!("{}: batch {sequence}, events[{index}]", self.name))?;
            }
            // The service takes nothing after a match's last batch.
            next = self.next_batch()?.filter(|_| !has_ended);
        }

        let mut warnings = self.records.warnings();
        if warnings.is_empty() && !has_ended {
            warnings
                .push(format!("the recording stops at batch {sequence}, before the match ends"));
        }
        warnings.extend(self.missing.map(|(batches, first)| {
            format!(
                "it lacks {}, starting at batch {first}; joins and server effects may be lost \
                 with them, so what follows can differ from the service's verdicts",
                counted(batches, "batch number")
            )
        }));
        Ok(warnings)
    }

    fn next_batch(&mut self) -> anyhow::Result<Option<MoveBatch>> {
        for record in &mut self.records {
            match record? {
                Record::Batch(batch) => return Ok(Some(batch)),
                Record::Level(encoded) => self.level = Some(encoded),
                Record::Profile { name, text } => self.profiles.add(name, &text),
                _ => {}
            }
        }
        Ok(None)
    }

    fn event(&mut self, event: &Event, visit: &mut impl Visit) -> anyhow::Result<()> {
        let slot = event.slot;
        match &event.action {
            Action::Move(bare, custom) => {
                let number = self.number_in(slot, visit)?;
                Action::with_custom(bare, custom, |whole| visit(ReplayEvent::Move(number, whole)))
            }
            Action::Join { player, profile } => self.join(slot, player, profile.as_deref(), visit),
            Action::Leave => {
                self.number_in(slot, visit)?;
                self.leave(slot, visit)
            }
            Action::Server(effect) => {
                let number = self.number_in(slot, visit)?;
                visit(ReplayEvent::Server(number, effect))
            }
            Action::World(change) => visit(ReplayEvent::World(change)),
            _ => Err(EventError::UnknownKind.into()),
        }
    }

    /// A player whose join is among the missing batches is named after their slot.
    fn number_in(&mut self, slot: u32, visit: &mut impl Visit) -> anyhow::Result<usize> {
        if self.missing.is_some() && self.slots.get(slot).is_err() {
            self.join(slot, &format!("slot {slot}"), None, visit)?;
        }
        Ok(*self.slots.get(slot)?)
    }

    fn leave(&mut self, slot: u32, visit: &mut impl Visit) -> anyhow::Result<()> {
        visit(ReplayEvent::Leave(self.slots.unbind(slot)?))
    }

    fn join(
        &mut self,
        slot: u32,
        player: &str,
        class: Option<&str>,
        visit: &mut impl Visit,
    ) -> anyhow::Result<()> {
        let number = self.players.number(player);
        while let Err(conflict) = self.slots.bind(slot, player, || number) {
            match conflict {
                // The leave may be among the missing batches.
                EventError::SlotTaken(held, _) | EventError::InAnotherSlot(_, held)
                    if self.missing.is_some() =>
                {
                    self.leave(held, visit)?;
                }
                _ => return Err(conflict.into()),
            }
        }
        let usual = if self.start.profile.is_empty() { "stock" } else { &self.start.profile };
        let class = class.unwrap_or(usual);
        let profile = &self.profiles.get(class)?;
        visit(ReplayEvent::Join { number, player, class: Some(class), profile })
    }
}

#[derive(Default)]
struct Profiles {
    chosen: Option<Arc<Profile>>,
    /// The only class that `chosen` is for.
    chosen_for: Option<String>,
    /// One that cannot be read is an error only if it is needed.
    recorded: HashMap<String, Result<Arc<Profile>, surefoot_formats::FormatError>>,
}

impl Profiles {
    fn add(&mut self, name: String, text: &str) {
        self.recorded.insert(name, parse_profile(text).map(Arc::new));
    }

    fn get(&self, name: &str) -> anyhow::Result<Arc<Profile>> {
        let is_replaced = self.chosen_for.as_deref().is_none_or(|class| class == name);
        match (self.chosen.as_ref().filter(|_| is_replaced), self.recorded.get(name)) {
            (Some(profile), _) | (None, Some(Ok(profile))) => Ok(profile.clone()),
            (None, Some(Err(error))) => {
                bail!("its profile {name:?}: {error}; --profile takes its place")
            }
            (None, None) => builtin_profile(name).map(Arc::new).ok_or_else(|| {
                anyhow!("the recording does not carry the profile {name:?}; give it with --profile")
            }),
        }
    }
}
