//! The JSON form of the native level format.

use std::collections::{BTreeMap, HashMap};

use serde::Deserialize;
use serde_json::value::RawValue;
use surefoot_sim::{DAffine3, DQuat, DVec3, Instance, LevelSource, Shape};

use crate::error::{FormatError, Result, quoted};
use crate::json::{self, Members};
use crate::names::{fold, misspelling_of, nearest};
use crate::text::line_at;

const VERSION: f64 = 1.0;
const SHAPE_KINDS: [&str; 5] = ["box", "sphere", "capsule", "convex", "mesh"];
/// How far a quaternion's length may be from 1. Typed ones are rounded: 0.7 for √½.
const QUATERNION_SLACK: f64 = 0.05;

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Result<LevelSource> {
    let raw = serde_json::from_str(text).map_err(json::malformed)?;
    let mut reader = Reader::default();
    let level =
        reader.level(&Field { file: text, path: String::new(), raw: Some(raw), near: raw })?;
    let ignored = reader.ignored.iter();
    warnings.extend(ignored.map(|(key, path)| format!("ignored the unknown key {key}, at {path}")));
    Ok(level)
}

/// A value that may be absent, and where it is in the file.
struct Field<'a> {
    file: &'a str,
    path: String,
    raw: Option<&'a RawValue>,
    /// The value, or else the object that lacks it.
    near: &'a RawValue,
}

impl<'a> Field<'a> {
    fn error(&self, message: impl Into<String>) -> FormatError {
        let offset = self.near.get().as_ptr().addr() - self.file.as_ptr().addr();
        let error = FormatError::new(message).on_line(line_at(self.file, offset));
        if self.path.is_empty() { error } else { error.within(&self.path) }
    }

    fn child(&self, step: std::fmt::Arguments<'_>, raw: Option<&'a RawValue>) -> Self {
        let path = format!("{}{step}", self.path).trim_start_matches('.').to_owned();
        Self { file: self.file, path, raw, near: raw.unwrap_or(self.near) }
    }

    fn optional<T: Deserialize<'a>>(&self) -> Result<Option<T>> {
        serde_json::from_str(self.raw.map_or("null", RawValue::get))
            .map_err(|error| self.error(json::complaint(&error)))
    }

    fn required<T: Deserialize<'a>>(&self) -> Result<T> {
        self.optional()?.ok_or_else(|| self.error("it is missing; add it"))
    }

    fn numbers<const N: usize>(&self, form: &str) -> Result<Option<[f64; N]>> {
        let wrong_length = |_| self.error(format!("it must be {N} numbers: {form}"));
        let numbers = self.optional::<Vec<f64>>()?;
        numbers.map(|numbers| numbers.try_into().map_err(wrong_length)).transpose()
    }

    fn vector(&self) -> Result<Option<DVec3>> {
        Ok(self.numbers("[x, y, z]")?.map(DVec3::from))
    }

    fn points(&self) -> Result<Vec<DVec3>> {
        Ok(self.required::<Vec<[f64; 3]>>()?.into_iter().map(DVec3::from).collect())
    }

    fn length(&self) -> Result<f64> {
        let length = self.required()?;
        if length > 0.0 { Ok(length) } else { Err(self.error("it must be above 0")) }
    }
}

#[derive(Default)]
struct Reader {
    /// A few unknown keys, each with its first place.
    ignored: BTreeMap<String, String>,
}

