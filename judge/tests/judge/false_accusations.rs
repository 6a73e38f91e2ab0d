//! Honest play that Surefoot has accused before, in recordings of a few seconds each.

use surefoot_evaluation::{describe, recordings};
use surefoot_samples::fixture;

#[test]
fn no_known_false_accusation_is_made_again() {
    let (folder, levels) = (fixture("false-accusations"), surefoot_samples::levels().unwrap());

    let played = recordings::play(&folder, &levels).unwrap();

    let accusations = Vec::from_iter(played.iter().flat_map(|(file, referee)| {
        referee.incidents.values().map(move |it| format!("{file}: {}", describe(it)))
    }));
    assert!(!played.is_empty() && accusations.is_empty(), "{accusations:#?}");
    // Without the sample data there is only the arena.
    assert!(levels.len() == 1 || played.len() == folder.read_dir().unwrap().count());
}
