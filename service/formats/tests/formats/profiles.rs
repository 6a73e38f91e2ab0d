//! Profiles.

use surefoot_formats::{
    BUILTIN_PROFILES, canonical_profile, load_profile, parse_profile, profile_hash,
};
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
fn values_may_be_copied_from_unreals_source_and_ini_files() {
    let in_cpp = "Hero, as tuned in May\n\n[Movement]\n\tMaxWalkSpeed = 500.f; // cm/s\n\
                  AirControl = .35F;\nbCanCrouch = TRUE;\n[abilities.wall_run]\nflag = 0X20";
    let in_ini = "; Mass=7\r\n[Movement]\r\nMaxWalkSpeed=500.000000\r\nAirControl=0.350000 ; low\r\n\
                  bCanCrouch=True\r\n[Abilities.WallRun]\r\nFlag=32\r\nLaw=FixedSpeed\r\n";
    for typed in [in_cpp, in_ini, &HERO.replace("0.35", "0,35").replace("500.0", "500,0")] {
        assert_eq!(canonical(typed), HERO, "{typed}");
    }

    let structs = "[Movement]\nRotationRate=(Pitch=0.000000,Yaw=540.000000,Roll=-1.f)\n\
                   PlaneConstraintNormal=(X=0.000000,Y=1.000000,Z=0.000000)";
    let as_kept = "[movement]\nrotation_rate_yaw = 540\nrotation_rate_roll = -1\n\
                   plane_constraint_normal = [0, 1, 0]";
    assert_eq!(canonical(structs), canonical(as_kept));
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
        ("[movement]\nmax_acceleration = 2,048", "a decimal mark or a thousands separator"),
        ("[movement]\nair_control = 0,35\nmass = 1.500", "line 3: \"1.500\" has '.' where earlier"),
        ("[movement]\nMaxWalkSpeed = 500 cm/s", "line 2: \"500 cm/s\" is not a number"),
        ("[movement]\nMass = 5.f; AirControl = 1.f;", "line 2: \"5.f; aircontrol"),
        ("[movement]\nmass = 1;5", "line 2: \"1;5\" is not a number"),
        ("max_walk_speed 500\n[movement]", "line 1: not valid TOML"),
        ("movement:\n  max_walk_speed: 500", "line 1: not valid TOML"),
        (&format!("a = {}", "[".repeat(100_000)), "line 1: not valid TOML"),
        ("[abilities.wall_run]\nlaw = \"magic\"", "fixed_speed"),
        ("movement = 5", "it must be a table"),
        ("version = 2\n[flying]", "line 1: this Surefoot reads version 1, not 2"),
    ] {
        assert_says(parse_profile(text), message);
    }
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    let page =
        |name| std::fs::read_to_string(format!("{}/../../docs/{name}", env!("CARGO_MANIFEST_DIR")));
    let (Ok(profiles), Ok(abilities)) = (page("profiles.md"), page("abilities.md")) else {
        return say_skipped("docs/");
    };
    let mut listed = String::new();
    let lines = [&profiles, &abilities].map(|page| {
        page.lines()
            .skip_while(|line| !line.starts_with("## `["))
            .take_while(|line| *line != "## Envelopes")
    });
    for line in lines.into_iter().flatten().filter(|line| !line.starts_with("| `grant` | None |")) {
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
    defaults.abilities = Settings::parkour().abilities;
    assert_eq!(toml::from_str::<Settings>(&listed).unwrap(), defaults);
    for line in toml::to_string(&defaults)
        .unwrap()
        .lines()
        .filter(|line| !["[switches]", "[envelopes]"].contains(line))
    {
        let key = line.split(' ').next().unwrap();
        assert!(listed.contains(key), "the manual lacks {key}");
    }
}

#[test]
fn switches_are_read_as_people_spell_them_and_written_back_whole() {
    let typed = "[Switches.Prone]\ndata = \"stance\"\nequals = 2\n[Switches.Prone.Movement]\nMaxWalkSpeed = 600\n\
                 PlaneConstraintNormal = [0, 1, 0]";
    let profile = parse_profile(typed).unwrap();
    assert_eq!(profile.settings().switches["Prone"].movement.max_walk_speed, Some(600.0));
    assert_eq!(parse_profile(&canonical(typed)).unwrap().settings(), profile.settings());

    assert_says(
        parse_profile("[switches.aim]\nflag = 4\nmax_walk_speed = 1"),
        "line 3: unknown key \"max_walk_speed\" in [switches.aim]; it belongs under [switches.aim.movement]",
    );
    assert_says(
        parse_profile("[switches.aim]\nflag = 4\n[switches.aim.movement]\nmass = 0"),
        "line 4: switches.aim.movement.mass is 0",
    );
}

