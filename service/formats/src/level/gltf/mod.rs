//! glTF 2.0, as text or as GLB.

mod accessors;
mod budget;
mod buffers;
mod document;
mod meshopt;
mod scene;
mod whole;

use std::path::Path;

use self::accessors::Accessors;
use self::budget::Budget;
use self::buffers::Buffers;
use self::document::Document;
use super::collision_nodes::Scene;
use crate::error::{FormatError, Result, quoted, refuse};
use crate::{json, text};

pub(super) const GLB_MAGIC: &[u8] = b"glTF";

const GEOMETRY_EXTENSIONS: [&str; 4] = [
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];
/// An extension with one of these words in its name changes only how a level looks or sounds.
const COSMETIC_WORDS: [&str; 8] =
    ["material", "texture", "light", "technique", "animation", "audio", "xmp", "visibility"];

/// Reads a glTF. Buffers in other files are read only if it has a `directory`.
pub(super) fn parse(bytes: &[u8], directory: Option<&Path>) -> Result<Scene> {
    let (json, embedded) =
        if bytes.starts_with(GLB_MAGIC) { split_glb(bytes)? } else { (bytes, None) };
    let json = text::decode(json);
    // Some exporters pad the JSON chunk with zeros rather than spaces.
    let json = json.trim_end_matches('\0');
    let document = serde_json::from_str(json).map_err(|error| json::malformed(json, &error))?;
    check_support(&document)?;

    let budget = Budget::default();
    budget.credit(bytes.len());
    let buffers = Buffers::new(&document, &budget, embedded, directory);
    scene::import(&Accessors { document: &document, budget: &budget, buffers })
}

/// A GLB's JSON chunk and its binary chunk.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let cut_short = || FormatError::new("the GLB is cut short; copy or export it again");
    let word = |bytes: &[u8], at: usize| {
        let word = bytes.as_chunks().0.get(at).ok_or_else(cut_short)?;
        Ok(u32::from_le_bytes(*word) as usize)
    };
    let (version, length) = (word(bytes, 1)?, word(bytes, 2)?);
    if version != 2 {
        refuse!("this is a GLB of version {version}; export it as glTF 2.0");
    }

    let mut rest = bytes.get(12..length).ok_or_else(cut_short)?;
    let (mut json, mut binary) = (None, None);
    while !rest.is_empty() {
        let length = word(rest, 0)?.saturating_add(8);
        let (header, body) = rest.split_off(..length).ok_or_else(cut_short)?.split_at(8);
        match &header[4..] {
            b"JSON" => json = json.or(Some(body)),
            b"BIN\0" => binary = binary.or(Some(body)),
            _ => {}
        }
    }
    Ok((json.ok_or_else(cut_short)?, binary))
}

fn check_support(document: &Document) -> Result<()> {
    match document.asset.version.as_str() {
        "" => refuse!("this is not glTF, for it has no asset.version; check the file's format"),
        version if version.split('.').next() == Some("2") => {}
        version => refuse!("this is glTF {}; export it as glTF 2.0", quoted(version)),
    }
    for extension in &document.extensions_required {
        if extension == "KHR_draco_mesh_compression" {
            return Err(draco_refusal());
        }
        let cosmetic = COSMETIC_WORDS.iter().any(|word| extension.contains(word));
        if !cosmetic && !GEOMETRY_EXTENSIONS.contains(&extension.as_str()) {
            refuse!(
                "it requires the extension {}, which may change the geometry; export it without",
                quoted(extension)
            );
        }
    }
    Ok(())
}

fn draco_refusal() -> FormatError {
    FormatError::new(
        "its meshes are compressed with Draco (KHR_draco_mesh_compression); export it without \
         compression, or convert it with `npx @gltf-transform/cli copy in.gltf out.glb`, \
         which needs its textures in place",
    )
}
