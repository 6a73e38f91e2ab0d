//! Reasons not to take a period's findings at face value.

use surefoot_judge::Reason;
use surefoot_proto::v1::{Concern, DismissalRate, GetOverviewResponse};

use crate::server::store::overview::{Recent, Venue, moves_in};

/// A share of fewer moves than this says nothing.
const FEWEST_MOVES: u64 = 500;

/// In per cent. It is the share at which a player has failed in a mode, and well above what
/// rounding alone causes.
const POOR_AGREEMENT: u64 = 5;
/// In per cent, not counting moves that had no level.
const MUCH_UNVERIFIED: u64 = 10;

/// In per cent of a rule's decided incidents, once there are enough of those.
const OFTEN_DISMISSED: u64 = 20;
const FEWEST_DECISIONS: u64 = 10;

/// Gravest first.
pub(super) fn concerns(
    Recent { overview, venues }: &Recent,
    rates: &[DismissalRate],
) -> Vec<Concern> {
    let mut all = Vec::from_iter(poor_agreement(overview, venues));
    all.extend(faults(venues));
    let accuses = |rule: &str| overview.rules.iter().any(|it| it.rule == rule && it.standing > 0);
    all.extend(rates.iter().filter(|rate| accuses(&rate.rule)).filter_map(often_dismissed));
    all.extend(approximate_levels(venues));
    all.extend(unknown_agreement(overview));
    all.extend(missing_levels(venues));
    all.extend(much_unverified(overview));
    all.sort_by_key(|concern| !concern.grave);
    all
}

fn poor_agreement(overview: &GetOverviewResponse, venues: &[Venue]) -> Option<Concern> {
    let is_poor = |disagreed, compared| {
        compared >= FEWEST_MOVES && reaches(disagreed, compared, POOR_AGREEMENT)
    };
    // One broken level must not hide behind many sound ones.
    let (share, place) = if is_poor(overview.disagreed_moves, overview.compared_moves) {
        (percent(overview.disagreed_moves, overview.compared_moves), String::new())
    } else {
        let poor = venues.iter().filter(|it| is_poor(it.disagreed, it.compared));
        let worst = poor.max_by_key(|it| it.disagreed)?;
        (percent(worst.disagreed, worst.compared), format!(" on {}", name_of(worst)))
    };
    let summary = format!(
        "The game servers disagree with the reference in {share} of moves{place}: run \
         `surefoot agreement` to see where, and mend that level or profile."
    );
    Some(concern("agreement", true, summary))
}

fn unknown_agreement(overview: &GetOverviewResponse) -> Option<Concern> {
    let verdicts = overview.verdicts?;
    let verified = moves_in(&verdicts) - verdicts.unverified;
    let summary = "No game server has reported its outcomes, so it is unknown whether the levels \
                   and profiles fit the game: have the servers send them.";
    (verified > 0 && overview.compared_moves == 0)
        .then(|| concern("agreement", true, summary.to_owned()))
}

/// What is only suspected may reach further than has been found.
fn faults(venues: &[Venue]) -> Option<Concern> {
    let suspected: u64 = venues.iter().map(|it| it.suspected_faults).sum();
    let confirmed: u64 = venues.iter().map(|it| it.confirmed_faults).sum();
    let (faults, places, remedy) = if suspected > 0 {
        let places = names_of(venues, |it| it.suspected_faults > 0)?.1;
        let remedy = "read `surefoot faults list`, then mend, confirm or dismiss what it shows";
        (counted(suspected, "suspected fault holds", "suspected faults hold"), places, remedy)
    } else {
        let places = names_of(venues, |it| it.confirmed_faults > 0)?.1;
        let remedy = "upload a mended level or profile, or cheats there go unreported";
        (counted(confirmed, "confirmed fault holds", "confirmed faults hold"), places, remedy)
    };
    Some(concern("fault", suspected > 0, format!("{faults} incidents back on {places}: {remedy}.")))
}

