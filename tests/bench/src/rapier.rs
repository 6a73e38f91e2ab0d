//! Rapier's `KinematicCharacterController`, in the metres and f32 that it is tuned for.

use anyhow::{Context, Result, bail};
use rapier3d::control::{CharacterAutostep, CharacterLength, KinematicCharacterController};
use rapier3d::prelude::{Capsule, ColliderBuilder, PhysicsWorld, Pose, Vector};
use surefoot_sim::{DVec3, Instance, LevelSource, MovementSettings, Shape};

use crate::walk::{Controller, FRAME, Tally, Walk};

const METRES_PER_CM: f32 = 0.01;

fn in_metres(vector: DVec3) -> Vector {
    Vector::from(vector.to_array().map(|part| part as f32)) * METRES_PER_CM
}

fn length(cm: f32) -> CharacterLength {
    CharacterLength::Absolute(cm * METRES_PER_CM)
}

fn collider(source: &LevelSource, instance: &Instance) -> Result<ColliderBuilder> {
    let placed = |point: &DVec3| in_metres(instance.transform.transform_point3(*point));
    let (scale, rotation, centre) = instance.transform.to_scale_rotation_translation();
    let pose = Pose::new(in_metres(centre), in_metres(rotation.to_scaled_axis()) / METRES_PER_CM);
    let metres = |cm: f64| (cm * scale.x) as f32 * METRES_PER_CM;
    Ok(match &surefoot_samples::without_heightfield(&source.shapes[instance.shape]) {
        Shape::Mesh { vertices, triangles, .. } => {
            ColliderBuilder::trimesh(vertices.iter().map(placed).collect(), triangles.clone())?
        }
        Shape::Convex { vertices } => {
            let points: Vec<_> = vertices.iter().map(placed).collect();
            ColliderBuilder::convex_hull(&points).context("Rapier finds no hull")?
        }
        Shape::Box { half_extent } => {
            let half = in_metres(*half_extent * scale);
            ColliderBuilder::cuboid(half.x, half.y, half.z).position(pose)
        }
        &Shape::Sphere { radius } => ColliderBuilder::ball(metres(radius)).position(pose),
        &Shape::Capsule { radius, half_height } => {
            ColliderBuilder::capsule_z(metres(half_height - radius), metres(radius)).position(pose)
        }
        _ => bail!("the level has a shape that the benchmark cannot give to Rapier"),
    })
}

pub(crate) struct Rapier {
    world: PhysicsWorld,
    controller: KinematicCharacterController,
    stock: MovementSettings,
}

impl Rapier {
    pub(crate) fn new(source: &LevelSource) -> Result<Self> {
        let mut world = PhysicsWorld::new();
        for instance in &source.instances {
            world.colliders.insert(collider(source, instance)?);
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
        let (mut pose, mut fall_speed) = (Pose::from_translation(in_metres(walk.start)), 0.0);
        for direction in walk.moves() {
            fall_speed += f64::from(self.stock.gravity() * FRAME);
            let velocity = (direction * f64::from(max_walk_speed)).with_z(-fall_speed);
            let wanted = in_metres(velocity) * FRAME;
            let moved =
                self.controller.move_shape(FRAME, &queries, &capsule, &pose, wanted, |_| {});
            pose.translation += moved.translation;
            if moved.grounded {
                fall_speed = 0.0;
            }
            let travel = (moved.translation / METRES_PER_CM).to_array().map(f64::from);
            tally.add(travel.into(), moved.grounded);
        }
    }
}
