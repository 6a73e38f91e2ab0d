//! Telling a game server that froze from a client that went silent: the server hears nobody.

use serde::{Deserialize, Serialize};

/// Silence from everyone that counts as a freeze, in seconds. Two players count as playing together
/// if they were heard within this long of each other.
const FREEZE: f64 = 0.5;

/// The last two players who were heard, the later first, each with the server's time in seconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ServerStallDetector([Option<(usize, f64)>; 2]);

impl ServerStallDetector {
    /// Notes a move, and gives the length of the freeze that it ends, in seconds.
    pub(crate) fn hear(&mut self, player: usize, arrival: Option<f64>) -> Option<f64> {
        let now = arrival.filter(|time| time.abs() < f32::MAX.into())?;
        let [last, other] = self.0;
        self.0 =
            [Some((player, now)), if last.is_some_and(|it| it.0 == player) { other } else { last }];
        let ((_, last), (_, other)) = last.zip(other)?;
        (now - last > FREEZE && (0.0..FREEZE).contains(&(last - other))).then_some(now - last)
    }
}
