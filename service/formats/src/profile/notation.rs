//! Turns the notation of Unreal's C++ and .ini files into TOML, line for line.

use toml::de::DeValue;

use super::keys::home_of;
use crate::error::Result;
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
    let is_prose = |line: &&str| {
        let first_word = line.split_whitespace().next().unwrap_or_default();
        !line.contains(['=', '[', ']']) && home_of(first_word).is_none()
    };
    const LONGEST: usize = 10;
    let length = text.lines().take(LONGEST).take_while(is_prose).count();
    if text.lines().nth(length).is_some_and(|next| next.contains(['=', '['])) {
        length as u64
    } else {
        0
    }
}

fn statement(line: &str, numbers: &mut Numbers) -> Result<String> {
    let code = without_comment(line);
    Ok(match code.split_once('=') {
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
