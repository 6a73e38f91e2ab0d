//! What becomes of a move on its way to the server: the seconds that it is held up, or `None`.

use super::Step;

pub(crate) fn clean(_: &Step) -> Option<f64> {
    Some(0.0)
}

/// Loses about this share of the moves, at times that look random and never change.
pub(crate) fn losing(share: f64) -> impl Fn(&Step) -> Option<f64> {
    move |step| {
        let number = (step.time / step.seconds).round() as u64;
        let draw = (number * number % 1009 * 613 + number * 37) % 1009;
        (draw as f64 >= share * 1009.0).then_some(0.0)
    }
}

/// A delay that changes evenly between these pairs of the client's time and the delay.
pub(crate) fn delayed(points: &[[f64; 2]]) -> impl Fn(&Step) -> Option<f64> {
    move |step| {
        let part = points.windows(2).find(|it| (it[0][0]..it[1][0]).contains(&step.time));
        Some(part.map_or(0.0, |it| {
            let ([from, first], [to, last]) = (it[0], it[1]);
            first + (last - first) * (step.time - from) / (to - from)
        }))
    }
}
