//! Turns a batch from the wire into domain types.

use std::sync::Arc;

use prost::Message;
use surefoot_formats::decode_event;
use surefoot_proto::v1 as wire;

use super::names;
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::limits;
use crate::server::matches::Batch;
use crate::server::store::MatchSetup;

const DEFAULT_PROFILE: &str = "stock";

pub(super) fn decode(batch: wire::MoveBatch, caller: Caller) -> Result<Batch, Refusal> {
    names::required("match_id", &batch.match_id)?;
    if batch.events.len() > limits::EVENTS {
        return Err(Refusal::over_limit("events in one batch", limits::EVENTS));
    }
    let encoded = Arc::new(batch.encode_to_vec());
    let wire::MoveBatch { match_id, sequence, start, events, last } = batch;
    if sequence == 0 && (last || !events.is_empty()) {
        return Err(Refusal::invalid("sequence", "0 only asks for progress; count batches from 1"));
    }
    let setup = start.filter(|_| sequence == 1).map(|start| setup(start, &caller)).transpose()?;
    let mut decoded = Vec::with_capacity(events.len());
    for (index, wire_event) in events.into_iter().enumerate() {
        decoded
            .push(decode_event(wire_event).map_err(|error| Refusal::from(error).in_event(index))?);
    }
    Ok(Batch { caller, match_id, sequence, setup, events: decoded, last, encoded })
}

fn setup(start: wire::MatchStart, caller: &Caller) -> Result<MatchSetup, Refusal> {
    let wire::MatchStart { level, build, reports_all_effects, profile } = start;
    names::optional("start.level", &level)?;
    names::optional("start.build", &build)?;
    names::optional("start.profile", &profile)?;
    let default_profile = if profile.is_empty() { DEFAULT_PROFILE.to_owned() } else { profile };
    let sender = Some(caller.bearer.token.sender.clone());
    Ok(MatchSetup {
        level,
        build,
        default_profile,
        reports_all_effects,
        sender,
        approximate_level: false,
    })
}
