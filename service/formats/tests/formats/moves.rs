//! Move logs.

use surefoot_formats::{FormatError, LoggedMove, MoveLog};
use surefoot_judge::{CustomValue, MoveKind};
use surefoot_sim::{DVec3, Mode, ServerOutcome, Settings, WallRunSettings};

use crate::{assert_says, utf16};

const LOG: &str = "\
timestamp,player,accel_x,flags,x,y,z,mode
0.25,zoë,2048,0x11,1.5,-2,90.15,walking
0.5,bob,,,,,,
";

fn read<T>(log: &[u8], pick: impl Fn(LoggedMove<'_>) -> T) -> Result<Vec<T>, FormatError> {
    let mut picked = Vec::new();
    MoveLog::new("moves.csv", log).for_each(&Settings::default(), |row| {
        picked.push(pick(row));
        Ok::<_, FormatError>(())
    })?;
    Ok(picked)
}

fn moves(log: impl AsRef<[u8]>) -> Result<Vec<String>, FormatError> {
    read(log.as_ref(), |row| format!("{:?} {:?}", row.player, row.client_move))
}

#[test]
fn every_column_reaches_the_move() {
    let log = "mode,z,y,x,pitch,yaw,kind,flags,accel_z,accel_y,accel_x,dt,server_time,player,\
               timestamp,custom.Wall_Normal_x,custom.wall_normal_y,custom.wall_normal_z,custom.on\n\
               custom:1,9,8,7,-10,90,pending,17,3,2,1,0.05,1000.125,a,0.1,0,-1,0,true\n";
    let mut settings = Settings::default();
    settings.abilities.wall_run.insert(WallRunSettings::default()).normal_data =
        "WallNormal".into();

    let warnings = MoveLog::new("log", log.as_bytes()).for_each(&settings, |row| {
        let logged = row.client_move;
        assert_eq!((row.line, row.player, logged.kind), (2, Some("a"), MoveKind::Pending));
        assert_eq!((logged.timestamp, logged.delta_time), (0.1, Some(0.05)));
        assert_eq!(logged.server_time, Some(1000.125));
        assert_eq!((logged.input.acceleration, logged.input.flags), (DVec3::new(1., 2., 3.), 17));
        assert_eq!((logged.input.yaw, logged.input.pitch), (Some(90.0), Some(-10.0)));
        assert_eq!(logged.location, Some(DVec3::new(7.0, 8.0, 9.0)));
        assert_eq!(logged.mode, Some(Mode::Custom(1)));
        let custom: Vec<_> = logged.custom.iter().map(|data| (data.name, data.value)).collect();
        let normal = CustomValue::Vector(DVec3::NEG_Y);
        assert_eq!(custom, [("WallNormal", normal), ("on", CustomValue::Number(1.0))]);
        Ok::<_, FormatError>(())
    });
    assert_eq!(warnings, Ok(vec![]));
}

const OUTCOME_HEADER: &str = "timestamp,outcome_x,outcome_y,outcome_z,outcome_vx,outcome_vy,\
                              outcome_vz,outcome_mode,outcome_corrected,outcome_adopted\n";

#[test]
fn an_outcome_is_read_where_the_row_has_one() {
    let csv = format!(
        "{OUTCOME_HEADER}0.1,1.5,2,3,4,5,6,falling,TRUE,0\n0.2,1.5,2,3,4,5,6,3,,1.0\n\
         0.3,1.5,2,3,4,5,6,falling,,\n0.4,,,,,,,,,\n0.5,,,,,,,,false,false\n"
    );
    let outcome = |corrected, adopted| {
        let (location, velocity) = (DVec3::new(1.5, 2.0, 3.0), DVec3::new(4.0, 5.0, 6.0));
        let mut outcome = ServerOutcome::new(location, velocity, Mode::Falling);
        (outcome.corrected, outcome.adopted) = (corrected, adopted);
        Some(outcome)
    };
    let expected =
        [outcome(true, Some(false)), outcome(false, Some(true)), outcome(false, None), None, None];
    let outcomes = |log: &str| read(log.as_bytes(), |row| row.client_move.outcome).unwrap();
    assert_eq!(outcomes(&csv), expected);
    assert_eq!(outcomes(&csv.replace(',', ";").replace('.', ",")), expected);
    assert_eq!(outcomes(&csv.replace("outcome_", "Outcome.")), expected);

    let json = r#"{"timestamp": 0.1, "outcome_x": 1.5, "outcome_y": 2, "outcome_z": 3, "outcome_vx": 4, "outcome_vy": 5, "outcome_vz": 6, "outcome_mode": 3, "outcome_corrected": true, "outcome_adopted": false}"#;
    assert_eq!(outcomes(json), expected[..1]);
    // It is one letter short of outcome_x, and was ignored before logs had outcomes.
    assert_eq!(outcomes("timestamp,outcome\n0.1,won\n"), [None]);
}

#[test]
fn an_outcome_that_no_server_could_have_had_is_refused() {
    for (row, message) in [
        ("1,2,3,,,,walking,,", "line 2: the outcome lacks outcome_vx, outcome_vy and outcome_vz"),
        ("1,2,3,0,0,0,,,", "the outcome lacks outcome_mode"),
        (",,,,,,,true,", "the outcome lacks outcome_x"),
        (",,,,,,,,true", "the outcome lacks outcome_x"),
        ("1,,3,0,0,0,1,,", r#"column "outcome_y": the outcome's location has no y"#),
        ("1,2,NaN,0,0,0,1,,", r#"column "outcome_z": the outcome's location cannot be NaN"#),
        ("1,2,3,1e11,0,0,1,,", r#"column "outcome_vx": the outcome's velocity cannot be"#),
        ("1,2,3,0,0,0,7,,", r#"column "outcome_mode": "7" is not a movement mode"#),
        ("1,2,3,0,0,0,1,2,", r#"column "outcome_corrected": "2" is not a boolean"#),
    ] {
        assert_says(moves(format!("{OUTCOME_HEADER}0.1,{row}\n")), message);
    }
    let misspelt = OUTCOME_HEADER.replace("adopted", "adoptd");
    assert_says(moves(misspelt + "0.1,,,,,,,,,\n"), r#"did you mean "outcome_adopted""#);
}

#[test]
fn a_log_reads_the_same_however_it_was_saved() {
    let (header, rows) = LOG.split_once('\n').unwrap();
    let json_lines = r#"{"timestamp": 0.25, "player": "zo\u00eb", "accel_x": 2048, "flags": "0x11", "x": 1.5, "y": -2, "z": 90.15, "mode": 1}

{"Player": "bob", "timestamp": "0.5", "x": null, "ping": {"ms": 30}}"#;
    let forms: [(&str, Vec<u8>); _] = [
        ("BOM", format!("\u{feff}{LOG}").into()),
        ("UTF-16", utf16(&format!("\u{feff}{LOG}"))),
        ("UTF-16 with no BOM", utf16(LOG)),
        ("Windows-1252", LOG.chars().map(|c| c as u8).collect()),
        ("CRLF", LOG.replace('\n', "\r\n").into()),
        ("CR", LOG.replace('\n', "\r").into()),
        ("no last line end", LOG.trim_end().into()),
        ("tabs", LOG.replace(',', "\t").into()),
        ("decimal commas", LOG.replace(',', ";").replace('.', ",").into()),
        ("capitals", format!("{}\n{}", header.to_uppercase(), rows.replace("wal", "WAL")).into()),
        ("spaces", LOG.replace(',', " , ").replace("bob", "\"bob\"").into()),
        ("empty rows", LOG.replace('\n', "\n\n,,,\n").into()),
        ("title", format!("Match 7, second half\n\n{LOG}").into()),
        ("title in braces", format!("{{EU}} final\n[18:00] map {{7}}\n{LOG}").into()),
        (
            "padded title",
            format!("Timestamp,2030-01-01{}\nMap,harbour\n{LOG}", ",".repeat(30)).into(),
        ),
        ("title with a timestamp", format!("Sorted by,timestamp\n\n{LOG}").into()),
        ("Excel's separator line", format!("sep=;\n{}", LOG.replace(',', ";")).into()),
        (
            "header in capitals",
            LOG.replace("0.5,", &format!("{}\n0.5,", header.to_uppercase())).into(),
        ),
        ("header again", LOG.replace("0.5,", &format!("{header}\n0.5,")).into()),
        ("extra column", LOG.replace('\n', ",\"a, \"\"b\"\"\"\n").into()),
        ("short row", LOG.replace(",,,,,,", "").into()),
        ("data frame", LOG.replace("0x11", "17.0").replace("walking", "1.0").into()),
        ("JSON Lines", json_lines.into()),
    ];
    let expected = moves(LOG).unwrap();
    assert_eq!(expected.len(), 2);
    for (form, log) in forms {
        assert_eq!(moves(log).as_ref(), Ok(&expected), "{form}");
    }
}

#[test]
fn thousands_separators_are_read_where_they_can_mean_nothing_else() {
    for cell in ["-1,234.5", "-1.234,5", "−1\u{a0}234,5", "-1'234.50"] {
        let log = format!("timestamp\tyaw\n1\t{cell}\n");
        assert_eq!(read(log.as_bytes(), |row| row.client_move.input.yaw), Ok(vec![Some(-1234.5)]));
    }
    for cell in ["1,23.4", "1.2.3", "12 5", "1,234,567"] {
        assert_says(moves(format!("timestamp\tyaw\n1\t{cell}\n")), "is not a number");
    }
}

#[test]
fn impossible_numbers_are_left_to_the_judge() {
    let csv = "timestamp,x,y,z\nNaN,-nan(ind),-inf,1e999\n";
    let json = r#"{"player": "\"NaN,", "timestamp": NaN, "x": nan, "y": -Infinity, "z": 1e999}"#;
    for log in [csv, json] {
        let read =
            read(log.as_bytes(), |row| (row.client_move.timestamp, row.client_move.location));
        assert_eq!(format!("{:?}", read.unwrap()), "[(NaN, Some(DVec3(NaN, -inf, inf)))]");
    }
}

#[test]
fn a_fault_is_named_with_its_place() {
    for (log, message) in [
        (
            "timestamp,x,y,z\r\n\r\n1,2,,4\r\n",
            r#"moves.csv: line 3: column "y": the location has no y"#,
        ),
        ("timestamp,x,y\n1,2,3\n", "line 2: the location has no z"),
        ("timestamp,yaw\n1,9\u{1b}0°\n", r#"column "yaw": "9\u{1b}0°" is not a number"#),
        ("timestamp,note\n1,\"a\nb\"\n,c\n", "line 4: the move has no \"timestamp\""),
        ("timestamp,flags\n1,256\n", "is not a byte"),
        ("timestamp,mode\n1,-1\n", "is not a movement mode"),
        ("timestamp,kind\n1,late\n", "use new, pending or old"),
        ("timestamp,acel_x\n1,2\n", "line 1: unknown column \"acel_x\"; did you mean \"accel_x\""),
        ("timestamp,yaw,Yaw\n1,2,3\n", "comes twice"),
        ("timestamp,yaw\n0,5,90\n", "line 2: the row has 3 cells, but the header has 2"),
        ("timestamp,yaw,pitch\n1,2,3\n2,9", "cut short"),
        ("timestamp,player\n1,\"a\n2,b\n", "line 2: a quote is never closed"),
        ("timestamp;accel_x\n0,5;2.048\n", "another decimal mark"),
        ("timestamp\taccel_x\n1\t2,048\n", "could be a decimal mark or a thousands separator"),
        ("time,x\n1,2\n", "no header with a \"timestamp\" column"),
        ("timestamp\n", "no moves"),
        ("{\"timestamp\": 0,5}", "line 1: column 17: not valid JSON: a number has a decimal comma"),
        ("{'timestamp': 1}", "straight double quotes"),
        ("[{\"timestamp\": 1}]", "JSON array"),
        ("{\"timestamp\": 1}\n{\"timestamp\": 2", "line 2: column 15: the JSON stops"),
    ] {
        assert_says(moves(log), message);
    }
}

#[test]
fn an_endless_line_is_refused_in_bounded_memory() {
    let log = MoveLog::new("log", std::io::repeat(b'1'));
    assert_says(log.for_each(&Settings::default(), |_| Ok(())), "over 1 MiB");
}

proptest::proptest! {
    #[test]
    fn no_text_causes_a_panic_or_an_error_without_the_file(
        start in r#"(timestamp,x,y,z,mode,flags\n|timestamp;custom\.a_x\n|\{"timestamp":)"#,
        rest in r#"([0-9,;.\\"{}:#é\r\n -]|NaN|0x){0,40}"#,
    ) {
        if let Err(error) = moves(start + &rest) {
            proptest::prop_assert!(error.to_string().starts_with("moves.csv: "));
        }
    }
}

#[test]
fn a_player_whose_name_starts_like_a_comment_is_not_dropped() {
    let log = "player,timestamp,yaw\n# second half, overtime\n#1,0.1\nann,0.1,90\n";
    assert_eq!(moves(log).unwrap().len(), 2);
}

#[test]
fn json_without_quotes_is_named_as_such() {
    assert_says(moves("{timestamp:1}\n"), "key must be a string");
}
