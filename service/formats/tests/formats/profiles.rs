//! Profiles.

use surefoot_formats::{canonical_profile, load_profile, parse_profile, profile_hash};
use surefoot_sim::Settings;

use crate::{assert_says, say_skipped, utf16};

const HERO: &str = r#"version = 1

[abilities.wall_run]
flag = 32

[movement]
air_control = 0.35
can_crouch = true
max_walk_speed = 500.0
"#;

fn canonical(text: &str) -> String {
    canonical_profile(&parse_profile(text).unwrap()).unwrap()
}

#[test]
fn a_file_overrides_only_what_it_names() {
    let mut expected = Settings::default();
    expected.movement.air_control = 0.35;
    expected.movement.can_crouch = true;
    expected.movement.max_walk_speed = 500.0;
    expected.abilities.wall_run.get_or_insert_default().flag = 0x20;

    assert_eq!(parse_profile(HERO).unwrap().settings(), &expected);
    assert_eq!(parse_profile("").unwrap().settings(), &Settings::default());
}

#[test]
fn every_spelling_of_a_profile_has_one_canonical_text() {
    let as_in_unreal = "[Movement]\r\nMaxWalkSpeed = 500 # cm/s\r\nbCanCrouch = true\r\n\
                        AirControl\u{a0}= 0.35\r\nBrakingFrictionFactor = 2\r\n\
                        [Network]\r\nMAXPOSITIONERRORSQUARED = 3\r\n\
                        [Abilities.WallRun]\r\nflag = 0x20\r\nlaw = \"FixedSpeed\"\r\n";
    assert_eq!(canonical(as_in_unreal), HERO);
    assert_eq!(canonical(HERO), HERO);
    assert_eq!(canonical("[abilities.wall_run]"), "version = 1\n\n[abilities.wall_run]\n");
}

#[test]
fn the_stock_profile_keeps_its_hash() {
    assert_eq!(
        profile_hash(&canonical("")),
        "dbab12665d98aef021ba64953c61b0ed8a908cfb56a1c01e2fcb4b052b71a2a1"
    );
}

#[test]
fn a_profile_is_a_built_in_name_or_a_file_in_any_encoding() {
    let third_person = load_profile("third-person".as_ref()).unwrap();
    assert_eq!(third_person.settings(), &Settings::third_person());

    let file = tempfile::NamedTempFile::new().unwrap();
    let text = canonical_profile(&third_person).unwrap();
    std::fs::write(&file, utf16(&format!("\u{feff}{text}"))).unwrap();
    assert_eq!(load_profile(file.path()).unwrap().settings(), third_person.settings());
    assert_says(load_profile("stok".as_ref()), "stok: there is no such profile");
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (text, message) in [
        (
            "[movement]\nmax_wlak_speed = 1",
            r#"line 2: unknown key "max_wlak_speed" in [movement]; the nearest is "max_walk_speed""#,
        ),
        ("[abilities.walrun]", r#"the nearest is "wall_run""#),
        ("MaxWalkSpeed = 1", "it belongs under [movement]"),
        ("[movement]\nair_control = 1\nAirControl = 2", "is also set on line"),
        ("[movement]\n\nMaxWalkSpeed = -1", "line 3: movement.max_walk_speed is -1, but must be"),
        ("[movement]\nmax_walk_speed = nan", "line 2: movement.max_walk_speed is NaN"),
        (
            "[movement]\ncan_crouch = 1",
            "line 2: movement.can_crouch: found integer `1`, but it must be true or false",
        ),
        ("[movement]\nair_control = 0,35", "line 2: not valid TOML"),
        ("[abilities.wall_run]\nlaw = \"magic\"", "fixed_speed"),
        ("movement = 5", "it must be a table"),
        ("version = 2\n[flying]", "line 1: this Surefoot reads version 1, not 2"),
    ] {
        assert_says(parse_profile(text), message);
    }
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/profiles.md");
    let Ok(manual) = std::fs::read_to_string(manual) else {
        return say_skipped("docs/profiles.md");
    };
    let mut listed = String::new();
    for line in manual.lines().skip_while(|line| !line.starts_with("## `[")) {
        match line.replace('`', "").split('|').collect::<Vec<_>>()[..] {
            [heading] if heading.starts_with("## ") => listed += &heading[3..],
            [_, key, default, ..] if line.starts_with("| `") => {
                listed += &format!("{key}={}", default.replace("1/33", "0.030303031"));
            }
            _ => continue,
        }
        listed.push('\n');
    }

    let mut defaults = Settings::default();
    defaults.abilities.wall_run = Some(Default::default());
    assert_eq!(parse_profile(&listed).unwrap().settings(), &defaults);
    for line in toml::to_string(&defaults).unwrap().lines() {
        let key = line.split(' ').next().unwrap();
        assert!(listed.contains(key), "docs/profiles.md lacks {key}");
    }
}
