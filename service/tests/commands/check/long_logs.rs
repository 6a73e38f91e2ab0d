//! Logs and levels that take a while, fed through a pipe so that the test sets the pace.

use std::io::{BufRead, BufReader, Write};
use std::ops::Range;
use std::process::{Child, Stdio};
use std::time::Duration;

use serde_json::Value;

use crate::desk::{Desk, Ran, STANDING};

const CHECK: &str = "check --level floor.json --json -";
const HEADER: &str = "timestamp,player,x,y,z\n";

struct Piped(Child);

impl Piped {
    fn start(desk: &Desk, arguments: &str) -> Self {
        let mut command = desk.command(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self(command.spawn().unwrap())
    }

    fn send(&mut self, text: &str) {
        self.0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// The most memory that it has held so far, in kB.
    #[cfg(target_os = "linux")]
    fn peak(&self) -> u64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.0.id())).unwrap();
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
        peak.trim_end_matches("kB").trim().parse().unwrap()
    }

    fn finish(self) -> Ran {
        self.0.wait_with_output().unwrap().into()
    }
}

/// Moves at 1,000 cm/s to and fro if `cheats`, or else at rest. The clock resets as Unreal's does.
fn rows(player: &str, steps: Range<u32>, cheats: bool) -> String {
    let row = |step: u32| {
        let x = if cheats { 62.5 * f64::from((step % 128).abs_diff(64)) } else { 0.0 };
        format!("{},{player},{x},0,{STANDING}\n", f64::from(step % 3_840 + 1) / 16.0)
    };
    steps.map(row).collect()
}

fn crowd(players: Range<u32>) -> String {
    players.map(|number| rows(&format!("p{number}"), 0..100, false)).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_ten_times_as_long_takes_the_same_memory() {
    let desk = Desk::new();
    let play = |steps: Range<u32>| rows("ada", steps.clone(), false) + &rows("bob", steps, true);
    let mut check = Piped::start(&desk, CHECK);

    check.send(&(HEADER.to_owned() + &play(0..8_000)));
    let short = check.peak();
    check.send(&play(8_000..80_000));
    let long = check.peak();

    assert_eq!(check.finish().exits(1).json()["players"][1]["moves"], 80_000);
    // Keeping 16 bytes of each move would break this.
    assert!(long < short + 2_000, "{short} kB grew to {long} kB");
}

#[test]
#[cfg(target_os = "linux")]
fn a_long_silent_player_costs_only_their_result_and_is_judged_again_on_return() {
    let desk = Desk::new();
    let mut check = Piped::start(&desk, CHECK);

    check.send(&(HEADER.to_owned() + &crowd(0..700)));
    let short = check.peak();
    check.send(&crowd(700..1_700));
    let long = check.peak();
    check.send(&rows("p0", 100..200, true));

    let results = check.finish().exits(1).tells("1 time, a player began afresh").json();
    let players = results["players"].as_array().unwrap();
    let accused = players.iter().filter(|it| it["incidents"] != Value::Array(vec![]));
    assert_eq!(Vec::from_iter(accused.map(|it| &it["player"])), ["p0"]);
    assert_eq!((players.len(), &players[0]["moves"]), (1_700, &200.into()));
    // Following a player takes about 10 kB.
    assert!(long < short + 1_000 * 4, "{short} kB grew to {long} kB");
}

#[test]
fn long_work_shows_progress_in_a_log_too() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("/dev/stdin", desk.path().join("slow.obj")).unwrap();
    let started = [
        (CHECK, HEADER.to_owned() + &rows("ada", 0..9, false), "Judging moves: "),
        (
            "level inspect slow.obj --axes y-up-m",
            "v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3\n".to_owned(),
            "Reading the level: ",
        ),
    ]
    .map(|(arguments, input, expected)| {
        let mut work = Piped::start(&desk, arguments);
        work.send(&input);
        (work, expected)
    });

    for (mut work, expected) in started {
        let (told, heard) = std::sync::mpsc::channel();
        let lines = BufReader::new(work.0.stderr.take().unwrap()).lines().map(Result::unwrap);
        std::thread::spawn(move || told.send({ lines }.find(|it| it.starts_with(expected))));
        let line = heard.recv_timeout(Duration::from_secs(120));

        work.finish().exits(0);
        assert!(line.unwrap().is_some_and(|it| it.ends_with(" s") && !it.contains('\u{1b}')));
    }
}
