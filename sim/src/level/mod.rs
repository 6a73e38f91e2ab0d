//! Levels.
mod source;
pub use source::{Instance, LevelSource, Shape};
