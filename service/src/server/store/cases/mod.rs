//! Cases: what people decide about a player's incidents. The rules are in docs/review.md.

mod queue;
mod rates;
mod refresh;
mod states;
mod steps;

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, PgConnection, Row};
use surefoot_proto::v1::{Case, CaseStep};

pub(in crate::server) use self::queue::{CaseFilter, CaseKey};
pub(super) use self::refresh::{Turn, erase};
pub(super) use self::states::state_from;
pub(in crate::server) use self::steps::{Obstacle, Step};
use super::reading::{count, time};
use super::risk::points;
use super::{Result, Store};

/// What [`case`] reads, from `cases c`.
const COLUMNS: &str = "c.*, (SELECT true FROM decided_incidents
                             WHERE player = c.player AND decision = 'confirmed' LIMIT 1)
                            IS NOT NULL AS has_confirmed";

impl Store {
    /// A case and its log, with every incident that has been stored.
    pub(in crate::server) async fn case(
        &self,
        player: &str,
    ) -> Result<Option<(Case, Vec<CaseStep>)>> {
        self.refresh_case(player).await?;
        self.attempt(async { case_of(&mut *self.snapshot().await?, player).await }).await
    }
}

/// It can trail the incidents by a few seconds, unless [`Store::refresh_case`] came first.
pub(super) async fn case_of(
    connection: &mut PgConnection,
    player: &str,
) -> sqlx::Result<Option<(Case, Vec<CaseStep>)>> {
    let query = AssertSqlSafe(format!("SELECT {COLUMNS} FROM cases c WHERE player = $1"));
    let Some(row) = sqlx::query(query).bind(player).fetch_optional(&mut *connection).await? else {
        return Ok(None);
    };
    let log = sqlx::query("SELECT * FROM case_steps WHERE player = $1 ORDER BY number");
    let log = log.bind(player).fetch_all(connection).await?;
    Ok(Some((case(&row)?, log.iter().map(step).collect::<sqlx::Result<_>>()?)))
}

fn case(row: &PgRow) -> sqlx::Result<Case> {
    let (state, incidents) = (state_from(row.try_get("state")?), count(row, "incidents")?);
    let next = states::next(state, count(row, "undecided")? > 0, row.try_get("has_confirmed")?);
    Ok(Case {
        player: row.try_get("player")?,
        state: state.into(),
        risk: points(count(row, "risk")?),
        incidents,
        matches: count(row, "matches")?,
        rules: row.try_get("rules")?,
        last_incident_time: if incidents > 0 { time(row, "last_incident_at")? } else { None },
        change_time: time(row, "changed_at")?,
        last_step: row.try_get("last_step").map(i32::cast_unsigned)?,
        next_states: next.into_iter().map(i32::from).collect(),
    })
}

fn step(row: &PgRow) -> sqlx::Result<CaseStep> {
    Ok(CaseStep {
        number: row.try_get("number").map(i32::cast_unsigned)?,
        state: state_from(row.try_get("state")?).into(),
        author: row.try_get("author")?,
        reason: row.try_get("reason")?,
        time: time(row, "taken_at")?,
        incidents: count(row, "incidents")?,
    })
}

/// A name with its letter case taken out. Upper case comes first, to join the likes of σ and ς.
fn folded(name: &str) -> String {
    name.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}
