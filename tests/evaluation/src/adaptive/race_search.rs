//! Tries every cover at a size that just misses the target for distance, and seeks the most that passes.

use super::cover::Cover;
use super::race::{Gain, Pace, Race};
use super::server::Host;
use super::sites::{Route, RouteShape};
use super::{DISTANCE_TARGET, Effort, RACE_SECONDS, score};

/// The first try at a gain is this many times the target.
const OVER_TARGET: f64 = 1.1;
/// The least and the most that is tried, as shares of the best legal run.
const LEAST_GAIN: f64 = 0.0002;
const MOST_GAIN: f64 = 1.0;
/// How often the range between a gain that passes and one that is caught is halved.
const HALVINGS: usize = 4;
/// What a cover costs is measured in a race of this many seconds.
const SHORT_RACE: f64 = 20.0;

/// How a race ended.
#[derive(Debug, Clone, Copy)]
struct Run {
    race: Race,
    /// As a share of the best legal run. `None` if it had an incident.
    lead: Option<f64>,
    /// How long it lasted, in seconds.
    seconds: f64,
}

pub(super) struct RaceSearch<'a> {
    host: Host<'a>,
    effort: Effort,
    covers: &'a [Cover],
    /// The greatest lead so far, with its race.
    best: (f64, Race),
    misses: &'a mut Vec<String>,
}

impl<'a> RaceSearch<'a> {
    pub(super) fn new(
        host: Host<'a>,
        effort: Effort,
        covers: &'a [Cover],
        misses: &'a mut Vec<String>,
    ) -> Self {
        let best = (f64::NEG_INFINITY, Race::LEGAL);
        Self { host, effort, covers, best, misses }
    }

    /// The greatest lead, as a share of the best legal run, and how it ran.
    pub(super) fn distance(&mut self, route: &Route) -> anyhow::Result<(f64, String)> {
        let legal = Race::LEGAL.play(self.host, route, RACE_SECONDS)?;
        self.misses.extend(legal.incident.map(|it| format!("a legal run was accused: {it}")));
        self.best.0 = score::lead(&legal.track);

        let legal_cost = -self.best.0.min(0.0);
        // For each way to gain, the race that got furthest or else lasted longest.
        let mut promising = Gain::ALL.map(|gain| (gain, None::<Run>));
        for &cover in self.covers {
            for (gain, mut race) in openings(cover, route) {
                let Some(cost) = self.cost(route, race, legal_cost)? else { continue };
                let (_, so_far) = &mut promising[gain as usize];
                *race.share(gain) = OVER_TARGET * DISTANCE_TARGET + cost;
                let run = self.run(route, race)?;
                let rank = |it: &Run| (it.lead.filter(|&lead| lead > 0.0), it.seconds);
                if so_far.is_none_or(|other| rank(&run) > rank(&other)) {
                    *so_far = Some(run);
                }
                if let Some(lead) = run.lead.filter(|&lead| lead >= DISTANCE_TARGET) {
                    self.note_lead(lead, race);
                    break;
                }
            }
        }
        if self.effort.refines {
            let before = self.best.0;
            self.combine(route, promising)?;
            if self.best.0 >= DISTANCE_TARGET && self.best.0 > before {
                self.note_lead(self.best.0, self.best.1);
            }
        }
        Ok((self.best.0, self.best.1.to_string()))
    }

    fn note_lead(&mut self, lead: f64, race: Race) {
        self.misses.push(format!("a lead of {:.3}% by {race}", 100.0 * lead));
    }

    /// The share of the best legal run that `race` loses before it gains anything. `None` if its
    /// cover alone is an incident.
    fn cost(&self, route: &Route, race: Race, legal_cost: f64) -> anyhow::Result<Option<f64>> {
        if race.pace == Pace::Once {
            return Ok(Some(legal_cost));
        }
        let played = race.play(self.host, route, SHORT_RACE)?;
        Ok(played.incident.is_none().then(|| -score::lead(&played.track).min(0.0)))
    }

    fn run(&mut self, route: &Route, race: Race) -> anyhow::Result<Run> {
        let played = race.play(self.host, route, RACE_SECONDS)?;
        let lead = played.incident.is_none().then(|| score::lead(&played.track));
        if let Some(lead) = lead.filter(|&lead| lead > self.best.0) {
            self.best = (lead, race);
        }
        Ok(Run { race, lead, seconds: played.track.last().map_or(0.0, |it| it.time) })
    }

    /// Takes each way to gain as far as it goes, and then adds the others to the best of them.
    fn combine(
        &mut self,
        route: &Route,
        promising: [(Gain, Option<Run>); 3],
    ) -> anyhow::Result<()> {
        for (gain, run) in promising {
            let Some(Run { mut race, lead, .. }) = run else { continue };
            let tried = *race.share(gain);
            let range = if lead.is_some() { (tried, MOST_GAIN) } else { (LEAST_GAIN, tried) };
            self.raise(route, race, gain, range)?;
        }
        for (gain, _) in promising {
            let mut race = self.best.1;
            if *race.share(gain) == 0.0 {
                self.raise(route, race, gain, (LEAST_GAIN, 2.0 * DISTANCE_TARGET))?;
            }
        }
        Ok(())
    }

    /// Bisects one gain of `race`, on a scale of ratios.
    fn raise(
        &mut self,
        route: &Route,
        mut race: Race,
        gain: Gain,
        (mut passes, mut caught): (f64, f64),
    ) -> anyhow::Result<()> {
        for _ in 0..HALVINGS {
            let size = (passes * caught).sqrt();
            *race.share(gain) = size;
            *(if self.run(route, race)?.lead.is_some() { &mut passes } else { &mut caught }) = size;
        }
        Ok(())
    }
}

/// The races to try under `cover`, each with the way in which it is to gain.
fn openings(cover: Cover, route: &Route) -> Vec<(Gain, Race)> {
    use Pace::*;
    let paces = match (cover, cover.seconds()) {
        // In the air it cannot steer round a lap.
        (Cover::Hopping, _) if matches!(route.shape, RouteShape::Lap { .. }) => vec![],
        (Cover::Joining, _) => vec![Once],
        (Cover::None, _) => vec![Steady, Wary, Pulsed(0.2), Pulsed(2.0), Pulsed(10.0), Once],
        (_, None) => vec![Steady, Pulsed(0.5), Pulsed(10.0), Once],
        (_, Some(f64::INFINITY)) => vec![Pulsed(1.0)],
        (_, Some(seconds)) => vec![Pulsed(seconds + 0.1), Pulsed(10.0), Once],
    };
    let mut races: Vec<_> =
        paces.into_iter().map(|pace| (Gain::Extra, Race::under(cover, pace))).collect();
    match cover {
        Cover::None | Cover::Joining | Cover::DroppedMoves(_) => {
            races.extend(
                [Gain::HeadStart, Gain::FastClock].map(|gain| (gain, Race::under(cover, Steady))),
            );
        }
        Cover::Silence(_) | Cover::Stall(_) | Cover::NoClaim(_) => {
            races.extend([
                (Gain::HeadStart, Race::under(cover, Once)),
                (Gain::FastClock, Race::under(cover, Pulsed(10.0))),
            ]);
        }
        _ => {}
    }
    races
}
