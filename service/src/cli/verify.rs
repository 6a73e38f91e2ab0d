//! `surefoot verify`: checks an evidence bundle's signature, and judges its moves again.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use surefoot_audit::parts::{Incident, counted};
use surefoot_evidence::{Bundle, PublicKey, Rerun, Sealed};

use super::Outcome;
use super::terminal::{Output, one_line};

/// More than the largest level takes, in bytes.
const LARGEST_BUNDLE: u64 = 1 << 30;

#[derive(clap::Args)]
#[command(after_help = "\
Exits with 1 if the moves show the incident, with 0 if this version finds none in them, and with 2
if the file was changed or its key is not trusted. A bundle that an earlier judge recorded keeps its
verdict, and exits with 1 whatever this version finds.

Examples:
  surefoot verify ibex-0.sfevidence --key studio.pub
  surefoot verify ibex-0.sfevidence --key studio.pub --json")]
pub(super) struct Options {
    /// A file from `surefoot evidence export`, or from an incident's page.
    bundle: PathBuf,
    /// A key to trust, from `surefoot evidence key`: its 64 digits, or a file that holds them.
    #[arg(long, env = "SUREFOOT_KEY", value_name = "KEY", value_delimiter = ',')]
    key: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
struct Verification {
    key: String,
    player: String,
    match_id: String,
    level: String,
    build: String,
    level_hash: String,
    /// The whole incident, as the database had it at the export.
    stored: Incident,
    /// Whether its rule was in shadow.
    shadow: bool,
    /// The fault that held it back at the export.
    held_by: Option<u64>,
    /// After the bundle's last move, as the live judge had it.
    recorded: Finding,
    /// Likewise, as this version has it.
    rerun: Finding,
    /// Whether both have the same incident, and the same verdict on every move.
    same: bool,
    /// Whether an earlier judge recorded it, so that the re-run began with no history of the pawn.
    cold_start: bool,
    moves: u32,
    same_verdicts: u32,
    /// The client's timestamps on the first and last of them.
    from: f32,
    to: f32,
    seconds: f64,
    /// For a slow finding, what had been added up before the first move.
    carried_in: Option<Total>,
    /// Violations that came after the last move.
    later_violations: u32,
}

#[derive(Serialize)]
struct Finding {
    validator: String,
    incident: Option<Incident>,
}

#[derive(Serialize)]
struct Total {
    amount: f64,
    unit: &'static str,
    seconds: f64,
}

pub(super) fn run(options: &Options) -> anyhow::Result<Outcome> {
    let trusted =
        options.key.iter().map(|key| read_key(key)).collect::<anyhow::Result<Vec<_>>>()?;
    let verification = verify(&options.bundle, &trusted)
        .with_context(|| one_line(&options.bundle.display().to_string()))?;
    options.output.print(&verification)?;
    let stands = verification.cold_start || verification.rerun.incident.is_some();
    Ok(if stands { Outcome::Found } else { Outcome::Done })
}

fn read_key(given: &str) -> anyhow::Result<PublicKey> {
    if let Ok(key) = given.parse() {
        return Ok(key);
    }
    let problem = || format!("--key {given:?} is neither a key nor a file that holds one");
    ensure!(fs::metadata(given).with_context(problem)?.len() < 1_024, problem());
    // Editors and PowerShell add a byte order mark, and the NULs of UTF-16.
    let mut digits = fs::read(given).with_context(problem)?;
    digits.retain(|&byte| byte.is_ascii() && byte != 0);
    String::from_utf8_lossy(&digits).parse().with_context(problem)
}

fn verify(path: &Path, trusted: &[PublicKey]) -> anyhow::Result<Verification> {
    let length = fs::metadata(path).context("cannot read it")?.len();
    ensure!(length <= LARGEST_BUNDLE, "it has {length} bytes, which is more than any bundle");
    let file = fs::read(path).context("cannot read it")?;
    let sealed = Sealed::check(&file)?;
    if !trusted.contains(&sealed.key) {
        bail!(
            "it is signed with the key {}, which is not trusted: get the studio's key from the \
             studio (`surefoot evidence key` prints it), and give it with --key",
            sealed.key
        );
    }
    let bundle = sealed.open()?;
    let nearby = bundle.nearby_level()?;
    let Bundle { incident: Some(stored), clip: Some(clip), level, build, level_hash, .. } = bundle
    else {
        bail!("it holds no incident");
    };
    let recorded = clip.recorded_incident()?;
    let rerun = clip.rerun(nearby)?;
    let approximate_level = stored.approximate_level;
    let finding = |validator: &str, incident: Option<surefoot_judge::Incident>| Finding {
        validator: validator.to_owned(),
        incident: incident.map(Incident::from).map(|mut it| {
            it.approximate_level = approximate_level;
            it
        }),
    };
    Ok(Verification {
        key: sealed.key.to_string(),
        player: stored.player.clone(),
        match_id: stored.match_id.clone(),
        level,
        build,
        level_hash,
        same: rerun.incident.as_ref() == Some(&recorded) && rerun.same_verdicts == rerun.moves,
        cold_start: clip.is_from_earlier_judge()?,
        moves: rerun.moves,
        same_verdicts: rerun.same_verdicts,
        from: rerun.timestamps[0],
        to: rerun.timestamps[1],
        seconds: rerun.seconds,
        carried_in: carried_in(recorded.rule, &rerun),
        later_violations: stored.moves.saturating_sub(recorded.moves),
        shadow: stored.shadow,
        held_by: Some(stored.held_by).filter(|&fault| fault != 0),
        stored: stored.into(),
        recorded: finding(&clip.validator, Some(recorded)),
        rerun: finding(env!("CARGO_PKG_VERSION"), rerun.incident),
    })
}

fn carried_in(rule: surefoot_judge::Rule, rerun: &Rerun) -> Option<Total> {
    let ((amount, seconds), unit) = match rule {
        surefoot_judge::Rule::Clock => (rerun.clock_before, "s"),
        surefoot_judge::Rule::Creep => (rerun.creep_before, "cm"),
        _ => return None,
    };
    Some(Total { amount, unit, seconds })
}

impl fmt::Display for Verification {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, from, to, seconds, same_verdicts, .. } = self;
        let (player, match_id) = (one_line(&self.player), one_line(&self.match_id));
        writeln!(out, "Unchanged since it was signed with the trusted key {key}.")?;
        writeln!(out, "Player {player}, in match {match_id}.\n")?;
        writeln!(out, "Recorded {}", self.recorded)?;
        writeln!(out, "Re-run   {}\n", self.rerun)?;

