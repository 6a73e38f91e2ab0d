//! The binary form of the native level format, which is also a level's canonical form.
//!
//! `docs/levels.md` gives the layout. It grows by new sections and new kinds of shape, written only
//! by levels that need them, so that the hash of an existing level never changes.

use sha2::{Digest, Sha256};
use surefoot_sim::{DAffine3, DVec3, Instance, LevelSource, Shape};

use super::unknown_shape;
use crate::error::{FormatError, Result, refuse};

/// The high bit and the line end show up a transfer that took the file for text.
pub(super) const MAGIC: &[u8] = b"\x89SFLVL\r\n";
const VERSION: u32 = 1;

const SHAPES: [u8; 4] = *b"SHAP";
const INSTANCES: [u8; 4] = *b"INST";

const BOX: u8 = 1;
const SPHERE: u8 = 2;
const CAPSULE: u8 = 3;
const CONVEX: u8 = 4;
const ONE_SIDED_MESH: u8 = 5;
const DOUBLE_SIDED_MESH: u8 = 6;

/// The identity of a level: the SHA-256, in hexadecimal, of what [`encode_level`] wrote for it.
pub fn level_hash(encoded: &[u8]) -> String {
    hex::encode(Sha256::digest(encoded))
}

/// Writes a level in the binary form. Equal levels give equal bytes, and nothing is rounded.
///
/// It fails only if the level has more than 2³² − 1 of something.
pub fn encode_level(level: &LevelSource) -> Result<Vec<u8>, FormatError> {
    let mut shapes = Writer::default();
    shapes.count(level.shapes.len())?;
    level.shapes.iter().try_for_each(|shape| shapes.shape(shape))?;

    let mut instances = Writer::default();
    instances.count(level.instances.len())?;
    for instance in &level.instances {
        instances.count(instance.shape)?;
        instances.numbers(instance.transform.to_cols_array().into_iter());
    }

    let sections = [(SHAPES, shapes.0), (INSTANCES, instances.0)];
    let mut file = Writer([MAGIC, &VERSION.to_le_bytes()].concat());
    file.count(sections.len())?;
    for (tag, body) in sections {
        file.0.extend(tag);
        file.0.extend((body.len() as u64).to_le_bytes());
        file.0.extend(body);
    }
    Ok(file.0)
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

    let mut level = LevelSource::default();
    for _ in 0..file.count()? {
        let tag = file.array()?;
        let length = usize::try_from(u64::from_le_bytes(file.array()?)).unwrap_or(usize::MAX);
        let mut section = Reader(file.take(length, 1)?);
        match tag {
            SHAPES if level.shapes.is_empty() => level.shapes = section.list(Reader::shape)?,
            INSTANCES if level.instances.is_empty() => {
                level.instances = section.list(Reader::instance)?;
            }
            SHAPES | INSTANCES => return Err(damaged("a section is repeated")),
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

#[derive(Default)]
struct Writer(Vec<u8>);

impl Writer {
    fn count(&mut self, count: usize) -> Result<()> {
        let Ok(count) = u32::try_from(count) else {
            refuse!("the level is too large: {count} does not fit in 32 bits");
        };
        self.0.extend(count.to_le_bytes());
        Ok(())
    }

    /// Writes f32s if that loses nothing, and otherwise f64s.
    fn numbers(&mut self, numbers: impl Iterator<Item = f64> + Clone) {
        // Adding zero turns −0 into 0, which must not give another hash.
        let numbers = numbers.map(|number| number + 0.0);
        if numbers.clone().all(|number| f64::from(number as f32) == number) {
            self.0.push(4);
            self.0.extend(numbers.flat_map(|number| (number as f32).to_le_bytes()));
        } else {
            self.0.push(8);
            self.0.extend(numbers.flat_map(f64::to_le_bytes));
        }
    }

    fn points(&mut self, points: &[DVec3]) -> Result<()> {
        self.count(points.len())?;
        self.numbers(points.iter().flat_map(DVec3::to_array));
        Ok(())
    }

    fn triangles(&mut self, triangles: &[[u32; 3]]) -> Result<()> {
        self.count(triangles.len())?;
        let indices = triangles.as_flattened();
        if indices.iter().all(|&index| u16::try_from(index).is_ok()) {
            self.0.push(2);
            self.0.extend(indices.iter().flat_map(|&index| (index as u16).to_le_bytes()));
        } else {
            self.0.push(4);
            self.0.extend(indices.iter().flat_map(|index| index.to_le_bytes()));
        }
        Ok(())
    }

    fn shape(&mut self, shape: &Shape) -> Result<()> {
        match shape {
            Shape::Box { half_extent } => self.primitive(BOX, &half_extent.to_array()),
            Shape::Sphere { radius } => self.primitive(SPHERE, &[*radius]),
            Shape::Capsule { radius, half_height } => {
                self.primitive(CAPSULE, &[*radius, *half_height]);
            }
            Shape::Convex { vertices } => {
                self.0.push(CONVEX);
                self.points(vertices)?;
            }
            Shape::Mesh { vertices, triangles, double_sided } => {
                self.0.push(if *double_sided { DOUBLE_SIDED_MESH } else { ONE_SIDED_MESH });
                self.points(vertices)?;
                self.triangles(triangles)?;
            }
            _ => return Err(unknown_shape()),
        }
        Ok(())
    }

    fn primitive(&mut self, kind: u8, lengths: &[f64]) {
        self.0.push(kind);
        self.numbers(lengths.iter().copied());
    }
}

/// The bytes that are left. Nothing is allocated for a count until its bytes are seen to be there.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count.saturating_mul(size)).ok_or_else(|| damaged("it is cut short"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(1, N)?;
        Ok(std::array::from_fn(|at| bytes[at]))
    }

    fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// Reads `count` groups of `N` values, each `WIDTH` bytes long.
    fn groups<T, const N: usize, const WIDTH: usize>(
        &mut self,
        count: usize,
        value: fn([u8; WIDTH]) -> T,
    ) -> Result<Vec<[T; N]>> {
        let values = self.take(count, N * WIDTH)?.as_chunks().0;
        Ok(values.as_chunks().0.iter().map(|group| group.map(value)).collect())
    }

    fn number_groups<const N: usize>(&mut self, count: usize) -> Result<Vec<[f64; N]>> {
        match self.array()? {
            [4] => self.groups(count, |bytes| f32::from_le_bytes(bytes).into()),
            [8] => self.groups(count, f64::from_le_bytes),
            _ => Err(damaged("a number is neither 4 nor 8 bytes wide")),
        }
    }

    fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        Ok(self.number_groups(1)?[0])
    }

    fn points(&mut self) -> Result<Vec<DVec3>> {
        let count = self.count()?;
        Ok(self.number_groups(count)?.into_iter().map(DVec3::from_array).collect())
    }

    fn triangles(&mut self) -> Result<Vec<[u32; 3]>> {
        let count = self.count()?;
        match self.array()? {
            [2] => self.groups(count, |bytes| u16::from_le_bytes(bytes).into()),
            [4] => self.groups(count, u32::from_le_bytes),
            _ => Err(damaged("an index is neither 2 nor 4 bytes wide")),
        }
    }

    fn shape(&mut self) -> Result<Shape> {
        let [kind] = self.array()?;
        Ok(match kind {
            BOX => Shape::Box { half_extent: DVec3::from_array(self.numbers()?) },
            SPHERE => self.numbers().map(|[radius]| Shape::Sphere { radius })?,
            CAPSULE => {
                let [radius, half_height] = self.numbers()?;
                Shape::Capsule { radius, half_height }
            }
            CONVEX => Shape::Convex { vertices: self.points()? },
            ONE_SIDED_MESH | DOUBLE_SIDED_MESH => Shape::Mesh {
                vertices: self.points()?,
                triangles: self.triangles()?,
                double_sided: kind == DOUBLE_SIDED_MESH,
            },
            _ => refuse!("the level has a shape of kind {kind}, which needs a newer Surefoot"),
        })
    }

    fn instance(&mut self) -> Result<Instance> {
        Ok(Instance::new(self.count()?, DAffine3::from_cols_array(&self.numbers()?)))
    }

    fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(damaged("there are bytes left over")) }
    }
}
