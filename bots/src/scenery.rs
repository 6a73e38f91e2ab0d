//! Sets a level's own bodies going: odd ones slide and turn, and even ones are loose props that
//! come and go.

use surefoot_sim::{Bodies, Body, BodyId, BodyRole, DVec3, Level, Rotator, heading};

/// How far a body slides each way, in cm.
pub(crate) const SWING: f64 = 200.0;
/// Of the slide, and of blinking, in seconds.
const PERIOD: f64 = 6.0;
/// In degrees a second.
const TURN_RATE: f64 = 40.0;
/// More than this many stay at rest.
const MOST_ANIMATED: usize = 8;

/// Brings `bodies` to `time` seconds, and tells of each that has changed. `None` is one that is gone.
pub(crate) fn animate(
    level: &Level,
    bodies: &mut Bodies,
    time: f64,
    mut changed: impl FnMut(BodyId, Option<Body>),
) {
    for id in level.body_ids().take(MOST_ANIMATED) {
        let body = level.body(id).and_then(|rest| at(id, rest, time));
        if bodies.get(level, id) != body {
            if body.is_none_or(|body| bodies.place(level, id, body).is_err()) {
                bodies.remove(level, id);
            }
            changed(id, bodies.get(level, id));
        }
    }
}

fn at(id: BodyId, mut body: Body, time: f64) -> Option<Body> {
    let phase = time.rem_euclid(PERIOD) / PERIOD;
    if id.component.is_multiple_of(2) {
        body.role = BodyRole::Physics;
        return (phase < 0.5).then_some(body);
    }
    let wave = heading((phase * 360.0) as f32);
    body.pose.location.y += SWING * wave.y;
    body.velocity = DVec3::Y * SWING * wave.x * std::f64::consts::TAU / PERIOD;
    let yaw = (TURN_RATE * time).rem_euclid(720.0) as f32;
    body.pose.rotation = Rotator::facing(yaw).to_quat() * body.pose.rotation;
    body.angular_velocity = DVec3::Z * TURN_RATE;
    Some(body)
}
