//! The review queue, which reads only the cached scores.

use sqlx::{Postgres, QueryBuilder, Row};
use surefoot_audit::parts::state_label;
use surefoot_judge::Rule;
use surefoot_proto::v1::{Case, CaseState};

use super::{COLUMNS, case, folded};
use crate::server::store::{Page, Result, Store};

/// An entry's hundredths of a point, and its player.
pub(in crate::server) type CaseKey = (i64, String);

/// Which cases to list. What is empty lets everything through.
pub(in crate::server) struct CaseFilter<'a> {
    pub(in crate::server) search: &'a str,
    pub(in crate::server) states: Vec<CaseState>,
    pub(in crate::server) rule: Option<Rule>,
    /// In points.
    pub(in crate::server) min_risk: f64,
}

impl CaseFilter<'_> {
    fn select(&self, columns: &str) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new(format!("SELECT {columns} FROM cases c WHERE is_queued"));
        if !self.search.is_empty() {
            query.push(" AND strpos(folded_player, ").push_bind(folded(self.search)).push(") > 0");
        }
        if !self.states.is_empty() {
            let labels = Vec::from_iter(self.states.iter().copied().map(state_label));
            query.push(" AND state = ANY (").push_bind(labels).push(")");
        }
        if let Some(rule) = self.rule {
            query.push(" AND ").push_bind(rule.label()).push(" = ANY (rules)");
        }
        if self.min_risk > 0.0 {
            // Divided as a listed score is, so that asking for that score finds it.
            query.push(" AND risk::float8 / 100 >= ").push_bind(self.min_risk);
        }
        query
    }
}

/// Up to this many cases are found faster by reading all of them than by walking down the ranking.
const FEW: i64 = 2_000;

impl Store {
    /// A page, and how many cases are on all pages.
    pub(in crate::server) async fn list_cases(
        &self,
        filter: &CaseFilter<'_>,
        size: u32,
        after: Option<CaseKey>,
    ) -> Result<(Page<Case, CaseKey>, u64)> {
        self.attempt(async {
            let mut snapshot = self.snapshot().await?;
            let mut all = filter.select("count(*)");
            let total: i64 = all.build_query_scalar().fetch_one(&mut *snapshot).await?;

            // No index has the second form.
            let rank = if total > FEW { "-risk" } else { "0 - risk" };
            let mut query = filter.select(COLUMNS);
            if let Some((risk, player)) = after {
                query.push(format_args!(" AND ({rank}, player) > (")).push_bind(-risk);
                query.push(", ").push_bind(player).push(")");
            }
            query.push(format_args!(" ORDER BY {rank}, player LIMIT {}", size + 1));
            let rows = query.build().persistent(false).fetch_all(&mut *snapshot).await?;
            let page = Page::of(&rows, size, case, |row| {
                Ok((row.try_get("risk")?, row.try_get("player")?))
            })?;
            Ok((page, total.cast_unsigned()))
        })
        .await
    }
}
