//! Measures the capsule: by its height over floors, its distance from walls, and a crouch's drop.

use std::sync::Arc;

use surefoot_sim::{Capsule, Character, DVec3, Input, Level, Settings, Surroundings};

use super::{half_height_over, standing};
use crate::numbers::{densest, quantile, roundest, share, spread};
use crate::play::{Claim, Sample};
use crate::report::{Finding, Parameter};

const MOST_CLAIMS: usize = 600;
/// Lengths this near each other are the same, in cm. The gap under a walker varies by 0.25.
const SAME: f64 = 0.3;
/// How far a capsule that is pushed into a wall stays from it, in cm.
const WALL_GAP: f64 = 0.1;

pub(crate) fn fit_capsule(
    sample: &Sample,
    level: Option<&Arc<Level>>,
    settings: &mut Settings,
) -> Vec<Parameter> {
    let mut world = level.map(|level| Surroundings::new(level.clone()));
    let (given, mut fitted) = (settings.movement.clone(), settings.clone());
    let movement = &mut fitted.movement;

    let mut heights = |radius: f32| {
        world.as_mut().map(|world| half_heights(sample, world, radius.into())).unwrap_or_default()
    };
    let (_, rough) = conclude(heights(given.capsule_radius), given.capsule_half_height, 5);
    let upright = Capsule { half_height: rough, ..given.capsule(DVec3::ZERO, false) };
    let radii = world.as_mut().map(|world| radii(sample, world, upright)).unwrap_or_default();
    let mut radius = conclude(radii, given.capsule_radius, 10);
    // On slopes the height depends on the radius.
    let heights = world.as_mut().map(|world| half_heights(sample, world, radius.1.into()));
    let height = conclude(heights.unwrap_or_default(), given.capsule_half_height, 5);
    if radius.1 > height.1 {
        radius = (Finding::Bounded, height.1);
    }
    (movement.capsule_radius, movement.capsule_half_height) = (radius.1, height.1);

    let lowered = crouch_drops(sample).map(|drop| f64::from(height.1) - drop).collect();
    let crouched = match conclude(lowered, given.crouched_half_height.max(radius.1), 2) {
        (Finding::NotShown, _) if given.can_crouch && given.crouched_half_height > height.1 => {
            (Finding::Bounded, height.1)
        }
        (finding @ (Finding::NotShown | Finding::Confirmed), _) => {
            (finding, given.crouched_half_height)
        }
        fitted => fitted,
    };
    movement.crouched_half_height = crouched.1;
    movement.can_crouch |= crouched.0 != Finding::NotShown;
    let learns_to_crouch = movement.can_crouch != given.can_crouch;

    // A switch's own capsule may not go with these, and then they all stay as they were.
    let is_valid = Character::new(fitted.clone()).is_ok();
    let parameter = |name, given, found: (Finding, f32), shown_by| {
        let (finding, value) = if is_valid { found } else { (Finding::NotShown, given) };
        Parameter { name, given, value, finding, shown_by }
    };
    let mut parameters = vec![
        parameter(
            "capsule_half_height",
            given.capsule_half_height,
            height,
            "walking, with a level",
        ),
        parameter(
            "capsule_radius",
            given.capsule_radius,
            radius,
            "pushing against walls, with a level",
        ),
        parameter("crouched_half_height", given.crouched_half_height, crouched, "two crouches"),
    ];
    parameters.extend(
        learns_to_crouch.then(|| parameter("can_crouch", 0.0, (Finding::Fitted, 1.0), "crouching")),
    );
    if is_valid {
        *settings = fitted;
    }
    parameters
}

/// The length that most of `measured` agree on. The given one needs less support, because a fault
/// in the level makes measurements that agree too.
fn conclude(mut measured: Vec<f64>, given: f32, least: usize) -> (Finding, f32) {
    let count = measured.len();
    let for_given = measured.iter().filter(|&&it| (it - f64::from(given)).abs() <= SAME).count();
    match densest(&mut measured, 2.0 * SAME) {
        _ if for_given >= least && share(for_given, count) >= 0.15 => (Finding::Confirmed, given),
        Some((value, support))
            if support >= least && share(support, count) >= 0.4 && value >= 1.0 =>
        {
            (Finding::Fitted, roundest(value, (0.003 * value).min(SAME / 2.0)))
        }
        _ => (Finding::NotShown, given),
    }
}

