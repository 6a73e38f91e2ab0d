//! Finds a place where a cheat pays, by rehearsing it beside an honest twin.

use rand::RngExt;
use rand::seq::IndexedRandom;
use surefoot_sim::{Bodies, Character, DVec3, Mode, State, Surroundings};

use crate::{Cheat, Random};

/// Places and directions that are tried before the level is said to offer no chance.
const REHEARSALS: usize = 6000;

/// How far ahead of its honest twin a cheat must end up, in cm.
const LEAD: f64 = 200.0;
/// The shortest teleport that is worth it, in cm.
const LEAP: f64 = 600.0;
/// How much higher than a step a ledge must be to be clearly too high, in cm.
const LEDGE_MARGIN: f64 = 12.0;
/// How much further than a wall run's reach walls must be for the air to be clearly open, in cm.
const WALL_MARGIN: f64 = 30.0;

/// How far from a body at rest a place must be to stay clear of it once it moves, in cm.
const BODY_MARGIN: f64 = 700.0 + crate::scenery::SWING;

/// Where a cheat is performed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Stage {
    pub(crate) location: DVec3,
    pub(crate) yaw: f32,
    /// Where a teleport leads.
    pub(crate) destination: DVec3,
}

pub(crate) struct Rehearsal<'a> {
    pub(crate) cheat: Cheat,
    pub(crate) honest: &'a Character,
    pub(crate) tampered: &'a Character,
    pub(crate) world: &'a mut Surroundings,
    /// The performer's own frame time in seconds, since another could take another route.
    pub(crate) frame: f32,
}

impl Rehearsal<'_> {
    pub(crate) fn find_stage(&mut self, spots: &[DVec3], random: &mut Random) -> Option<Stage> {
        (0..REHEARSALS).find_map(|_| {
            let (location, destination) = (*spots.choose(random)?, *spots.choose(random)?);
            let stage = Stage { location, yaw: random.random_range(0.0..360.0), destination };
            self.pays_at(&stage).then_some(stage)
        })
    }

    fn pays_at(&mut self, stage: &Stage) -> bool {
        match self.cheat {
            Cheat::Clock => return true,
            Cheat::Teleport => {
                return stage.location.truncate().distance(stage.destination.truncate()) > LEAP
                    && self.is_calm(stage.location)
                    && self.is_calm(stage.destination);
            }
            _ => {}
        }
        let path = self.perform(self.tampered, stage);
        if !path.iter().all(|state| self.is_calm(state.location)) {
            return false;
        }
        match self.cheat {
            Cheat::StepUp => {
                self.climbs_a_ledge(&path) && self.advantage(&path, stage).z > LEDGE_MARGIN
            }
            Cheat::WallRun => self.runs_in_open_air(&path),
            Cheat::Flight => {
                self.advantage(&path, stage).z > LEAD
                    && self.keeps_clear(&path[path.len() / 3..], WALL_MARGIN)
            }
            _ => path.iter().all(|state| state.mode == Mode::Walking) && self.outruns(&path),
        }
    }

    /// Whether `location` is within the level, and away from its water and moving bodies.
    fn is_calm(&self, location: DVec3) -> bool {
        let (level, at_rest) = (self.world.level(), Bodies::default());
        let mut bodies = level.body_ids().filter_map(|id| at_rest.bounds_of(level, id));
        level.bounds().covers(location)
            && !level.medium_at(location).is_water
            && bodies.all(|body| body.distance_to(location) > BODY_MARGIN)
    }

    fn perform(&mut self, character: &Character, stage: &Stage) -> Vec<State> {
        let mut state = character.spawn(self.world, stage.location, Mode::Walking);
        let frames = (self.cheat.seconds() / self.frame) as u16;
        (0..frames)
            .map(|frame| {
                let time = f32::from(frame) * self.frame..f32::from(frame + 1) * self.frame;
                let input = self.cheat.input(self.honest, stage.yaw, time);
                character.step(self.world, &mut state, &input, self.frame);
                state.clone()
            })
            .collect()
    }

    /// From where the honest twin ends to where the cheat does.
    fn advantage(&mut self, path: &[State], stage: &Stage) -> DVec3 {
        let end = |path: &[State]| path.last().map_or(stage.location, |state| state.location);
        end(path) - end(&self.perform(self.honest, stage))
    }

    fn outruns(&self, path: &[State]) -> bool {
        let legal = self.honest.settings().movement.max_walk_speed * self.cheat.seconds();
        let ends = path.first().zip(path.last());
        ends.is_some_and(|(start, end)| {
            (end.location - start.location).truncate().length() > f64::from(legal) + LEAD
        })
    }

    /// Whether one move goes from level ground onto a level ledge that is too high for a step, with
    /// no foothold between them.
    fn climbs_a_ledge(&mut self, path: &[State]) -> bool {
        let step = f64::from(self.honest.settings().movement.max_step_height);
        let level = |state: &State| {
            let floor = state
                .floor()
                .filter(|floor| floor.ray_gap.is_none() && floor.impact_normal.z > 0.97)?;
            Some(floor.impact_point.z)
        };
        path.windows(2).any(|pair| {
            let Some((low, high)) = level(&pair[0]).zip(level(&pair[1])) else { return false };
            let mut foothold = false;
            let capsule = self.honest.capsule(pair[0].location, false);
            self.world.visit_contacts(capsule, WALL_MARGIN, |contact, _| {
                let between = (low + LEDGE_MARGIN / 2.0..high - LEDGE_MARGIN / 2.0)
                    .contains(&contact.point.z);
                foothold |= between && contact.face_normal.z > 0.5;
            });
            high - low > step + LEDGE_MARGIN && !foothold
        })
    }

    fn runs_in_open_air(&mut self, path: &[State]) -> bool {
        let Some(run) = &self.honest.settings().abilities.wall_run else { return false };
        let start = path.iter().position(|state| state.mode == Mode::Custom(run.custom_mode));
        let radius = self.honest.settings().movement.capsule_radius;
        let margin = f64::from(run.reach - radius) + WALL_MARGIN;
        start.is_some_and(|start| {
            path[start..].iter().all(|state| {
                let mut wall = false;
                let capsule = self.honest.capsule(state.location, false);
                self.world.visit_contacts(capsule, margin, |contact, _| {
                    wall |= run.is_wall(contact.face_normal)
                });
                !wall
            })
        })
    }

    fn keeps_clear(&mut self, path: &[State], margin: f64) -> bool {
        path.iter().all(|state| {
            !self.world.overlaps(self.honest.capsule(state.location, false).inflated(margin as f32))
        })
    }
}
