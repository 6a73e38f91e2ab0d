//! Turns the notation of Unreal's C++ and .ini files into TOML, line for line.

use toml::de::DeValue;

use super::keys::resembles_a_key;
use crate::error::{Result, refuse};
use crate::numbers::Numbers;

/// A text that is not TOML, with its title, comments and values respelt so that it may be.
pub(super) fn as_toml(text: &str) -> Result<String> {
    let mut numbers = Numbers::new(false);
    let mut toml = String::new();
    let title = title_length(text);
    for (number, line) in (1..).zip(text.lines()) {
        if number > title {
            toml += &statement(line, &mut numbers).map_err(|error| error.on_line(number))?;
        }
        toml.push('\n');
    }
    numbers.finish()?;
    Ok(toml)
}

/// How many lines of prose stand above the first table. A setting that lacks its `=` is not prose.
fn title_length(text: &str) -> u64 {
    let is_statement = |line: &str| line.contains('=') || line.trim_start().starts_with('[');
    let is_prose = |line: &&str| !is_statement(line) && !resembles_a_setting(line);
    const LONGEST: usize = 10;
    let length = text.lines().take(LONGEST).take_while(is_prose).count();
    if text.lines().nth(length).is_some_and(is_statement) { length as u64 } else { 0 }
}

/// Whether a line starts with a key, or nearly so, however it is parted from its value.
fn resembles_a_setting(line: &str) -> bool {
    /// In words.
    const LONGEST_KEY: usize = 8;
    let words = line.split(|c: char| c.is_whitespace() || ",;:|".contains(c));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).take(LONGEST_KEY + 1).collect();
    (1..=words.len()).any(|length| {
        let typed = words[..length].concat();
        let key = typed.rsplit('.').next().unwrap_or_default();
        // A short key, such as "Mass", is also a word that a title may start with.
        let is_word = key.len() < 8
            && words.get(length).is_some_and(|next| next.starts_with(char::is_alphabetic));
        !is_word && resembles_a_key(key)
    })
}

fn statement(line: &str, numbers: &mut Numbers) -> Result<String> {
    let code = without_comment(line);
    if code.trim_start().starts_with("[/Script/") {
        refuse!("that is one of Unreal's sections; head these settings [movement] or [network]");
    }
    Ok(match code.split_once('=') {
        Some((key, _)) if key.contains("->") => {
            refuse!("a key is only the property's name; leave out the -> and what is before it")
        }
        Some((_, typed))
            if ["FRotator(", "FVector("].iter().any(|it| typed.trim().starts_with(it)) =>
        {
            refuse!("name each part, as in (Pitch=0,Yaw=540,Roll=0) or (X=0,Y=1,Z=0)")
        }
        Some((key, typed)) => format!("{key}= {}", value(typed.trim(), numbers)?),
        None => code.to_owned(),
    })
}

fn without_comment(line: &str) -> &str {
    let mut quote = None;
    for (at, letter) in line.char_indices() {
        match quote {
            None if matches!(letter, '#' | ';') || line[at..].starts_with("//") => {
                let (code, rest) = line.split_at(at);
                return if is_comment(code, rest) { code } else { line };
            }
            None if matches!(letter, '"' | '\'') => quote = Some(letter),
            Some(opening) if letter == opening => quote = None,
            _ => {}
        }
    }
    line
}

/// A semicolon starts a comment in an .ini file, and ends a statement in C++. But what may be a
/// second setting or number after it must not be dropped.
fn is_comment(before: &str, rest: &str) -> bool {
    let is_marked = |text: &str| text.starts_with('#') || text.starts_with("//");
    let Some(after) = rest.strip_prefix(';').map(str::trim_start) else { return is_marked(rest) };
    let is_prose =
        || after.is_empty() || (after.starts_with(char::is_alphabetic) && !after.contains('='));
    before.trim().is_empty() || is_marked(after) || is_prose()
}

fn value(typed: &str, numbers: &mut Numbers) -> Result<String> {
    let Some(members) = typed.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')) else {
        return scalar(typed, numbers);
    };
    // Unreal writes a struct as (Pitch=0.000000,Yaw=540.000000,Roll=0.000000).
    let (mut names, mut values) = (Vec::new(), Vec::new());
    for member in members.split(',') {
        let Some((name, typed)) = member.split_once('=') else { return Ok(typed.to_owned()) };
        names.push(name.trim().to_lowercase());
        values.push(scalar(typed.trim(), numbers)?);
    }
    if names == ["x", "y", "z"] {
        return Ok(format!("[{}]", values.join(", ")));
    }
    let members = names.iter().zip(values).map(|(name, value)| format!("{name} = {value}"));
    Ok(format!("{{ {} }}", members.collect::<Vec<_>>().join(", ")))
}

fn scalar(typed: &str, numbers: &mut Numbers) -> Result<String> {
    let lower = typed.to_lowercase();
    let is_word = typed.starts_with(char::is_alphabetic)
        && typed.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    // A last comma belongs to an inline table that goes on in the next line.
    let is_number =
        typed.trim_start_matches(['-', '+', '−', '.']).starts_with(|c: char| c.is_ascii_digit())
            && !typed.ends_with(',');
    Ok(match (is_word || is_number, DeValue::parse(&lower).is_ok()) {
        (false, _) => typed.to_owned(),
        (true, true) => {
            // A decimal point here and a decimal comma elsewhere leave 1.500 in doubt.
            if lower.contains('.') && !lower.contains('_') {
                numbers.read::<f64>(&lower)?;
            }
            lower
        }
        (true, false) if is_word => format!("\"{typed}\""),
        (true, false) => {
            let number: f64 = numbers.read(lower.strip_suffix('f').unwrap_or(&lower))?;
            toml::Value::from(number).to_string()
        }
    })
}
