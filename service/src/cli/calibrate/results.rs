//! What `calibrate` prints.

use std::fmt;

use serde::Serialize;
use surefoot_audit::parts::{Table, count, counted};
use surefoot_calibrate::{Calibration, Closeness, Fault, Finding, Parameter};

use super::placement::{Choice, LevelFit, POOR_FIT};
use crate::cli::terminal::one_line;

/// Places that the text lists. The JSON has more.
const PLACES_SHOWN: usize = 10;
/// Under this share of agreeing claims, something is left to explain.
const GOOD_AGREEMENT: f64 = 0.8;

#[derive(Serialize)]
pub(super) struct Results {
    pub(super) class: Option<String>,
    pub(super) classes: Vec<Class>,
    pub(super) claims: usize,
    pub(super) has_level: bool,
    pub(super) level_fit: Option<LevelFit>,
    #[serde(flatten)]
    pub(super) found: Calibration,
    /// As TOML.
    pub(super) profile: String,
}

/// The players of a recording who have one profile.
#[derive(Serialize)]
pub(super) struct Class {
    pub(super) name: String,
    pub(super) moves: u64,
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(class) = self.class.as_ref().filter(|_| self.classes.len() > 1) {
            let others = self.classes.iter().filter(|other| other.name != *class);
            let others: Vec<_> = others.map(|other| one_line(&other.name)).collect();
            let (class, others) = (one_line(class), others.join(", "));
            writeln!(out, "This is the class {class}. --class chooses another: {others}\n")?;
        }
        self.agreement(out)?;
        self.level(out)?;
        self.places(out)?;
        self.parameters(out)?;
        self.game_moves(out)?;

        let is_changed = self.found.parameters.iter().any(|it| it.value != it.given);
        if is_changed || !self.found.envelopes.is_empty() {
            write!(out, "\nProposed profile\n\n{}", self.profile)
        } else {
            writeln!(out, "\nNo change to the profile is proposed.")
        }
    }
}

impl Results {
    fn agreement(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "Claims that a short replay agrees with, and the median error")?;
        let mut table = Table::new(b"<>>>>>").indented();
        table.row(["Mode", "Claims", "Before", "Error", "After", "Error"]);
        let cells = |closeness: Option<Closeness>| match closeness {
            Some(it) => [percent(it.share), format!("{:.2} cm", it.median_error)],
            None => ["not replayed".to_owned(), String::new()],
        };
        for mode in &self.found.agreement {
            let ([before, was], [after, is]) = (cells(mode.before), cells(mode.after));
            table.row([&mode.mode, &count(mode.claims as u64), &before, &was, &after, &is]);
        }
        write!(out, "{table}")?;
        let mut after = self.found.agreement.iter().filter_map(|mode| mode.after);
        if after.any(|it| it.share < GOOD_AGREEMENT) {
            writeln!(
                out,
                "  What is left may be {}, packet loss, players in each other's way, several \
                 classes in one log,\n  or a setting or move that is not fitted.",
                if self.has_level { "the level" } else { "walls" }
            )?;
        }
        Ok(())
    }

    fn level(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "\nLevel")?;
        let flags = |it: &Choice| format!("--axes {} --scale {}", it.axes, it.scale);
        let Some(LevelFit { given, better, recorded }) = &self.level_fit else {
            return if self.has_level {
                writeln!(out, "  There is too little walking to check its axes and scale.")
            } else {
                writeln!(
                    out,
                    "  None was given. --level also checks the capsule and the collision."
                )
            };
        };
        let own =
            if *recorded { "As recorded".to_owned() } else { format!("With {}", flags(given)) };
        writeln!(out, "  {own} it fits {} of the play.", percent(given.fit))?;
        match better {
            Some(better) => writeln!(
                out,
                "  Wrong axes or scale: with {}{} it fits {}. The rest of this report uses those.",
                flags(better),
                if *recorded { " applied to the recorded level" } else { "" },
                percent(better.fit)
            ),
            None if given.fit < POOR_FIT => writeln!(
                out,
                "  No other axes or likely scale fit either. Check that it is the right level, and \
                 exported about the world's origin."
            ),
            None => Ok(()),
        }
    }

    fn places(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<<<<").indented();
        for place in self.found.places.iter().take(PLACES_SHOWN) {
            let fault = match place.fault {
                Fault::MissingFloor => "missing collision: players stand on nothing",
                Fault::MissingWall => "missing collision: players are stopped by nothing",
                _ => "extra collision: players pass through it",
            };
            let ([x, y, z], size) = (place.location.to_array(), place.max - place.min);
            let (claims, players) = (place.claims as u64, place.players as u64);
            table.row([
                fault,
                &format!("at ({x:.0}, {y:.0}, {z:.0})"),
                &format!("over {:.0} × {:.0} cm", size.x, size.y),
                &format!("{} by {}", counted(claims, "claim"), counted(players, "player")),
            ]);
        }
        write!(out, "{table}")?;
        match self.found.places.len().saturating_sub(PLACES_SHOWN) {
            0 => Ok(()),
            more => writeln!(out, "  --json lists {}.", counted(more as u64, "more place")),
        }
    }

    fn parameters(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<>><").indented();
        table.row(["Key", "Given", "Proposed", "Finding"]);
        for Parameter { name, given, value, finding, shown_by, .. } in &self.found.parameters {
            let finding = match finding {
                Finding::Confirmed => "confirmed".to_owned(),
                Finding::Fitted => "wrong, and fitted".to_owned(),
                Finding::Bounded => "wrong, but the play allows a range of values".to_owned(),
                _ => format!("not shown; it needs {shown_by}"),
            };
            let as_typed = |number: &f32| match *name {
                "can_crouch" => (*number != 0.0).to_string(),
                _ => number.to_string(),
            };
            let proposed = if value == given { String::new() } else { as_typed(value) };
            table.row([name, as_typed(given).as_str(), &proposed, &finding]);
        }
        write!(out, "\nParameters\n{table}")
    }

    fn game_moves(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !(self.found.flags.is_empty() && self.found.envelopes.is_empty()) {
            writeln!(out, "\nThe game's own moves")?;
        }
        for flag in &self.found.flags {
            writeln!(
                out,
                "  With flag {:#04x} set {} of claims agree, and {} without: it may need a switch \
                 or an ability.",
                flag.flag,
                percent(flag.with),
                percent(flag.without)
            )?;
        }
        for envelope in &self.found.envelopes {
            writeln!(
                out,
                "  custom:{} is not built in. [envelopes.{}] rests on {}, {:.1} s in all: check \
                 it against the game's code.",
                envelope.custom_mode,
                envelope.name,
                counted(envelope.stays as u64, "stay"),
                envelope.seconds
            )?;
        }
        Ok(())
    }
}
