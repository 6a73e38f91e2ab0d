//! `surefoot demo`, and the client commands against the service that it leaves running.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use surefoot_proto::v1;
use surefoot_proto::v1::case_service_client::CaseServiceClient;
use surefoot_proto::v1::overview_service_client::OverviewServiceClient;
use tonic::Request;
use tonic::transport::Channel;

use crate::desk::{Desk, Ran, sample_level};

const DEMO: &str = "demo --listen 127.0.0.1:0 --ops-listen 127.0.0.1:0 --data-dir data";

/// A desk that Postgres can reach into when root starts it as another user.
fn open_desk() -> Desk {
    let desk = Desk::new();
    std::fs::set_permissions(desk.path(), PermissionsExt::from_mode(0o755)).unwrap();
    desk
}

/// Plays a match, checks each bot's incidents against its cheat, and returns the players.
fn play(desk: &Desk, flags: &str) -> Vec<Value> {
    let ran = desk.run(format!("{DEMO} --once --json {flags}").trim()).exits(0);
    assert!(!database_is_running(desk));

    let players = ran.json()["players"].as_array().unwrap().clone();
    for bot in &players {
        let incidents = bot["incidents"].as_array().unwrap();
        let caught = incidents.iter().any(|incident| incident["rule"] == bot["cheat"]);
        assert!(if bot["cheat"].is_null() { incidents.is_empty() } else { caught }, "{bot}");
        let moves = |verdict: &str| bot["verdicts"][verdict].as_u64().unwrap();
        assert!(moves("clean") > moves("unverified"), "{bot}");
    }
    players
}

fn named<'a>(players: &'a [Value], field: &str) -> BTreeSet<&'a str> {
    players.iter().filter_map(|bot| bot[field].as_str()).collect()
}

fn database_is_running(desk: &Desk) -> bool {
    fn holds_pid_file(path: &std::path::Path) -> bool {
        let mut entries = std::fs::read_dir(path).into_iter().flatten().flatten();
        path.ends_with("postmaster.pid") || entries.any(|entry| holds_pid_file(&entry.path()))
    }
    holds_pid_file(desk.path())
}

#[test]
fn every_cheat_is_caught_in_the_arena_and_a_second_run_counts_only_its_own() {
    let desk = open_desk();
    let (first, second) = (play(&desk, ""), play(&desk, ""));

    let rules = ["clock", "flight", "speed", "step_up", "teleport", "wall_run"];
    assert!(named(&first, "cheat").is_superset(&rules.into()));
    let tried = &named(&first, "cheat") | &named(&first, "no_chance");
    assert_eq!(tried, surefoot_bots::Cheat::ALL.iter().map(|cheat| cheat.label()).collect());
    for (before, after) in first.iter().zip(&second) {
        let incidents = |bot: &Value| bot["incidents"].as_array().unwrap().len();
        assert_eq!(
            (&before["verdicts"], incidents(before)),
            (&after["verdicts"], incidents(after))
        );
    }
}

#[test]
fn cheats_are_caught_on_levels_from_other_games() {
    for name in ["dungeon.obj", "zdm2.glb"] {
        let Some(level) = sample_level(name) else { continue };
        let desk = open_desk();
        desk.write(name, std::fs::read(level).unwrap());
        let players = play(&desk, &format!("--level {name} --axes y-up-m"));
        assert!(named(&players, "cheat").len() >= 5, "{name}: {:?}", named(&players, "no_chance"));
    }
}

#[test]
fn a_recorded_demo_gives_the_same_verdicts_to_check() {
    let desk = open_desk();
    let played = desk.run(&format!("{DEMO} --once --json --record tapes")).json();

    let file = std::fs::read_dir(desk.path().join("tapes")).unwrap().next().unwrap().unwrap();
    let checked = desk.run(&format!("check tapes/{} --json", file.file_name().display()));
    let checked = checked.exits(1).json();
    for bot in played["players"].as_array().unwrap() {
        let mut players = checked["players"].as_array().unwrap().iter();
        let player = players.find(|player| player["player"] == bot["player"]).unwrap();
        assert_eq!(player["verdicts"], bot["verdicts"]);
    }
}

#[test]
fn a_level_without_ledges_gives_the_step_cheat_no_chance() {
    let players = play(&open_desk(), "--level floor.json --seed 2");
    assert!(named(&players, "no_chance").contains("step_up"));
    assert!(!named(&players, "cheat").contains("step_up"));
}

