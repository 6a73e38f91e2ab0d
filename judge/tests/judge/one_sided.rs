//! A one-sided wall, met from behind. Of rays, only `cast_two_sided_ray` sees it from there, and
//! both the cheat and the honest walker make claims that are deep in it.

use surefoot_judge::Rule;
use surefoot_sim::{DAffine3, DVec3, Shape};

use crate::log::{Log, Row, level};

const WALL_X: f64 = 500.0;

/// Runs up to x = 0 at `rate` moves a second, towards the back of the wall.
fn approach(rate: f64) -> Log {
    let corners = [[-5e3, 0.0], [5e3, 0.0], [5e3, 900.0], [-5e3, 900.0]];
    let vertices = corners.map(|[y, z]| DVec3::new(WALL_X, y, z)).to_vec();
    let wall = Shape::Mesh { vertices, triangles: vec![[0, 1, 2], [0, 2, 3]], double_sided: false };
    let mut source = level(&[]);
    source.place(wall, DAffine3::IDENTITY);
    let mut log = Log::on(&source);
    log.frame = 1.0 / rate;
    log.run_up();
    log
}

#[test]
fn passing_a_one_sided_wall_from_behind_is_noclip() {
    for rate in [30.0, 60.0, 144.0] {
        approach(rate)
            .play(2.0, |time| Row::running(600.0 * time))
            .assert_caught(Rule::Noclip, 4.1);
    }
}

#[test]
fn being_held_one_step_deep_in_it_is_honest() {
    for rate in [20.0, 30.0, 60.0, 144.0] {
        // The engine leaves 0.125 cm when it pushes a capsule of radius 34 cm out.
        let (mut log, clear, step) = (approach(rate), WALL_X - 34.125, 600.0 / rate);
        log.play(4.0, |time| Row::running((600.0 * time).min(clear + step))).assert_innocent();
    }
}
