//! What can be wrong with a level.

use super::WORLD_LIMIT;

/// Why a level cannot be used. Shapes and instances are counted from 0.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LevelError {
    /// Nothing in it collides.
    #[error("the level has no collision: place at least one shape or triangle in it")]
    Empty,
    /// A shape makes no sense.
    #[error("shape {shape} {problem}")]
    Shape {
        /// Its index.
        shape: usize,
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
    },
    /// An instance refers to a shape that is not there.
    #[error("instance {instance} uses shape {shape}, but there are only {shapes}")]
    UnknownShape {
        /// Its index.
        instance: usize,
        /// The index that it gives.
        shape: usize,
        /// How many shapes there are.
        shapes: usize,
    },
    /// An instance is not finite, or is too far away.
    #[error(
        "instance {instance} is not finite or lies over {WORLD_LIMIT:e} cm from the origin: \
         check its transform and the level's scale"
    )]
    OutOfWorld {
        /// Its index.
        instance: usize,
    },
    /// A volume makes no sense.
    #[error("volume {volume} {problem}")]
    Volume {
        /// Its index.
        volume: usize,
        /// What is wrong with it, as the rest of a sentence.
        problem: String,
    },
    /// A part of the navigation mesh makes no sense.
    #[error(
        "navigation part {instance} must be a mesh of its own, with triangles, within the world"
    )]
    Navigation {
        /// Its index.
        instance: usize,
    },
    /// An instance's slope override is no slope.
    #[error("instance {instance} has a walkable slope that is not between 0 and 90 degrees")]
    Slope {
        /// Its index.
        instance: usize,
    },
    /// A body's rest pose is no pose.
    #[error("body {component} needs a location within the world, and a rotation of length 1")]
    RestPose {
        /// Its number.
        component: u32,
    },
    /// A solid shape is scaled to nothing along some axis.
    #[error(
        "instance {instance} flattens a solid shape: give it a scale other than 0 on every axis"
    )]
    Flattened {
        /// Its index.
        instance: usize,
    },
}
