//! The JSON form of the native level format.

mod catalogue;
mod fields;
mod shapes;

use std::borrow::Cow;

use serde_json::value::RawValue;
use surefoot_sim::{
    BodyId, DAffine3, DQuat, DVec3, Instance, LevelSource, Medium, Pose, Shape, SlopeOverride,
    Volume,
};

use self::catalogue::Catalogue;
use self::fields::{Field, Reader};
use crate::error::{Result, quoted};
use crate::json::Members;
use crate::names::fold;

const VERSION: f64 = 1.0;
/// How far a quaternion's length may be from 1. Typed ones are rounded: 0.7 for √½.
const QUATERNION_SLACK: f64 = 0.05;

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Result<LevelSource> {
    let mut builder = Builder::default();
    builder.read(&Field::root(&without_title(text, warnings))?)?;
    let ignored = builder.reader.ignored.iter();
    warnings.extend(ignored.map(|(key, path)| format!("ignored the unknown key {key}, at {path}")));
    Ok(builder.level)
}

/// Blanks the lines above the one that opens the level, so that the others keep their numbers.
fn without_title<'a>(text: &'a str, warnings: &mut Vec<String>) -> Cow<'a, str> {
    let above = text.split_inclusive('\n').take_while(|line| !line.trim_start().starts_with('{'));
    let (title, level) = text.split_at(above.map(str::len).sum());
    // With a quoted key in it, it is JSON that lacks its first brace or is in a list.
    if level.is_empty() || !title.contains(char::is_alphabetic) || title.contains("\":") {
        return text.into();
    }
    warnings.push("skipped the text above the first {".to_owned());
    ("\n".repeat(title.lines().count()) + level).into()
}

#[derive(Default)]
struct Builder {
    reader: Reader,
    level: LevelSource,
    catalogue: Catalogue,
}

