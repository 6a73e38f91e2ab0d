//! What a hearing reads.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use sqlx::Row;
use sqlx::postgres::PgRow;
use surefoot_sim::DVec3;
use tokio_stream::StreamExt;

use super::{DAY, Hearing, MEMORY, Subject};
use crate::server::self_checks::{Cell, Discounted, Failure, Finding, Spot, Trail, Witness};

const FAILURES_HEARD: i64 = 100_000;

/// How long one player's failures can uphold the faults of a level and build. It gives an operator
/// time to look, and is all that a fixed set of colluders can win.
const WITNESS_TERM: Duration = Duration::from_secs(14 * DAY);

/// For this long from a term's start, its end holds for other builds and uploads of the level too.
/// Otherwise every patch would give colluders a new term. Those whom the server backs are exempt.
const WITNESS_REST: Duration = Duration::from_secs(90 * DAY);

/// A player's use of a mode is evidence from this many moves on: half a second at 60 Hz.
const LEAST_MOVES: i64 = 30;

pub(in crate::server) struct KnownFault {
    pub(in crate::server) key: i64,
    pub(in crate::server) subject: Subject,
    pub(in crate::server) finding: Finding,
    pub(in crate::server) is_dismissed: bool,
}

/// Those who have used one mode of one profile: a witness, or all the others together.
pub(in crate::server) struct ModeUsage {
    pub(in crate::server) subject: Subject,
    pub(in crate::server) witness: Option<(String, Witness)>,
    pub(in crate::server) others: usize,
}

impl Hearing {
    pub(in crate::server) async fn known_faults(&mut self) -> sqlx::Result<Vec<KnownFault>> {
        let query = self.venue.query(
            "SELECT * FROM faults WHERE (level_hash, level, build) = ($1, $2, $3)
             ORDER BY fault_key",
        );
        let query = query.try_map(|row: PgRow| {
            let is_spot = row.try_get::<Option<&str>, _>("mode")?.is_none();
            Ok(KnownFault {
                key: row.try_get("fault_key")?,
                subject: if is_spot { Subject::Spot(Spot::around(at(&row)?)) } else { mode(&row)? },
                finding: row.try_get("finding")?,
                is_dismissed: row.try_get::<&str, _>("state")? == "dismissed",
            })
        });
        query.fetch_all(&mut *self.transaction).await
    }

