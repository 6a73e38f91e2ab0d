//! A player's report, and what puts it in context.

mod peers;

use sqlx::postgres::PgRow;
use sqlx::{PgConnection, Row};
use surefoot_proto::v1::{GetAuditResponse, IncidentContext, PlayerReport};

use super::cases::{case_of, state_from};
use super::reading::{count, network};
use super::{Period, Result, Store, reports};
use crate::server::time::Time;

impl Store {
    /// All but what speaks for the player. `None` if they have never been seen, in any period.
    pub(in crate::server) async fn audit(
        &self,
        player: &str,
        period: Period,
        max_incidents: u32,
    ) -> Result<Option<GetAuditResponse>> {
        self.refresh_case(player).await?;
        self.attempt(async {
            let mut transaction = self.snapshot().await?;
            let snapshot = &mut *transaction;
            let Some(report) = reports::of_player(snapshot, player, period, max_incidents).await?
            else {
                return Ok(None);
            };
            let corrections = report.corrections.as_ref().and_then(|it| it.total.as_ref());
            let per_minute = corrections.map_or(0.0, |total| total.per_minute);
            let (case, steps) = case_of(snapshot, player).await?.unzip();
            let now: Time = sqlx::query_scalar("SELECT now()").fetch_one(&mut *snapshot).await?;
            Ok(Some(GetAuditResponse {
                incidents: contexts(snapshot, &report).await?,
                peers: Some(peers::compare(snapshot, player, period, per_minute).await?),
                report: Some(report),
                in_favour: Vec::new(),
                case,
                steps: steps.unwrap_or_default(),
                create_time: Some(now.to_proto()),
            }))
        })
        .await
    }
}

/// For the incidents that stand, then those held back, and then those in shadow.
async fn contexts(
    snapshot: &mut PgConnection,
    report: &PlayerReport,
) -> sqlx::Result<Vec<IncidentContext>> {
    let listed = [&report.incidents, &report.held_incidents, &report.shadow_incidents];
    let (match_ids, numbers): (Vec<&str>, Vec<i64>) =
        listed.into_iter().flatten().map(|it| (&*it.match_id, i64::from(it.number))).unzip();
    let query = sqlx::query(
        "SELECT match_id, number, round_trip, loss, longest_silence, move_rate, decision
         FROM unnest($2::text[], $3::bigint[]) WITH ORDINALITY AS listed (match_id, number, place)
         JOIN matches USING (match_id)
         LEFT JOIN (SELECT * FROM clips WHERE player = $1) AS clip USING (match_key, number)
         LEFT JOIN (SELECT * FROM decided_incidents WHERE player = $1) AS decided
             USING (match_key, number)
         ORDER BY place",
    );
    let rows = query.bind(&report.player).bind(match_ids).bind(numbers).fetch_all(snapshot).await?;
    rows.iter().map(context).collect()
}

fn context(row: &PgRow) -> sqlx::Result<IncidentContext> {
    let decision: Option<&str> = row.try_get("decision")?;
    Ok(IncidentContext {
        match_id: row.try_get("match_id")?,
        number: count(row, "number")? as u32,
        network: network(row)?,
        decision: decision.map(state_from).unwrap_or_default().into(),
    })
}