/// A demo that keeps serving. It is stopped even if the test fails.
struct Serving(Child);

impl Serving {
    /// Returns once it has printed its link, with the lines of standard error up to that.
    fn start(desk: &Desk, flags: &str) -> (Self, Vec<String>) {
        let mut demo = desk.command(format!("{DEMO} {flags}").trim());
        let mut demo = Self(demo.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let mut said = Vec::new();
        for line in BufReader::new(demo.0.stderr.take().unwrap()).lines() {
            said.push(line.unwrap());
            if said.last().unwrap().contains("/#token=") {
                return (demo, said);
            }
        }
        panic!("no link in {said:#?}");
    }

    fn stop(&mut self) -> Option<i32> {
        if self.0.try_wait().unwrap().is_none() {
            Command::new("sh")
                .arg("-c")
                .arg(format!("kill -INT {}", self.0.id()))
                .status()
                .unwrap();
        }
        self.0.wait().unwrap().code()
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        self.stop();
    }
}

#[test]
fn the_demo_keeps_serving_reports_and_uploads_until_it_is_interrupted() {
    let desk = open_desk();
    let (mut demo, said) = Serving::start(&desk, "");
    let steps =
        Vec::from_iter(said.into_iter().skip_while(|it| !it.starts_with("  export")).take(3));

    let copied = Command::new("sh").arg("-c").arg(steps.join("\n")).output().unwrap();
    Ran::from(copied).exits(0).prints("Audit report on bot-ibex").prints("speed");

    let url = steps[0].split_once('=').unwrap().1;
    let token = std::fs::read_to_string(desk.path().join("data/admin-token")).unwrap();
    let call = |arguments: &str, token: &str| -> Ran {
        let mut command = desk.command(&format!("{arguments} --server {url}"));
        command.env("SUREFOOT_TOKEN", token).output().unwrap().into()
    };
    let report = call("report bot-ibex --json", &token).exits(0).json();
    assert_eq!(
        (&report["player"], &report["incidents"][0]["rule"]),
        (&json!("bot-ibex"), &json!("speed"))
    );
    let verdicts = report["verdicts"].as_object().unwrap().values();
    assert_eq!(report["moves"], verdicts.map(|moves| moves.as_u64().unwrap()).sum::<u64>());
    call("report nobody", &token).exits(2).tells("nobody");
    call("report bot-ibex", "wrong").exits(2).tells("refused the token");
    call("report bot-ibex", "").exits(2).tells("admin-token");

    // Over 1 MiB in the binary form, so that it takes several chunks.
    let strip =
        (0..20_000).map(|x| format!("v {x}.1 0 0\nv {x}.9 0 0\nv {x}.1 900 0\nf -3 -2 -1\n"));
    desk.write("strip.obj", strip.collect::<String>());
    let stored =
        call("level upload strip.obj --axes unreal --build 7 --json", &token).exits(0).json();
    let local = desk.run("level inspect strip.obj --axes unreal --json").json();
    assert_eq!((&stored["name"], &stored["triangles"]), (&json!("strip"), &json!(20_000)));
    assert_eq!((&stored["hash"], &stored["bounds"]), (&local["hash"], &local["bounds"]));

    desk.write("scout.toml", "[Movement]\nMaxWalkSpeed = 700");
    call("profile upload scout.toml", &token).exits(0).prints("Uploaded the profile \"scout\"");
    call("profile upload scout.toml --name stock", &token).exits(2).tells("built in");

    assert_eq!(demo.stop(), Some(0));
    assert!(!database_is_running(&desk));
}

/// Somebody who has opened the demo's link.
struct Visitor {
    url: String,
    token: String,
    channel: Channel,
}

impl Visitor {
    async fn following(said: &[String]) -> Self {
        let (url, token) = said.last().unwrap().trim().split_once("/#token=").unwrap();
        let channel = Channel::from_shared(url.to_owned()).unwrap().connect().await.unwrap();
        Self { url: url.to_owned(), token: token.to_owned(), channel }
    }

    fn signed<T>(&self, message: T) -> Request<T> {
        let mut request = Request::new(message);
        let bearer = format!("Bearer {}", self.token).parse().unwrap();
        request.metadata_mut().insert("authorization", bearer);
        request
    }

