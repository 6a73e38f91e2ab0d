//! The promises of each reader. Whatever one accepts is then put to use, as the service would.

use std::io::Read;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use prost::Message;
use surefoot_formats::{
    Action, Axes, Event, FormatError, ImportOptions, LevelFormat, MoveLog, Record, Recording,
    canonical_profile, decode_event, decode_level, encode_level, parse_level, parse_profile,
};
use surefoot_judge::{ClientMove, Effects};
use surefoot_proto::v1::{self as wire, MoveBatch};
use surefoot_sim::{Input, Level, Mode, Surroundings};

use super::judging::{judge, yard};
use super::seeds::{self, ATHLETE};

const FILE_NAME: &str = "input";
/// In bytes. A message quotes only a piece of its input, and must fit in a gRPC trailer.
const LONGEST_MESSAGE: usize = 2_000;

pub(super) fn level(bytes: &[u8], format: LevelFormat) -> bool {
    let axes = (format == LevelFormat::Obj).then_some(Axes::YUpMetres);
    let source = match parse_level(bytes, format, &ImportOptions::new(axes, 1.0)) {
        Ok(imported) => imported.source,
        Err(error) => return refused(&error),
    };
    let Ok(level) = Level::new(&source) else { return false };

    let encoded = encode_level(&source).unwrap();
    let decoded = decode_level(&encoded).unwrap();
    // What nothing uses, such as a spare vertex, may be NaN, which equals nothing.
    let has_nan = source != source.clone();
    assert!(has_nan || decoded == source, "storing changed the level");
    assert!(encode_level(&decoded).unwrap() == encoded, "storing changed the level's hash");

    let bounds = level.bounds();
    assert!(bounds.min.is_finite() && bounds.max.is_finite(), "{bounds:?}");
    let (character, mut world) = (ATHLETE.character(), Surroundings::new(Arc::new(level)));
    for start in [bounds.min.midpoint(bounds.max), source.instances[0].transform.translation] {
        let mut state = character.spawn(&mut world, start, Mode::Walking);
        for _ in 0..2 {
            character.step(&mut world, &mut state, &Input::new([2e3, 5e2, 0.0].into(), 0), 0.1);
        }
        assert!(state.location.is_finite() && state.velocity.is_finite(), "{state:?}");
    }
    true
}

pub(super) fn profile(bytes: &[u8]) -> bool {
    static MATCH: LazyLock<Vec<Event>> =
        LazyLock::new(|| seeds::short_match().into_iter().filter_map(decoded).collect());

    let profile = match parse_profile(&String::from_utf8_lossy(bytes)) {
        Ok(profile) => profile,
        Err(error) => return refused(&error),
    };
    let canonical = canonical_profile(&profile).unwrap();
    let again = parse_profile(&canonical).unwrap_or_else(|error| panic!("{error}\n{canonical}"));
    assert_eq!(again.settings(), profile.settings());
    assert_eq!(canonical_profile(&again).unwrap(), canonical);

    judge(yard(Arc::new(profile)), &MATCH, MATCH.len() / 2);
    true
}

pub(super) fn move_log(bytes: &[u8]) -> bool {
    let whole = read_log(bytes);
    // Compared as text, because a logged number may be NaN.
    assert_eq!(format!("{whole:?}"), format!("{:?}", read_log(Trickle(bytes))));
    match whole {
        Ok(steps) => {
            assert!(steps.len() > 1, "a log with no moves was accepted");
            judge(yard(ATHLETE.clone()), &steps, steps.len() / 2);
            true
        }
        Err(error) => refused_by_name(&error),
    }
}

/// A log as the match of one player.
fn read_log(input: impl Read) -> Result<Vec<Event>, FormatError> {
    let mut steps =
        vec![Event::new(0, None, Action::Join { player: "logged".into(), profile: None })];
    let mut last_line = 0;
    MoveLog::new(FILE_NAME, input).for_each(ATHLETE.settings(), |row| {
        assert!(row.line > last_line, "line {} follows line {last_line}", row.line);
        last_line = row.line;
        let logged = row.client_move;
        let mut bare = ClientMove::default();
        (bare.timestamp, bare.kind, bare.input) = (logged.timestamp, logged.kind, logged.input);
        (bare.server_time, bare.delta_time) = (logged.server_time, logged.delta_time);
        (bare.location, bare.base, bare.outcome) = (logged.location, logged.base, logged.outcome);
        (bare.mode, bare.ground_mode) = (logged.mode, logged.ground_mode);
        let custom = logged.custom.iter().map(|data| (data.name.to_owned(), data.value));
        steps.push(Event::new(0, bare.server_time, Action::Move(bare, custom.collect())));
        Ok::<_, FormatError>(())
    })?;
    Ok(steps)
}

/// Gives one byte at a time, as a pipe may.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        Read::take(&mut self.0, 1).read(buffer)
    }
}

pub(super) fn recording(bytes: &[u8]) -> bool {
    let read = |bytes| Recording::new(bytes, Path::new(FILE_NAME)).collect::<Result<Vec<_>, _>>();
    let records = match read(bytes) {
        Ok(records) => records,
        Err(error) => return refused_by_name(&error),
    };
    let batches = Vec::from_iter(records.iter().filter_map(|record| match record {
        Record::Batch(batch) => Some(batch),
        _ => None,
    }));
    assert!(batches.is_sorted_by(|a, b| a.sequence < b.sequence && a.match_id == b.match_id));
    assert!(records.iter().filter(|record| matches!(record, Record::Level(_))).count() <= 1);

    let cut = read(&bytes[..bytes.len() * 2 / 3]).expect("a crash spoiled what came before it");
    assert_eq!(format!("{cut:?}"), format!("{:?}", &records[..cut.len()]));
    true
}

/// An event that is refused is left out, as if it had come in a batch of its own.
pub(super) fn batch(bytes: &[u8]) -> bool {
    let Ok(MoveBatch { start, sequence, events, .. }) = MoveBatch::decode(bytes) else {
        return false;
    };
    let (start, sent) = (start.unwrap_or_default(), events.len());
    let mut config = yard(ATHLETE.clone());
    config.level.take_if(|_| start.level.is_empty());
    if !start.reports_all_effects {
        config.effects = Effects::Unreported;
    }
    let steps: Vec<_> = events.into_iter().filter_map(decoded).collect();
    // The batch's number means nothing to a judge, so it chooses the place of the checkpoint.
    let moves = judge(config, &steps, sequence as usize % (steps.len() + 1));
    steps.len() == sent && moves > 0
}

fn decoded(event: wire::Event) -> Option<Event> {
    decode_event(event).inspect_err(|error| _ = refused(error)).ok()
}

/// Checks a refusal. Always false, for a check to return.
fn refused(error: &impl ToString) -> bool {
    let message = error.to_string();
    assert!((1..=LONGEST_MESSAGE).contains(&message.len()), "too long or empty: {message:?}");
    assert!(!message.contains(char::is_control), "unfit for a terminal: {message:?}");
    false
}

fn refused_by_name(error: &FormatError) -> bool {
    assert!(error.to_string().starts_with(FILE_NAME), "{error}");
    refused(error)
}
