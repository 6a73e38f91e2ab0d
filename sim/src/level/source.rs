//! A level as plain data, in Unreal space, before it is indexed for queries.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};

use super::{BodyId, LevelError, Pose, Prepared, SurfaceRules, Volume};

/// Shared shapes, and the places where they stand.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct LevelSource {
    /// The shapes that instances refer to by position.
    pub shapes: Vec<Shape>,
    /// The solid things in the level. Their order breaks ties between equal hits.
    pub instances: Vec<Instance>,
    /// The pose in which each body's instances are placed. The default is unturned, at the first.
    pub rest_poses: BTreeMap<BodyId, Pose>,
    /// Water, and other regions with physics of their own. They block nothing.
    pub volumes: Vec<Volume>,
    /// The meshes that NavWalking takes its height from. They block nothing.
    pub navigation: Vec<Instance>,
}

impl LevelSource {
    /// Adds a shape and returns the index that instances use for it.
    pub fn add_shape(&mut self, shape: Shape) -> usize {
        self.shapes.push(shape);
        self.shapes.len() - 1
    }

    /// Adds a shape with a single instance of it.
    pub fn place(&mut self, shape: Shape, transform: DAffine3) {
        let shape = self.add_shape(shape);
        self.instances.push(Instance::new(shape, transform));
    }

    pub(super) fn prepared_shapes(&self) -> Result<Vec<Prepared>, LevelError> {
        (self.shapes.iter().enumerate())
            .map(|(shape, data)| {
                Prepared::new(data).map_err(|problem| LevelError::Shape { shape, problem })
            })
            .collect()
    }
}

/// Collision geometry in its own frame, in centimetres.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A solid box around the origin.
    Box {
        /// Half the size along each axis.
        half_extent: DVec3,
    },
    /// A solid ball around the origin.
    ///
    /// It stays round under any transform: the smallest of the three scales applies.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// A solid capsule along Z.
    ///
    /// Its radius takes the larger of the X and Y scales, and its height the Z scale.
    Capsule {
        /// Its radius.
        radius: f64,
        /// Half its height, caps included.
        half_height: f64,
    },
    /// The solid convex hull of some points.
    Convex {
        /// The points. Those inside the hull are ignored.
        vertices: Vec<DVec3>,
    },
    /// Triangles with no inside.
    Mesh {
        /// The corners.
        vertices: Vec<DVec3>,
        /// Three indices into `vertices` for each triangle.
        triangles: Vec<[u32; 3]>,
        /// If false, only the side that (b − a) × (c − a) points to blocks.
        ///
        /// A mirroring transform keeps that side in front.
        double_sided: bool,
    },
    /// A grid of heights that blocks from above, with its first sample over the origin.
    ///
    /// Each cell is two triangles, split from its lowest X and Y to its highest.
    Heightfield {
        /// Samples along X, at least 2.
        columns: u32,
        /// Distance between samples along X and Y.
        spacing: DVec2,
        /// Row after row, for at least 2 rows.
        heights: Arc<[f32]>,
        /// The cells that are left out, each as its column and row.
        holes: Vec<[u32; 2]>,
    },
}

/// One placement of a shape.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Instance {
    /// An index into [`LevelSource::shapes`].
    pub shape: usize,
    /// From the shape's frame to the world. It may scale unevenly, shear and mirror.
    pub transform: DAffine3,
    /// How it differs from an ordinary surface.
    pub rules: SurfaceRules,
    /// The body that it is part of, which a match can move or remove.
    pub body: Option<BodyId>,
}

impl Instance {
    /// Places shape number `shape`.
    pub fn new(shape: usize, transform: DAffine3) -> Self {
        Self { shape, transform, rules: SurfaceRules::default(), body: None }
    }
}
