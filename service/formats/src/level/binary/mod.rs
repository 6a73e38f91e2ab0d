//! The binary form of the native level format, which is also a level's canonical form.
//!
//! `docs/levels.md` gives the layout. It grows by new sections and new kinds of shape, written only
//! by levels that need them, so that the hash of an existing level never changes.

mod reader;
mod writer;

use sha2::{Digest, Sha256};
use surefoot_sim::{LevelSource, Shape, SurfaceRules};

use self::reader::Reader;
use self::writer::Writer;
use crate::error::{FormatError, Result, refuse};

/// The high bit and the line end show up a transfer that took the file for text.
pub(super) const MAGIC: &[u8] = b"\x89SFLVL\r\n";
const VERSION: u32 = 1;

const SHAPES: [u8; 4] = *b"SHAP";
const INSTANCES: [u8; 4] = *b"INST";

const RULES: [u8; 4] = *b"RULE";
const REST_POSES: [u8; 4] = *b"POSE";
const VOLUMES: [u8; 4] = *b"VOLS";
const NAVIGATION: [u8; 4] = *b"NAVM";

const BOX: u8 = 1;
const SPHERE: u8 = 2;
const CAPSULE: u8 = 3;
const CONVEX: u8 = 4;
const ONE_SIDED_MESH: u8 = 5;
const DOUBLE_SIDED_MESH: u8 = 6;
const HEIGHTFIELD: u8 = 7;

/// The identity of a level: the SHA-256, in hexadecimal, of what [`encode_level`] wrote for it.
pub fn level_hash(encoded: &[u8]) -> String {
    hex::encode(Sha256::digest(encoded))
}

/// Writes a level in the binary form. Equal levels give equal bytes, and nothing is rounded.
///
/// It fails only if the level has more than 2³² − 1 of something.
pub fn encode_level(level: &LevelSource) -> Result<Vec<u8>, FormatError> {
    let special: Vec<_> = (level.instances.iter().enumerate())
        .filter(|(_, instance)| {
            instance.body.is_some() || instance.rules != SurfaceRules::default()
        })
        .collect();
    let optional =
        [special.len(), level.rest_poses.len(), level.volumes.len(), level.navigation.len()];

    let mut file = Writer([MAGIC, &VERSION.to_le_bytes()].concat());
    file.0.reserve(rough_size(level));
    file.count(2 + optional.into_iter().filter(|&count| count > 0).count())?;
    file.section(SHAPES, level.shapes.iter(), Writer::shape)?;
    file.section(INSTANCES, level.instances.iter(), Writer::instance)?;
    file.section_if_any(RULES, special.into_iter(), Writer::rules)?;
    file.section_if_any(REST_POSES, level.rest_poses.iter(), Writer::rest_pose)?;
    file.section_if_any(VOLUMES, level.volumes.iter(), Writer::volume)?;
    file.section_if_any(NAVIGATION, level.navigation.iter(), Writer::instance)?;
    Ok(file.0)
}

/// In bytes, for the parts that can be huge. Room that goes unused is never touched.
fn rough_size(level: &LevelSource) -> usize {
    let heights = level.shapes.iter().map(|shape| match shape {
        Shape::Heightfield { heights, .. } => size_of_val(&**heights),
        _ => 0,
    });
    heights.sum::<usize>() + size_of_val(&*level.instances)
}

/// Reads what [`encode_level`] wrote, in this version of Surefoot or an earlier one.
pub fn decode_level(bytes: &[u8]) -> Result<LevelSource, FormatError> {
    let Some(mut file) = bytes.strip_prefix(MAGIC).map(Reader) else {
        refuse!("this is not a binary Surefoot level; check the format, and copy it as binary");
    };
    let version = file.count()?;
    if version != VERSION as usize {
        refuse!("this Surefoot reads levels of version {VERSION}, not {version}; upgrade it");
    }

    let (mut level, mut seen) = (LevelSource::default(), Vec::new());
    for _ in 0..file.count()? {
        let tag = file.array()?;
        let length = usize::try_from(u64::from_le_bytes(file.array()?)).unwrap_or(usize::MAX);
        let mut section = Reader(file.take(length, 1)?);
        if seen.contains(&tag) {
            return Err(damaged("a section is repeated"));
        }
        seen.push(tag);
        match tag {
            SHAPES => level.shapes = section.list(Reader::shape)?,
            INSTANCES => level.instances = section.list(Reader::instance)?,
            RULES => {
                for (index, body, rules) in section.list(Reader::rules)? {
                    let missing = || damaged("it has rules for an instance that is not there");
                    let instance = level.instances.get_mut(index).ok_or_else(missing)?;
                    (instance.body, instance.rules) = (body, rules);
                }
            }
            REST_POSES => level.rest_poses.extend(section.list(Reader::rest_pose)?),
            VOLUMES => level.volumes = section.list(Reader::volume)?,
            NAVIGATION => level.navigation = section.list(Reader::instance)?,
            // Skipping it could leave out something solid.
            _ => refuse!(
                "the level has a section {} that needs a newer Surefoot",
                tag.escape_ascii()
            ),
        }
        section.finish()?;
    }
    file.finish()?;
    Ok(level)
}

fn damaged(cause: &str) -> FormatError {
    FormatError::new(format!("the level is damaged: {cause}; copy or export it again"))
}
