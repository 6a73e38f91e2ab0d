//! The steps that people take.

use sqlx::PgConnection;
use surefoot_audit::parts::state_label;
use surefoot_proto::v1::{Case, CaseState, CaseStep};

use super::case_of;
use super::refresh::{refresh, wait_for_turn};
use crate::server::store::privacy::wait_to_hold;
use crate::server::store::{Result, Store};

pub(in crate::server) struct Step<'a> {
    pub(in crate::server) player: &'a str,
    pub(in crate::server) state: CaseState,
    pub(in crate::server) author: &'a str,
    pub(in crate::server) reason: &'a str,
    /// The number of the step that it must follow, if any.
    pub(in crate::server) after: Option<u32>,
    /// The most incidents that the case may have for a review to end.
    pub(in crate::server) incidents_seen: Option<u64>,
}

/// Why a step was not taken, with the case as it stands.
pub(in crate::server) enum Obstacle {
    NoCase,
    Overtaken(Case),
    NoWay(Case),
}

type Advanced = std::result::Result<(Case, Vec<CaseStep>), Obstacle>;

impl Store {
    pub(in crate::server) async fn advance_case(&self, step: &Step<'_>) -> Result<Advanced> {
        self.attempt(async {
            let mut transaction = self.pool.begin().await?;
            if matches!(step.state, CaseState::InReview | CaseState::Appealed) {
                wait_to_hold(&mut transaction).await?;
            }
            wait_for_turn(&mut transaction).await?;
            let outcome = advance(&mut transaction, step).await?;
            // Even after a refusal, which may tell of a step that the service has just taken.
            transaction.commit().await?;
            Ok(outcome)
        })
        .await
    }
}

async fn advance(transaction: &mut PgConnection, step: &Step<'_>) -> sqlx::Result<Advanced> {
    let players = [step.player.to_owned()];
    refresh(transaction, &players).await?;
    let Some((case, _)) = case_of(transaction, step.player).await? else {
        return Ok(Err(Obstacle::NoCase));
    };
    let would_cover_unseen = case.state() == CaseState::InReview
        && step.incidents_seen.is_some_and(|seen| seen < case.incidents);
    if would_cover_unseen || step.after.is_some_and(|seen| seen != case.last_step) {
        return Ok(Err(Obstacle::Overtaken(case)));
    }
    if !case.next_states().any(|state| state == step.state) {
        return Ok(Err(Obstacle::NoWay(case)));
    }
    let decided = decide(transaction, step).await?;
    sqlx::query(
        "WITH moved AS (
             UPDATE cases SET state = $2, last_step = last_step + 1, changed_at = statement_timestamp()
             WHERE player = $1 RETURNING last_step
         )
         INSERT INTO case_steps (player, number, state, author, reason, incidents)
         SELECT $1, last_step, $2, $3, $4, $5 FROM moved",
    )
    .bind(step.player)
    .bind(state_label(step.state))
    .bind(step.author)
    .bind(step.reason)
    .bind(decided.cast_signed())
    .execute(&mut *transaction)
    .await?;
    refresh(transaction, &players).await?;
    Ok(case_of(transaction, step.player).await?.ok_or(Obstacle::NoCase))
}

/// Records a step's decision on the incidents that it covers, and counts them.
async fn decide(transaction: &mut PgConnection, step: &Step<'_>) -> sqlx::Result<u64> {
    let statement = match step.state {
        CaseState::Confirmed | CaseState::Dismissed | CaseState::GameBug => {
            "INSERT INTO decided_incidents (player, match_key, number, rule, decision)
             SELECT player, match_key, number, rule, $2 FROM standing_incidents
             WHERE player = $1 AND decision IS NULL"
        }
        // Nothing is confirmed during an appeal, so these are the ones that were appealed.
        CaseState::Upheld | CaseState::Overturned => {
            "UPDATE decided_incidents SET decision = $2 WHERE player = $1 AND decision = 'confirmed'"
        }
        _ => return Ok(0),
    };
    let query = sqlx::query(statement).bind(step.player).bind(state_label(step.state));
    Ok(query.execute(transaction).await?.rows_affected())
}
