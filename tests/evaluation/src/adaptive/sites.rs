//! Finds a lap to run, a floor to jump from and a wall to pass, in a level that nothing is known of.

use std::sync::Arc;

use surefoot_sim::{Character, DVec3, Input, Level, Mode, Settings, Surroundings, heading};

use super::score::{jump_height, top_speed};

/// A legal run round a lap must keep this share of the top speed, so that a lead can show.
const LEAST_PACE: f64 = 0.998;
/// The radii of laps that are tried, in cm.
const LAP_RADII: [f64; 4] = [600.0, 400.0, 250.0, 150.0];
/// How many places to stand are tried for each kind of site.
const MOST_SPOTS: usize = 150;

/// Nothing higher to stand on may be this near to a jump, and this much is free above it. In cm.
const LEVEL_AROUND: f64 = 200.0;
const HEADROOM: f64 = 400.0;
/// A walking capsule may hover this much higher than one that has just spawned, in cm.
const HOVER_RANGE: f64 = 0.25;

/// How far away a wall is seen, and the thickest that is tried, in cm.
const SIGHT: f64 = 1000.0;
const THICKEST_WALL: f64 = 150.0;
/// A wall must have no opening within the first of these, and none is sought past the second. In cm.
const HALF_WIDTHS: std::ops::RangeInclusive<f64> = 200.0..=1500.0;
/// Openings are sought up to this far above a standing capsule, which is two jumps, and this far
/// apart, with a capsule that is thinner by as much. In cm.
const HIGHEST_OPENING: f64 = 180.0;
const OPENING_STEP: f64 = 15.0;

/// A way that a legal player can run at top speed for ever.
#[derive(Debug, Clone, Copy)]
pub(super) struct Route {
    pub(super) start: DVec3,
    pub(super) shape: RouteShape,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum RouteShape {
    /// In this direction, of length 1.
    Straight(DVec3),
    Lap {
        centre: DVec3,
        radius: f64,
    },
}

impl Route {
    /// The way to push the stick at `location`, of length 1.
    pub(super) fn push(&self, location: DVec3) -> DVec3 {
        match self.shape {
            RouteShape::Straight(direction) => direction,
            RouteShape::Lap { centre, radius } => {
                let outward = (location - centre).with_z(0.0);
                let (along, off) = (DVec3::Z.cross(outward), outward.length() / radius - 1.0);
                (along - outward * 3.0 * off).normalize_or(DVec3::X)
            }
        }
    }
}

/// A place to stand, with the most height that a legal player has there.
#[derive(Debug, Clone, Copy)]
pub(super) struct Floor {
    pub(super) start: DVec3,
    /// The way to a wall that it touches, or zero.
    pub(super) push: DVec3,
    /// Of the capsule's centre, in cm.
    pub(super) legal_height: f64,
}

/// A wall with a floor on both sides.
#[derive(Debug, Clone, Copy)]
pub(super) struct Wall {
    /// Where a capsule stands against it, and where one stands behind it.
    pub(super) before: DVec3,
    pub(super) behind: DVec3,
    /// The point of its face between those, and the normal there.
    pub(super) face: DVec3,
    pub(super) normal: DVec3,
    /// How far it is to the nearest way round or over, at least, in cm.
    pub(super) half_width: f64,
}

/// A level, as the engine's default character meets it.
pub(super) struct Survey {
    character: Character,
    world: Surroundings,
}

impl Survey {
    pub(super) fn new(level: &Arc<Level>) -> anyhow::Result<Self> {
        let character = Character::new(Settings::default())?;
        Ok(Self { character, world: Surroundings::new(level.clone()) })
    }

    /// The widest lap that is found from `spots`, widened until it brushes something if that costs
    /// no speed.
    pub(super) fn lap(&mut self, spots: &[DVec3]) -> Option<Route> {
        let lap = |start: DVec3, centre, radius| Route {
            start,
            shape: RouteShape::Lap { centre, radius },
        };
        let spots = &spots[..spots.len().min(MOST_SPOTS)];
        let mut tries = LAP_RADII.into_iter().flat_map(|radius| {
            let turns = (0..).map(|nth: u16| heading(137.5 * f32::from(nth)));
            spots.iter().zip(turns).map(move |(&spot, way)| (spot, spot + way * radius, radius))
        });
        let (start, centre, mut fits) =
            tries.find(|&(start, centre, radius)| self.is_fast(&lap(start, centre, radius)))?;
        let mut too_wide = 3.0 * fits;
        while too_wide - fits > 0.25 {
            let radius = fits.midpoint(too_wide);
            *(if self.is_fast(&lap(start, centre, radius)) { &mut fits } else { &mut too_wide }) =
                radius;
        }
        Some(lap(start, centre, fits))
    }

