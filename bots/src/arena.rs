//! A small level with one of everything that movement has to cope with.

use surefoot_sim::{
    DAffine3, DVec2, DVec3, Instance, LevelSource, Medium, Shape, SlopeOverride, Volume, heading,
};

/// Half the side of the square floor, in cm.
const HALF_SIDE: f64 = 2500.0;
const WALL_HEIGHT: f64 = 600.0;
/// How far the ground goes down, in cm.
const GROUND_DEPTH: f64 = 300.0;

/// A walled square of 50 m with stairs, ramps, ledges, flat and curved walls, a pool, a hill,
/// a turntable, a trapdoor and a navigation mesh.
pub fn arena() -> LevelSource {
    let mut arena = Builder::default();
    arena.ground_with_pool();
    arena.outer_walls();

    // A terrace, reached by stairs from the west and a walkable ramp from the east.
    arena.block([-400.0, 1500.0, 0.0], [400.0, 2300.0, 240.0]);
    for step in 0..11 {
        let (x, top) = (-400.0 - 35.0 * f64::from(step), 220.0 - 20.0 * f64::from(step));
        arena.block([x - 35.0, 1600.0, 0.0], [x, 2200.0, top]);
    }
    arena.ramp([1000.0, 1600.0], [400.0, 2200.0], 240.0);
    // Too steep to walk up.
    arena.ramp([1700.0, 1500.0], [1900.0, 2200.0], 300.0);

    // Ledges that can be stepped onto, jumped onto, and neither.
    for (place, height) in (0..).zip([20.0, 44.0, 70.0, 100.0, 160.0]) {
        let y = -2200.0 + 550.0 * f64::from(place);
        arena.block([-2200.0, y, 0.0], [-1800.0, y + 400.0, height]);
    }
    // A roof to crouch under.
    arena.block([-2200.0, 900.0, 120.0], [-1700.0, 1400.0, 150.0]);

    // A corridor to jump across from wall to wall.
    arena.block([-1200.0, -1900.0, 0.0], [400.0, -1860.0, 450.0]);
    arena.block([-900.0, -1500.0, 0.0], [100.0, -1460.0, 450.0]);
    arena.curved_wall(DVec3::new(1300.0, 200.0, 0.0), 800.0);
    arena.place(Shape::Sphere { radius: 220.0 }, DVec3::new(-900.0, 600.0, -90.0));
    arena.place(
        Shape::Capsule { radius: 90.0, half_height: 350.0 },
        DVec3::new(-900.0, -500.0, 200.0),
    );
    arena.special_surfaces();
    arena.hill(DVec3::new(-300.0, -1200.0, 0.0));
    arena.bodies();
    arena.navigation();
    arena.level
}

#[derive(Default)]
struct Builder {
    level: LevelSource,
}

impl Builder {
    fn place(&mut self, shape: Shape, at: DVec3) {
        self.level.place(shape, DAffine3::from_translation(at));
    }

    fn block(&mut self, min: [f64; 3], max: [f64; 3]) {
        let (min, max) = (DVec3::from(min), DVec3::from(max));
        self.place(Shape::Box { half_extent: (max - min) / 2.0 }, (min + max) / 2.0);
    }

    /// A wedge that rises along X from the ground at `foot` to `height` at `head`.
    fn ramp(&mut self, foot: [f64; 2], head: [f64; 2], height: f64) {
        let side =
            |y| [[foot[0], y, 0.0], [head[0], y, 0.0], [head[0], y, height]].map(DVec3::from);
        self.place(
            Shape::Convex { vertices: [side(foot[1]), side(head[1])].concat() },
            DVec3::ZERO,
        );
    }

    fn last(&mut self) -> &mut Instance {
        let last = self.level.instances.len() - 1;
        &mut self.level.instances[last]
    }

