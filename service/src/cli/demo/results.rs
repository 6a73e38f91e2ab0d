//! Holds what the service found against what the bots really did.

use std::fmt;

use anyhow::Context;
use serde::Serialize;
use surefoot_audit::parts::{Incident, Report, Table, Verdicts, count, counted};
use surefoot_bots::Entrant;

use super::play::Played;
use crate::cli::client::Client;

#[derive(Serialize)]
pub(super) struct Results {
    match_id: String,
    players: Vec<Bot>,
    /// The audit report on the first player, as a sample.
    #[serde(skip)]
    audit: Report,
}

/// One bot's part in this match alone.
#[derive(Serialize)]
struct Bot {
    player: String,
    /// The rule that it broke on purpose.
    cheat: Option<&'static str>,
    /// The rule that it would have broken, had the level let it.
    #[serde(skip_serializing_if = "Option::is_none")]
    no_chance: Option<&'static str>,
    verdicts: Verdicts,
    incidents: Vec<Incident>,
}

impl Results {
    pub(super) async fn read_back(client: &Client, played: &Played) -> anyhow::Result<Self> {
        let match_id = played.plan.match_id.clone();
        let (mut players, mut audit) = (Vec::new(), None);
        for entrant in &played.roster {
            let report = client.player_report(&entrant.player).await?.into();
            players.push(Bot::new(entrant, &report, &match_id)?);
            audit.get_or_insert(report);
        }
        Ok(Self { match_id, players, audit: audit.context("the match had no players")? })
    }

    pub(super) fn are_right(&self) -> bool {
        self.players.iter().all(Bot::was_judged_rightly)
    }

    pub(super) fn first_player(&self) -> &str {
        &self.audit.summary.player
    }
}

impl Bot {
    fn new(entrant: &Entrant, report: &Report, match_id: &str) -> anyhow::Result<Self> {
        let played = report.matches.iter().find(|played| played.match_id == match_id);
        let played =
            played.with_context(|| format!("{}'s report lacks the match", entrant.player))?;
        let in_match = |incident: &&Incident| incident.match_id.as_deref() == Some(match_id);
        let cheat = entrant.cheat.map(|cheat| cheat.label());
        // The demo shows what the judge found. Bots that cheat alike can look like a level fault.
        let held = report.held_incidents.iter().map(|held| &held.incident);
        let found = report.summary.incidents.iter().chain(held);
        Ok(Self {
            player: entrant.player.clone(),
            cheat: cheat.filter(|_| entrant.had_chance),
            no_chance: cheat.filter(|_| !entrant.had_chance),
            verdicts: played.verdicts,
            incidents: found.filter(in_match).cloned().collect(),
        })
    }

    /// The first incident under the rule that it broke, or under any rule if it was honest.
    fn telling_incident(&self) -> Option<&Incident> {
        self.incidents.iter().find(|incident| self.cheat.is_none_or(|rule| rule == incident.rule))
    }

    fn was_judged_rightly(&self) -> bool {
        self.cheat.is_some() == self.telling_incident().is_some()
    }

    /// What became of it, and why.
    fn fate(&self) -> (&'static str, String) {
        match (self.cheat, self.telling_incident()) {
            (Some(_), Some(incident)) => ("caught", incident.summary.clone()),
            (Some(_), None) => ("MISSED", String::new()),
            (None, Some(incident)) => ("ACCUSED", incident.summary.clone()),
            (None, None) => {
                let excuse =
                    |cheat| format!("Honest: this level offers the {cheat} cheat no chance.");
                ("cleared", self.no_chance.map(excuse).unwrap_or_default())
            }
        }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = Table::new(b"<<>><<");
        table.row(["Player", "Cheat", "Moves", "Desync", "Result", ""]);
        for bot in &self.players {
            let (result, why) = bot.fate();
            let [moves, desync] = &[bot.verdicts.total(), bot.verdicts.desync].map(count);
            table.row([&bot.player, bot.cheat.unwrap_or("-"), moves, desync, result, &why]);
        }

        let (cheats, honest): (Vec<_>, Vec<_>) =
            self.players.iter().partition(|bot| bot.cheat.is_some());
        let caught = cheats.iter().filter(|bot| bot.was_judged_rightly()).count();
        let accused = honest.iter().filter(|bot| !bot.was_judged_rightly()).count();
        write!(
            out,
            "\n{table}\nCaught {caught} of {}, and accused {accused} of {}.\n\n{}",
            counted(cheats.len() as u64, "cheat"),
            counted(honest.len() as u64, "honest bot"),
            self.audit
        )
    }
}

#[cfg(test)]
mod tests {
    use surefoot_proto::v1;

    use super::*;

    fn fate(cheat: Option<&'static str>, rules: &[&str]) -> (&'static str, bool) {
        let incident =
            |&rule: &&str| v1::Incident { rule: rule.into(), ..Default::default() }.into();
        let incidents = rules.iter().map(incident).collect();
        let (player, verdicts) = Default::default();
        let bot = Bot { player, cheat, no_chance: None, verdicts, incidents };
        (bot.fate().0, bot.was_judged_rightly())
    }

    #[test]
    fn a_cheat_must_be_caught_under_its_own_rule_and_an_honest_bot_under_none() {
        assert_eq!(fate(Some("flight"), &["speed", "flight"]), ("caught", true));
        assert_eq!(fate(Some("flight"), &["speed"]), ("MISSED", false));
        assert_eq!(fate(None, &["speed"]), ("ACCUSED", false));
        assert_eq!(fate(None, &[]), ("cleared", true));
    }
}
