//! Proposes envelopes for the custom modes that are claimed and that the settings do not know.
//!
//! Play shows only the least that a mode allows. So each limit gets a margin, and one that the play
//! does not press against is left open: a limit that is too tight would accuse honest players.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use surefoot_sim::{
    Capsule, Character, DVec3, Envelope, Input, Level, Mode, Settings, SettingsError, Surroundings,
};

use crate::numbers::{quantile, share, spread};
use crate::play::{Clip, Sample};
use crate::report::ProposedEnvelope;

/// Factor on the most that was seen.
const MARGIN: f64 = 1.1;
/// Fewer stays than this say nothing of what never happens.
const LEAST_STAYS: usize = 5;
/// A surface further than this from the capsule, in cm, is not what a mode holds on to.
const SURFACE_REACH: f64 = 100.0;

/// Takes one part of a velocity, such as the upward one.
type Part = fn(DVec3) -> f64;

/// One unbroken run of claims in a mode.
struct Stay<'a> {
    clip: &'a Clip,
    first: usize,
    last: usize,
}

impl Stay<'_> {
    fn seconds(&self) -> f64 {
        self.clip.claims[self.last].time - self.clip.claims[self.first.saturating_sub(1)].time
    }

    /// The most of `part` of the velocity on the way to the claims in `range`, in cm/s. A correction
    /// makes one stretch look fast, so each counts for no more than the faster of its neighbours.
    fn fastest(&self, range: RangeInclusive<usize>, part: Part) -> f64 {
        let known = range.filter(|index| (1..self.clip.claims.len()).contains(index));
        let speeds: Vec<_> =
            known.map(|index| part(self.clip.velocity(index - 1, index))).collect();
        let kept = speeds.windows(2).map(|pair| pair[0].min(pair[1]));
        kept.reduce(f64::max).or(speeds.first().copied()).unwrap_or(0.0).max(0.0)
    }
}

pub(crate) fn propose(
    sample: &Sample,
    level: Option<&Arc<Level>>,
    settings: &mut Settings,
) -> Result<Vec<ProposedEnvelope>, SettingsError> {
    let character = Character::new(settings.clone())?;
    let mut proposed = Vec::new();
    for (custom_mode, stays) in stays_by_mode(sample) {
        let is_known = character.simulates(Mode::Custom(custom_mode))
            || settings.envelopes.values().any(|it| it.custom_mode == custom_mode);
        // The packed byte has no room for the highest numbers, so no client can claim them.
        if is_known
            || Mode::from_packed(Mode::Custom(custom_mode).packed())
                != Some(Mode::Custom(custom_mode))
        {
            continue;
        }
        let mut envelope = Envelope::default();
        envelope.custom_mode = custom_mode;
        limit_speeds(&mut envelope, &stays);
        limit_use(&mut envelope, &stays);
        if let Some(level) = level {
            let capsule = character.capsule(DVec3::ZERO, false);
            limit_place(&mut envelope, &stays, &mut Surroundings::new(level.clone()), capsule);
        }

        let mut name = format!("custom_{custom_mode}");
        while settings.envelopes.contains_key(&name) {
            name.push('_');
        }
        settings.envelopes.insert(name.clone(), envelope);
        let seconds = stays.iter().map(Stay::seconds).sum();
        proposed.push(ProposedEnvelope { name, custom_mode, stays: stays.len(), seconds });
    }
    Ok(proposed)
}

fn stays_by_mode(sample: &Sample) -> BTreeMap<u8, Vec<Stay<'_>>> {
    let mut stays = BTreeMap::<_, Vec<_>>::new();
    for clip in &sample.clips {
        let mut first = 0;
        for run in clip.claims.chunk_by(|one, next| one.mode == next.mode) {
            if let Mode::Custom(number) = run[0].mode {
                stays.entry(number).or_default().push(Stay {
                    clip,
                    first,
                    last: first + run.len() - 1,
                });
            }
            first += run.len();
        }
    }
    stays
}

/// With the margin, and rounded up to a whole `unit`.
fn generous(seen: f64, unit: f64) -> f32 {
    ((seen * MARGIN / unit).ceil() * unit).min(1e5) as f32
}

