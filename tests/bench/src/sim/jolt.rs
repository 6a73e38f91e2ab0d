//! Jolt's `CharacterVirtual`, through the shim in `jolt.cpp`.

use std::ffi::c_void;

use anyhow::{Result, ensure};
use surefoot_sim::{LevelSource, MovementSettings};

use super::solids::{METRES_PER_CM, Placement, Point, Solid, in_cm, in_metres, solids};
use crate::walk::{Controller, FRAME, Tally, Walk};

#[repr(C)]
struct Walker {
    radius: f32,
    half_axis: f32,
    step_height: f32,
    steepest_radians: f32,
    gravity: f32,
}

type World = *mut c_void;

unsafe extern "C" {
    safe fn jolt_new(bodies: u32) -> World;
    fn jolt_free(world: World);
    fn jolt_add_mesh(
        world: World,
        vertices: *const Point,
        vertex_count: usize,
        triangles: *const [u32; 3],
        triangle_count: usize,
    ) -> bool;
    fn jolt_add_hull(world: World, vertices: *const Point, count: usize) -> bool;
    fn jolt_add_box(world: World, at: &Placement, half_extent: &Point) -> bool;
    fn jolt_add_capsule(world: World, at: &Placement, radius: f32, half_axis: f32) -> bool;
    fn jolt_finish(world: World);
    fn jolt_spawn(world: World, walker: &Walker, centre: &Point);
    fn jolt_move(world: World, run: &Point, seconds: f32, travel: &mut Point) -> bool;
}

pub(super) struct Jolt {
    /// Alive until this is dropped.
    world: World,
    stock: MovementSettings,
}

impl Jolt {
    pub(super) fn new(source: &LevelSource) -> Result<Self> {
        let world = jolt_new(source.instances.len().try_into()?);
        let jolt = Self { world, stock: MovementSettings::default() };
        for (index, solid) in solids(source).enumerate() {
            ensure!(jolt.add(&solid?), "Jolt refuses instance {index}");
        }
        // SAFETY: the world is alive.
        unsafe { jolt_finish(world) };
        Ok(jolt)
    }

    fn add(&self, solid: &Solid) -> bool {
        // SAFETY: the world is alive, and each pointer comes with the length of its own vector.
        unsafe {
            match solid {
                Solid::Mesh { vertices, triangles } => jolt_add_mesh(
                    self.world,
                    vertices.as_ptr(),
                    vertices.len(),
                    triangles.as_ptr(),
                    triangles.len(),
                ),
                Solid::Hull { vertices } => {
                    jolt_add_hull(self.world, vertices.as_ptr(), vertices.len())
                }
                Solid::Box { at, half_extent } => jolt_add_box(self.world, at, half_extent),
                Solid::Capsule { at, radius, half_axis } => {
                    jolt_add_capsule(self.world, at, *radius, *half_axis)
                }
            }
        }
    }
}

impl Controller for Jolt {
    fn walk(&mut self, walk: &Walk, tally: &mut Tally) {
        let stock = &self.stock;
        let walker = Walker {
            radius: stock.capsule_radius * METRES_PER_CM,
            half_axis: (stock.capsule_half_height - stock.capsule_radius) * METRES_PER_CM,
            step_height: stock.max_step_height * METRES_PER_CM,
            steepest_radians: stock.walkable_floor_z.acos(),
            gravity: stock.gravity() * METRES_PER_CM,
        };
        // SAFETY: the world is alive.
        unsafe { jolt_spawn(self.world, &walker, &in_metres(walk.start)) };
        for direction in walk.moves() {
            let run = in_metres(direction * f64::from(stock.max_walk_speed));
            let mut travel = Point::default();
            // SAFETY: the world is alive, and has a character.
            let grounded = unsafe { jolt_move(self.world, &run, FRAME, &mut travel) };
            tally.add(in_cm(travel), grounded);
        }
    }
}

impl Drop for Jolt {
    fn drop(&mut self) {
        // SAFETY: nothing uses the world after this.
        unsafe { jolt_free(self.world) };
    }
}