        let moves = counted(self.moves.into(), "move");
        let is_unbroken = (f64::from(to - from) - seconds).abs() < 1.0;
        let reset = if is_unbroken { "" } else { ", which was reset or leapt on the way" };
        writeln!(
            out,
            "Re-ran {moves}: {seconds:.1} s of play, from {from:.2} s to {to:.2} s on the client's clock{reset}."
        )?;
        match &self.carried_in {
            Some(Total { amount, unit, seconds }) if *amount > 0.0 => writeln!(
                out,
                "Before them the player had gained {amount:.2} {unit} in {seconds:.1} s. That total is \
                 signed, and was not re-run."
            )?,
            Some(_) if !self.cold_start => {
                writeln!(out, "No total was carried in from before them.")?
            }
            _ => {}
        }
        if self.later_violations > 0 {
            let later = counted(self.later_violations.into(), "more violation");
            let summary = one_line(&self.stored.summary);
            writeln!(
                out,
                "The incident went on for {later}, which were not re-run. In all: {summary}"
            )?;
        }
        if self.shadow {
            writeln!(out, "Its rule was in shadow, so it counts against nobody.")?;
        }
        if let Some(fault) = self.held_by {
            writeln!(
                out,
                "Fault {fault} held it back at the export, so it did not count against the player."
            )?;
        }
        if self.stored.approximate_level {
            writeln!(out, "The level is approximate: it was made from render meshes.")?;
        }
        if self.same {
            return writeln!(out, "\nThe same verdict, move for move.");
        }
        writeln!(
            out,
            "\nNot the same result: {same_verdicts} of {moves} got the recorded verdict."
        )?;
        if self.cold_start {
            writeln!(
                out,
                "An earlier judge recorded this bundle, and this one judged it again from a cold \
                 start, so the two may differ. The signature and the recorded verdict stand."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "by Surefoot {}: ", one_line(&self.validator))?;
        match &self.incident {
            Some(incident) => write!(out, "{}. {}", incident.rule, one_line(&incident.summary)),
            None => write!(out, "no incident."),
        }
    }
}
