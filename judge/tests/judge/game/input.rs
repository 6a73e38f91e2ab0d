//! What players press. Each function fills in a step whose times are set.

use surefoot_sim::DVec2;

use super::Step;

pub(crate) fn run(step: Step) -> Step {
    Step { way: DVec2::X, ..step }
}

/// Runs straight on, and jumps every 1.5 s.
pub(crate) fn hop(step: Step) -> Step {
    Step { jumps: step.begins_a_period(1.5), ..run(step) }
}

/// Takes a new direction every 0.7 s, and stops in place of every fifth.
pub(crate) fn wander(step: Step) -> Step {
    let leg = (step.time / 0.7).floor();
    let way = if leg % 5.0 == 4.0 { DVec2::ZERO } else { DVec2::from_angle(2.4 * leg) };
    Step { way, ..step }
}

pub(crate) fn wander_and_hop(step: Step) -> Step {
    Step { jumps: step.begins_a_period(1.9), ..wander(step) }
}
