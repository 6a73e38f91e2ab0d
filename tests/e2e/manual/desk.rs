//! The service, the players and the files that the manual's examples take for granted.

use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use surefoot_formats::RecordingWriter;
use tempfile::TempDir;

use super::pages::root;
use super::shell::{ADDRESSES, Line};
use crate::support::game::{Game, players};
use crate::support::scene::{floor, lay_floor, one_cheat};
use crate::support::{Service, surefoot};

/// What a shell exits with if it finds no such program.
const NOT_INSTALLED: i32 = 127;

/// One service for all pages, so what one of them changes must not be what a later one needs.
pub(super) struct Studio {
    service: Service,
    receiver: TcpListener,
}

impl Studio {
    /// With three cheats, and the fault 1.
    pub(super) async fn open() -> Self {
        let service = Service::start().await;
        let client = service.client();
        lay_floor(&client).await;
        let unexported = Game { crates: &[-2_200.0], ..Game::AS_UPLOADED };
        let matches = [
            one_cheat("harbour-114", "ibex"),
            one_cheat("harbour-115", "gecko"),
            one_cheat("harbour-116", "PLAYER_ID"),
            unexported.run("harbour-117", &players("runner", 16), -3_000.0),
        ];
        client.play(&matches).await;
        assert_eq!(client.review().await[0].id, 1);
        Self { service, receiver: TcpListener::bind("127.0.0.1:0").unwrap() }
    }

    pub(super) fn desk(&self) -> Desk<'_> {
        let home = TempDir::new().unwrap();
        let at = |name: &str| home.path().join(name);
        for directory in ["bin", ".local/share", "examples"] {
            fs::create_dir_all(at(directory)).unwrap();
        }
        symlink(surefoot().get_program(), at("bin/surefoot")).unwrap();
        symlink(&self.service.host.data_dir, at(".local/share/surefoot")).unwrap();
        symlink(root().join("sdk"), at("sdk")).unwrap();
        copy_samples(&at("examples"));
        copy_samples(home.path());
        write_a_games_files(home.path());
        Desk { studio: self, home }
    }
}

/// The home and working directory of one page's reader.
pub(super) struct Desk<'a> {
    studio: &'a Studio,
    home: TempDir,
}

impl Desk<'_> {
    /// Runs `line` in Bash, after the lines in `setup`.
    pub(super) fn run(&self, setup: &str, line: &Line) -> Result<(), String> {
        let (Studio { service, receiver }, home) = (self.studio, self.home.path());
        let ours = [service.address, service.ops_address, receiver.local_addr().unwrap()];
        let mut script = format!("{setup}{}", line.text);
        for (given, ours) in ADDRESSES.iter().zip(ours) {
            script = script.replace(given, &format!("http://{ours}"));
        }

        let output = Command::new("bash")
            .args(["-e", "-o", "pipefail", "-c", &script])
            .current_dir(home)
            .env_clear()
            .env("HOME", home)
            .env("PATH", format!("{}/bin:{}", home.display(), env::var("PATH").unwrap()))
            .env("SUREFOOT_SERVER", service.address.to_string())
            .env("SUREFOOT_TOKEN", &service.token)
            // For the demo, which is a service of its own.
            .env("SUREFOOT_DATA_DIR", home.join("demo"))
            .envs(["SUREFOOT_LISTEN", "SUREFOOT_OPS_LISTEN"].map(|name| (name, "127.0.0.1:0")))
            .stdin(Stdio::null())
            .output()
            .unwrap();

        let said = String::from_utf8_lossy(&output.stderr);
        let is_optional = line.programs().all(|program| ["curl", "psql"].contains(&program));
        match output.status.code() {
            Some(status) if status == line.expected_status() => Ok(()),
            Some(NOT_INSTALLED) if is_optional => {
                eprintln!("skipped: {said}");
                Ok(())
            }
            _ => Err(format!("{}\n{said}", output.status)),
        }
    }
}

fn copy_samples(to: &Path) {
    for name in ["harbour.json", "scout.toml", "moves.csv", "cheats.csv"] {
        fs::copy(root().join("examples").join(name), to.join(name)).unwrap();
    }
}

/// The files that the manual expects from the reader's own game.
fn write_a_games_files(to: &Path) {
    let sample = |name| fs::read(to.join(name)).unwrap();
    let harbour = as_glb(&serde_json::from_slice(&sample("harbour.json")).unwrap());
    for (name, content) in [
        ("Arena.json", floor(0.0)),
        ("arena.glb", harbour.clone()),
        ("harbour.glb", harbour),
        ("hero.toml", b"[rules]\nstate = \"shadow\"".into()),
        ("stricter.toml", b"[rules.teleport]\ndistance = 50".into()),
        ("other-moves.csv", sample("moves.csv")),
    ] {
        fs::write(to.join(name), content).unwrap();
    }

    let mut recording = RecordingWriter::append(&to.join("match.sfrec")).unwrap();
    recording.batch(&Game::AS_UPLOADED.run("recorded", &players("p", 2), 0.0)).unwrap();
    recording.sync().unwrap();
}

/// A native level of upright boxes, as one cube that is placed and scaled for each.
fn as_glb(level: &Value) -> Vec<u8> {
    const STRIP: [u8; 14] = [3, 2, 7, 6, 4, 2, 0, 3, 1, 7, 5, 4, 1, 0];
    let corners = STRIP.iter().flat_map(|corner| [1, 2, 4].map(|axis| corner & axis != 0));
    let cube = corners.flat_map(|is_high| if is_high { 1_f32 } else { -1.0 }.to_le_bytes());
    let cube = Vec::from_iter(cube);

    let y_up_m = |cm: &Value| [0, 2, 1].map(|axis| cm[axis].as_f64().unwrap() / 100.0);
    let nodes = Vec::from_iter(level["instances"].as_array().unwrap().iter().map(|instance| {
        let size = &level["shapes"][instance["shape"].as_str().unwrap()]["box"]["half_extent"];
        json!({"mesh": 0, "translation": y_up_m(&instance["location"]), "scale": y_up_m(size)})
    }));
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&cube));
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": STRIP.len(), "type": "VEC3",
            "min": [-1, -1, -1], "max": [1, 1, 1],
        }],
        "bufferViews": [{"buffer": 0, "byteLength": cube.len()}],
        "buffers": [{"uri": uri, "byteLength": cube.len()}],
    });

    let mut chunk = document.to_string().into_bytes();
    chunk.resize(chunk.len().next_multiple_of(4), b' ');
    let [version, total, length] =
        [2, 20 + chunk.len(), chunk.len()].map(|it| (it as u32).to_le_bytes());
    [&b"glTF"[..], &version, &total, &length, b"JSON", &chunk].concat()
}
