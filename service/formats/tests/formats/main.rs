//! The readers, through their public interface.
#![cfg(test)]

mod collision_nodes;
mod fuzz_findings;
mod fuzzing;
mod gltf;
mod levels;
mod moves;
mod mutants;
mod profiles;
mod recordings;
mod samples;
mod stream;
mod worlds;

use std::io::Write;

use surefoot_formats::FormatError;
use surefoot_sim::{DVec3, LevelSource, Shape};

#[track_caller]
fn assert_says<T>(outcome: Result<T, FormatError>, message: &str) {
    let said = outcome.err().map(|error| error.to_string()).unwrap_or_default();
    assert!(said.contains(message), "expected an error with {message:?}, got {said:?}");
}

/// Written past the test harness, which hides what a passing test prints.
fn say_skipped(missing: &str) {
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    writeln!(std::io::stderr(), "skipped {test}: {missing} is absent").unwrap();
}

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Every mesh triangle of a level, in world space.
fn world_triangles(level: &LevelSource) -> Vec<[DVec3; 3]> {
    let mut placed = Vec::new();
    for instance in &level.instances {
        if let Shape::Mesh { vertices, triangles, .. } = &level.shapes[instance.shape] {
            let corner = |index: u32| instance.transform.transform_point3(vertices[index as usize]);
            placed.extend(triangles.iter().map(|triangle| triangle.map(corner)));
        }
    }
    placed
}