    /// A witness is a player for whom the server disagreed with the reference in a share of `often`
    /// of their moves. The others are only counted, so that memory does not grow with their number.
    pub(in crate::server) async fn mode_usage(
        &mut self,
        often: f64,
    ) -> sqlx::Result<Vec<ModeUsage>> {
        // A custom mode runs on the client's own data, which a server may believe too readily.
        let query = sqlx::query(
            "WITH usage AS (
                SELECT profile, coalesce(hash, '') AS profile_hash, mode, player,
                       (sum(disagreed) / sum(moves))::float8 >= $3 AS is_witness,
                       array_agg(a.match_key) FILTER (WHERE disagreed > 0) AS matches
                FROM agreements a
                LEFT JOIN match_profiles p ON (p.match_key, p.name) = (a.match_key, a.profile)
                WHERE a.match_key = ANY($1)
                GROUP BY profile, hash, mode, player HAVING sum(moves) >= $2
             )
             SELECT profile, profile_hash, mode, player, coalesce(matches, '{}') AS matches,
                    mode NOT LIKE 'custom:%' AS backed, 0::bigint AS others
             FROM usage WHERE is_witness
             UNION ALL
             SELECT profile, profile_hash, mode, NULL, '{}', false, count(*)
             FROM usage WHERE NOT is_witness GROUP BY profile, profile_hash, mode",
        );
        let query =
            query.bind(&self.matches).bind(LEAST_MOVES).bind(often).try_map(|row: PgRow| {
                let matches = BTreeSet::from_iter(row.try_get::<Vec<i64>, _>("matches")?);
                let witness = Witness { matches, backed: row.try_get("backed")? };
                Ok(ModeUsage {
                    subject: mode(&row)?,
                    witness: row.try_get::<Option<String>, _>("player")?.map(|it| (it, witness)),
                    others: row.try_get::<i64, _>("others")? as usize,
                })
            });
        query.fetch_all(&mut *self.transaction).await
    }

    /// Incidents in shadow are among them, so that a level's faults show before any rule is on.
    pub(in crate::server) async fn failures(&mut self) -> sqlx::Result<Vec<Failure>> {
        // A server that believes a false claim to an ability disagrees with the reference too.
        let query = sqlx::query(
            "SELECT player, match_key, x, y, z, coalesce(spread, 0) AS spread,
                    rule NOT IN ('wall_run', 'climb', 'ability') AND EXISTS (
                        SELECT FROM unnest(disputed_modes) AS mode WHERE mode NOT LIKE 'custom:%'
                    ) AS backed
             FROM reviewed_incidents
             WHERE match_key = ANY($1) AND explicable AND x IS NOT NULL AND NOT is_held_by_profile
             ORDER BY number LIMIT $2",
        );
        let query = query.bind(&self.matches).bind(FAILURES_HEARD).try_map(|row: PgRow| {
            Ok(Failure {
                player: row.try_get("player")?,
                match_key: row.try_get("match_key")?,
                location: at(&row)?,
                spread: row.try_get("spread")?,
                backed: row.try_get("backed")?,
            })
        });
        query.fetch_all(&mut *self.transaction).await
    }

    /// Where a server's own pawn stepped off the level. That accuses nobody, and so is no incident.
    pub(in crate::server) async fn steps_off_level(&mut self) -> sqlx::Result<Vec<Failure>> {
        // With a wrong capsule, a pawn is off the level everywhere.
        let query = self.venue.query(
            "SELECT player, match_key, off_level FROM player_minutes
             WHERE match_key = ANY($4) AND off_level <> '' AND NOT EXISTS (
                 SELECT FROM faults WHERE (level_hash, level, build) = ($1, $2, $3)
                   AND mode = 'walking' AND state IN ('suspected', 'confirmed'))
             ORDER BY minute DESC LIMIT $5",
        );
        let mut rows = query.bind(&self.matches).bind(FAILURES_HEARD).fetch(&mut *self.transaction);
        let mut failures = Vec::new();
        while let Some(row) =
            rows.try_next().await?.filter(|_| (failures.len() as i64) < FAILURES_HEARD)
        {
            let (player, match_key): (&str, _) =
                (row.try_get("player")?, row.try_get("match_key")?);
            let cells = BTreeSet::from_iter(Trail::starts(row.try_get("off_level")?));
            failures.extend(cells.into_iter().map(|cell| Failure {
                player: player.to_owned(),
                match_key,
                location: cell.centre(),
                spread: 0.0,
                backed: true,
            }));
        }
        Ok(failures)
    }

    /// The players who have been at each spot.
    pub(in crate::server) async fn passers(
        &mut self,
        spots: &[Spot],
    ) -> sqlx::Result<Vec<HashSet<String>>> {
        let mut passers = vec![HashSet::new(); spots.len()];
        if spots.is_empty() {
            return Ok(passers);
        }
        let mut spots_of = HashMap::<Cell, Vec<usize>>::new();
        for (index, spot) in spots.iter().enumerate() {
            spot.cells().into_iter().for_each(|cell| spots_of.entry(cell).or_default().push(index));
        }
        let query =
            sqlx::query("SELECT player, trail FROM player_minutes WHERE match_key = ANY($1)");
        let mut rows = query.bind(&self.matches).fetch(&mut *self.transaction);
        while let Some(row) = rows.try_next().await? {
            let player: &str = row.try_get("player")?;
            let cells = Trail::read(row.try_get("trail")?);
            for &index in cells.filter_map(|cell| spots_of.get(&cell)).flatten() {
                if !passers[index].contains(player) {
                    passers[index].insert(player.to_owned());
                }
            }
        }
        Ok(passers)
    }

    /// Which witnesses do not count. Unless `any_offence`, an offence is only an incident that
    /// no fault could ever explain.
    pub(in crate::server) async fn discounted(
        &mut self,
        witnesses: &[(&String, &Witness)],
        any_offence: bool,
    ) -> sqlx::Result<Discounted> {
        let (players, backed): (Vec<_>, Vec<_>) =
            witnesses.iter().map(|(player, it)| (player.as_str(), it.backed)).unzip();
        if players.is_empty() {
            return Ok(Discounted::default());
        }
        let offenders = sqlx::query_scalar(
            "SELECT DISTINCT player FROM reviewed_incidents
             WHERE player = ANY($1) AND match_started_at > now() - $2
               AND NOT shadow AND NOT is_at_fault AND ($3 OR NOT explicable)",
        );
        let offenders = offenders.bind(&players).bind(MEMORY).bind(any_offence);
        let offenders = offenders.fetch_all(&mut *self.transaction).await?;
        let spent = self.venue.query(
            "SELECT player FROM witnesses JOIN unnest($4, $5) AS heard (player, backed) USING (player)
             WHERE level = $2 AND since <= now() - $6
               AND ((level_hash, build) = ($1, $3) OR NOT backed AND since > now() - $7)",
        );
        let spent = spent.bind(players).bind(backed).bind(WITNESS_TERM).bind(WITNESS_REST);
        let spent = spent.try_map(|row: PgRow| row.try_get(0));
        let spent: Vec<String> = spent.fetch_all(&mut *self.transaction).await?;
        Ok(Discounted {
            offenders: HashSet::from_iter(offenders),
            spent: HashSet::from_iter(spent),
        })
    }
}

fn at(row: &PgRow) -> sqlx::Result<DVec3> {
    Ok(DVec3::new(row.try_get("x")?, row.try_get("y")?, row.try_get("z")?))
}

fn mode(row: &PgRow) -> sqlx::Result<Subject> {
    Ok(Subject::Mode {
        profile: row.try_get("profile")?,
        profile_hash: row.try_get("profile_hash")?,
        mode: row.try_get("mode")?,
    })
}
