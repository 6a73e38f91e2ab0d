//! Chooses windows in which each parameter matters, so that a rare stop counts as much as an hour
//! of running.

use std::collections::BTreeMap;

use surefoot_sim::{Input, Mode};

use crate::numbers::spread;
use crate::play::{Claim, GAME_FLAGS, Sample};
use crate::window::{Window, needs_no_level};

/// Windows of one situation. More adds time, and no accuracy that a profile would show.
const MOST_WINDOWS: usize = 60;
/// The least time between the starts of two windows, in seconds.
const SPACING: f64 = 0.05;
/// Slower than this, in cm/s, says little about turning or stopping.
const MOVING: f64 = 40.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Situation {
    Running,
    Starting,
    Turning,
    Stopping,
    Crouching,
    Jumping,
    Steering,
    Coasting,
    Dropping,
    Plunging,
}

pub(super) struct Situations<'a>(BTreeMap<Situation, Vec<Window<'a>>>);

impl<'a> Situations<'a> {
    pub(super) fn of(sample: &'a Sample) -> Self {
        let allows = |from: &Claim, to: &Claim| {
            from.mode == to.mode
                && needs_no_level(from, to)
                && from.pressing.or(to.pressing).is_none()
        };
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for clip in &sample.clips {
            let jumps = (0..clip.claims.len()).filter_map(|start| Window::of_jump(clip, start));
            all.entry(Situation::Jumping).or_default().extend(jumps);
            let leads = std::iter::successors(Some(0), |&lead| clip.after(lead, SPACING));
            for window in leads.filter_map(|lead| Window::at(clip, lead, allows)) {
                if let Some(situation) = situation(&window) {
                    all.entry(situation).or_default().push(window);
                }
            }
        }
        // What a game's own flags do may be missing from the profile, and must not bend the rest.
        let plain =
            |windows: &[Window<'_>]| windows.iter().filter(|it| !it.has(GAME_FLAGS)).count();
        let has_plain_play = all.values().map(|it| plain(it)).sum::<usize>() >= MOST_WINDOWS;
        for windows in all.values_mut() {
            windows.retain(|window| !(has_plain_play && window.has(GAME_FLAGS)));
            *windows = spread(windows, MOST_WINDOWS);
        }
        Self(all)
    }

    pub(super) fn windows(&self, situations: &[Situation]) -> Vec<Window<'a>> {
        situations.iter().filter_map(|it| self.0.get(it)).flatten().copied().collect()
    }
}

fn situation(window: &Window<'_>) -> Option<Situation> {
    /// Faster than this, in cm/s, a fall may be near its terminal velocity.
    const PLUNGING: f64 = 1_200.0;
    /// The cosine of the least angle between velocity and input that counts as a turn.
    const TURNING: f64 = 0.94;

    let Window { clip, lead, start, end, .. } = *window;
    let (first, last) = (clip.velocity(lead, start), clip.velocity(end - 1, end));
    let (heading, speed) = (first.truncate().normalize_or_zero(), first.truncate().length());
    // What comes late in a window has no time to show.
    let early = &clip.claims[start + 1..=(start + 1).midpoint(end)];
    let wishes = || early.iter().map(|it| it.input.acceleration.truncate().try_normalize());
    let lets_go = wishes().any(|wish| wish.is_none());
    let mode = clip.claims[start].mode;

    Some(match mode {
        Mode::Falling if window.claims().iter().any(|it| it.is_scraping) => return None,
        Mode::Falling if last.z < -PLUNGING => Situation::Plunging,
        Mode::Falling if !lets_go => Situation::Steering,
        Mode::Falling if speed > MOVING => Situation::Coasting,
        Mode::Falling => Situation::Dropping,
        _ if !mode.is_ground() || speed.max(last.truncate().length()) < MOVING => return None,
        _ if window.has(Input::CROUCH) => Situation::Crouching,
        _ if speed < MOVING => Situation::Starting,
        _ if lets_go => Situation::Stopping,
        _ if wishes().flatten().any(|wish| wish.dot(heading) < TURNING) => Situation::Turning,
        _ if last.truncate().length() > 1.1 * speed => Situation::Starting,
        _ => Situation::Running,
    })
}
