//! `wall_run`, `climb` and `ability`: a custom mode, held against its envelope.
//!
//! The mode and the normal are claims. Both are held against the level, even if the game server
//! believed them.

mod restart;
mod stay;
mod surfaces;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Envelope, Mode, Surroundings};

use self::restart::Finished;
pub(crate) use self::restart::is_wall_running;
use self::stay::Stay;
use self::surfaces::Surfaces;
use super::{Breach, MovementRule, Observation};
use crate::Rule;
use crate::overdraft::Origin;
use crate::reach::envelope_of;

/// An envelope, and how strictly it is held to.
#[derive(Debug, Clone, Copy)]
struct Terms<'a> {
    name: &'a str,
    envelope: &'a Envelope,
    rule: Rule,
    /// How long a stay may be wrong in any one way, in seconds. A game's version may notice the
    /// end of a wall, a bend or its timer a few moves later than the reference.
    grace: f64,
    /// How far a claimed normal may be from every real one in reach, in degrees. It lags on a bend.
    normal_angle: f64,
}

impl<'a> Terms<'a> {
    fn of(seen: &Observation<'a>) -> Option<Self> {
        let (name, envelope) = envelope_of(seen.character, seen.mode)?;
        let rules = seen.rules();
        let (rule, grace, angle) = match name {
            "wall_run" => (Rule::WallRun, rules.wall_run.grace, rules.wall_run.normal_angle),
            "climb" => (Rule::Climb, rules.climb.grace, rules.climb.normal_angle),
            _ => (Rule::Ability, rules.ability.grace, rules.ability.normal_angle),
        };
        Some(Self { name, envelope, rule, grace: grace.into(), normal_angle: angle.into() })
    }

    /// A stay that is short by nature must not be over before its grace is.
    fn brief_grace(&self) -> f64 {
        let longest = f64::from(self.envelope.max_duration);
        if longest > 0.0 { self.grace.min(longest / 4.0) } else { self.grace }
    }

    /// `deed` goes on from the verb, as in "for 3 s".
    fn breach(&self, origin: Origin, figures: (f64, f64, &'static str), deed: &str) -> Breach {
        let summary = match self.rule {
            Rule::WallRun => format!("Wall-ran {deed}."),
            Rule::Climb => format!("Climbed {deed}."),
            _ => format!("Used {} {deed}.", self.name),
        };
        Breach::new(self.rule, origin, figures, summary)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Stays {
    #[serde(rename = "run")]
    stay: Option<Stay>,
    /// The last wall run since the character could have landed.
    previous: Option<Finished>,
    /// Whether the client has snapped to a correction since the stay's last claim.
    corrected: bool,
    /// By custom mode, the seconds until all of its charges are back.
    recharging: BTreeMap<u8, f64>,
}

impl Stays {
    fn begin(&mut self, seen: &Observation<'_>, terms: &Terms<'_>, surfaces: &Surfaces) -> Stay {
        let mut stay = Stay::begin(seen, terms);
        let previous = self.previous.take().filter(|_| !seen.stride.may_have_landed);
        if let Some((previous, settings)) = previous.zip(restart::settings(seen, terms)) {
            stay.short_wait = previous.short_wait(seen, terms, settings, surfaces);
        }
        let Envelope { custom_mode, cooldown, charges, .. } = *terms.envelope;
        // A correction can put the client back into a stay that it had left.
        if cooldown > 0.0 && !self.corrected {
            let (cooldown, left) =
                (f64::from(cooldown), self.recharging.entry(custom_mode).or_default());
            let early = *left - cooldown * f64::from(charges - 1);
            if early > terms.grace && !seen.is_as_replayed() {
                stay.short_wait = Some((cooldown - early).max(0.0));
            }
            *left = (*left + cooldown - seen.stride.seconds).min(cooldown * f64::from(charges));
        }
        stay
    }
}

impl MovementRule for Stays {
    fn check(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Breach> {
        let stride = seen.stride;
        self.recharging.values_mut().for_each(|left| *left = (*left - stride.seconds).max(0.0));
        // A gap can hide the end of one stay and the start of the next.
        let has_ended =
            |stay: &mut Stay| stride.is_gap() || Mode::Custom(stay.custom_mode) != seen.mode;
        let ended = self.stay.take_if(has_ended).and_then(|stay| Finished::of(&stay, seen));
        // One that a correction took back has never been, and starts no wait.
        let ended = ended.filter(|_| !self.corrected);
        self.previous = ended.or(self.previous).filter(|_| !stride.may_have_landed);
        let Some(terms) = Terms::of(seen).filter(|_| !seen.has_root_motion) else {
            self.stay = None;
            self.previous.iter_mut().for_each(|previous| previous.seconds_ago += stride.seconds);
            self.corrected = false;
            return None;
        };

        let surfaces = Surfaces::in_reach(world, terms.envelope, stride.to.capsule(seen.character));
        let stay = match self.stay {
            Some(stay) => stay,
            None => self.begin(seen, &terms, &surfaces),
        };
        let stay = self.stay.insert(stay);
        stay.seconds += stride.seconds;
        stay.normal = surfaces.nearest().map(|wall| wall.face_normal).or(stay.normal);
        // In a corner one run can end and the next begin between two claims.
        stay.in_corner = (stay.normal.zip(restart::settings(seen, &terms)))
            .is_some_and(|(normal, settings)| restart::offers_another(&surfaces, normal, settings));
        stay.has_strayed |= !seen.is_as_replayed();
        // One mantle can follow another within a move, as long as there are ledges.
        let mantle = seen.character.settings().abilities.mantle.as_ref();
        let may_chain =
            !stay.has_strayed || mantle.is_some_and(|it| it.custom_mode == stay.custom_mode);
        // While the replay does the same, one stay may have followed another unseen.
        if std::mem::take(&mut self.corrected)
            || stay.in_corner
            || (may_chain && stay.seconds > terms.envelope.max_duration.into())
        {
            stay.may_have_restarted(seen);
        }
        stay.check(seen, world, &terms, &surfaces)
    }

    /// Its own limits are the tighter ones, and say more.
    fn explains_stride(&self) -> bool {
        true
    }

    /// A correction can move a stay's start, but it cannot supply a missing wall.
    fn interrupt(&mut self) {
        (self.previous, self.corrected) = (None, true);
        self.stay.iter_mut().for_each(Stay::forgive_leap);
    }

    fn is_at_rest(&self) -> bool {
        self.stay.is_none()
            && self.previous.is_none()
            && !self.corrected
            && self.recharging.values().all(|&left| left == 0.0)
    }
}
