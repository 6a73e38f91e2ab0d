//! Level files, read into Unreal space.

mod axes;
mod binary;
mod collision_nodes;
mod extent;
mod fitting;
mod gltf;
mod mesh;
mod names;
mod native_json;
mod obj;
mod owners;
mod pieces;
mod units;

use std::path::Path;

use surefoot_sim::{LevelSource, Shape};

pub use self::axes::Axes;
pub use self::binary::{decode_level, encode_level, level_hash};
use crate::error::{FormatError, Result, refuse};
use crate::text;

/// Indexing a level visits every vertex of every instance, and a small file can ask for trillions.
const MOST_PLACED_VERTICES: u64 = 4_000_000_000;

/// The formats of a level file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelFormat {
    /// glTF 2.0, as text or as GLB.
    Gltf,
    /// Wavefront OBJ.
    Obj,
    /// Surefoot's JSON form.
    NativeJson,
    /// Surefoot's binary form, as [`encode_level`] writes it.
    NativeBinary,
}

/// How a file's coordinates become Unreal's.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The file's axes and unit. `None` is the format's default, and an error for OBJ.
    pub axes: Option<Axes>,
    /// A factor on all lengths, after `axes`. It must be positive.
    pub scale: f64,
}

impl ImportOptions {
    /// Options with the given axes and scale.
    pub fn new(axes: Option<Axes>, scale: f64) -> Self {
        Self { axes, scale }
    }
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self::new(None, 1.0)
    }
}

/// A level as it was read.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ImportedLevel {
    /// The geometry, in Unreal space.
    pub source: LevelSource,
    /// Things that look wrong, such as a size that suggests other units.
    pub warnings: Vec<String>,
    /// The axes that it was read with.
    pub axes: Axes,
    /// Whether it holds render meshes, which are seldom quite what a pawn collides with.
    pub is_approximate: bool,
}

/// Reads a level file, and the buffers beside it if it is a glTF.
///
/// The format is told from the file's first bytes and its extension.
pub fn read_level(path: &Path, options: &ImportOptions) -> Result<ImportedLevel, FormatError> {
    let read = || {
        let bytes = std::fs::read(path).map_err(FormatError::unreadable)?;
        import(&bytes, detect_format(path, &bytes)?, path.parent(), options)
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads a level from memory. It opens no file and no URL, so a glTF must embed its buffers.
pub fn parse_level(
    bytes: &[u8],
    format: LevelFormat,
    options: &ImportOptions,
) -> Result<ImportedLevel, FormatError> {
    import(bytes, format, None, options)
}

fn import(
    bytes: &[u8],
    format: LevelFormat,
    directory: Option<&Path>,
    options: &ImportOptions,
) -> Result<ImportedLevel> {
    let scale = options.scale;
    if !(scale.is_finite() && scale > 0.0) {
        refuse!("the scale is {scale}, but must be a positive number");
    }
    let axes = options.axes.map_or_else(|| Axes::default_for(format), Ok)?;
    if bytes.is_empty() {
        refuse!("the file is empty; export the level again");
    }

    let mut warnings = Vec::new();
    let (mut source, has_render_meshes) = match format {
        LevelFormat::Gltf => gltf::parse(bytes, directory)?.into_level(&mut warnings)?,
        LevelFormat::Obj => {
            obj::parse(&text::decode(bytes), &mut warnings)?.into_level(&mut warnings)?
        }
        LevelFormat::NativeJson => {
            (native_json::parse(&text::decode(bytes), &mut warnings)?, false)
        }
        LevelFormat::NativeBinary => (decode_level(bytes)?, false),
    };
    // Unreal's navigation export is made from collision.
    let is_approximate = has_render_meshes && axes != Axes::UnrealNavmesh;
    check_size(&source)?;
    axes.convert(&mut source, scale)?;
    warnings.extend(units::doubt(&source, axes == Axes::YUpMetres && scale == 1.0));
    Ok(ImportedLevel { source, warnings, axes, is_approximate })
}

fn check_size(level: &LevelSource) -> Result<()> {
    if level.instances.is_empty() {
        refuse!("the level holds nothing solid; it needs at least one face or placed shape");
    }
    let placed = level.instances.iter().map(|instance| instance.shape);
    let placed = placed.chain(level.volumes.iter().map(|volume| volume.shape));
    let vertices = placed.map(|shape| match level.shapes.get(shape) {
        Some(Shape::Convex { vertices } | Shape::Mesh { vertices, .. }) => vertices.len() as u64,
        _ => 0,
    });
    let placed = vertices.fold(0, u64::saturating_add);
    if placed > MOST_PLACED_VERTICES {
        refuse!(
            "its instances have {placed} vertices in all, and the limit is \
             {MOST_PLACED_VERTICES}; export simpler collision"
        );
    }
    Ok(())
}

fn detect_format(path: &Path, bytes: &[u8]) -> Result<LevelFormat> {
    if bytes.starts_with(b"version https://git-lfs") {
        refuse!("this is a Git LFS pointer, not the level; fetch it with `git lfs pull`");
    }
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    Ok(match extension.as_str() {
        _ if bytes.starts_with(binary::MAGIC) => LevelFormat::NativeBinary,
        _ if bytes.starts_with(gltf::GLB_MAGIC) => LevelFormat::Gltf,
        "gltf" | "glb" => LevelFormat::Gltf,
        "obj" => LevelFormat::Obj,
        "json" => LevelFormat::NativeJson,
        "sflevel" => LevelFormat::NativeBinary,
        _ => refuse!(
            "cannot tell the level's format; export it as .gltf, .glb, .obj, .json or .sflevel, \
             and name it so"
        ),
    })
}

/// The error for a shape that the simulation has and this crate does not know yet.
fn unknown_shape() -> FormatError {
    FormatError::new("the level has a kind of shape that needs a newer surefoot-formats")
}