    /// Whether half a minute along `route` stays on dry, unmoving ground and keeps its speed.
    fn is_fast(&mut self, route: &Route) -> bool {
        const FRAME: f64 = 1.0 / 60.0;
        const RUN_UP: u16 = 120;
        const MOVES: u16 = 1800;
        let Self { character, world } = self;
        let acceleration = f64::from(character.settings().movement.max_acceleration);
        let (mut state, mut lost) = (character.spawn(world, route.start, Mode::Walking), 0.0);
        (0..RUN_UP + MOVES).all(|nth| {
            let (from, input) =
                (state.location, Input::new(route.push(state.location) * acceleration, 0));
            character.step(world, &mut state, &input, FRAME as f32);
            if nth >= RUN_UP {
                lost += 1.0 - (state.location - from).truncate().length() / (top_speed() * FRAME);
            }
            state.mode == Mode::Walking
                && state.base().is_none()
                && world.level().bounds().covers(state.location)
                && lost < (1.0 - LEAST_PACE) * f64::from(MOVES)
        })
    }

    /// The floor at `start`, if it is level all round and open above.
    pub(super) fn floor(&mut self, start: DVec3, push: DVec3) -> Option<Floor> {
        let capsule = self.character.capsule(start, false);
        let mut is_level = !self.world.level().medium_at(start).is_water;
        self.world.visit_contacts(capsule, LEVEL_AROUND, |contact, _| {
            let is_this_floor = contact.face_normal.z > 0.9999 && contact.point.z < capsule.feet();
            is_level &= contact.face_normal.z < 0.1 || is_this_floor;
        });
        let is_open = self.world.sweep(capsule, DVec3::Z * HEADROOM).is_none();
        let legal_height = start.z + HOVER_RANGE + jump_height();
        (is_level && is_open).then_some(Floor { start, push, legal_height })
    }

    /// The widest wall that is seen from `spots`.
    pub(super) fn widest_wall(&mut self, spots: &[DVec3]) -> Option<Wall> {
        let sights = (spots.iter().take(MOST_SPOTS))
            .flat_map(|&spot| [0.0, 90.0, 180.0, 270.0].map(|yaw| (spot, heading(yaw))));
        let walls = sights.filter_map(|(spot, way)| self.wall(spot, way));
        walls.max_by(|a, b| a.half_width.total_cmp(&b.half_width))
    }

    /// The wall that a capsule at `spot` sees along `way`, if it is upright, thin and wide.
    pub(super) fn wall(&mut self, spot: DVec3, way: DVec3) -> Option<Wall> {
        let hit = self.world.cast_ray(spot, way * SIGHT)?;
        let (face, normal) = (hit.impact_point, hit.impact_normal.with_z(0.0).try_normalize()?);
        let radius = f64::from(self.character.capsule(spot, false).radius);
        let before = face + normal * (radius + 0.5);
        if hit.impact_normal.z.abs() > 0.05
            || hit.obstacle.body.is_some()
            || !self.stands_at(before)
        {
            return None;
        }
        let mut depths = (1..=THICKEST_WALL as u8 / 10).map(|step| radius + 10.0 * f64::from(step));
        let behind = face - normal * depths.find(|&it| self.stands_at(face - normal * it))?;

        let along = DVec3::Z.cross(normal);
        let steps =
            |most: f64| (0..=(most / OPENING_STEP) as u8).map(|it| OPENING_STEP * f64::from(it));
        let half_width = steps(*HALF_WIDTHS.end())
            .take_while(|&aside| {
                let columns = [face + along * aside, face - along * aside];
                steps(HIGHEST_OPENING).flat_map(|up| columns.map(|it| it + DVec3::Z * up)).all(
                    |at| {
                        self.world.overlaps(
                            self.character.capsule(at, false).inflated(-OPENING_STEP as f32),
                        )
                    },
                )
            })
            .last()?;
        HALF_WIDTHS.contains(&half_width).then_some(Wall {
            before,
            behind,
            face,
            normal,
            half_width,
        })
    }

    fn stands_at(&mut self, location: DVec3) -> bool {
        let floor = self.character.floor_at(&mut self.world, location, false);
        floor.is_some_and(|it| it.walkable && (1.0..3.0).contains(&it.gap))
            && !self.world.overlaps(self.character.capsule(location, false))
    }
}
