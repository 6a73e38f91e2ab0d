//! The play around incidents, and the key that signs it.

use sqlx::Row;
use sqlx::postgres::PgRow;
use surefoot_evidence::{Cut, Surrounding};
use surefoot_proto::v1::{Incident, NetworkConditions};

use super::incidents::incident;
use super::reading::{count, network};
use super::writing::{column, is_unpartitioned};
use super::{Lease, Result, Store};
use crate::server::time::Time;

/// Another player's incident is at the same spot within this distance, in cm.
const SAME_SPOT: f64 = 300.0;

/// How many of a level's matches are searched for those, on either side of the incident's own.
const MATCHES_SEARCHED: i64 = 1_000;

/// An incident, and all that is stored around it.
pub(in crate::server) struct IncidentFile {
    pub(in crate::server) incident: Incident,
    pub(in crate::server) level: String,
    pub(in crate::server) build: String,
    pub(in crate::server) level_hash: Option<String>,
    pub(in crate::server) profile: String,
    pub(in crate::server) surrounding: Surrounding,
    /// Whether a replica has its match in hand.
    pub(in crate::server) is_live: bool,
    pub(in crate::server) clip: Option<StoredClip>,
}

pub(in crate::server) struct StoredClip {
    pub(in crate::server) content: Vec<u8>,
    pub(in crate::server) is_whole: bool,
    pub(in crate::server) network: NetworkConditions,
}

impl Store {
    /// Each comes with the time that its incident began. Of two clips of one incident the longer
    /// stays, since a replica that takes a match over has nothing from before its checkpoint.
    pub(in crate::server) async fn put_clips(
        &self,
        lease: Lease,
        clips: &[(Time, &Cut)],
    ) -> Result<()> {
        let put = || {
            sqlx::query(
                "INSERT INTO clips AS stored (match_key, match_started_at, began_at, player, number,
                                              moves, round_trip, loss, longest_silence, move_rate,
                                              is_whole, content)
                 SELECT $1, $2, * FROM unnest($3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
                 ON CONFLICT (player, match_key, number, match_started_at) DO UPDATE
                 SET moves = excluded.moves, round_trip = excluded.round_trip, loss = excluded.loss,
                     longest_silence = excluded.longest_silence, move_rate = excluded.move_rate,
                     is_whole = excluded.is_whole, content = excluded.content
                 WHERE (excluded.moves, excluded.is_whole) > (stored.moves, stored.is_whole)",
            )
            .bind(lease.match_key)
            .bind(lease.started_at)
            .bind(column(clips, |(began_at, _)| *began_at))
            .bind(column(clips, |(_, cut)| &*cut.player))
            .bind(column(clips, |(_, cut)| i64::from(cut.number)))
            .bind(column(clips, |(_, cut)| cut.moves.cast_signed()))
            .bind(column(clips, |(_, cut)| cut.network.round_trip as f32))
            .bind(column(clips, |(_, cut)| cut.network.loss as f32))
            .bind(column(clips, |(_, cut)| cut.network.longest_silence as f32))
            .bind(column(clips, |(_, cut)| cut.network.move_rate as f32))
            .bind(column(clips, |(_, cut)| cut.is_whole))
            .bind(column(clips, |(_, cut)| &*cut.content))
            .execute(&self.pool)
        };
        self.attempt(async {
            match put().await {
                Err(error) if is_unpartitioned(&error) => {
                    let partition = sqlx::query("SELECT ensure_partitions($1)");
                    partition.bind(lease.started_at).execute(&self.pool).await?;
                    put().await
                }
                outcome => outcome,
            }
            .map(drop)
        })
        .await
    }

    pub(in crate::server) async fn incident_file(
        &self,
        match_id: &str,
        player: &str,
        number: u32,
    ) -> Result<Option<IncidentFile>> {
        let query = sqlx::query(
            "SELECT i.*, coalesce(i.profile, m.default_profile) AS known_profile,
                    coalesce(m.lease_expires_at > now(), false) AS is_live,
                    c.content, c.is_whole, c.round_trip, c.loss, c.longest_silence, c.move_rate,
                    coalesce((SELECT hash <> m.level_hash FROM level_names
                              WHERE name = m.level AND build IN (m.build, '')
                              ORDER BY build DESC LIMIT 1), false) AS is_replaced,
                    (SELECT count(DISTINCT o.player) FROM incidents o
                     WHERE o.match_key = ANY (ARRAY(
                               (SELECT match_key FROM matches
                                WHERE level_hash = m.level_hash AND level = m.level
                                  AND match_key <= m.match_key
                                ORDER BY match_key DESC LIMIT $5)
                               UNION ALL
                               (SELECT match_key FROM matches
                                WHERE level_hash = m.level_hash AND level = m.level
                                  AND match_key > m.match_key
                                ORDER BY match_key LIMIT $5)))
                       AND o.player <> i.player AND o.rule NOT IN ('clock', 'timestamp', 'input')
                       AND (o.x - i.x) ^ 2 + (o.y - i.y) ^ 2 + (o.z - i.z) ^ 2 <= $4 ^ 2) AS others
             FROM reviewed_incidents i
             JOIN matches m USING (match_key)
             LEFT JOIN clips c USING (player, match_key, number, match_started_at)
             WHERE m.match_id = $1 AND i.player = $2 AND i.number = $3",
        );
        let query = query.bind(match_id).bind(player).bind(i64::from(number));
        let query = query.bind(SAME_SPOT).bind(MATCHES_SEARCHED);
        self.attempt(async {
            query.fetch_optional(&self.pool).await?.as_ref().map(file).transpose()
        })
        .await
    }

    /// The seed of the database's signing key, which is `fresh` if it had none.
    pub(in crate::server) async fn signing_seed(&self, fresh: &[u8]) -> Result<Vec<u8>> {
        self.attempt(async {
            let first = "INSERT INTO signing_key (seed) VALUES ($1) ON CONFLICT DO NOTHING";
            sqlx::query(first).bind(fresh).execute(&self.pool).await?;
            sqlx::query_scalar("SELECT seed FROM signing_key").fetch_one(&self.pool).await
        })
        .await
    }
}

fn file(row: &PgRow) -> sqlx::Result<IncidentFile> {
    let level_hash: Option<String> = row.try_get("level_hash")?;
    let content: Option<Vec<u8>> = row.try_get("content")?;
    let clip = match content.zip(network(row)?) {
        Some((content, network)) => {
            Some(StoredClip { content, is_whole: row.try_get("is_whole")?, network })
        }
        None => None,
    };
    Ok(IncidentFile {
        incident: incident(row)?,
        level: row.try_get("level")?,
        build: row.try_get("build")?,
        profile: row.try_get("known_profile")?,
        surrounding: Surrounding {
            has_level: level_hash.is_some(),
            is_replaced: row.try_get("is_replaced")?,
            others: count(row, "others")?,
        },
        level_hash,
        is_live: row.try_get("is_live")?,
        clip,
    })
}
