//! A scratch folder to run the binary in, with a level to walk on.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
pub(crate) use surefoot_samples::sample;
use tempfile::TempDir;

/// A floor 200 m square whose top is at z = 0, and a wall whose face is at x = −500.
const FLOOR: &str = r#"{
  "shapes": {
    "floor": {"box": {"half_extent": [10000, 10000, 50]}},
    "wall": {"box": {"half_extent": [50, 1000, 500]}}
  },
  "instances": [
    {"shape": "floor", "location": [0, 0, -50]},
    {"shape": "wall", "location": [-550, 0, 500]}
  ]
}"#;

/// The height of a standing stock character's centre: its half-height and the gap under it.
pub(crate) const STANDING: f64 = 88.0 + 2.15;

pub(crate) struct Desk(TempDir);

impl Desk {
    /// A desk with `floor.json` on it.
    pub(crate) fn new() -> Self {
        let desk = Self(TempDir::new().unwrap());
        desk.write("floor.json", FLOOR);
        desk
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::write(self.path().join(name), content).unwrap();
    }

    /// `surefoot` with these arguments, untouched by the settings of whoever runs the tests.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_surefoot"));
        command.args(arguments.split(' ')).current_dir(self.path());
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("SUREFOOT_") || text == "DATABASE_URL" || text == "RUST_LOG" {
                command.env_remove(name);
            }
        }
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs a command whose standard output nobody reads.
    pub(crate) fn run_unread(&self, arguments: &str) -> Ran {
        let (_, closed) = std::io::pipe().unwrap();
        self.command(arguments).stdout(closed).output().unwrap().into()
    }
}

/// What a command left behind.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), stdout, stderr }
    }
}

impl Ran {
    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn tells(self, message: &str) -> Self {
        assert!(self.stderr.contains(message), "expected {message:?} in {:?}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "expected {text:?} in:\n{}", self.stdout);
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A third-party level from beside the repository.
pub(crate) fn sample_level(name: &str) -> Option<PathBuf> {
    sample(&format!("levels/{name}"))
}
