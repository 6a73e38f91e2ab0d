//! Reads the parts of a binary level.

use surefoot_sim::{
    BodyId, DAffine3, DQuat, DVec2, DVec3, Instance, Medium, Pose, Shape, SlopeOverride,
    SurfaceRules, Volume,
};

use super::{
    BOX, CAPSULE, CONVEX, DOUBLE_SIDED_MESH, HEIGHTFIELD, ONE_SIDED_MESH, SPHERE, damaged,
};
use crate::error::{Result, refuse};

/// In bytes. Instances are the only items that come in millions, for which room is made at once.
const SMALLEST_INSTANCE: usize = 53;

/// The bytes that are left. Nothing is allocated for a count until its bytes are seen to be there.
pub(super) struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take(&mut self, count: usize, size: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count.saturating_mul(size)).ok_or_else(|| damaged("it is cut short"))
    }

    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let bytes = self.take(1, N)?;
        Ok(std::array::from_fn(|at| bytes[at]))
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        Ok(u32::from_le_bytes(self.array()?) as usize)
    }

    pub(super) fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let count = self.count()?;
        let mut items = Vec::with_capacity(count.min(self.0.len() / SMALLEST_INSTANCE));
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Reads `count` groups of `N` values, each `WIDTH` bytes long.
    pub(super) fn groups<T, const N: usize, const WIDTH: usize>(
        &mut self,
        count: usize,
        value: fn([u8; WIDTH]) -> T,
    ) -> Result<Vec<[T; N]>> {
        let values = self.take(count, N * WIDTH)?.as_chunks().0;
        Ok(values.as_chunks().0.iter().map(|group| group.map(value)).collect())
    }

    pub(super) fn number_groups<const N: usize>(&mut self, count: usize) -> Result<Vec<[f64; N]>> {
        match self.array()? {
            [4] => self.groups(count, |bytes| f32::from_le_bytes(bytes).into()),
            [8] => self.groups(count, f64::from_le_bytes),
            _ => Err(damaged("a number is neither 4 nor 8 bytes wide")),
        }
    }

    pub(super) fn numbers<const N: usize>(&mut self) -> Result<[f64; N]> {
        Ok(self.number_groups(1)?[0])
    }

    pub(super) fn points(&mut self) -> Result<Vec<DVec3>> {
        let count = self.count()?;
        Ok(self.number_groups(count)?.into_iter().map(DVec3::from_array).collect())
    }

    pub(super) fn triangles(&mut self) -> Result<Vec<[u32; 3]>> {
        let count = self.count()?;
        match self.array()? {
            [2] => self.groups(count, |bytes| u16::from_le_bytes(bytes).into()),
            [4] => self.groups(count, u32::from_le_bytes),
            _ => Err(damaged("an index is neither 2 nor 4 bytes wide")),
        }
    }

    pub(super) fn shape(&mut self) -> Result<Shape> {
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
            HEIGHTFIELD => Shape::Heightfield {
                spacing: DVec2::from_array(self.numbers()?),
                columns: self.count()? as u32,
                heights: self.heights()?,
                holes: self.count().and_then(|count| self.groups(count, u32::from_le_bytes))?,
            },
            _ => refuse!("the level has a shape of kind {kind}, which needs a newer Surefoot"),
        })
    }

    pub(super) fn instance(&mut self) -> Result<Instance> {
        Ok(Instance::new(self.count()?, DAffine3::from_cols_array(&self.numbers()?)))
    }

    fn heights(&mut self) -> Result<std::sync::Arc<[f32]>> {
        let count = self.count()?;
        let landscape = |steps: &[u8; 2]| f32::from(i16::from_le_bytes(*steps)) / 128.0;
        Ok(match self.array()? {
            [2] => self.take(count, 2)?.as_chunks().0.iter().map(landscape).collect(),
            [4] => {
                self.take(count, 4)?.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
            }
            _ => return Err(damaged("a height is neither 2 nor 4 bytes wide")),
        })
    }

    fn body_id(&mut self) -> Result<BodyId> {
        Ok(BodyId { component: self.count()? as u32, bone: self.count()? as u32 })
    }

    /// An instance's index, and what sets it apart.
    pub(super) fn rules(&mut self) -> Result<(usize, Option<BodyId>, SurfaceRules)> {
        let (index, mut rules) = (self.count()?, SurfaceRules::default());
        let [can_step_up, can_grip, has_body] = self.array()?.map(|flag: u8| flag != 0);
        let (body, [slope], [degrees]) = (self.body_id()?, self.array()?, self.numbers()?);
        (rules.can_step_up, rules.can_grip) = (can_step_up, can_grip);
        rules.slope = match slope {
            0 => None,
            1 => Some(SlopeOverride::Increase(degrees as f32)),
            2 => Some(SlopeOverride::Decrease(degrees as f32)),
            3 => Some(SlopeOverride::Unwalkable),
            _ => return Err(damaged("a slope override is of no known kind")),
        };
        Ok((index, has_body.then_some(body), rules))
    }

    pub(super) fn rest_pose(&mut self) -> Result<(BodyId, Pose)> {
        let (id, numbers) = (self.body_id()?, self.numbers::<7>()?);
        Ok((
            id,
            Pose {
                location: DVec3::from_slice(&numbers),
                rotation: DQuat::from_slice(&numbers[3..]),
            },
        ))
    }

    pub(super) fn volume(&mut self) -> Result<Volume> {
        let Instance { shape, transform, .. } = self.instance()?;
        let mut volume = Volume::new(shape, transform, Medium::default());
        volume.priority = i32::from_le_bytes(self.array()?);
        volume.medium.is_water = self.array()? != [0];
        [volume.medium.fluid_friction, volume.medium.terminal_velocity] =
            self.numbers()?.map(|own| (own != -1.0).then_some(own as f32));
        Ok(volume)
    }

    pub(super) fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(damaged("there are bytes left over")) }
    }
}
