//! Queries for the service at a glance, and for what it holds.

mod activity;
mod assets;
mod heat_map;
mod matches;
mod recent;

use sqlx::{Postgres, Transaction};

pub(in crate::server) use self::activity::{LONGEST_PERIOD, moves_in};
pub(in crate::server) use self::matches::MatchFilter;
pub(in crate::server) use self::recent::{Recent, Venue};
use super::Store;

impl Store {
    /// A snapshot whose statements are planned for their own arguments. No one plan suits both a
    /// minute and a day, or both an empty list of matches and a long one.
    async fn snapshot_for_any_size(&self) -> sqlx::Result<Transaction<'static, Postgres>> {
        let mut snapshot = self.snapshot().await?;
        let settings = "SELECT set_config('plan_cache_mode', 'force_custom_plan', true),
                               set_config('work_mem', '32MB', true)";
        sqlx::query(settings).execute(&mut *snapshot).await?;
        Ok(snapshot)
    }
}
