//! Looks across matches for what is wrong with a level or a profile, rather than with the players.
//!
//! A review only says which faults there are. Which incidents they hold back is worked out by the
//! view `reviewed_incidents` whenever it is read. docs/self-checks.md has the reasoning.

mod spots;
mod trail;
mod weighing;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use tokio::time::Instant;

use self::spots::FailureMap;
pub(super) use self::spots::{Failure, Spot};
pub(super) use self::trail::{Cell, Trail};
pub(super) use self::weighing::{Case, Discounted, Finding, Witness};
use super::Shared;
use super::store::{Hearing, KnownFault, StoreError, Subject};

/// A review is followed by a pause this many times as long, so that reviews take 2% of the time
/// however much there is to read.
const PAUSE_FACTOR: u32 = 50;
const LONGEST_PAUSE: Duration = Duration::from_secs(60 * 60);

/// The server disagrees *often* for a player if it does in this share of their moves in a mode.
/// Contacts that go another way and other pawns account for about 1%.
const OFTEN: f64 = 0.05;

/// Reviews if that is due, and no other replica has taken it on.
pub(super) async fn review_if_due(shared: &Shared) -> Result<(), StoreError> {
    if !shared.reports.claim_review().await? {
        return measure(shared).await;
    }
    let began = Instant::now();
    let reviewed = review(shared).await;
    shared.reports.schedule_review((began.elapsed() * PAUSE_FACTOR).min(LONGEST_PAUSE)).await?;
    reviewed
}

/// Brings every fault up to date with the evidence.
pub(super) async fn review(shared: &Shared) -> Result<(), StoreError> {
    // A new fault is doubted at first, since its own incidents look like offences until it is on
    // record. Once all are, the second round sees who offends anywhere else.
    let mut outcome = Ok(());
    let mut venues = shared.reports.venues().await?;
    for _ in 0..2 {
        let mut doubtful = Vec::new();
        for venue in venues {
            match shared.reports.hear(&venue, hear).await {
                Ok(true) => doubtful.push(venue),
                Ok(false) => {}
                Err(error) if shared.store.is_away() => return Err(error),
                // One level with too much to read must not cost the others their review.
                Err(error) => outcome = Err(error),
            }
        }
        venues = doubtful;
    }
    measure(shared).await.and(outcome)
}

async fn measure(shared: &Shared) -> Result<(), StoreError> {
    shared.metrics.suspected_faults.set(shared.reports.count_suspected_faults().await?);
    Ok(())
}

/// Reviews one level and build. Returns whether any of its faults is doubted.
async fn hear(mut hearing: Hearing) -> sqlx::Result<bool> {
    let known = hearing.known_faults().await?;
    // Profiles come first: what a wrong one explains says nothing of the spot where it happened.
    let modes = mode_cases(&mut hearing, &known).await?;
    let in_modes = rule_on(&mut hearing, &known, modes, false).await?;
    let spots = spot_cases(&mut hearing, &known).await?;
    let at_spots = rule_on(&mut hearing, &known, spots, true).await?;
    hearing.commit().await.map(|()| in_modes || at_spots)
}

/// A fault that is on record or may belong there, and for a spot how far its incidents may go.
type Docket = Vec<(Subject, Case, Option<f64>)>;

async fn mode_cases(hearing: &mut Hearing, known: &[KnownFault]) -> sqlx::Result<Docket> {
    let on_record = known.iter().filter(|fault| matches!(fault.subject, Subject::Mode { .. }));
    let mut cases = BTreeMap::from_iter(on_record.map(|it| (it.subject.clone(), Case::default())));
    for usage in hearing.mode_usage(OFTEN).await? {
        let case = cases.entry(usage.subject).or_default();
        case.least_share = weighing::PROFILE_SHARE;
        case.witnesses.extend(usage.witness);
        case.others += usage.others;
    }
    Ok(cases.into_iter().map(|(subject, case)| (subject, case, None)).collect())
}

async fn spot_cases(hearing: &mut Hearing, known: &[KnownFault]) -> sqlx::Result<Docket> {
    let mut failures = hearing.failures().await?;
    failures.extend(hearing.steps_off_level().await?);
    let mut map = FailureMap::new(failures);
    let (mut spots, mut taken) = (Vec::new(), HashSet::new());
    for fault in known {
        let Subject::Spot(spot) = fault.subject else { continue };
        taken.extend(spot.cells());
        if fault.is_dismissed { map.forget(spot) } else { spots.push(spot) }
    }
    let on_record = spots.len();
    spots.extend(map.crowded_spots().into_iter().filter(|&spot| map.adds_to(spot, &taken)));

    let mut docket = Vec::new();
    let passers = hearing.passers(&spots).await?;
    for (index, (spot, passers)) in spots.into_iter().zip(passers).enumerate() {
        let case = map.case(spot, &passers);
        if index < on_record || (case.is_plausible() && map.adds_to(spot, &taken)) {
            taken.extend(spot.cells());
            docket.push((Subject::Spot(spot), case, Some(map.max_spread(spot))));
        }
    }
    Ok(docket)
}

/// Records what has become of each case. Returns whether any is doubted.
///
/// Under a wrong profile everybody has incidents everywhere, so there `any_offence` is false, and
/// only what no fault could explain discredits a witness.
async fn rule_on(
    hearing: &mut Hearing,
    known: &[KnownFault],
    docket: Docket,
    any_offence: bool,
) -> sqlx::Result<bool> {
    let witnesses = Vec::from_iter(docket.iter().flat_map(|(_, case, _)| &case.witnesses));
    let less = hearing.discounted(&witnesses, any_offence).await?;
    let mut is_any_doubted = false;
    for (subject, case, max_spread) in &docket {
        let fault = known.iter().find(|fault| fault.subject == *subject);
        let Some(finding) = case.weigh(fault.map(|fault| fault.finding), &less) else { continue };
        is_any_doubted |= finding == Finding::Doubted;
        let key = match fault {
            Some(fault) => fault.key,
            None => hearing.open_fault(subject).await?,
        };
        hearing
            .record(key, finding, case, &less, max_spread.filter(|_| case.is_plausible()))
            .await?;
    }
    Ok(is_any_doubted)
}
