//! How often each rule's incidents are thrown out.

use sqlx::Row;
use sqlx::postgres::PgRow;
use surefoot_proto::v1::DismissalRate;

use crate::server::store::reading::count;
use crate::server::store::{Result, Store};

impl Store {
    /// Highest first.
    pub(in crate::server) async fn dismissal_rates(&self) -> Result<Vec<DismissalRate>> {
        let query = sqlx::query(
            "SELECT *, (dismissed + game_bugs)::float8 / decided AS rate FROM (
                 SELECT rule, count(*) AS decided,
                        count(*) FILTER (WHERE decision IN ('dismissed', 'overturned')) AS dismissed,
                        count(*) FILTER (WHERE decision = 'game_bug') AS game_bugs
                 FROM decided_incidents GROUP BY rule
             ) AS counts ORDER BY rate DESC, rule",
        );
        self.attempt(async { query.fetch_all(&self.pool).await?.iter().map(rate).collect() }).await
    }
}

fn rate(row: &PgRow) -> sqlx::Result<DismissalRate> {
    Ok(DismissalRate {
        rule: row.try_get("rule")?,
        decided: count(row, "decided")?,
        dismissed: count(row, "dismissed")?,
        game_bugs: count(row, "game_bugs")?,
        rate: row.try_get("rate")?,
    })
}
