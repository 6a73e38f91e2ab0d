//! `surefoot calibrate`. Run with `--nocapture`, these print the fitting errors that they measure.

mod envelopes;
mod formulas;
mod levels;
mod parameters;

use serde_json::Value;

use crate::desk::Desk;

/// A floor with no walls, whose top is at z = 0.
const PLAIN: &str = r#"{
  "shapes": {"floor": {"box": {"half_extent": [50000, 50000, 50]}}},
  "instances": [{"shape": "floor", "location": [0, 0, -50]}]
}"#;

fn desk_with(log: &str) -> Desk {
    let desk = Desk::new();
    desk.write("plain.json", PLAIN);
    desk.write("moves.csv", log);
    desk
}

fn calibrate(desk: &Desk, arguments: &str) -> Value {
    desk.run(&format!("calibrate --json {arguments}")).exits(0).json()
}

fn list<'a>(found: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    found[key].as_array().unwrap().iter()
}

fn parameter<'a>(found: &'a Value, name: &str) -> &'a Value {
    list(found, "parameters").find(|it| it["name"] == name).unwrap()
}

fn changed(found: &Value) -> Vec<&str> {
    let changed = list(found, "parameters").filter(|it| it["value"] != it["given"]);
    changed.map(|it| it["name"].as_str().unwrap()).collect()
}

fn agreement(found: &Value, mode: &str, when: &str) -> f64 {
    list(found, "agreement").find(|it| it["mode"] == mode).unwrap()[when]["share"].as_f64().unwrap()
}

/// Asserts that these keys come within 1% of the truth, and that no other is changed.
#[track_caller]
fn assert_recovers(found: &Value, truth: &[(&str, f64)]) {
    let error = |&(name, value): &(&str, f64)| {
        100.0 * (parameter(found, name)["value"].as_f64().unwrap() / value - 1.0).abs()
    };
    let errors: Vec<_> = truth.iter().map(|it| format!("{} {:.3}%", it.0, error(it))).collect();
    println!("errors: {}", errors.join(", "));
    let is_meant = |name: &&str| truth.iter().any(|it| it.0 == *name);
    let is_right = truth.iter().all(|it| error(it) < 1.0) && changed(found).iter().all(is_meant);
    assert!(is_right, "{errors:?} in\n{}", found["profile"].as_str().unwrap());
}

#[test]
fn what_cannot_be_calibrated_is_refused_with_a_remedy() {
    let desk = desk_with("timestamp,accel_x\n0.1,2048\n0.2,2048\n");

    desk.run("calibrate moves.csv").exits(2).tells("moves.csv: no player claims a location");
    desk.run("calibrate absent.csv").exits(2).tells("absent.csv: there is no such file");
    desk.run("calibrate --class scout moves.csv").exits(2).tells("leave out --class");
    desk.run("calibrate --output ./moves.csv moves.csv").exits(2).tells("would be overwritten");
}

#[test]
fn impossible_numbers_in_a_log_change_nothing() {
    let wild = ["NaN", "inf", "-1e300", "1e9", "0"];
    let spoil = |(index, row): (usize, &str)| {
        let mut cells: Vec<_> = row.split(',').collect();
        if index % 53 == 52 {
            cells[[1, 2, 3, 5, 6, 7][index % 6]] = wild[index % 5];
        }
        cells.join(",") + "\n"
    };
    let log = formulas::log(&formulas::STOCK, formulas::ROUGH);
    let desk = desk_with(&log.lines().enumerate().map(spoil).collect::<String>());

    assert_recovers(&calibrate(&desk, "--level plain.json moves.csv"), &[]);
}
