//! Rapier's `KinematicCharacterController`.

use anyhow::{Context, Result};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Rotation, Vector};
use surefoot_sim::{LevelSource, MovementSettings};

use super::solids::{METRES_PER_CM, Placement, Point, Solid, in_cm, in_metres, solids};
use crate::walk::{Controller, FRAME, Tally, Walk};

fn length(cm: f32) -> CharacterLength {
    CharacterLength::Absolute(cm * METRES_PER_CM)
}

fn collider(solid: Solid) -> Result<ColliderBuilder> {
    let points = |all: Vec<Point>| Vec::from_iter(all.into_iter().map(Vector::from));
    let pose =
        |at: Placement| Pose::from_parts(at.centre.into(), Rotation::from_array(at.rotation));
    Ok(match solid {
        Solid::Mesh { vertices, triangles } => {
            ColliderBuilder::trimesh(points(vertices), triangles)?
        }
        Solid::Hull { vertices } => {
            ColliderBuilder::convex_hull(&points(vertices)).context("Rapier finds no hull")?
        }
        Solid::Box { at, half_extent: [x, y, z] } => {
            ColliderBuilder::cuboid(x, y, z).position(pose(at))
        }
        Solid::Capsule { at, radius, half_axis: 0.0 } => {
            ColliderBuilder::ball(radius).position(pose(at))
        }
        Solid::Capsule { at, radius, half_axis } => {
            ColliderBuilder::capsule_z(half_axis, radius).position(pose(at))
        }
    })
}

pub(super) struct Rapier {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    stock: MovementSettings,
}

impl Rapier {
    pub(super) fn new(source: &LevelSource) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        for solid in solids(source) {
            world.colliders.insert(collider(solid?)?);
        }
        // The first step builds the tree that queries use.
        world.step();
        let stock = MovementSettings::default();
        let controller = KinematicCharacterController {
            up: Vector::Z,
            offset: length(2.0),
            autostep: Some(CharacterAutostep {
                max_height: length(stock.max_step_height),
                min_width: length(10.0),
                include_dynamic_bodies: false,
            }),
            snap_to_ground: Some(length(stock.max_step_height)),
            max_slope_climb_angle: stock.walkable_floor_z.acos(),
            ..KinematicCharacterController::default()
        };
        Ok(Self { world, controller, stock })
    }
}

impl Controller for Rapier {
    fn walk(&mut self, walk: &Walk, tally: &mut Tally) {
        let MovementSettings { capsule_radius, capsule_half_height, max_walk_speed, .. } =
            self.stock;
        let half_axis = capsule_half_height - capsule_radius;
        let capsule = Capsule::new_z(half_axis * METRES_PER_CM, capsule_radius * METRES_PER_CM);
        let queries = self.world.query_pipeline();
        let (mut pose, mut fall_speed) =
            (Pose::from_translation(in_metres(walk.start).into()), 0.0);
        for direction in walk.moves() {
            fall_speed += f64::from(self.stock.gravity() * FRAME);
            let velocity = (direction * f64::from(max_walk_speed)).with_z(-fall_speed);
            let wanted = Vector::from(in_metres(velocity)) * FRAME;
            let moved =
                self.controller.move_shape(FRAME, &queries, &capsule, &pose, wanted, |_| {});
            pose.translation += moved.translation;
            if moved.grounded {
                fall_speed = 0.0;
            }
            tally.add(in_cm(moved.translation.into()), moved.grounded);
        }
    }
}
