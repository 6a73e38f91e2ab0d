//! What speaks for the player. Each sentence is a fact of the report, and none is a judgement.

use surefoot_proto::v1::{self, CaseState};

use crate::context::{Contexts, State};
use crate::parts::Verdicts;
use crate::wording::{count, counted, duration, percent};

/// With fewer legal moves than this, their share is nothing to boast of.
const MOSTLY_LEGAL: f64 = 0.95;
/// A violation cancels the correction episode that it falls in, so a cheat's rate looks low.
const LEGAL_ENOUGH_TO_COMPARE: f64 = 0.999;
/// The median of fewer says little.
const FEWEST_PEERS: u64 = 5;

/// What speaks for the player, in plain sentences, for the reviewer's edition.
pub fn in_favour(audit: &v1::GetAuditResponse) -> Vec<String> {
    let mut points = of_the_player_alone(audit);
    points.extend(like_peers(audit));
    points
}

/// The sentences that rest on no threshold and no other person.
pub(crate) fn of_the_player_alone(audit: &v1::GetAuditResponse) -> Vec<String> {
    let Some(report) = &audit.report else { return Vec::new() };
    let mut points = Vec::from_iter(clean_play(report));
    points.extend(clean_matches(report));
    if report.held_incident_count > 0 {
        points.push(format!(
            "{} {} held back, since a fault in the level or in the movement settings may be the \
             cause.",
            counted(report.held_incident_count, "incident"),
            if report.held_incident_count == 1 { "is" } else { "are" },
        ));
    }
    points.extend(doubts(report, &Contexts::new(audit)));
    points
}

/// The share of verified moves that were legal, unless too few were verified to tell.
fn legal_share(verdicts: Option<v1::VerdictCounts>) -> Option<f64> {
    let verdicts = Verdicts::from(verdicts);
    let verified = verdicts.total() - verdicts.unverified;
    (verified > verdicts.unverified).then(|| 1.0 - verdicts.violation as f64 / verified as f64)
}

fn clean_play(report: &v1::PlayerReport) -> Option<String> {
    let (legal, played) = (legal_share(report.verdicts)?, duration(report.play_time));
    if report.incident_count == 0 {
        // Incidents can expire before the statistics that count their violations.
        if legal < 1.0 && report.held_incident_count == 0 {
            return None;
        }
        let verified = percent(report.verified_share);
        return Some(format!(
            "No incident stands in {played} of play, in which {verified} of moves were verified."
        ));
    }
    (legal >= MOSTLY_LEGAL)
        .then(|| format!("In {played} of play, {} of verified moves were legal.", percent(legal)))
}

fn clean_matches(report: &v1::PlayerReport) -> Option<String> {
    let is_clean = |played: &&v1::MatchPlayed| {
        played.incident_count == 0 && legal_share(played.verdicts) == Some(1.0)
    };
    let clean = Vec::from_iter(report.matches.iter().filter(is_clean));
    (report.incident_count > 0 && !clean.is_empty()).then(|| {
        format!(
            "In {} of the {} listed, with {} of play, no incident stands.",
            count(clean.len() as u64),
            counted(report.matches.len() as u64, "match"),
            duration(clean.iter().map(|played| played.play_time).sum()),
        )
    })
}

/// What softens the incidents that stand.
fn doubts(report: &v1::PlayerReport, contexts: &Contexts) -> Vec<String> {
    let listed = report.incidents.len() as u64;
    let some = |applies: &dyn Fn(&v1::Incident) -> bool| {
        let found = report.incidents.iter().filter(|it| applies(it)).count() as u64;
        let scope = if listed < report.incident_count { " listed" } else { "" };
        (found > 0).then(|| match listed {
            1 => format!("the one incident{scope}"),
            _ if found == listed => format!("all {} incidents{scope}", count(listed)),
            _ => format!("{} of the {} incidents{scope}", count(found), count(listed)),
        })
    };
    let decided = |state| some(&|it| contexts.of(it).decision == Some(State(state)));
    let was_undone = |incident: &v1::Incident| {
        incident.advantage.as_ref().is_some_and(|it| it.attempted > 0.0 && it.gained == 0.0)
    };
    let points = [
        decided(CaseState::Dismissed).map(|these| format!("Review dismissed {these}.")),
        decided(CaseState::GameBug).map(|these| format!("Review put {these} down to a game bug.")),
        decided(CaseState::Overturned)
            .map(|these| format!("An appeal overturned the decision on {these}.")),
        some(&was_undone).map(|these| {
            format!("The game server corrected {these}, so that nothing was gained there.")
        }),
        some(&|it| contexts.of(it).network.is_some_and(|link| link.is_poor())).map(|these| {
            format!(
                "The link was slow, lossy or stalling around {these}. The checks allow for that."
            )
        }),
        some(&|it| it.approximate_level).map(|these| {
            format!(
                "The level was an approximate copy for {these}, and may differ from the game's."
            )
        }),
    ];
    points.into_iter().flatten().collect()
}

fn like_peers(audit: &v1::GetAuditResponse) -> Option<String> {
    let legal = legal_share(audit.report.as_ref()?.verdicts)?;
    let peers = audit.peers.filter(|peers| peers.players >= FEWEST_PEERS)?;
    let who = if peers.round_trip > 0.0 { "with like latency" } else { "of unreported latency" };
    (legal >= LEGAL_ENOUGH_TO_COMPARE && peers.per_minute <= peers.median_per_minute).then(|| {
        format!(
            "The player was corrected no more often than the median of {} {who}.",
            counted(peers.players, "player")
        )
    })
}
