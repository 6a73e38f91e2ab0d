//! How often honest play gives each kind of residual, and the weights that follow from that.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Serialize};
use surefoot_judge::{Context, Judgement, Size, Vote};

/// Residuals of one kind within this long of the first are one burst, in seconds.
const BURST: f64 = 0.5;

/// The weight of a residual that is an incident by itself, in nats.
const ONCE: u8 = 20;

/// Of one that honest play has not given, but has often come near to. Two are an incident.
const NEARLY_SEEN: u8 = 11;

/// The most that one weighs which honest play gives. Three are an incident.
const SEEN: u8 = 7;

/// A size is well beyond honest play if the size below it has had no more bursts than this.
const FEW: u32 = 3;

/// Honest residuals come in clusters, so only this share of a log-likelihood ratio is counted.
const INDEPENDENT: f64 = 0.5;

/// The same behind a queue or in a crowd, where one cause lasts for seconds.
const INDEPENDENT_IF_LASTING: f64 = 0.33;

/// The measures that a game's own small bug or its solver's contacts could give, each with the size
/// from which one may be an incident by itself. The bots have too few of those to show it.
const SLIGHT_CHEATS: [(&str, Size); 20] = [
    ("above_server", Size::Impossible),
    ("ahead_of_server", Size::Impossible),
    ("air_turn", Size::Impossible),
    ("blink", Size::Impossible),
    ("edge_jump", Size::Impossible),
    ("flight", Size::Fourfold),
    ("hover", Size::Fourfold),
    ("into_wall", Size::Impossible),
    ("jump", Size::Fourfold),
    ("leap", Size::Impossible),
    ("leap_in_gap", Size::Impossible),
    ("leap_on_base", Size::Impossible),
    ("leaps", Size::Impossible),
    ("lift", Size::Tenfold),
    ("nudge", Size::Impossible),
    ("plunge", Size::Fourfold),
    ("speed_on_base", Size::Tenfold),
    ("stamina", Size::Double),
    ("turn", Size::Impossible),
    ("turn_at_contact", Size::Impossible),
];

/// Measures that allow for corrections and effects by themselves, so that those are no disturbance.
const UNDISTURBED: [&str; 9] = [
    "anchor",
    "duration",
    "entry",
    "leap_in_open",
    "normal",
    "pace",
    "right",
    "surface",
    "teleport",
];

/// Measures of a cheat that has its gain at once. Any other can wait for another vote.
const SUDDEN: [&str; 11] = [
    "impulse",
    "leap_ahead",
    "leap_in_open",
    "leap_on_good_link",
    "leap_without_loss",
    "no_way_up",
    "noclip",
    "run",
    "sealed_wall",
    "speed",
    "teleport",
];

/// Measures of what goes on for longer than a push by another pawn, or that none can bring about.
const BEYOND_PUSHES: [&str; 6] = ["duration", "false_mode", "hover", "pace", "run", "stamina"];

const CONTEXTS: usize = Context::ALL.len();

/// By context, and then by the largest size in the burst.
type Counts = [[u32; Size::ALL.len()]; CONTEXTS];

/// Bursts by measure.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Residuals {
    bursts: BTreeMap<String, Counts>,
    /// Play time by context, in seconds.
    seconds: [f64; CONTEXTS],
    /// By slot, measure and context: the server's time at which the last burst began, and its size.
    #[serde(skip)]
    open: BTreeMap<(u32, &'static str, Context), (f64, Size)>,
}

impl Residuals {
    /// Counts a move of the player in `slot`, at the server's time `now`.
    pub fn count(&mut self, slot: u32, now: f64, judgement: &Judgement) {
        if let Some(context) = judgement.context {
            self.seconds[context as usize] += f64::from(judgement.played);
        }
        judgement.votes.into_iter().flatten().for_each(|vote| self.count_vote(slot, now, vote));
    }

    fn count_vote(&mut self, slot: u32, now: f64, Vote { measure, context, size, .. }: Vote) {
        let counts = &mut self.bursts.entry(measure.to_owned()).or_default()[context as usize];
        let burst = self.open.entry((slot, measure, context)).or_insert((f64::NEG_INFINITY, size));
        if now - burst.0 < BURST {
            counts[burst.1 as usize] -= 1;
            burst.1 = burst.1.max(size);
        } else {
            *burst = (now, size);
        }
        counts[burst.1 as usize] += 1;
    }

    /// Adds those of other play.
    pub fn add(&mut self, other: &Self) {
        self.seconds.iter_mut().zip(other.seconds).for_each(|(seconds, more)| *seconds += more);
        for (measure, more) in &other.bursts {
            let counts = self.bursts.entry(measure.clone()).or_default().as_flattened_mut();
            counts.iter_mut().zip(more.as_flattened()).for_each(|(count, more)| *count += more);
        }
    }

    /// A Markdown table, whose cells count the sizes from slight to impossible.
    pub fn table(&self) -> String {
        let contexts = Vec::from_iter(Context::ALL.iter().map(|it| it.label()));
        let mut table = format!(
            "| Measure | {} |\n{}|\n",
            contexts.join(" | "),
            "|---".repeat(contexts.len() + 1)
        );
        _ = writeln!(
            table,
            "| Hours | {} |",
            self.seconds.map(|it| format!("{:.0}", it / 3600.0)).join(" | ")
        );
        for (measure, counts) in &self.bursts {
            let cell = |sizes: [u32; 6]| sizes.map(|it| it.to_string()).join(" ");
            let cells = counts.map(|it| if it == [0; 6] { String::new() } else { cell(it) });
            _ = writeln!(table, "| `{measure}` | {} |", cells.join(" | "));
        }
        table
    }

