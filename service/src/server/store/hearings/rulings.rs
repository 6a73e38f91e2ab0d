//! What a hearing writes.

use std::collections::BTreeSet;

use sqlx::Row;
use surefoot_sim::DVec3;
use tracing::warn;

use super::{Hearing, Subject, Venue};
use crate::server::self_checks::{Case, Discounted, Finding, Spot};

impl Hearing {
    /// Adds a fault that holds nothing until [`Self::record`] says so.
    pub(in crate::server) async fn open_fault(&mut self, subject: &Subject) -> sqlx::Result<i64> {
        let query = match subject {
            Subject::Spot(spot) => {
                let query = self.venue.query(
                    "INSERT INTO faults (level_hash, level, build, x, y, z, half_extent)
                     VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING fault_key",
                );
                let DVec3 { x, y, z } = spot.centre();
                query.bind(x).bind(y).bind(z).bind(Spot::HALF_EXTENT)
            }
            Subject::Mode { profile, profile_hash, mode } => {
                let query = self.venue.query(
                    "INSERT INTO faults (level_hash, level, build, profile, profile_hash, mode)
                     VALUES ($1, $2, $3, $4, $5, $6) RETURNING fault_key",
                );
                query.bind(profile).bind(profile_hash).bind(mode)
            }
        };
        query.fetch_one(&mut *self.transaction).await?.try_get(0)
    }

    /// Stores a fault's finding and evidence, and starts the terms of those who uphold it.
    pub(in crate::server) async fn record(
        &mut self,
        key: i64,
        finding: Finding,
        case: &Case,
        less: &Discounted,
        max_spread: Option<f64>,
    ) -> sqlx::Result<()> {
        let change = sqlx::query(
            "UPDATE faults SET finding = $2, changed_at = now()
             WHERE fault_key = $1 AND finding <> $2",
        );
        let changed = change.bind(key).bind(finding).execute(&mut *self.transaction).await?;
        if changed.rows_affected() > 0 {
            let Venue { level, build, .. } = &self.venue;
            warn!(
                fault = key,
                ?finding,
                level_name = level,
                build,
                "the evidence on a fault has changed"
            );
        }
        // Evidence that has only aged out of view is kept, to say why the fault was found.
        if case.witnesses.is_empty() {
            return Ok(());
        }
        let counted = case.counted(less);
        let matches = BTreeSet::from_iter(counted.clone().flat_map(|(_, it)| &it.matches));
        sqlx::query(
            "UPDATE faults SET exposed = $2, failed = $3, counted = $4, backed = $5, matches = $6,
                               max_spread = CASE WHEN state = 'confirmed' THEN max_spread
                                            ELSE coalesce($7, max_spread) END
             WHERE fault_key = $1",
        )
        .bind(key)
        .bind((case.witnesses.len() + case.others) as i64)
        .bind(case.witnesses.len() as i64)
        .bind(counted.clone().count() as i64)
        .bind(counted.clone().filter(|(_, it)| it.backed).count() as i64)
        .bind(matches.len() as i64)
        .bind(max_spread)
        .execute(&mut *self.transaction)
        .await?;
        if finding == Finding::Suspected {
            let swear = self.venue.query(
                "INSERT INTO witnesses (level_hash, level, build, player)
                 SELECT $1, $2, $3, unnest($4) ON CONFLICT DO NOTHING",
            );
            let players = Vec::from_iter(counted.map(|(player, _)| player.as_str()));
            swear.bind(players).execute(&mut *self.transaction).await?;
        }
        Ok(())
    }
}
