//! Commands whose reader has gone, as after `| head`.

use std::io::{self, BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::support::scene::{lay_floor, one_cheat};
use crate::support::{Host, Service, eventually, surefoot};

/// Runs a command into a pipe that closes after `lines`, and gives its exit code and standard error.
async fn head(mut command: Command, lines: usize) -> (Option<i32>, String) {
    let (reader, writer) = io::pipe().unwrap();
    let reader = Some(BufReader::new(reader)).filter(|_| lines > 0);
    let mut child = command.stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    drop(command);
    assert_eq!(reader.map_or(0, |reader| reader.lines().take(lines).count()), lines);
    let status = eventually("the command ends", async || child.try_wait().unwrap()).await;
    (status.code(), io::read_to_string(child.stderr.take().unwrap()).unwrap())
}

#[tokio::test]
async fn client_commands_end_quietly() {
    let service = Service::start().await;
    lay_floor(&service.client()).await;
    service.client().submit(&one_cheat("m", "ann")).await.unwrap();
    service.client().fed_incidents(1).await;

    for line in [
        // It has nothing to print, and so no write can tell it.
        "watch",
        "watch --after 0 --json",
        "report ann",
        "report ann --format json",
        "report ann --format csv",
        "report ann --format html",
        "risk",
        "case list",
        "case show ann",
        "case rates",
        "corrections --list",
        "agreement",
        "faults list",
        "evidence key",
        "evidence export ann --match m --output /dev/stdout",
        "token create eu --role ingest",
        "token list",
        "webhook list",
        "player holds",
        "player erase bob",
    ] {
        let command = service.cli(&Vec::from_iter(line.split(' ')));
        assert_eq!(head(command, 0).await, (Some(0), String::new()), "{line}");
    }
}

#[tokio::test]
async fn a_demo_that_would_keep_serving_stops_its_database_and_ends() {
    for lines_read in [0, 1] {
        let (host, mut demo) = (Host::new(), surefoot());
        demo.args(["demo", "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--data-dir"]);
        demo.arg(&host.data_dir).envs(std::env::var_os("PATH").map(|path| ("PATH", path)));

        let (code, said) = head(demo, lines_read).await;

        assert!(code == Some(0) && !said.contains("error"), "{code:?}: {said}");
        assert_eq!(host.postgres(), None);
    }
}
