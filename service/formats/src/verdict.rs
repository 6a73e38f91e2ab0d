//! A verdict on the wire.

use surefoot_judge::Verdict;
use surefoot_proto::v1 as wire;

/// A verdict's kind, and its cause, rule or reason unless it is clean.
pub fn encode_verdict(verdict: Verdict) -> (wire::Verdict, Option<&'static str>) {
    match verdict {
        Verdict::Clean => (wire::Verdict::Clean, None),
        Verdict::Desync(cause) => (wire::Verdict::Desync, Some(cause.label())),
        Verdict::Violation(rule) => (wire::Verdict::Violation, Some(rule.label())),
        Verdict::Unverified(reason) => (wire::Verdict::Unverified, Some(reason.label())),
    }
}
