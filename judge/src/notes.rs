//! Patterns that are legal move by move.

use serde::{Deserialize, Serialize};
use surefoot_sim::{Input, Mode};

use crate::timeline::Interval;
use crate::{Note, Pattern};

/// A silence this long is a stall, in seconds.
const STALL: f64 = 0.5;

/// A burst delivers at least half of a stall's time within this long of its end, in seconds.
const BURST_WITHIN: f64 = 0.25;

/// Stalls further apart than this are no pattern, in seconds of play.
const FORGOTTEN_AFTER: f32 = 60.0;

/// A link that loses a greater share of its moves between stalls is simply a bad one.
const CLEAN_LINK: f64 = 0.02;

const LEAST_STALLS: u32 = 5;

/// Jumps in a row in the first move after a landing. The best players manage a dozen.
const LEAST_PERFECT_JUMPS: u32 = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Notes {
    begun: u32,
    stalls: Streak,
    /// The length of the stall that has just ended, the play time delivered since, the real time
    /// since, all in seconds, and the moves.
    burst: Option<(f64, f64, f64, u32)>,
    /// Since the last stall: seconds of play, moves, and moves that came after a loss.
    calm: (f32, u32, u32),
    jumps: Streak,
    /// The modes before the last move and after it.
    modes: [Option<Mode>; 2],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Streak {
    count: u32,
    from: f32,
    /// Of its note, once it has one.
    number: Option<u32>,
}

/// One accepted move.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Beat<'a> {
    pub(crate) player: &'a str,
    pub(crate) timestamp: f32,
    pub(crate) interval: &'a Interval,
    /// Real time since the move before, in seconds.
    pub(crate) silence: f64,
    pub(crate) input: &'a Input,
    /// What the replay ended in.
    pub(crate) mode: Option<Mode>,
}

impl Notes {
    pub(crate) fn observe(&mut self, beat: &Beat<'_>, out: &mut Vec<Note>) {
        if self.completes_burst(beat) {
            out.extend(self.stalls.extend(&mut self.begun, beat, Pattern::LagSwitch, LEAST_STALLS));
        }
        if self.modes == [Some(Mode::Falling), Some(Mode::Walking)] {
            if beat.input.has(Input::JUMP) {
                out.extend(self.jumps.extend(
                    &mut self.begun,
                    beat,
                    Pattern::PerfectJumps,
                    LEAST_PERFECT_JUMPS,
                ));
            } else {
                self.jumps = Streak::default();
            }
        }
        self.modes = [self.modes[1], beat.mode];
    }

    fn completes_burst(&mut self, beat: &Beat<'_>) -> bool {
        let (seconds, moves, losses) = &mut self.calm;
        if beat.silence >= STALL {
            if *seconds > FORGOTTEN_AFTER
                || f64::from(*losses) > 1.0 + CLEAN_LINK * f64::from(*moves)
            {
                self.stalls = Streak::default();
            }
            (self.burst, self.calm) = (Some((beat.silence, 0.0, 0.0, 0)), Default::default());
            return false;
        }
        (*seconds, *moves) = (*seconds + beat.interval.elapsed, moves.saturating_add(1));
        *losses = losses.saturating_add(beat.interval.surely_lossy.into());
        let Some((stall, played, real, moves)) = self.burst.take() else { return false };
        let (played, real) = (played + f64::from(beat.interval.elapsed), real + beat.silence);
        let is_complete = played >= stall / 2.0 && moves >= 2 && real <= BURST_WITHIN;
        self.burst =
            (!is_complete && real <= BURST_WITHIN).then_some((stall, played, real, moves + 1));
        is_complete
    }
}

impl Streak {
    /// Counts one more, and gives its note from the `least`th on.
    fn extend(
        &mut self,
        begun: &mut u32,
        beat: &Beat<'_>,
        pattern: Pattern,
        least: u32,
    ) -> Option<Note> {
        if self.count == 0 {
            self.from = beat.timestamp;
        }
        self.count = self.count.saturating_add(1);
        let count = Some(self.count).filter(|&count| count >= least)?;
        let number =
            *self.number.get_or_insert_with(|| std::mem::replace(begun, begun.saturating_add(1)));
        let summary = match pattern {
            Pattern::LagSwitch => format!(
                "Stalled {count} times and then sent a burst of moves, on a link that is otherwise clean."
            ),
            Pattern::PerfectJumps => {
                format!("Jumped in the first move after landing {count} times in a row.")
            }
        };
        Some(Note {
            player: beat.player.to_owned(),
            number,
            pattern,
            from: self.from,
            to: beat.timestamp,
            count,
            summary,
        })
    }
}
