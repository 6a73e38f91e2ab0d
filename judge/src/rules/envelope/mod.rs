//! `wall_run`, `climb` and `ability`: a custom mode, held against its envelope.
//!
//! The mode and the normal are claims. Both are held against the level, even if the game server
//! believed them.

mod interval;
mod restart;
mod surfaces;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use surefoot_sim::{Capsule, Character, Envelope, Mode, Surroundings};

use self::interval::{ModeInterval, ShortWait};
use self::restart::Finished;
pub(crate) use self::restart::is_wall_running;
use self::surfaces::Surfaces;
use super::{MovementRule, Observation, Residual, Scope};
use crate::Rule;
use crate::cusum::Origin;
use crate::decision::Size;
use crate::reach::envelope_of;

/// An envelope, and how strictly it is held to.
#[derive(Debug, Clone, Copy)]
struct EnvelopeLimits<'a> {
    name: &'a str,
    envelope: &'a Envelope,
    rule: Rule,
    /// How long a stay may be wrong in any one way, in seconds. A game's version may notice the
    /// end of a wall, a bend or its timer a few moves later than the reference.
    grace: f64,
    /// How far a claimed normal may be from every real one in reach, in degrees. It lags on a bend.
    normal_angle: f64,
}

impl<'a> EnvelopeLimits<'a> {
    fn of(seen: &Observation<'a>) -> Option<Self> {
        let (name, envelope) = envelope_of(seen.character, seen.claimed_mode)?;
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

    /// `rest` goes on from the verb, as in "for 3 s".
    fn sentence(&self, rest: &str) -> String {
        match self.rule {
            Rule::WallRun => format!("Wall-ran {rest}."),
            Rule::Climb => format!("Climbed {rest}."),
            _ => format!("Used {} {rest}.", self.name),
        }
    }

    fn residual(
        &self,
        measure: &'static str,
        size: Size,
        origin: Origin,
        figures: (f64, f64, &'static str),
        rest: &str,
    ) -> Residual {
        Residual::new(self.rule, size, origin, figures, self.sentence(rest)).of_measure(measure)
    }
}

/// Whether a custom mode has the surface that it needs, if it needs one.
pub(crate) fn has_surface(
    character: &Character,
    world: &mut Surroundings,
    mode: Mode,
    capsule: Capsule,
) -> bool {
    envelope_of(character, mode).is_none_or(|(_, envelope)| {
        envelope.surface_distance == 0.0
            || Surfaces::in_reach(world, envelope, capsule).nearest().is_some()
    })
}

/// Gives speed or height that was gained in a mode with no surface to begin on to that mode's rule.
pub(super) fn attribute(residual: &mut Residual, seen: &Observation<'_>) {
    let is_gain =
        matches!(residual.rule, Rule::Speed | Rule::Flight | Rule::Creep | Rule::Handling);
    if let Some(limits) =
        EnvelopeLimits::of(seen).filter(|_| is_gain && seen.mode != seen.claimed_mode)
    {
        let summary =
            format!("{} {}", limits.sentence("with no surface to begin on"), residual.summary);
        residual.blame_mode(limits.rule, summary);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Envelopes {
    stay: Option<ModeInterval>,
    /// The last wall run since the character could have landed.
    previous: Option<Finished>,
    /// Whether the client has snapped to a correction since the stay's last claim.
    corrected: bool,
    /// By custom mode, the seconds until all of its charges are back.
    recharging: BTreeMap<u8, f64>,
    /// The custom mode that last took a charge, and for how many more seconds that stay could last.
    #[serde(default)]
    charged: Option<(u8, f64)>,
}

impl Envelopes {
    fn begin(
        &mut self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
        surfaces: &Surfaces,
    ) -> ModeInterval {
        let mut stay = ModeInterval::begin(seen, limits);
        let previous = self.previous.take().filter(|_| !seen.segment.may_have_landed);
        let on_same_wall = (previous.zip(restart::settings(seen, limits)))
            .and_then(|(previous, settings)| previous.short_wait(seen, limits, settings, surfaces))
            .map(|seconds| ShortWait { seconds, is_doubtful: false });
        stay.too_soon = self.spend_charge(seen, limits).or(on_same_wall);
        stay
    }

    /// Takes a charge for a stay that begins now, and gives the wait before it if there was none.
    fn spend_charge(
        &mut self,
        seen: &Observation<'_>,
        limits: &EnvelopeLimits<'_>,
    ) -> Option<ShortWait> {
        let Envelope { custom_mode, cooldown, charges, max_duration, .. } = *limits.envelope;
        // A correction can put the client back into a stay that it had left.
        let is_put_back =
            self.corrected && (seen.is_at_anchor || seen.anchor.mode == seen.claimed_mode);
        if cooldown <= 0.0 || is_put_back {
            return None;
        }
        let (cooldown, left) =
            (f64::from(cooldown), self.recharging.entry(custom_mode).or_default());
        let early = *left - cooldown * f64::from(charges - 1);
        // It also leaves the client's timer running, so that one which it ends may go on just after.
        let is_corrected = seen.may_be_corrected && seen.paces[1..].iter().any(|it| !it.is_own);
        // So may one that an effect has broken off, until its time is up.
        let is_broken_off =
            seen.disturbances.has_effect && self.charged.is_some_and(|it| it.0 == custom_mode);
        let may_go_on = is_corrected || is_broken_off;
        if !may_go_on || *left == 0.0 {
            *left = (*left + cooldown - seen.segment.seconds).min(cooldown * f64::from(charges));
            self.charged = Some((custom_mode, max_duration.into()));
        }
        (early > limits.grace && (seen.is_mode_refused() || !seen.is_as_replayed()))
            .then_some(ShortWait { seconds: (cooldown - early).max(0.0), is_doubtful: may_go_on })
    }
}

impl MovementRule for Envelopes {
    fn measure(&mut self, seen: &Observation<'_>, world: &mut Surroundings) -> Option<Residual> {
        let segment = seen.segment;
        // A correction can move a stay's start, but it cannot supply a missing wall.
        if !seen.paces[0].is_own || (seen.leap.is_some() && seen.disturbances.is_lossy) {
            (self.previous, self.corrected) = (None, true);
        }
        self.recharging.values_mut().for_each(|left| *left = (*left - segment.seconds).max(0.0));
        self.charged =
            self.charged.map(|(mode, left)| (mode, left - segment.seconds)).filter(|it| it.1 > 0.0);
        // A gap can hide the end of one stay and the start of the next.
        let has_ended = |stay: &mut ModeInterval| {
            segment.is_gap() || Mode::Custom(stay.custom_mode) != seen.claimed_mode
        };
        let ended = self.stay.take_if(has_ended).and_then(|stay| Finished::of(&stay, seen));
        // One that a correction took back has never been, and starts no wait.
        let ended = ended.filter(|_| !self.corrected);
        self.previous = ended.or(self.previous).filter(|_| !segment.may_have_landed);
        let Some(limits) = EnvelopeLimits::of(seen).filter(|_| !seen.disturbances.has_root_motion)
        else {
            self.stay = None;
            self.previous.iter_mut().for_each(|previous| previous.seconds_ago += segment.seconds);
            self.corrected = false;
            return None;
        };

        let surfaces =
            Surfaces::in_reach(world, limits.envelope, segment.to.capsule(seen.character));
        let stay = match self.stay {
            Some(stay) => stay,
            None => self.begin(seen, &limits, &surfaces),
        };
        let stay = self.stay.insert(stay);
        stay.seconds += segment.seconds;
        stay.normal = surfaces.nearest().map(|wall| wall.face_normal).or(stay.normal);
        // In a corner one run can end and the next begin between two claims.
        stay.in_corner = (stay.normal.zip(restart::settings(seen, &limits)))
            .is_some_and(|(normal, settings)| restart::offers_another(&surfaces, normal, settings));
        stay.has_strayed |= !seen.is_as_replayed();
        // One mantle can follow another within a move, as long as there are ledges.
        let mantle = seen.character.settings().abilities.mantle.as_ref();
        let may_chain =
            !stay.has_strayed || mantle.is_some_and(|it| it.custom_mode == stay.custom_mode);
        // While the replay does the same, one stay may have followed another unseen.
        if stay.in_corner || (may_chain && stay.seconds > limits.envelope.max_duration.into()) {
            stay.may_have_restarted(seen);
        }
        if std::mem::take(&mut self.corrected) {
            stay.may_have_been_corrected(seen);
        }
        stay.measure(seen, world, &limits, &surfaces)
    }

    /// Its own limits are the tighter ones, and say more.
    fn explains_segment(&self) -> bool {
        true
    }

    fn scope(&self) -> Scope {
        Scope::Claims
    }

    fn is_at_rest(&self) -> bool {
        self.stay.is_none()
            && self.previous.is_none()
            && !self.corrected
            && self.recharging.values().all(|&left| left == 0.0)
    }
}