/// The half-height that each claim implies. Level floors are exact, so slopes are a last resort.
fn half_heights(sample: &Sample, world: &mut Surroundings, radius: f64) -> Vec<f64> {
    /// How far down to look, in cm: first for a person, and then for a giant.
    const DEPTHS: [f64; 2] = [250.0, 1_500.0];
    let measure = |claim: &Claim| {
        let hit =
            DEPTHS.iter().find_map(|depth| world.cast_ray(claim.location, DVec3::Z * -depth))?;
        let height = half_height_over(claim.location.z - hit.impact_point.z, hit.normal, radius);
        Some((height, hit.normal.z.abs() > 0.9999))
    };
    let mut found: Vec<_> = standing(sample, MOST_CLAIMS).into_iter().filter_map(measure).collect();
    if share(found.iter().filter(|it| it.1).count(), found.len()) > 0.2 {
        found.retain(|it| it.1);
    }
    found.into_iter().map(|it| it.0).collect()
}

/// The radius that each push against a wall implies.
fn radii(sample: &Sample, world: &mut Surroundings, upright: Capsule) -> Vec<f64> {
    // No capsule is wider than it is high.
    let widest = f64::from(upright.half_height) + 1.0;
    let axis = Capsule { radius: 1.0, half_height: upright.half_axis() as f32 + 1.0, ..upright };
    let mut to_wall = |claim: &Claim| {
        let mut nearest = f64::INFINITY;
        world.visit_contacts(axis.at(claim.location), widest, |contact, _| {
            let is_ahead = claim.pressing.is_none_or(|push| contact.normal.dot(push) < -0.5);
            if is_ahead && contact.normal.z.abs() < 0.02 {
                nearest = nearest.min(contact.gap + 1.0 - WALL_GAP);
            }
        });
        nearest
    };
    let is_telling =
        |it: &&Claim| it.pressing.is_some() && !it.is_crowded && !it.has(Input::CROUCH);
    let pressing = spread(&Vec::from_iter(sample.claims().filter(is_telling)), MOST_CLAIMS);
    let mut radii: Vec<_> =
        pressing.into_iter().map(&mut to_wall).filter(|it| it.is_finite()).collect();

    // Where players come nearer to walls at other times, what stopped them was something else.
    let mut passing: Vec<_> = standing(sample, MOST_CLAIMS).into_iter().map(to_wall).collect();
    let nearest = quantile(&mut passing, 0.02).unwrap_or(f64::INFINITY);
    radii.retain(|&radius| radius < nearest + 1.0);
    radii
}

/// How far the centre sank at the start of each crouch on the ground, in cm, if it did.
fn crouch_drops(sample: &Sample) -> impl Iterator<Item = f64> {
    /// Less than this, in cm, is the floor's doing.
    const LEAST: f64 = 5.0;
    let runs = sample.clips.iter().flat_map(|clip| clip.claims.windows(4));
    let drop = |run: &[Claim]| {
        let is_start = run.iter().all(|it| it.mode.is_ground())
            && run[..2].iter().all(|it| !it.has(Input::CROUCH))
            && run[2..].iter().all(|it| it.input.has(Input::CROUCH));
        // The ways before and after it tell how much of the drop is the slope's.
        let [before, during, after] = [0, 1, 2].map(|at| run[at + 1].location - run[at].location);
        let level = before.truncate().length() + after.truncate().length();
        let slope = (before.z + after.z) / level.max(1.0);
        is_start.then(|| slope * during.truncate().length() - during.z)
    };
    let drops: Vec<_> = runs.filter_map(drop).collect();
    let mostly_sinks = 2 * drops.iter().filter(|&&drop| drop > LEAST).count() > drops.len();
    drops.into_iter().filter(move |&drop| mostly_sinks && drop > LEAST)
}