fn limit_speeds(envelope: &mut Envelope, stays: &[Stay<'_>]) {
    let (level, upward): (Part, Part) = (|it| it.truncate().length(), |it| it.z);
    let within =
        |part| stays.iter().map(|it| it.fastest(it.first..=it.last, part)).fold(0.0, f64::max);
    (envelope.max_speed, envelope.max_climb_speed) =
        (generous(within(level), 10.0), generous(within(upward), 10.0));

    let boost = |stay: &Stay<'_>| {
        let gain = |part| {
            let before = stay.fastest(stay.last.saturating_sub(1)..=stay.last, part);
            (stay.fastest(stay.last + 1..=stay.last + 3, part) - before).max(0.0)
        };
        // The envelope allows for a jump out of the mode by itself.
        let jumps = stay.clip.claims.get(stay.last + 1).is_some_and(|it| it.has(Input::JUMP));
        gain(level).hypot(if jumps { 0.0 } else { gain(upward) })
    };
    envelope.exit_boost = generous(stays.iter().map(boost).fold(0.0, f64::max), 10.0);
}

fn limit_use(envelope: &mut Envelope, stays: &[Stay<'_>]) {
    let entries = stays.iter().filter_map(|it| Some(it.clip.claims[it.first.checked_sub(1)?].mode));
    let entries: Vec<_> = entries.collect();
    if entries.len() >= LEAST_STAYS {
        let mut modes: BTreeSet<_> = entries.iter().map(Mode::to_string).collect();
        // A jump or a ledge can come between two claims.
        modes.extend(entries.iter().any(|it| it.is_ground()).then(|| Mode::Falling.to_string()));
        envelope.entry_modes = modes.into_iter().collect();
    }

    // A time limit shows as many stays that end at the same length.
    let longest = stays.iter().map(Stay::seconds).fold(0.0, f64::max);
    let at_limit = stays.iter().filter(|it| it.seconds() > 0.95 * longest - 0.03).count();
    if at_limit >= LEAST_STAYS && share(at_limit, stays.len()) >= 0.25 {
        envelope.max_duration = generous(longest + 0.1, 0.05);
    }
}

fn limit_place(
    envelope: &mut Envelope,
    stays: &[Stay<'_>],
    world: &mut Surroundings,
    capsule: Capsule,
) {
    /// Degrees added to each side of the slopes that were seen.
    const SLOPE_MARGIN: f64 = 15.0;
    let claims = stays.iter().flat_map(|it| &it.clip.claims[it.first..=it.last]);
    let claims = spread(&Vec::from_iter(claims), 2_000);
    let (mut gaps, mut slopes, mut inside) = (Vec::new(), Vec::new(), 0);
    for claim in &claims {
        let core =
            Capsule { half_height: capsule.radius, ..capsule }.inflated(-capsule.radius / 2.0);
        inside += usize::from(world.overlaps(core.at(claim.location)));
        // Floors are near nearly everything, so only walls and ceilings tell.
        let mut nearest = None::<(f64, f64)>;
        world.visit_contacts(capsule.at(claim.location), SURFACE_REACH, |contact, _| {
            if contact.face_normal.z < 0.7 && nearest.is_none_or(|it| contact.gap < it.0) {
                nearest =
                    Some((contact.gap, contact.face_normal.z.clamp(-1.0, 1.0).acos().to_degrees()));
            }
        });
        gaps.extend(nearest.map(|it| it.0));
        slopes.extend(nearest.map(|it| it.1));
    }
    envelope.clear_path = share(inside, claims.len()) < 0.05;

    let holds_on = envelope.clear_path && stays.len() >= LEAST_STAYS && gaps.len() == claims.len();
    let seen = (quantile(&mut gaps, 1.0), quantile(&mut slopes, 0.0), quantile(&mut slopes, 1.0));
    if let (true, (Some(gap), Some(least), Some(most))) = (holds_on, seen) {
        envelope.surface_distance =
            generous(f64::from(capsule.radius) + gap.max(0.0) + 15.0, 5.0).min(2e4);
        envelope.min_slope = (least - SLOPE_MARGIN).floor().max(0.0) as f32;
        envelope.max_slope = (most + SLOPE_MARGIN).ceil().min(180.0) as f32;
    }
}
