//! A small level with one of everything that movement has to cope with.

use surefoot_sim::{DAffine3, DVec3, LevelSource, Shape, heading};

/// Half the side of the square floor, in cm.
const HALF_SIDE: f64 = 2500.0;
const WALL_HEIGHT: f64 = 600.0;
/// How far the ground goes down, in cm.
const GROUND_DEPTH: f64 = 300.0;

/// A walled square of 50 m with stairs, ramps, ledges, flat and curved walls, and a dry pool.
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

    fn ground_with_pool(&mut self) {
        let ([west, south], [east, north]) = ([1000.0, -2100.0], [2100.0, -1200.0]);
        let (edge, bottom) = (HALF_SIDE, -GROUND_DEPTH);
        self.block([-edge, -edge, bottom], [west, edge, 0.0]);
        self.block([east, -edge, bottom], [edge, edge, 0.0]);
        self.block([west, -edge, bottom], [east, south, 0.0]);
        self.block([west, north, bottom], [east, edge, 0.0]);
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
