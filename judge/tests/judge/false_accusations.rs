//! Honest play that Surefoot has accused before, in recordings of a few seconds each.

use std::fs;

use surefoot_samples::fixture;
use surefoot_sim::{DAffine3, DVec3, LevelSource};

use crate::recorded::Recorded;

/// Where a level is when its name ends in `-far-out`, in cm. Its game keeps positions in f32.
const FAR_OUT: DVec3 = DVec3::new(7e5, 1e5, 0.0);

/// `None` if the sample data is absent.
fn level_named(name: &str, levels: &[(&str, LevelSource)]) -> Option<LevelSource> {
    let (name, offset) =
        name.strip_suffix("-far-out").map_or((name, DVec3::ZERO), |it| (it, FAR_OUT));
    let Some((_, level)) = levels.iter().find(|it| it.0 == name) else {
        assert_eq!(levels.len(), 1, "{name} is not among the sample levels");
        return None;
    };
    let mut level = level.clone();
    for instance in &mut level.instances {
        instance.transform = DAffine3::from_translation(offset) * instance.transform;
    }
    Some(level)
}

#[test]
fn no_known_false_accusation_is_made_again() {
    let levels = surefoot_samples::levels().unwrap();
    let (mut played, mut accusations) = (0, Vec::new());

    for file in fs::read_dir(fixture("false-accusations")).unwrap().map(Result::unwrap) {
        let mut recorded = Recorded::open(&file.path());
        recorded.level =
            recorded.level.take().or_else(|| level_named(&recorded.start().level, &levels));
        if recorded.level.is_some() {
            played += 1;
            accusations.extend(recorded.incidents().iter().map(|it| {
                let (file, at) = (file.file_name(), it.location.unwrap_or_default());
                format!(
                    "{file:?}: {} {} from {} s at {at:.0}: {}",
                    it.player, it.rule, it.from, it.summary
                )
            }));
        }
    }

    accusations.sort();
    assert!(played > 0 && accusations.is_empty(), "of {played}:\n{}", accusations.join("\n"));
}
