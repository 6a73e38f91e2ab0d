//! `surefoot level upload` and `surefoot profile upload`.
//!
//! Both read the file here, so that a fault is reported with its path and line, and send its
//! canonical form.

use std::fmt;
use std::path::PathBuf;

use serde::Serialize;
use surefoot_audit::parts::coordinates;
use surefoot_formats::{canonical_profile, encode_level};

use super::Outcome;
use super::client::Target;
use super::inputs::{LevelSpace, default_name, load_profile};
use super::inspect::{Bounds, LevelFacts};
use super::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot level upload arena.glb
  surefoot level upload export.obj --axes unreal-obj --name harbour --build 1.4.2")]
pub(super) struct LevelOptions {
    /// The level: glTF, GLB, OBJ, native JSON or .sflevel.
    file: PathBuf,
    /// The name that matches use for it [default: the file's name, without its extension].
    #[arg(long)]
    name: Option<String>,
    /// The game build that it belongs to [default: every build that has no level of its own].
    #[arg(long, env = "SUREFOOT_BUILD")]
    build: Option<String>,
    #[command(flatten)]
    space: LevelSpace,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub(super) async fn level(options: LevelOptions) -> anyhow::Result<Outcome> {
    let loaded = options.space.load(&options.file)?;
    let name = options.name.unwrap_or_else(|| default_name(&options.file));
    let build = options.build.unwrap_or_default();
    let client = options.target.connect().await?;
    let stored = client
        .upload_level(&name, &build, encode_level(&loaded.source)?, loaded.is_approximate)
        .await?;

    let mut warnings = loaded.warnings;
    for warning in stored.warnings {
        if !warnings.contains(&warning) {
            terminal::warn(&warning);
            warnings.push(warning);
        }
    }
    let [min, max] =
        [stored.bounds_min, stored.bounds_max].map(|at| coordinates(at.unwrap_or_default()));
    let facts = LevelFacts {
        triangles: stored.triangles,
        instances: stored.instances,
        bounds: Bounds { min, max },
        hash: stored.hash,
        approximate: stored.approximate,
        warnings,
    };
    options.output.print(&StoredLevel { name, build, facts })?;
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct StoredLevel {
    name: String,
    build: String,
    #[serde(flatten)]
    facts: LevelFacts,
}

impl fmt::Display for StoredLevel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, build, facts } = self;
        let builds = if build.is_empty() { "every build" } else { &format!("build {build:?}") };
        write!(out, "Uploaded the level {name:?} for {builds}.\n\n{facts}")
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  surefoot profile upload scout.toml
  surefoot profile upload tuning.toml --name heavy")]
pub(super) struct ProfileOptions {
    /// The profile, in TOML.
    file: PathBuf,
    /// The name that matches use for it [default: the file's name, without its extension].
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub(super) async fn profile(options: ProfileOptions) -> anyhow::Result<Outcome> {
    let text = canonical_profile(&load_profile(&options.file)?)?;
    let name = options.name.unwrap_or_else(|| default_name(&options.file));
    let hash = options.target.connect().await?.upload_profile(&name, text).await?;
    options.output.print(&StoredProfile { name, hash })?;
    Ok(Outcome::Done)
}

#[derive(Serialize)]
struct StoredProfile {
    name: String,
    hash: String,
}

impl fmt::Display for StoredProfile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Uploaded the profile {:?}.\n\nHash  {}", self.name, self.hash)
    }
}
