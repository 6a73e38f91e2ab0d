//! `surefoot simulate`, against values worked out from the engine's defaults.

use crate::desk::{Desk, Ran, STANDING};

const ON_THE_FLOOR: &str = "simulate --level floor.json --start=0,0,90.15 moves.csv";

/// A log of `moves` steps of 50 ms, all with the same other cells.
fn hold(columns: &str, cells: &str, moves: u32) -> String {
    let rows = (1..=moves).map(|step| format!("{},{cells}\n", f64::from(step) / 20.0));
    format!("timestamp,{columns}\n{}", rows.collect::<String>())
}

/// A column of the output.
fn column(ran: &Ran, name: &str) -> Vec<f64> {
    let mut rows = ran.stdout.lines().map(|line| line.split(','));
    let at = rows.next().unwrap().position(|header| header == name).unwrap();
    rows.map(|mut row| row.nth(at).unwrap().parse().unwrap()).collect()
}

#[track_caller]
fn assert_near(actual: &[f64], expected: &[f64]) {
    let near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(near && actual.len() == expected.len(), "{actual:?} is not {expected:?}");
}

#[test]
fn a_runner_gains_2048_cm_per_second_each_second_up_to_the_profiles_top_speed() {
    let desk = Desk::new();
    desk.write("moves.csv", hold("accel_x", "2048", 4));
    desk.write("slow.toml", "[movement]\nMaxWalkSpeed = 250");

    let ran = desk.run(&format!("{ON_THE_FLOOR} --profile slow.toml")).exits(0);

    assert!(ran.stdout.starts_with("timestamp,x,y,z,vx,vy,vz,mode\n0.05,5.12"), "{ran:?}");
    assert_near(&column(&ran, "vx"), &[102.4, 204.8, 250.0, 250.0]);
    assert_near(&column(&ran, "x"), &[5.12, 15.36, 27.86, 40.36]);
    assert_near(&column(&ran, "z"), &[STANDING; 4]);
}

#[test]
fn an_empty_profile_is_the_stock_one_with_a_warning() {
    let desk = Desk::new();
    desk.write("moves.csv", hold("accel_x", "2048", 10));
    desk.write("lost.toml", "");
    let ran = desk.run(&format!("{ON_THE_FLOOR} --profile lost.toml")).exits(0).tells("is empty");
    assert_eq!(ran.stdout, desk.run(ON_THE_FLOOR).stdout);
}

#[test]
fn a_wall_stops_a_runner_one_radius_away() {
    let desk = Desk::new();
    desk.write("moves.csv", hold("accel_x", "-2048", 40));
    let x = column(&desk.run(ON_THE_FLOOR).exits(0), "x")[39];
    assert!((0.0..0.2).contains(&(x - (-500.0 + 34.0))), "stopped at {x}");
}

#[test]
fn dt_overrides_both_the_timestamps_and_the_cap() {
    let desk = Desk::new();
    desk.write("moves.csv", "timestamp,dt\n0,0.25\n0,0.25\n2,\n");

    let ran = desk.run("simulate --level floor.json --start -9,0,5000 --mode falling moves.csv");

    let heights = [0.25, 0.5, 0.625].map(|seconds| 5000.0 - 980.0 / 2.0 * seconds * seconds);
    assert_near(&column(&ran, "z"), &heights);
    assert_eq!(ran.exits(0).prints(",falling\n").stderr, "");
}

#[test]
fn a_stale_timestamp_has_a_row_but_no_effect() {
    let desk = Desk::new();
    desk.write("moves.csv", "timestamp,accel_x\n0.05,2048\n0.05,2048\n0.1,2048\n");
    let ran =
        desk.run(ON_THE_FLOOR).exits(0).tells("moves.csv: line 3: the timestamp is not after");
    assert_near(&column(&ran, "x"), &[5.12, 5.12, 15.36]);
}

#[test]
fn a_number_that_is_not_finite_is_bad_input() {
    let desk = Desk::new();
    desk.write("moves.csv", hold("accel_y", "inf", 1));
    desk.run(ON_THE_FLOOR).exits(2).tells("moves.csv: line 2: column \"accel_y\"");
    for start in ["0,0,NaN", "0,0", "0,0,1e300"] {
        desk.run(&ON_THE_FLOOR.replace("0,0,90.15", start)).exits(2).tells("--start");
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let desk = Desk::new();
    desk.write("moves.csv", hold("accel_x", "0", 1000));
    assert_eq!(desk.run_unread(ON_THE_FLOOR).exits(0).stderr, "");
}

#[test]
fn an_ability_reads_its_custom_data_from_the_log_and_a_flier_keeps_its_height() {
    let desk = Desk::new();
    desk.write(
        "moves.csv",
        hold(
            "flags,custom.dash_direction_x,custom.dash_direction_y,custom.dash_direction_z",
            "0x40,0,-1,0",
            3,
        ),
    );
    let dashed = desk.run(&format!("{ON_THE_FLOOR} --profile parkour")).exits(0).prints("custom:3");
    assert_near(&column(&dashed, "y"), &[-75.0, -150.0, -225.0]);

    let flown =
        desk.run("simulate --level floor.json --start=0,0,500 --mode flying moves.csv").exits(0);
    assert_near(&column(&flown, "z"), &[500.0; 3]);
}
