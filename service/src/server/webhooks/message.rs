//! What a webhook is sent, and its signature.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use surefoot_proto::v1::Incident;

/// Discord's flag that keeps a message from showing previews of links.
const SUPPRESS_EMBEDS: u32 = 1 << 2;

/// In characters. Escaping may double them, and a message may have 2,000 in all.
const LONGEST_NAME: usize = 200;
const LONGEST_SUMMARY: usize = 500;

pub(super) fn json(incident: &Incident) -> Value {
    let time = incident.time.and_then(|time| jiff::Timestamp::from_second(time.seconds).ok());
    let advantage = (incident.advantage.as_ref())
        .map(|it| json!({"attempted": it.attempted, "gained": it.gained, "unit": it.unit}));
    json!({
        "type": "incident",
        "timestamp": time.map(|time| time.to_string()),
        "data": {
            "player": incident.player,
            "match_id": incident.match_id,
            "number": incident.number,
            "rule": incident.rule,
            "summary": incident.summary,
            "measured": incident.measured,
            "limit": incident.limit,
            "unit": incident.unit,
            "from": incident.from_timestamp,
            "to": incident.to_timestamp,
            "moves": incident.moves,
            "location": incident.location.map(|at| [at.x, at.y, at.z]),
            "advantage": advantage,
            "approximate_level": incident.approximate_level,
        },
    })
}

pub(super) fn discord(incident: &Incident) -> Value {
    let [rule, player, match_id] =
        [&incident.rule, &incident.player, &incident.match_id].map(|it| plain(it, LONGEST_NAME));
    let summary = plain(&incident.summary, LONGEST_SUMMARY);
    let caveat = if incident.approximate_level { " The level is approximate." } else { "" };
    json!({
        "content": format!("**{rule}** by {player} in {match_id}\n> {summary}{caveat}"),
        "allowed_mentions": {"parse": []},
        "flags": SUPPRESS_EMBEDS,
    })
}

/// Text that Discord shows as it is, on one line. It takes a backslash before any punctuation to
/// mean the mark itself, which also breaks up links, mentions and emoji.
fn plain(text: &str, longest: usize) -> String {
    let mut escaped = String::new();
    for (index, c) in text.chars().enumerate() {
        match c {
            _ if index == longest => return escaped + "…",
            '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => escaped.push('\u{fffd}'),
            _ if c.is_control() => escaped.push('\u{fffd}'),
            _ if c.is_ascii_punctuation() => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// The header `webhook-signature` of Standard Webhooks. `time` is in seconds since 1970.
pub(super) fn signature(secret: &[u8], id: &str, time: i64, body: &str) -> String {
    #[expect(clippy::expect_used, reason = "HMAC pads or hashes its key")]
    let mac = Hmac::<Sha256>::new_from_slice(secret).expect("a key of any length will do");
    let mac = mac.chain_update(format!("{id}.{time}.{body}")).finalize();
    format!("v1,{}", BASE64_STANDARD.encode(mac.into_bytes()))
}

/// A secret as that standard's libraries take it.
pub(in crate::server) fn show_secret(secret: &[u8]) -> String {
    format!("whsec_{}", BASE64_STANDARD.encode(secret))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_names_still_fit_a_discord_message() {
        let (name, summary) = ("@".repeat(256), "*".repeat(5_000));
        let incident = Incident {
            rule: "wall_run".into(),
            player: name.clone(),
            match_id: name,
            summary,
            ..Default::default()
        };
        assert!(discord(&incident)["content"].as_str().unwrap().chars().count() <= 2_000);
    }
}
