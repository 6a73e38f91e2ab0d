//! Honest play that Surefoot has accused before, in recordings of a few seconds each.

use surefoot_evaluation::{describe, recordings};
use surefoot_samples::fixture;

#[test]
fn no_false_accusation_from_before_the_first_release_is_made_again() {
    assert_all_innocent("false-accusations");
}

#[test]
fn no_later_false_accusation_is_made_again() {
    assert_all_innocent("later-accusations");
}

fn assert_all_innocent(folder: &str) {
    let (folder, levels) = (fixture(folder), surefoot_samples::levels().unwrap());

    let played = recordings::play(&folder, &levels).unwrap();

    let accusations = Vec::from_iter(played.iter().flat_map(|(file, referee)| {
        referee.incidents.values().map(move |it| format!("{file}: {}", describe(it)))
    }));
    assert!(!played.is_empty() && accusations.is_empty(), "{accusations:#?}");
    // Without the sample data there is only the arena.
    assert!(levels.len() == 1 || played.len() == folder.read_dir().unwrap().count());
}
