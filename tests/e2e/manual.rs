//! The README and the docs: their commands are run, their samples read and their links followed.
//!
//! A line of an `sh` block must exit with 0, or with 1 if its comment says `exits with 1`.

mod desk;
mod help;
mod pages;
mod shell;

use std::fs;

use serde_json::{Map, Value};
use surefoot_formats::{ImportOptions, LevelFormat, parse_level, parse_profile};
use tempfile::NamedTempFile;

use self::desk::Studio;
use self::help::Help;
use self::pages::{Page, root};
use self::shell::{Line, Treatment};
use crate::support::surefoot;

/// The languages of blocks that no test can run or read. Any other is a mistake, such as `bash`.
const ONLY_SHOWN: [&str; 6] = ["cmake", "cpp", "ini", "python", "rust", "text"];

#[track_caller]
fn assert_none(mistakes: &[String]) {
    assert!(mistakes.is_empty(), "\n{}\n", mistakes.join("\n"));
}

#[tokio::test]
async fn its_commands_run_and_exit_as_it_says() {
    let studio = Studio::open().await;
    let (mut mistakes, mut ran) = (Vec::new(), 0);

    for page in Page::all() {
        let desk = studio.desk();
        for block in page.blocks_of("sh") {
            let mut setup = String::new();
            for line in Line::all_in(block) {
                let outcome = match line.treatment() {
                    Treatment::Setup => {
                        setup += &format!("{}\n", line.text);
                        Ok(())
                    }
                    Treatment::Run => {
                        ran += 1;
                        desk.run(&setup, &line)
                    }
                    Treatment::Withheld => Ok(()),
                    Treatment::Unknown => Err("tests/e2e/manual/shell.rs does not know it".into()),
                };
                let blame = |cause| format!("{}: `{}`: {cause}", page.name, line.text);
                mistakes.extend(outcome.err().map(blame));
            }
        }
    }
    assert_none(&mistakes);
    assert!(ran >= 50, "only {ran} commands were found");
}

#[test]
fn every_command_flag_and_script_that_it_names_exists() {
    let (mut help, mut mistakes) = (Help::default(), Vec::new());

    for page in Page::all() {
        let blocks = page.blocks_of("sh").chain(page.blocks_of("text"));
        for line in blocks.chain(page.spans.iter().map(String::as_str)).flat_map(Line::all_in) {
            let blame = |cause| format!("{}: `{}`: {cause}", page.name, line.text);
            for arguments in line.surefoot_calls() {
                mistakes.extend(help.check(arguments).err().map(blame));
            }
            let scripts = line.programs().filter(|program| program.starts_with("scripts/"));
            let missing = scripts.filter(|script| !root().join(script).exists());
            mistakes.extend(missing.map(|script| blame(format!("there is no {script}"))));
        }
    }
    assert_none(&mistakes);
}

#[test]
fn its_profiles_levels_and_logs_are_read_without_a_warning() {
    let mut mistakes = Vec::new();

    for page in Page::all() {
        let mut level = Map::new();
        for (language, text) in &page.blocks {
            let outcome = match language.as_str() {
                "toml" => parse_profile(text).map(drop).map_err(|error| error.to_string()),
                "json" => read_json(text, &mut level),
                "csv" => read_log(text),
                other if other == "sh" || ONLY_SHOWN.contains(&other) => Ok(()),
                other => Err(format!("no test knows a block of the language {other:?}")),
            };
            mistakes.extend(outcome.err().map(|cause| format!("{}: {cause}\n{text}", page.name)));
        }
    }
    assert_none(&mistakes);
}

/// An object with `shapes` is a level, and keys with no braces around them add to the last one.
fn read_json(text: &str, level: &mut Map<String, Value>) -> Result<(), String> {
    let parse = |text: &str| serde_json::from_str::<Map<_, _>>(text).map_err(|it| it.to_string());
    if text.starts_with('"') {
        level.extend(parse(&format!("{{{text}}}"))?);
    } else {
        let object = parse(text)?;
        if !object.contains_key("shapes") {
            return Ok(());
        }
        *level = object;
    }
    let bytes = serde_json::to_vec(level).unwrap();
    let read = parse_level(&bytes, LevelFormat::NativeJson, &ImportOptions::default());
    let warnings = read.map_err(|error| error.to_string())?.warnings;
    if warnings.is_empty() { Ok(()) } else { Err(format!("{warnings:?}")) }
}

fn read_log(text: &str) -> Result<(), String> {
    let log = NamedTempFile::with_suffix(".csv").unwrap();
    fs::write(&log, text).unwrap();
    let mut simulate = surefoot();
    simulate.args(["simulate", "--start=0,0,90.15", "--level"]);
    let output = simulate.arg(root().join("examples/harbour.json")).arg(log.path()).output();
    let output = output.unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    if output.status.success() && said.is_empty() { Ok(()) } else { Err(said.into()) }
}

#[test]
fn its_links_lead_somewhere_and_the_readme_leads_to_every_page() {
    let (pages, mut mistakes) = (Page::all(), Vec::new());

    for page in &pages {
        for link in page.links.iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let beside = if file.is_empty() { &page.path } else { &page.path.with_file_name(file) };
            let leads_somewhere = beside.canonicalize().is_ok_and(|path| {
                let has_anchor = |it: &Page| it.anchors.iter().any(|known| known == anchor);
                anchor.is_empty() || pages.iter().any(|it| it.path == path && has_anchor(it))
            });
            if !leads_somewhere {
                mistakes.push(format!("{}: {link} leads nowhere", page.name));
            }
        }
    }
    let (readme, others) = pages.split_first().unwrap();
    let unlisted = others.iter().filter(|page| !readme.links.contains(&page.name));
    mistakes.extend(unlisted.map(|page| format!("the README has no link to {}", page.name)));
    assert_none(&mistakes);
}

#[test]
fn the_samples_hold_the_cheats_that_their_page_names() {
    let mut check = surefoot();
    check.current_dir(root().join("examples"));
    check.args("check --level harbour.json --profile scout.toml --json cheats.csv".split(' '));
    let found: Value = serde_json::from_slice(&check.output().unwrap().stdout).unwrap();

    let mut caught = Vec::new();
    for player in found["players"].as_array().unwrap() {
        let rules = player["incidents"].as_array().unwrap().iter().map(|it| &it["rule"]);
        caught.extend(rules.map(|rule| (player["player"].as_str(), rule.as_str())));
    }
    assert_eq!(caught, [(Some("ibex"), Some("speed")), (Some("gecko"), Some("teleport"))]);
}
