//! From a file's axes and unit to Unreal space.

use std::fmt;
use std::str::FromStr;

use surefoot_sim::{DAffine3, DMat3, DQuat, DVec3, LevelSource, Shape};

use super::{LevelFormat, unknown_shape};
use crate::error::{FormatError, Result, quoted, refuse};
use crate::names::fold;

/// How a file's (x, y, z) maps to Unreal space.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Axes {
    /// 100·(x, z, y): glTF, and Y-up OBJ in metres.
    YUpMetres,
    /// (x, y, z): the native formats.
    Unreal,
    /// (x, z, y): Unreal's OBJ export.
    UnrealObj,
    /// (−x, −z, y): Unreal's navigation-geometry export.
    UnrealNavmesh,
}

impl Axes {
    /// Every choice of axes.
    pub const ALL: &[Self] = &[Self::YUpMetres, Self::Unreal, Self::UnrealObj, Self::UnrealNavmesh];

    /// What takes a point of the file to Unreal space, in centimetres.
    pub fn to_unreal(self) -> DMat3 {
        let (turn, unit) = self.basis();
        turn * unit
    }

    fn name(self) -> &'static str {
        match self {
            Self::YUpMetres => "y-up-m",
            Self::Unreal => "unreal",
            Self::UnrealObj => "unreal-obj",
            Self::UnrealNavmesh => "unreal-navmesh",
        }
    }

    pub(super) fn default_for(format: LevelFormat) -> Result<Self> {
        match format {
            LevelFormat::Gltf => Ok(Self::YUpMetres),
            LevelFormat::NativeJson | LevelFormat::NativeBinary => Ok(Self::Unreal),
            LevelFormat::Obj => refuse!(
                "OBJ does not record its axes, and a wrong guess would accuse everyone; give \
                 --axes y-up-m (Y up, in metres), unreal-obj (Unreal's OBJ export), \
                 unreal-navmesh (its navigation export) or unreal (Z up, in centimetres)"
            ),
        }
    }

    /// Where the file's axes point in Unreal space, and its unit in centimetres.
    fn basis(self) -> (DMat3, f64) {
        let swap_y_and_z = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::Y);
        match self {
            Self::YUpMetres => (swap_y_and_z, 100.0),
            Self::Unreal => (DMat3::IDENTITY, 1.0),
            Self::UnrealObj => (swap_y_and_z, 1.0),
            Self::UnrealNavmesh => (DMat3::from_cols(-DVec3::X, DVec3::Z, -DVec3::Y), 1.0),
        }
    }

    /// Moves a level from the file's space to Unreal's, leaving every shape in centimetres.
    ///
    /// Vertices are turned themselves, so that a level has one identity whichever axes it was
    /// exported with. A primitive has axes of its own, so its instances are turned instead.
    pub(super) fn convert(self, level: &mut LevelSource, scale: f64) -> Result<()> {
        let (turn, unit) = self.basis();
        let factor = unit * scale;
        let convert = |point: &mut DVec3| *point = turn * *point * factor;

        for shape in &mut level.shapes {
            match shape {
                Shape::Box { half_extent } => *half_extent *= factor,
                Shape::Sphere { radius } => *radius *= factor,
                Shape::Capsule { radius, half_height } => {
                    *radius *= factor;
                    *half_height *= factor;
                }
                Shape::Heightfield { spacing, heights, .. } => {
                    *spacing *= factor;
                    if factor != 1.0 {
                        *heights =
                            heights.iter().map(|&z| (f64::from(z) * factor) as f32).collect();
                    }
                }
                Shape::Convex { vertices } => vertices.iter_mut().for_each(convert),
                Shape::Mesh { vertices, triangles, double_sided } => {
                    vertices.iter_mut().for_each(convert);
                    // A mirror reverses the winding, which would turn the front to the back.
                    if turn.determinant() < 0.0 && !*double_sided {
                        triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
                    }
                }
                _ => return Err(unknown_shape()),
            }
        }
        let place = |shape: usize, transform: &mut DAffine3| {
            convert(&mut transform.translation);
            transform.matrix3 = turn * transform.matrix3;
            if let Some(Shape::Convex { .. } | Shape::Mesh { .. }) = level.shapes.get(shape) {
                transform.matrix3 *= turn.transpose();
            }
        };
        for instance in level.instances.iter_mut().chain(&mut level.navigation) {
            place(instance.shape, &mut instance.transform);
        }
        level.volumes.iter_mut().for_each(|volume| place(volume.shape, &mut volume.transform));
        for pose in level.rest_poses.values_mut() {
            convert(&mut pose.location);
            // A mirror reverses the sense of a turn.
            let axis = turn * pose.rotation.xyz() * turn.determinant();
            pose.rotation = DQuat::from_vec4(axis.extend(pose.rotation.w));
        }
        Ok(())
    }
}

impl fmt::Display for Axes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for Axes {
    type Err = FormatError;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|axes| fold(axes.name()) == fold(text)).ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|axes| axes.name())).join(", ");
            FormatError::new(format!("{} names no axes; use one of {names}", quoted(text)))
        })
    }
}