fn often_dismissed(rate: &DismissalRate) -> Option<Concern> {
    let (rule, decided, dismissed) = (&rate.rule, rate.decided, rate.dismissed + rate.game_bugs);
    (decided >= FEWEST_DECISIONS && reaches(dismissed, decided, OFTEN_DISMISSED)).then(|| {
        let summary = format!(
            "Reviewers have cleared {dismissed} of the {decided} `{rule}` incidents that they \
             decided ({}): read their reasons, and put the rule in shadow until the cause is mended.",
            percent(dismissed, decided)
        );
        concern("dismissals", true, summary)
    })
}

fn approximate_levels(venues: &[Venue]) -> Option<Concern> {
    let (matches, places) = names_of(venues, |it| it.is_approximate)?;
    let summary = format!(
        "{} judged against render meshes, on {places}: upload the game's own collision.",
        counted(matches, "match was", "matches were")
    );
    Some(concern("approximate_level", true, summary))
}

fn missing_levels(venues: &[Venue]) -> Option<Concern> {
    let (matches, places) = names_of(venues, |it| !it.has_level)?;
    let summary = format!(
        "{} no level, so few cheats can be seen on {places}: run `surefoot level upload`.",
        counted(matches, "match had", "matches had")
    );
    Some(concern("no_level", false, summary))
}

fn much_unverified(overview: &GetOverviewResponse) -> Option<Concern> {
    let (levelless, others): (Vec<_>, Vec<_>) =
        overview.unverified.iter().partition(|it| it.reason == Reason::NoLevel.label());
    let levelless = levelless.first().map_or(0, |it| it.moves);
    let moves = moves_in(&overview.verdicts?).saturating_sub(levelless);
    let unverified = others.iter().map(|it| it.moves).sum();
    let reason = &others.first()?.reason;
    (moves >= FEWEST_MOVES && reaches(unverified, moves, MUCH_UNVERIFIED)).then(|| {
        let summary = format!(
            "{} of moves{} could not be verified, most often as `{reason}`: {}.",
            percent(unverified, moves),
            if levelless > 0 { " that had a level" } else { "" },
            remedy_for(Reason::from_label(reason)),
        );
        concern("unverified", false, summary)
    })
}

fn remedy_for(reason: Option<Reason>) -> &'static str {
    match reason {
        Some(Reason::NoClaim) => "send the location that the client claims with each move",
        Some(Reason::OutsideLevel) => "export the whole of the level",
        Some(Reason::InsideGeometry) => "check that the uploaded level is this build's",
        Some(Reason::UnknownMode | Reason::NoEnvelope) => {
            "describe the game's own movement modes in its profile"
        }
        Some(Reason::UnknownBase) => "send the poses of moving bodies",
        Some(Reason::Gap) => "check that the game servers send every move",
        Some(Reason::EffectsUnreported) => "report every effect of the server, and say so",
        Some(Reason::RuleNotOn) => "switch on the rules that are off or in shadow",
        _ => "see docs/rules.md for what that means",
    }
}

fn concern(kind: &str, grave: bool, summary: String) -> Concern {
    Concern { kind: kind.to_owned(), grave, summary }
}

/// How many matches the chosen venues had, and the busiest one's name. `None` if none is chosen.
fn names_of(venues: &[Venue], is_chosen: impl Fn(&Venue) -> bool) -> Option<(u64, String)> {
    let chosen = Vec::from_iter(venues.iter().filter(|venue| is_chosen(venue)));
    let first = name_of(chosen.first()?);
    let names = match chosen.len() as u64 - 1 {
        0 => first,
        more => format!("{first} and {}", counted(more, "other", "others")),
    };
    Some((chosen.iter().map(|venue| venue.matches).sum(), names))
}

fn name_of(Venue { level, build, .. }: &Venue) -> String {
    let level =
        if level.is_empty() { "an unnamed map".to_owned() } else { format!("“{level}”") };
    if build.is_empty() { level } else { format!("{level} in build “{build}”") }
}

fn counted(count: u64, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn reaches(part: u64, whole: u64, percent: u64) -> bool {
    part * 100 >= whole * percent
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole as f64)
}