#[test]
fn the_built_in_profiles_survive_being_written() {
    for name in BUILTIN_PROFILES {
        let profile = load_profile(name.as_ref()).unwrap();
        assert_eq!(
            parse_profile(&canonical_profile(&profile).unwrap()).unwrap().settings(),
            profile.settings()
        );
    }
}

#[test]
fn the_editors_slope_angle_and_rotation_rate_are_read() {
    let as_shown = "[movement]\nWalkableFloorAngle = 60\nRotationRate = { Pitch = 10, Yaw = 540 }";
    let as_kept =
        "[movement]\nwalkable_floor_z = 0.5\nrotation_rate_pitch = 10\nrotation_rate_yaw = 540";
    assert_eq!(canonical(as_shown), canonical(as_kept));
    assert_says(parse_profile("[movement]\nwalkable_floor_angle = 95"), "between 0 and 90");
    assert_says(parse_profile("[movement]\nrotation_rate = [0, 540, 0]"), "must name its axes");
    assert_says(
        parse_profile(&format!("{as_kept}\nwalkable_floor_angle = 5")),
        "is also set on line",
    );
}

#[test]
fn rules_and_envelopes_are_read_and_written_back_whole() {
    let typed = "[rules]\nstate = \"Shadow\"\n[rules.speed]\nahead = 80\n\
                 [envelopes.jet]\ncustom_mode = 7\nentry_modes = [\"falling\", \"custom:1\"]\n[envelopes.plain]";
    let profile = parse_profile(typed).unwrap();
    assert_eq!(
        (profile.settings().rules.speed.ahead, profile.settings().envelopes.len()),
        (80.0, 2)
    );
    assert_eq!(parse_profile(&canonical(typed)).unwrap().settings(), profile.settings());
    // A profile's hash must not change because a release has added tables.
    assert_eq!(canonical("[rules.speed]\nahead = 40"), "version = 1\n");
    for text in ["[rules]\nstate = \"shadow\"\n", "[rules.handling]\nstate = \"off\"\n"] {
        assert_eq!(canonical(text), format!("version = 1\n\n{text}"));
    }

    assert_says(parse_profile("[rules.sped]"), r#"the nearest is "speed""#);
    assert_says(parse_profile("[rules.clock]\nlead = 0"), "line 2: rules.clock.lead is 0");
    assert_says(
        parse_profile("[envelopes.a]\nmax_speed = -1"),
        "line 2: envelopes.a.max_speed is -1",
    );
    assert_says(parse_profile("[envelopes.a]\n[envelopes.b]"), "other than that of a");
    assert_says(parse_profile("[envelopes.a]\nentry_modes = [\"runing\"]"), "runing");
}

#[test]
fn a_title_is_skipped_but_a_setting_without_its_equals_sign_is_not() {
    for title in ["Mass Effect profile", "Scout [v2]", "Scout, build 12", "Jump tuning: 3 May"] {
        assert_eq!(canonical(&format!("{title}\n{HERO}")), HERO, "{title}");
    }
    for setting in [
        "MaxWalkSpeed;300",
        "MaxWalkSpeed,300",
        "Max Walk Speed\t300",
        "MaxWalkSped 300",
        "WalkableFloorAngle 50",
        "movement.max_walk_speed 300",
        "bCanCrouch: true",
        "Mass 80",
    ] {
        assert_says(parse_profile(&format!("{setting}\n[movement]\n")), "line 1: not valid TOML");
    }
}

#[test]
fn what_is_pasted_from_unreal_and_cannot_be_read_gets_a_remedy() {
    for (pasted, remedy) in [
        ("[/Script/Engine.CharacterMovementComponent]", "head these settings [movement]"),
        ("GetCharacterMovement()->MaxWalkSpeed = 300.f;", "leave out the ->"),
        ("RotationRate = FRotator(0, 540, 0);", "(Pitch=0,Yaw=540,Roll=0)"),
    ] {
        assert_says(parse_profile(&format!("[movement]\n{pasted}\n")), remedy);
    }
}
