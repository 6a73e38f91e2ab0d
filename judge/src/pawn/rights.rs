//! What the server lets a pawn do: its present limits, and those that it has only just lost.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Character, Input, State};

use crate::reach::MovementLimits;
use crate::tracks::Tracks;

/// Changes within this long of each other are kept as one, in seconds, which bounds their number.
const MERGED_WITHIN: f32 = 0.25;

/// For how long after its deadline a lost right is kept apart, since a deadline can grow, and for how
/// much longer it is named as the cause of a residual, in seconds.
const KEPT_APART: f32 = 5.0;
const REMEMBERED: f32 = 120.0;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Rights {
    /// It follows from the profile and the grants, and is kept only to save time.
    #[serde(skip)]
    present: Option<MovementLimits>,
    /// Room for the same with what has lapsed, so that both can be lent.
    #[serde(skip)]
    widened: MovementLimits,
    /// From the oldest.
    lapsed: Vec<Lapse>,
    /// Those before them as one, and the seconds since the last joined it.
    #[serde(default)]
    former: Option<(MovementLimits, f32)>,
    /// The top speed that the moves' flags and data ask for, since the last claim and before it, in cm/s.
    input_speeds: [f64; 2],
}

impl PartialEq for Rights {
    fn eq(&self, other: &Self) -> bool {
        (&self.lapsed, self.former, self.input_speeds)
            == (&other.lapsed, other.former, other.input_speeds)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Lapse {
    limits: MovementLimits,
    /// Seconds since the first change that it holds, and since the last.
    opened: f32,
    age: f32,
    /// The longest that news has taken since, in seconds. It may have left just then.
    #[serde(default)]
    deadline: f32,
}

impl Lapse {
    fn is_in_flight(&self, deadline: f32) -> bool {
        self.age <= deadline.max(self.deadline)
    }
}

impl Rights {
    /// The grants or the settings are about to change from these.
    pub(super) fn lapse(&mut self, character: &Character, state: &State) {
        let limits = self.present.take().unwrap_or_else(|| MovementLimits::of(character, state));
        match self.lapsed.last_mut().filter(|last| last.opened < MERGED_WITHIN) {
            Some(last) => (last.limits, last.age) = (last.limits.or(limits), 0.0),
            None => self.lapsed.push(Lapse { limits, opened: 0.0, age: 0.0, deadline: 0.0 }),
        }
    }

    pub(super) fn age(&mut self, seconds: f32, deadline: f32) {
        self.lapsed.retain_mut(|lapse| {
            (lapse.opened, lapse.age) = (lapse.opened + seconds, lapse.age + seconds);
            lapse.deadline = lapse.deadline.max(deadline);
            let stays = lapse.age <= lapse.deadline + KEPT_APART;
            if !stays {
                let all = self.former.map_or(lapse.limits, |(all, _)| all.or(lapse.limits));
                self.former = Some((all, 0.0));
            }
            stays
        });
        self.former.take_if(|(_, age)| {
            *age += seconds;
            *age > REMEMBERED
        });
    }

    /// With whatever the client may not know to be gone.
    #[inline(always)]
    pub(super) fn limits(
        &mut self,
        character: &Character,
        state: &State,
        deadline: f32,
    ) -> &MovementLimits {
        let present = self.present.get_or_insert_with(|| MovementLimits::of(character, state));
        if self.lapsed.is_empty() {
            return present;
        }
        let in_flight = self.lapsed.iter().filter(|it| it.is_in_flight(deadline));
        self.widened = in_flight.fold(*present, |all, it| all.or(it.limits));
        &self.widened
    }

    /// Notes the top speed that a move's input gave either track.
    pub(super) fn note_input(&mut self, character: &Character, tracks: &Tracks, input: &Input) {
        let sprint = character.settings().abilities.sprint.as_ref().filter(|it| input.has(it.flag));
        let speeds = tracks.both().map(|track| walk_speed(character, track.switches));
        let speed = speeds.fold(sprint.map_or(0.0, |it| it.speed.into()), f64::max);
        self.input_speeds[0] = self.input_speeds[0].max(speed);
    }

    /// The top speed that the input allowed on the way to a claim with these switches, in cm/s. There
    /// is none while the client may have other grants or settings than the server.
    pub(super) fn take_input_speed(
        &mut self,
        character: &Character,
        switches: u8,
        deadline: f32,
    ) -> f64 {
        let [now, before] = self.input_speeds;
        self.input_speeds = [0.0, now];
        let by_input = now.max(before).max(walk_speed(character, switches));
        if self.are_in_flight(deadline) { f64::INFINITY } else { by_input }
    }

    pub(super) fn are_in_flight(&self, deadline: f32) -> bool {
        self.lapsed.iter().any(|lapse| lapse.is_in_flight(deadline))
    }

    pub(super) fn lost(&self) -> Option<MovementLimits> {
        let lapsed = self.lapsed.iter().map(|lapse| lapse.limits);
        lapsed.chain(self.former.map(|(limits, _)| limits)).reduce(MovementLimits::or)
    }
}

fn walk_speed(character: &Character, switches: u8) -> f64 {
    let movement = character.movement_with(switches);
    movement.max_walk_speed.max(movement.min_analog_walk_speed).into()
}
