//! Page sizes, and the tokens that say where a listing goes on.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::store::Page;

const DEFAULT_SIZE: u32 = 100;

pub(super) fn size(asked: u32) -> u32 {
    if asked == 0 { DEFAULT_SIZE } else { asked.min(limits::PAGE) }
}

/// The key that a token holds, or `None` for the first page. A caller can make a token up, so
/// `is_sound` says whether the database can take the key.
pub(super) fn after<Key: DeserializeOwned>(
    token: &str,
    is_sound: impl Fn(&Key) -> bool,
) -> Result<Option<Key>, Refusal> {
    if token.is_empty() {
        return Ok(None);
    }
    let key = hex::decode(token).ok().and_then(|json| serde_json::from_slice(&json).ok());
    key.filter(is_sound).map(Some).ok_or_else(|| {
        Refusal::invalid("page_token", "is not one that this listing gave; leave it out to restart")
    })
}

/// A page's entries, and the token for the next.
pub(super) fn split<T, Key: Serialize>(page: Page<T, Key>) -> (Vec<T>, String) {
    let token = page.next.map(|key| hex::encode(serde_json::json!(key).to_string()));
    (page.entries, token.unwrap_or_default())
}
