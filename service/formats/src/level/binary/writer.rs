//! Writes the parts of a binary level.

use surefoot_sim::{BodyId, DVec3, Instance, Pose, Shape, SlopeOverride, Volume};

use super::{BOX, CAPSULE, CONVEX, DOUBLE_SIDED_MESH, HEIGHTFIELD, ONE_SIDED_MESH, SPHERE};
use crate::error::{Result, refuse};
use crate::level::unknown_shape;

pub(super) struct Writer(pub(super) Vec<u8>);

impl Writer {
    /// A tag, the length of what follows, a count, and then each item.
    pub(super) fn section<T>(
        &mut self,
        tag: [u8; 4],
        mut items: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.0.extend(tag.into_iter().chain([0; 8]));
        let start = self.0.len();
        self.count(items.len())?;
        items.try_for_each(|item| write(self, item))?;
        let length = (self.0.len() - start) as u64;
        self.0[start - 8..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }

    pub(super) fn section_if_any<T>(
        &mut self,
        tag: [u8; 4],
        items: impl ExactSizeIterator<Item = T>,
        write: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        if items.len() == 0 { Ok(()) } else { self.section(tag, items, write) }
    }

    pub(super) fn instance(&mut self, instance: &Instance) -> Result<()> {
        self.count(instance.shape)?;
        self.numbers(instance.transform.to_cols_array().into_iter());
        Ok(())
    }

    pub(super) fn rules(&mut self, (index, instance): (usize, &Instance)) -> Result<()> {
        self.count(index)?;
        let (slope, degrees) = match instance.rules.slope {
            None => (0, 0.0),
            Some(SlopeOverride::Increase(degrees)) => (1, degrees),
            Some(SlopeOverride::Decrease(degrees)) => (2, degrees),
            Some(SlopeOverride::Unwalkable) => (3, 0.0),
        };
        let flags = [instance.rules.can_step_up, instance.rules.can_grip, instance.body.is_some()];
        self.0.extend(flags.map(u8::from));
        self.body_id(instance.body.unwrap_or(0.into()));
        self.primitive(slope, &[degrees.into()]);
        Ok(())
    }

    pub(super) fn rest_pose(&mut self, (&id, pose): (&BodyId, &Pose)) -> Result<()> {
        self.body_id(id);
        self.numbers(pose.location.to_array().into_iter().chain(pose.rotation.to_array()));
        Ok(())
    }

    pub(super) fn volume(&mut self, volume: &Volume) -> Result<()> {
        self.instance(&Instance::new(volume.shape, volume.transform))?;
        self.0.extend(volume.priority.to_le_bytes());
        let own = [volume.medium.fluid_friction, volume.medium.terminal_velocity];
        self.primitive(volume.medium.is_water.into(), &own.map(|it| it.map_or(-1.0, f64::from)));
        Ok(())
    }

    fn body_id(&mut self, id: BodyId) {
        self.0.extend([id.component, id.bone].map(u32::to_le_bytes).as_flattened());
    }

    /// In two bytes each if all are heights of an Unreal landscape, and otherwise as f32s.
    fn heights(&mut self, heights: &[f32]) -> Result<()> {
        self.count(heights.len())?;
        let steps = |height: f32| (height * 128.0) as i16;
        if heights.iter().all(|&height| f32::from(steps(height)) / 128.0 == height) {
            self.0.push(2);
            self.0.extend(heights.iter().flat_map(|&height| steps(height).to_le_bytes()));
        } else {
            self.0.push(4);
            self.0.extend(heights.iter().flat_map(|height| (height + 0.0).to_le_bytes()));
        }
        Ok(())
    }

    pub(super) fn count(&mut self, count: usize) -> Result<()> {
        let Ok(count) = u32::try_from(count) else {
            refuse!("the level is too large: {count} does not fit in 32 bits");
        };
        self.0.extend(count.to_le_bytes());
        Ok(())
    }

    /// Writes f32s if that loses nothing, and otherwise f64s.
    pub(super) fn numbers(&mut self, numbers: impl Iterator<Item = f64> + Clone) {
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

    pub(super) fn points(&mut self, points: &[DVec3]) -> Result<()> {
        self.count(points.len())?;
        self.numbers(points.iter().flat_map(DVec3::to_array));
        Ok(())
    }

    pub(super) fn triangles(&mut self, triangles: &[[u32; 3]]) -> Result<()> {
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

    pub(super) fn shape(&mut self, shape: &Shape) -> Result<()> {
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
            Shape::Heightfield { columns, spacing, heights, holes } => {
                self.primitive(HEIGHTFIELD, &spacing.to_array());
                self.count(*columns as usize)?;
                self.heights(heights)?;
                self.count(holes.len())?;
                self.0.extend(holes.as_flattened().iter().flat_map(|cell| cell.to_le_bytes()));
            }
            _ => return Err(unknown_shape()),
        }
        Ok(())
    }

    pub(super) fn primitive(&mut self, kind: u8, lengths: &[f64]) {
        self.0.push(kind);
        self.numbers(lengths.iter().copied());
    }
}
