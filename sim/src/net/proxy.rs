//! Another player's pawn as a client has it: a capsule that runs on between updates, and a mesh
//! that hides its jumps.

use glam::DVec3;

use super::Correction;
use crate::character::Character;
use crate::collision::Surroundings;
use crate::math::EngineVector;
use crate::rotator::wrapped;
use crate::settings::Smoothing;
use crate::state::State;

/// The furthest that root motion is replayed after an update, in seconds.
const LONGEST_FIX_UP: f32 = 0.5;

/// Linear smoothing takes at most this long, however long ago the last update was, in seconds.
const LONGEST_LINEAR: f32 = 0.5;

/// A simulated proxy.
#[derive(Debug, Clone, PartialEq)]
pub struct Proxy {
    state: State,
    /// When the server sent the last update, in seconds.
    sent_at: f64,
    /// From the capsule to the mesh, in cm and in degrees of yaw.
    offset: DVec3,
    yaw_offset: f32,
    /// Until linear smoothing has caught up, in seconds.
    linear_left: f32,
}

impl Proxy {
    /// A pawn that has just become relevant, as the server had it at `sent_at` seconds.
    pub fn new(state: State, sent_at: f64) -> Self {
        Self { state, sent_at, offset: DVec3::ZERO, yaw_offset: 0.0, linear_left: 0.0 }
    }

    /// Its capsule, which is what the client's own pawn collides with.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Where the capsule's centre is drawn, in cm.
    pub fn shown_location(&self) -> DVec3 {
        self.state.location + self.offset
    }

    /// The yaw that it is drawn with, in degrees.
    pub fn shown_yaw(&self) -> f32 {
        wrapped(self.state.rotation.yaw + self.yaw_offset)
    }

    /// Snaps the capsule to an update that the server sent at `sent_at`. An older one is ignored.
    pub fn receive(
        &mut self,
        character: &Character,
        world: &mut Surroundings,
        update: &Correction,
        sent_at: f64,
    ) {
        let (before, yaw_before) = (self.state.location, self.shown_yaw());
        let ahead = self.state.root_motion.lead_over(&update.root_motion);
        let mut state = self.state.clone();
        (state.rotation, state.crouched) = (update.rotation, update.crouched);
        if sent_at <= self.sent_at || !update.apply(character, world, &mut state) {
            return;
        }
        self.state = state;
        // The client has played the source further than the update shows, and must not go back.
        if let Some(ahead) = ahead.filter(|&ahead| ahead <= LONGEST_FIX_UP) {
            character.in_motion(world, &mut self.state, |mut motion| motion.extrapolate(ahead));
        }

        let network = &character.settings().network;
        let interval = (sent_at - std::mem::replace(&mut self.sent_at, sent_at)) as f32;
        let jump = before - self.state.location;
        let is_smoothed = network.network_smoothing_mode != Smoothing::Disabled
            && jump.length() <= network.network_no_smooth_update_distance.into();
        (self.offset, self.yaw_offset) = if is_smoothed {
            let offset =
                (self.offset + jump).limited_to(network.network_max_smooth_update_distance.into());
            (offset, wrapped(yaw_before - self.state.rotation.yaw))
        } else {
            Default::default()
        };
        self.linear_left = interval.min(LONGEST_LINEAR);
    }

    /// Runs one of the client's frames.
    pub fn advance(&mut self, character: &Character, world: &mut Surroundings, seconds: f32) {
        character.in_motion(world, &mut self.state, |mut motion| motion.extrapolate(seconds));
        let network = &character.settings().network;
        let times = if network.network_smoothing_mode == Smoothing::Linear {
            [self.linear_left; 2]
        } else {
            [
                network.network_simulated_smooth_location_time,
                network.network_simulated_smooth_rotation_time,
            ]
        };
        let [location, yaw] =
            times.map(|time| if seconds < time { 1.0 - seconds / time } else { 0.0 });
        (self.offset, self.yaw_offset) = (self.offset.times(location), self.yaw_offset * yaw);
        self.linear_left -= seconds;
    }
}