    fn run(&self, desk: &Desk, arguments: &str, token: &str) -> Ran {
        let mut command = desk.command(&format!("{arguments} --server {}", self.url));
        command.env("SUREFOOT_TOKEN", token).output().unwrap().into()
    }

    /// Once one of them is live.
    async fn matches(&self) -> Vec<v1::MatchSummary> {
        let mut overview = OverviewServiceClient::new(self.channel.clone());
        for _ in 0..600 {
            let listed = overview.list_matches(self.signed(Default::default())).await;
            let matches = listed.unwrap().into_inner().matches;
            if matches.iter().any(|it| it.state == "live") {
                return matches;
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        panic!("no match is live");
    }

    async fn cases(&self) -> Vec<v1::GetCaseResponse> {
        let mut service = CaseServiceClient::new(self.channel.clone());
        let listed = service.list_cases(self.signed(Default::default())).await.unwrap();
        let mut cases = Vec::new();
        for v1::Case { player, .. } in listed.into_inner().cases {
            let case = service.get_case(self.signed(v1::GetCaseRequest { player })).await;
            cases.push(case.unwrap().into_inner());
        }
        cases
    }
}

#[tokio::test]
async fn the_link_signs_an_analyst_in_to_a_live_match_with_a_history() {
    let desk = open_desk();
    let (mut demo, said) = Serving::start(&desk, "");
    let visitor = Visitor::following(&said).await;
    assert!(!said.iter().any(|line| line.starts_with("warning")), "{said:#?}");

    visitor.run(&desk, "token list", &visitor.token).exits(2).tells("analyst");
    let finished = visitor.matches().await.into_iter().filter(|it| it.state == "finished");
    assert!(finished.count() >= 5);

    let corrections = visitor.run(&desk, "corrections --json", &visitor.token).exits(0).json();
    let rate_on = |build: &str| {
        let groups = corrections["by_build"].as_array().unwrap();
        groups.iter().find(|it| it["label"] == build).unwrap()["per_minute"].as_f64().unwrap()
    };
    assert!(rate_on("demo-beta") > 1.5 * rate_on("demo-stable"), "{corrections:#}");

    let cases = visitor.cases().await;
    let states = BTreeSet::from_iter(cases.iter().map(|it| it.case.as_ref().unwrap().state));
    assert_eq!(states, (v1::CaseState::New as i32..=v1::CaseState::Overturned as i32).collect());
    for step in cases.iter().flat_map(|it| &it.steps).filter(|step| !step.author.is_empty()) {
        assert!(step.author == "demo-analyst" && step.reason.starts_with("The demo"), "{step:?}");
    }
    assert_eq!(demo.stop(), Some(0));
}

#[tokio::test]
async fn a_run_on_a_given_level_leaves_no_token_in_force_and_no_match_open() {
    let desk = open_desk();
    let (mut demo, said) = Serving::start(&desk, "--level floor.json --seed 2");
    let earlier = Visitor::following(&said).await;
    earlier.matches().await;
    assert_eq!(demo.stop(), Some(0));

    let (mut demo, said) = Serving::start(&desk, "--level floor.json --seed 2");
    let visitor = Visitor::following(&said).await;
    assert!(!said.iter().any(|line| line.starts_with("warning: cannot")), "{said:#?}");
    visitor.run(&desk, "risk", &earlier.token).exits(2).tells("refused the token");
    let admin = std::fs::read_to_string(desk.path().join("data/admin-token")).unwrap();
    let tokens = visitor.run(&desk, "token list --json", &admin).exits(0).json();
    assert_eq!(tokens["tokens"].as_array().unwrap().len(), 2, "{tokens}");

    let open = visitor.matches().await.into_iter().filter(|it| it.state != "finished");
    assert_eq!(Vec::from_iter(open.map(|it| it.level)), ["demo-floor"]);
    assert_eq!(demo.stop(), Some(0));
}

#[test]
fn a_service_that_hangs_up_is_named_with_the_remedy() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || listener.incoming().for_each(drop));

    let desk = Desk::new();
    let mut report = desk.command(&format!("report ada --server {address}"));
    let ran = Ran::from(report.env("SUREFOOT_TOKEN", "any").output().unwrap());

    ran.exits(2)
        .tells(&format!("cannot reach the service at http://{address}"))
        .tells("surefoot serve");
}
