//! Keeps other people's text from steering a terminal, or reordering the line that it is in.

/// Someone else's text, kept to one line so that it cannot forge the next.
pub fn one_line(text: &str) -> String {
    safe_lines(text).replace('\n', "\\n")
}

/// Keeps the line ends.
pub fn safe_lines(text: &str) -> String {
    escape_lines(text, |c| c.escape_default().to_string())
}

/// Such characters can only be inside strings, where this escape means the same.
pub fn safe_json(json: &str) -> String {
    escape_lines(json, |c| format!("\\u{:04x}", u32::from(c)))
}

fn escape_lines(text: &str, escape: fn(char) -> String) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(
            c,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        if reorders || (c.is_control() && c != '\n') {
            safe.push_str(&escape(c));
        } else {
            safe.push(c);
        }
    }
    safe
}
