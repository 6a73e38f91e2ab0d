use std::fs;
use std::path::Path;

use proptest::prelude::*;
use surefoot_formats::{FormatError, Record, Recording, RecordingWriter, decode_level};
use surefoot_proto::v1::{self as wire, MoveBatch, event::Kind};

use crate::assert_says;

/// Written byte by byte from the documented layout, with an unknown record and a resent batch.
const VERSION_1: &[u8] = include_bytes!("final-v1.sfrec");
const HEADER: &[u8] = b"\x89SFREC\r\n\x01\0\0\0";

fn read(bytes: &[u8]) -> Result<(Vec<Record>, Vec<String>), FormatError> {
    let mut recording = Recording::new(bytes, Path::new("match.sfrec"));
    Ok((recording.by_ref().collect::<Result<_, _>>()?, recording.warnings()))
}

fn batch(sequence: u64) -> MoveBatch {
    MoveBatch { match_id: "final".into(), sequence, ..Default::default() }
}

#[test]
fn a_recording_of_version_1_still_opens() {
    let (records, warnings) = read(VERSION_1).unwrap();

    let [Record::Level(level), profile, Record::Batch(first), Record::Batch(second)] = &records[..]
    else {
        panic!("{records:?}");
    };
    assert_eq!(decode_level(level), decode_level(include_bytes!("harbour-v1.sflevel")));
    let text = "[movement]\nmax_walk_speed = 500\n".to_owned();
    assert_eq!(*profile, Record::Profile { name: "scout".into(), text });
    assert_eq!(first.start.as_ref().unwrap().profile, "scout");
    let sent = wire::Move { timestamp: 0.25, ..Default::default() };
    assert_eq!((second.events[0].slot, &second.events[0].kind), (7, &Some(Kind::Move(sent))));
    assert!(second.last && warnings.is_empty());
}

#[test]
fn a_file_cut_anywhere_is_read_up_to_the_cut_and_can_be_carried_on() {
    let (whole, _) = read(VERSION_1).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.sfrec");
    let mut silent_cuts = 0;
    for length in 0..VERSION_1.len() {
        let (records, warnings) = read(&VERSION_1[..length]).unwrap();
        assert!(whole.starts_with(&records));
        silent_cuts += usize::from(warnings.is_empty());

        fs::write(&path, &VERSION_1[..length]).unwrap();
        let mut writer = RecordingWriter::append(&path).unwrap();
        for record in &whole {
            match record {
                Record::Level(level) => writer.level(level).unwrap(),
                Record::Profile { name, text } => writer.profile(name, text).unwrap(),
                Record::Batch(batch) => writer.batch(batch).unwrap(),
                other => panic!("{other:?}"),
            }
        }
        assert_eq!(read(&fs::read(&path).unwrap()).unwrap(), (whole.clone(), vec![]));
        assert!(fs::metadata(&path).unwrap().len() <= VERSION_1.len() as u64);
    }
    // Before the header, and before each of the six records.
    assert_eq!(silent_cuts, 7);
}

#[test]
fn zeros_left_by_a_power_cut_are_a_cut_and_joined_files_are_one() {
    let whole = read(VERSION_1).unwrap();

    let (records, warnings) = read(&[VERSION_1, &[0; 4096]].concat()).unwrap();
    assert_eq!(records, whole.0);
    assert!(warnings[0].contains("up to batch 2"), "{warnings:?}");
    assert_eq!(read(&VERSION_1.repeat(2)).unwrap(), whole);
}

#[test]
fn damage_is_refused_with_its_place() {
    let after_header = |bytes: &[u8]| read(&[HEADER, bytes].concat());

    assert_says(read(b"timestamp,x\n"), "match.sfrec: this is not a Surefoot recording");
    assert_says(read(b"\x89SFREC\r\n\x02\0\0\0"), "version 1, not 2; upgrade it");
    assert_says(after_header(b"BTCH\xff\xff\xff\xff"), "byte 12: a batch has 4294967295 bytes");
    assert_says(after_header(b"BTCH\x01\0\0\0\xff"), "byte 12: a batch is not a surefoot.v1");
    assert_says(after_header(b"PROF\x04\0\0\0\x09\0\0\0"), "a profile is not a name and a text");
    assert_says(after_header(b"\0\0\0\0\0\0\0\0BTCH"), "byte 12: no record starts here");
    let crowded = [b"BTCH\x40\x9c\0\0".to_vec(), b"\x22\0".repeat(20_000)].concat();
    assert_says(after_header(&crowded), "a batch has 20000 events");
}

#[test]
fn the_writer_spoils_no_other_file_and_mixes_no_matches() {
    let folder = tempfile::tempdir().unwrap();
    let (notes, path) = (folder.path().join("notes"), folder.path().join("match.sfrec"));
    fs::write(&notes, "mine").unwrap();
    assert_says(RecordingWriter::append(&notes), "not a Surefoot recording");
    assert_eq!(fs::read(&notes).unwrap(), b"mine");

    let mut writer = RecordingWriter::append(&path).unwrap();
    writer.batch(&batch(1)).unwrap();
    assert_says(writer.batch(&MoveBatch { match_id: "semi".into(), ..batch(2) }), "one match");
    writer.batch(&batch(2)).unwrap();

    let records: Result<Vec<_>, _> = Recording::open(&path).unwrap().collect();
    assert_eq!(records.unwrap(), [Record::Batch(batch(1)), Record::Batch(batch(2))]);
}

proptest! {
    #[test]
    fn a_changed_byte_gives_records_or_an_error_that_names_the_file(
        at in 0..VERSION_1.len(),
        byte: u8,
    ) {
        let mut bytes = VERSION_1.to_vec();
        bytes[at] = byte;
        match read(&bytes) {
            Ok((records, _)) => prop_assert!(records.len() <= 5),
            Err(error) => prop_assert!(error.to_string().starts_with("match.sfrec: ")),
        }
    }
}