impl Builder {
    fn read(&mut self, root: &Field<'_>) -> Result<()> {
        let keys = ["version", "shapes", "instances", "bodies", "volumes", "navigation"];
        let [version, shapes, instances, bodies, volumes, navigation] =
            self.reader.members(root, keys)?;
        if let Some(number) = version.optional::<f64>()?.filter(|&number| number != VERSION) {
            let message =
                format!("this Surefoot reads version {VERSION}, not {number}; upgrade it");
            return Err(version.error(message));
        }
        for (name, raw) in shapes.required::<Members<'_>>()?.0 {
            let field = shapes.child(format_args!(".{}", quoted(&name)), Some(raw));
            self.catalogue.declare(name, self.reader.shape(&field)?, &field)?;
        }
        instances.required::<&RawValue>()?;
        instances.items()?.try_for_each(|instance| self.instance(&instance))?;
        bodies.items()?.try_for_each(|body| self.body(&body))?;
        volumes.items()?.try_for_each(|volume| self.volume(&volume))?;
        navigation.items()?.try_for_each(|part| self.navigation(&part))
    }

    fn instance(&mut self, field: &Field<'_>) -> Result<()> {
        let [shape, location, rotation, scale, body, bone, slope, can_step_up, can_grip] =
            self.reader.members(
                field,
                [
                    "shape",
                    "location",
                    "rotation",
                    "scale",
                    "body",
                    "bone",
                    "walkable_slope",
                    "can_step_up",
                    "can_grip",
                ],
            )?;
        let (shape, pose) =
            (self.catalogue.number(&shape, &mut self.level)?, pose(&location, &rotation)?);
        let mut instance = Instance::new(shape, transform(pose, &scale)?);
        instance.body = body_id(&body, &bone)?;
        instance.rules.slope = self.slope(&slope)?;
        instance.rules.can_step_up = can_step_up.optional()?.unwrap_or(true);
        instance.rules.can_grip = can_grip.optional()?.unwrap_or(true);
        if let Some(id) = instance.body {
            self.level.rest_poses.entry(id).or_insert(pose);
        }
        self.level.instances.push(instance);
        Ok(())
    }

    fn slope(&mut self, field: &Field<'_>) -> Result<Option<SlopeOverride>> {
        match field.raw.map(RawValue::get) {
            None | Some("null") => return Ok(None),
            Some(text) if text.starts_with('"') && fold(text) == "unwalkable" => {
                return Ok(Some(SlopeOverride::Unwalkable));
            }
            Some(_) => {}
        }
        let wrong = || {
            field.error(r#"it must be "unwalkable", {"increase": D} or {"decrease": D}, with 0 to 90 degrees"#)
        };
        let [increase, decrease] =
            self.reader.members(field, ["increase", "decrease"]).map_err(|_| wrong())?;
        match (increase.optional()?, decrease.optional()?) {
            (Some(degrees @ 0.0..=90.0), None) => Ok(Some(SlopeOverride::Increase(degrees))),
            (None, Some(degrees @ 0.0..=90.0)) => Ok(Some(SlopeOverride::Decrease(degrees))),
            _ => Err(wrong()),
        }
    }

    /// Gives a body another frame than that of its first instance.
    fn body(&mut self, field: &Field<'_>) -> Result<()> {
        let [body, bone, location, rotation] =
            self.reader.members(field, ["body", "bone", "location", "rotation"])?;
        let rest = body_id(&body, &bone)?.and_then(|id| self.level.rest_poses.get_mut(&id));
        *rest.ok_or_else(|| body.error("it must be the body of an instance"))? =
            pose(&location, &rotation)?;
        Ok(())
    }

    fn volume(&mut self, field: &Field<'_>) -> Result<()> {
        let [shape, location, rotation, scale, water, priority, friction, terminal] =
            self.reader.members(
                field,
                [
                    "shape",
                    "location",
                    "rotation",
                    "scale",
                    "water",
                    "priority",
                    "fluid_friction",
                    "terminal_velocity",
                ],
            )?;
        let number = self.catalogue.number(&shape, &mut self.level)?;
        if !matches!(self.level.shapes[number], Shape::Box { .. } | Shape::Convex { .. }) {
            return Err(shape.error("a volume must be a box or a convex shape"));
        }
        let mut medium = Medium::default();
        medium.is_water = water.optional()?.unwrap_or(false);
        (medium.fluid_friction, medium.terminal_velocity) =
            (amount(&friction)?, amount(&terminal)?);
        let mut volume =
            Volume::new(number, transform(pose(&location, &rotation)?, &scale)?, medium);
        volume.priority = priority.whole()?.unwrap_or(0);
        self.level.volumes.push(volume);
        Ok(())
    }

    fn navigation(&mut self, field: &Field<'_>) -> Result<()> {
        let [shape, location, rotation, scale] =
            self.reader.members(field, ["shape", "location", "rotation", "scale"])?;
        let number = self.catalogue.number(&shape, &mut self.level)?;
        if !matches!(self.level.shapes[number], Shape::Mesh { .. }) {
            return Err(shape.error("navigation needs a mesh"));
        }
        self.level
            .navigation
            .push(Instance::new(number, transform(pose(&location, &rotation)?, &scale)?));
        Ok(())
    }
}

fn amount(field: &Field<'_>) -> Result<Option<f32>> {
    match field.optional()? {
        usable @ (None | Some(0.0..=1e5)) => Ok(usable),
        _ => Err(field.error("it must be between 0 and 100000")),
    }
}

fn body_id(body: &Field<'_>, bone: &Field<'_>) -> Result<Option<BodyId>> {
    match (body.whole()?, bone.whole()?) {
        (None, None) => Ok(None),
        (Some(component @ 1..), bone) => Ok(Some(BodyId { component, bone: bone.unwrap_or(0) })),
        _ => Err(body.error("it must be the game's number for the component, from 1")),
    }
}

fn pose(location: &Field<'_>, rotation: &Field<'_>) -> Result<Pose> {
    let location =
        location.vector()?.ok_or_else(|| location.error("it is missing; add [x, y, z]"))?;
    let quaternion = rotation.numbers("a quaternion [x, y, z, w]")?;
    let quaternion = quaternion.map_or(DQuat::IDENTITY, DQuat::from_array);
    if (quaternion.length() - 1.0).abs() > QUATERNION_SLACK {
        return Err(rotation.error("it must be a quaternion [x, y, z, w] of length 1"));
    }
    Ok(Pose { location, rotation: quaternion.normalize() })
}

fn transform(pose: Pose, scale: &Field<'_>) -> Result<DAffine3> {
    let scale = scale.vector()?.unwrap_or(DVec3::ONE);
    Ok(DAffine3::from_scale_rotation_translation(scale, pose.rotation, pose.location))
}