    /// The source of the judge's table of weights, if these are the bursts of `hours` of play.
    pub fn weights(&self, hours: f64) -> String {
        let mut bursts = self.bursts.clone();
        let listed = [&SLIGHT_CHEATS.map(|it| it.0)[..], &UNDISTURBED, &SUDDEN, &BEYOND_PUSHES];
        for measure in listed.concat() {
            bursts.entry(measure.to_owned()).or_default();
        }
        // What is always impossible needs no weights.
        bursts.retain(|measure, _| !["clock", "input", "timestamp"].contains(&measure.as_str()));
        // The judge reads this row for every measure that is not listed.
        bursts.insert("other".to_owned(), Counts::default());
        let mut source = format!(
            "//! The weights from {hours:.0} hours of honest play. `evaluate honest --weights` writes this file.\n\n\
             use super::weights::Row;\n\n#[rustfmt::skip]\npub(super) const MEASURED: &[(&str, Row)] = &[\n"
        );
        for (measure, counts) in &bursts {
            _ = writeln!(source, "    ({measure:?}, {:?}),", row(measure, counts, self.seconds));
        }
        source + "];\n"
    }
}

fn row(measure: &str, counts: &Counts, seconds: [f64; CONTEXTS]) -> [[u8; 5]; CONTEXTS] {
    let once_from = SLIGHT_CHEATS.iter().find(|it| it.0 == measure).map_or(Size::Over, |it| it.1);
    let mut row: [[u8; 5]; CONTEXTS] = std::array::from_fn(|context| {
        let is_undisturbed = match Context::ALL[context] {
            Context::Clear | Context::Contact | Context::Lossy => true,
            Context::Effect | Context::Correction => UNDISTURBED.contains(&measure),
            // A pawn pushes another by less than its width.
            Context::Crowd => measure == "teleport",
            _ => false,
        };
        let is_alone = matches!(Context::ALL[context], Context::Effect | Context::Correction);
        let least_plain = if is_alone { Size::Fourfold } else { Size::Tenfold };
        let is_lasting = match Context::ALL[context] {
            Context::Crowd | Context::CrowdCorrection => !BEYOND_PUSHES.contains(&measure),
            context => context == Context::Delayed,
        };
        let is_sudden = SUDDEN.contains(&measure);
        let from = |size: usize| counts[context][size..].iter().sum::<u32>();
        std::array::from_fn(|size| match from(size) {
            0 if size < once_from as usize => SEEN,
            0 if is_undisturbed && from(size.max(2) - 1) <= FEW => ONCE,
            // Here each thousand hours bring kinds of honest residual that no earlier ones had.
            0 if is_sudden && size >= least_plain as usize && from(size - 1) == 0 => ONCE,
            0 if is_lasting && !is_sudden => SEEN,
            0 => NEARLY_SEEN,
            bursts => {
                let one_in = seconds[context] / BURST / f64::from(bursts);
                let share = if is_lasting { INDEPENDENT_IF_LASTING } else { INDEPENDENT };
                ((share * one_in.ln()).round() as u8).min(SEEN)
            }
        })
    });
    // What happens in clear play can happen at a contact, that on a lossy link, and that anywhere.
    for context in 1..row.len() {
        let cleaner = row[(context - 1).min(Context::Lossy as usize)];
        row[context] = std::array::from_fn(|size| row[context][size].min(cleaner[size]));
    }
    let [crowd, effect, correction, both] =
        [Context::Crowd, Context::Effect, Context::Correction, Context::CrowdCorrection]
            .map(|it| it as usize);
    // A crowd goes before an effect, and so may hold one.
    row[crowd] = std::array::from_fn(|size| row[crowd][size].min(row[effect][size]));
    row[both] = std::array::from_fn(|size| {
        row[both][size].min(row[crowd][size]).min(row[correction][size])
    });
    let delayed = Context::Delayed as usize;
    row[delayed] = std::array::from_fn(|size| row[delayed][size].min(row[both][size]));
    row
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_residual_weighs_less_the_more_often_honest_play_gives_it() {
        let mut counts = Counts::default();
        // One burst in e⁸ at a contact, and a single one of twice the threshold in a crowd.
        counts[Context::Contact as usize][Size::Over as usize] = 2415;
        counts[Context::Crowd as usize][Size::Double as usize] = 1;

        let [row, lasting] = ["speed", "slope"].map(|it| row(it, &counts, [3.6e6; CONTEXTS]));

        assert_eq!(row[Context::Clear as usize], [SEEN, ONCE, ONCE, ONCE, ONCE]);
        assert_eq!(row[Context::Lossy as usize], [4, 4, NEARLY_SEEN, ONCE, ONCE]);
        assert_eq!(row[Context::Crowd as usize], [4, 4, 5, NEARLY_SEEN, ONCE]);
        assert_eq!(lasting[Context::Crowd as usize], [4, 4, 5, SEEN, SEEN]);
    }
}