impl Reader {
    /// The members of an object, in the order of `keys`.
    fn members<'a, const N: usize>(
        &mut self,
        object: &Field<'a>,
        keys: [&str; N],
    ) -> Result<[Field<'a>; N]> {
        const MOST_WARNINGS: usize = 5;
        let mut values = [None; N];
        for (key, raw) in object.required::<Members<'a>>()?.0 {
            let member = || object.child(format_args!(".{}", quoted(&key)), Some(raw));
            if let Some(at) =
                keys.iter().position(|&known| known == key || fold(known) == fold(&key))
            {
                if values[at].replace(raw).is_some() {
                    return Err(member().error("it is given twice; remove one"));
                }
            } else if let Some(meant) = misspelling_of(&key, &keys) {
                return Err(member().error(format!("unknown key; did you mean {meant:?}?")));
            } else if self.ignored.len() < MOST_WARNINGS {
                self.ignored.entry(quoted(&key)).or_insert_with(|| member().path);
            }
        }
        Ok(std::array::from_fn(|at| object.child(format_args!(".{}", keys[at]), values[at])))
    }

    fn level(&mut self, root: &Field<'_>) -> Result<LevelSource> {
        let [version, shapes, instances] =
            self.members(root, ["version", "shapes", "instances"])?;
        if let Some(number) = version.optional::<f64>()?.filter(|&number| number != VERSION) {
            let message =
                format!("this Surefoot reads version {VERSION}, not {number}; upgrade it");
            return Err(version.error(message));
        }

        let mut unplaced = BTreeMap::new();
        for (name, raw) in shapes.required::<Members<'_>>()?.0 {
            let field = shapes.child(format_args!(".{}", quoted(&name)), Some(raw));
            if unplaced.insert(name, self.shape(&field)?).is_some() {
                return Err(field.error("two shapes have this name; rename one"));
            }
        }

        // Shapes are numbered by first use, so that their names and order are no part of the hash.
        let mut level = LevelSource::default();
        let mut numbers = HashMap::new();
        for (at, raw) in instances.required::<Vec<&RawValue>>()?.into_iter().enumerate() {
            let instance = instances.child(format_args!("[{at}]"), Some(raw));
            let [shape, location, rotation, scale] =
                self.members(&instance, ["shape", "location", "rotation", "scale"])?;
            let name: String = shape.required()?;
            if let Some(first_use) = unplaced.remove(&name) {
                numbers.insert(name.clone(), level.add_shape(first_use));
            }
            let Some(&number) = numbers.get(&name) else {
                let names = unplaced.keys().chain(numbers.keys()).map(String::as_str);
                let hint = nearest(&name, names).map_or_else(
                    || "add it to \"shapes\"".to_owned(),
                    |nearest| format!("did you mean {}?", quoted(nearest)),
                );
                return Err(shape.error(format!("no shape is named {}; {hint}", quoted(&name))));
            };
            level.instances.push(Instance::new(number, transform(&location, &rotation, &scale)?));
        }
        Ok(level)
    }

    fn shape(&mut self, shape: &Field<'_>) -> Result<Shape> {
        let kinds = self.members(shape, SHAPE_KINDS)?;
        let mut given = SHAPE_KINDS.into_iter().zip(kinds).filter(|(_, body)| body.raw.is_some());
        let (Some((kind, body)), None) = (given.next(), given.next()) else {
            return Err(shape.error(format!("give exactly one of {}", SHAPE_KINDS.join(", "))));
        };
        Ok(match kind {
            "box" => {
                let [size] = self.members(&body, ["half_extent"])?;
                let half_extent = size.vector()?.filter(|size| size.min_element() >= 0.0);
                let wrong = || size.error("it must be three lengths, none negative");
                Shape::Box { half_extent: half_extent.ok_or_else(wrong)? }
            }
            "sphere" => {
                let [radius] = self.members(&body, ["radius"])?;
                Shape::Sphere { radius: radius.length()? }
            }
            "capsule" => {
                let [radius, half_height] = self.members(&body, ["radius", "half_height"])?;
                if half_height.length()? < radius.length()? {
                    return Err(
                        half_height.error("it includes a cap, so must be at least the radius")
                    );
                }
                Shape::Capsule { radius: radius.length()?, half_height: half_height.length()? }
            }
            "convex" => {
                let [vertices] = self.members(&body, ["vertices"])?;
                Shape::Convex { vertices: vertices.points()? }
            }
            _ => self.mesh(&body)?,
        })
    }

    fn mesh(&mut self, mesh: &Field<'_>) -> Result<Shape> {
        let [vertices, corners, double_sided] =
            self.members(mesh, ["vertices", "triangles", "double_sided"])?;
        let vertices = vertices.points()?;
        // As numbers, because a script that keeps everything in floats writes 2.0 for 2.
        let numbers: Vec<[f64; 3]> = corners.required()?;
        let count = vertices.len();
        let is_vertex = |index: f64| f64::from(index as u32) == index && (index as usize) < count;
        if let Some(index) = numbers.iter().flatten().find(|&&index| !is_vertex(index)) {
            let message =
                format!("there is no vertex {index}; the mesh has {count}, counted from 0");
            return Err(corners.error(message));
        }
        let triangles = numbers.iter().map(|triangle| triangle.map(|index| index as u32)).collect();
        Ok(Shape::Mesh {
            vertices,
            triangles,
            double_sided: double_sided.optional()?.unwrap_or(true),
        })
    }
}

fn transform(location: &Field<'_>, rotation: &Field<'_>, scale: &Field<'_>) -> Result<DAffine3> {
    let translation =
        location.vector()?.ok_or_else(|| location.error("it is missing; add [x, y, z]"))?;
    let quaternion = rotation.numbers("a quaternion [x, y, z, w]")?;
    let quaternion = quaternion.map_or(DQuat::IDENTITY, DQuat::from_array);
    if (quaternion.length() - 1.0).abs() > QUATERNION_SLACK {
        return Err(rotation.error("it must be a quaternion [x, y, z, w] of length 1"));
    }
    let scale = scale.vector()?.unwrap_or(DVec3::ONE);
    Ok(DAffine3::from_scale_rotation_translation(scale, quaternion.normalize(), translation))
}
