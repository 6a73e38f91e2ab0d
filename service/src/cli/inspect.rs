//! `surefoot level inspect`.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use surefoot_audit::parts::{Table, count};
use surefoot_formats::{encode_level, level_hash};

use super::Outcome;
use super::inputs::LevelSpace;
use super::terminal::Output;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot level inspect arena.glb
  surefoot level inspect dungeon.obj --axes y-up-m --json
  surefoot level inspect world.gltf --save world.sflevel")]
pub(super) struct Options {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel.
    file: PathBuf,
    #[command(flatten)]
    space: LevelSpace,
    /// Also write the level to this file, in Unreal space and the compact binary form.
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    let loaded = options.space.load(&options.file)?;
    let encoded = encode_level(&loaded.source)?;
    if let Some(path) = &options.save {
        std::fs::write(path, &encoded)
            .map_err(|error| anyhow::anyhow!("{}: cannot write it: {error}", path.display()))?;
    }
    let bounds = loaded.level.bounds();
    options.output.print(&LevelFacts {
        triangles: loaded.level.triangle_count(),
        instances: loaded.level.instance_count() as u64,
        bounds: Bounds { min: bounds.min.to_array(), max: bounds.max.to_array() },
        hash: level_hash(&encoded),
        approximate: loaded.is_approximate,
        warnings: loaded.warnings,
    })?;
    Ok(Outcome::Done)
}

/// What there is to say about a level, whether read here or by the service.
#[derive(Serialize)]
pub(super) struct LevelFacts {
    pub(super) triangles: u64,
    pub(super) instances: u64,
    pub(super) bounds: Bounds,
    pub(super) hash: String,
    pub(super) approximate: bool,
    pub(super) warnings: Vec<String>,
}

/// In Unreal space, in cm.
#[derive(Serialize)]
pub(super) struct Bounds {
    pub(super) min: [f64; 3],
    pub(super) max: [f64; 3],
}

impl fmt::Display for LevelFacts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bounds { min, max } = self.bounds;
        let [length, width, height] = [0, 1, 2].map(|axis| (max[axis] - min[axis]) / 100.0);
        let point = |[x, y, z]: [f64; 3]| format!("({x:.1}, {y:.1}, {z:.1})");

        let mut table = Table::new(b"<<");
        table.row(["Triangles", &count(self.triangles)]);
        table.row(["Instances", &count(self.instances)]);
        table.row(["Size", &format!("{length:.1} m by {width:.1} m, and {height:.1} m high")]);
        table.row(["Bounds", &format!("{} to {} cm", point(min), point(max))]);
        if self.approximate {
            table.row(["Approximate", "It holds render meshes, and its incidents will say so"]);
        }
        table.row(["Hash", &self.hash]);
        table.fmt(out)
    }
}