    /// A steep ramp that can be walked up, a gentle one that cannot, a kerb that cannot be stepped
    /// onto, and a fence that blocks from one side.
    fn special_surfaces(&mut self) {
        self.ramp([2100.0, 1500.0], [2300.0, 2200.0], 260.0);
        self.last().rules.slope = Some(SlopeOverride::Increase(60.0));
        self.ramp([300.0, 800.0], [0.0, 1100.0], 150.0);
        self.last().rules.slope = Some(SlopeOverride::Unwalkable);
        self.block([-1500.0, -300.0, 0.0], [-1400.0, 100.0, 25.0]);
        self.last().rules.can_step_up = false;
        let corners = [[0.0, 0.0], [400.0, 0.0], [400.0, 200.0], [0.0, 200.0]];
        let vertices = corners.map(|[y, z]| DVec3::new(0.0, y, z)).to_vec();
        let fence =
            Shape::Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], double_sided: false };
        self.place(fence, DVec3::new(700.0, -1100.0, 0.0));
    }

    /// A heightfield with a hole in its side.
    fn hill(&mut self, corner: DVec3) {
        let profile = [0.0, 0.3, 0.7, 1.0, 0.7, 0.3, 0.0];
        let heights = profile.iter().flat_map(|y| profile.map(|x| x * y * 100.0 - 1.0)).collect();
        let spacing = DVec2::splat(120.0);
        self.place(
            Shape::Heightfield { columns: 7, spacing, heights, holes: vec![[0, 2]] },
            corner,
        );
    }

    /// A turntable, and a trapdoor beside it.
    fn bodies(&mut self) {
        self.block([-2200.0, 1800.0, 0.0], [-1800.0, 2200.0, 30.0]);
        self.last().body = Some(1.into());
        self.block([-1600.0, 2100.0, 20.0], [-1300.0, 2450.0, 40.0]);
        self.last().body = Some(2.into());
    }

    /// Over the middle of the floor, and through whatever stands there.
    fn navigation(&mut self) {
        let corners = [[-1700.0, -1150.0], [2400.0, -1150.0], [2400.0, 1450.0], [-1700.0, 1450.0]];
        let vertices = corners.map(|[x, y]| DVec3::new(x, y, 2.0)).to_vec();
        let mesh =
            Shape::Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], double_sided: true };
        let shape = self.level.add_shape(mesh);
        self.level.navigation.push(Instance::new(shape, DAffine3::IDENTITY));
    }

    fn ground_with_pool(&mut self) {
        let ([west, south], [east, north]) = ([1000.0, -2100.0], [2100.0, -1200.0]);
        let (edge, bottom) = (HALF_SIDE, -GROUND_DEPTH);
        self.block([-edge, -edge, bottom], [west, edge, 0.0]);
        self.block([east, -edge, bottom], [edge, edge, 0.0]);
        self.block([west, -edge, bottom], [east, south, 0.0]);
        self.block([west, north, bottom], [east, edge, 0.0]);
        let (deepest, surface) = (DVec3::new(west, south, -150.0), DVec3::new(east, north, -10.0));
        let water = self.level.add_shape(Shape::Box { half_extent: (surface - deepest) / 2.0 });
        let place = DAffine3::from_translation(deepest.midpoint(surface));
        self.level.volumes.push(Volume::new(water, place, Medium::WATER));
        // Its floor, and steps down its whole west side.
        self.block([west, south, bottom], [east, north, -150.0]);
        for step in 1..5 {
            let (x, top) = (west + 50.0 * f64::from(step), -30.0 * f64::from(step));
            self.block([x - 50.0, south, -150.0], [x, north, top]);
        }
    }

    fn outer_walls(&mut self) {
        let (inner, outer) = (HALF_SIDE, HALF_SIDE + 50.0);
        for (near, far) in [(-outer, -inner), (inner, outer)] {
            self.block([near, -outer, -GROUND_DEPTH], [far, outer, WALL_HEIGHT]);
            self.block([-inner, near, -GROUND_DEPTH], [inner, far, WALL_HEIGHT]);
        }
    }

    /// Half a cylinder, as a sheet of triangles that is open to the west.
    fn curved_wall(&mut self, centre: DVec3, radius: f64) {
        const PANELS: u16 = 24;
        let vertices = (0..=PANELS)
            .map(|post| heading(180.0 * f32::from(post) / f32::from(PANELS) - 90.0) * radius)
            .flat_map(|foot| [foot, foot + DVec3::Z * 450.0])
            .collect();
        let triangles = (0..u32::from(PANELS))
            .flat_map(|panel| {
                [[0, 2, 1], [1, 2, 3]].map(|corners| corners.map(|at| 2 * panel + at))
            })
            .collect();
        self.place(Shape::Mesh { vertices, triangles, double_sided: true }, centre);
    }
}
