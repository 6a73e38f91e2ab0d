//! A reviewer's calls, and incidents whose risk is known by hand.

use surefoot_proto::v1::case_service_client::CaseServiceClient;
use surefoot_proto::v1::*;
use tonic::{Response, Status};

use crate::support::{Client, Host, eventually};

pub(super) struct Desk(pub(super) Client);

impl Desk {
    fn service(&self) -> CaseServiceClient<tonic::transport::Channel> {
        CaseServiceClient::new(self.0.channel.clone())
    }

    pub(super) async fn get(&self, player: &str) -> Result<(Case, Vec<CaseStep>), Status> {
        let request = self.0.signed(GetCaseRequest { player: player.into() });
        let answer = self.service().get_case(request).await?.into_inner();
        Ok((answer.case.unwrap(), answer.steps))
    }

    pub(super) async fn case(&self, player: &str) -> Case {
        self.get(player).await.unwrap().0
    }

    pub(super) async fn advance(&self, request: AdvanceCaseRequest) -> Result<Case, Status> {
        Ok(self.service().advance_case(self.0.signed(request)).await?.into_inner().case.unwrap())
    }

    /// Takes a case through each of `states`.
    pub(super) async fn take(&self, player: &str, states: &[CaseState]) -> Case {
        let mut case = None;
        for &state in states {
            case = Some(self.advance(step(player, state)).await.unwrap());
        }
        case.unwrap()
    }

    pub(super) async fn list(
        &self,
        request: ListCasesRequest,
    ) -> Result<ListCasesResponse, Status> {
        self.service().list_cases(self.0.signed(request)).await.map(Response::into_inner)
    }

    /// Waits until the queue is these players, with these risks.
    pub(super) async fn expect_queue(&self, expected: &[(&str, f64)]) {
        eventually(&format!("the queue is {expected:?}"), async || {
            let queue = self.list(ListCasesRequest::default()).await.unwrap().cases;
            queue.iter().map(|it| (&*it.player, it.risk)).eq(expected.iter().copied()).then_some(())
        })
        .await;
    }

    pub(super) async fn rates(&self) -> Vec<DismissalRate> {
        let request = self.0.signed(GetDismissalRatesRequest {});
        self.service().get_dismissal_rates(request).await.unwrap().into_inner().rules
    }
}

pub(super) fn step(player: &str, state: CaseState) -> AdvanceCaseRequest {
    let (player, reason) = (player.into(), "looked at the replay".into());
    AdvanceCaseRequest { player, state: state.into(), reason, ..Default::default() }
}

/// Statements that store an incident at the origin, in a match of its own. It has no outcomes, so
/// on the day it is worth 3.75 points for one move, and 3.75 more for each doubling.
pub(super) fn incident(player: &str, rule: &str, moves: u32) -> String {
    format!(
        "SELECT ensure_partitions(now());
         INSERT INTO levels VALUES ('hash', '') ON CONFLICT DO NOTHING;
         WITH played AS (
             INSERT INTO matches (match_id, level, build, level_hash, default_profile, reports_all_effects)
             VALUES (gen_random_uuid(), 'arena', '', 'hash', 'stock', true) RETURNING *
         )
         INSERT INTO incidents (match_key, match_started_at, began_at, player, number, rule, moves,
                                x, y, z, measured, allowed, from_timestamp, to_timestamp, unit, summary)
         SELECT match_key, started_at, started_at, $${player}$$, 0, '{rule}', {moves},
                0, 0, 0, 2, 1, 0, 1, 'cm', '' FROM played;"
    )
}

pub(super) async fn store(host: &Host, incidents: &[(&str, &str, u32)]) {
    let statements = incidents.iter().map(|&(player, rule, moves)| incident(player, rule, moves));
    host.execute(&String::from_iter(statements)).await;
}
