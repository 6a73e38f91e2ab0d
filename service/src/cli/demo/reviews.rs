//! Takes some cheaters' cases through review, so that the queue has one in every state.

use std::time::Duration;

use surefoot_proto::v1::CaseState::{
    self, Appealed, Confirmed, Dismissed, GameBug, InReview, New, Overturned, Upheld,
};
use surefoot_proto::v1::case_service_client::CaseServiceClient;
use surefoot_proto::v1::{AdvanceCaseRequest, Case, GetCaseRequest};
use tokio::time::{Instant, sleep};
use tonic::Code;

use crate::cli::client::Client;

/// The steps of each case.
pub(super) const REVIEWS: [&[CaseState]; 7] = [
    &[InReview],
    &[InReview, Confirmed, Appealed, Upheld],
    &[InReview, GameBug],
    &[InReview, Confirmed],
    &[InReview, Confirmed, Appealed],
    &[InReview, Dismissed],
    &[InReview, Confirmed, Appealed, Overturned],
];

/// Cases trail their incidents. One whose incidents are all held back never opens.
const PATIENCE: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// Each of `players` must have just cheated.
pub(super) async fn review(
    analyst: &Client,
    players: impl Iterator<Item = &str>,
) -> anyhow::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    for (player, steps) in players.zip(REVIEWS) {
        let Some(mut case) = open_case(analyst, player, deadline).await? else { continue };
        for &state in steps {
            // An earlier run may have left it further on.
            if case.next_states().any(|next| next == state) {
                case = advance(analyst, case, state).await?;
            }
        }
    }
    Ok(())
}

/// The player's case, once it awaits a decision.
async fn open_case(
    analyst: &Client,
    player: &str,
    deadline: Instant,
) -> anyhow::Result<Option<Case>> {
    loop {
        let request = analyst.signed(GetCaseRequest { player: player.to_owned() });
        let case = match CaseServiceClient::new(analyst.channel()).get_case(request).await {
            Err(status) if status.code() == Code::NotFound => None,
            answer => analyst.unpack(answer)?.case,
        };
        let open = case.filter(|case| matches!(case.state(), New | InReview | Appealed));
        if open.is_some() || Instant::now() >= deadline {
            return Ok(open);
        }
        sleep(POLL_INTERVAL).await;
    }
}

async fn advance(analyst: &Client, case: Case, state: CaseState) -> anyhow::Result<Case> {
    let request = analyst.signed(AdvanceCaseRequest {
        incidents: 0,
        player: case.player,
        state: state.into(),
        reason: format!("The demo made this step, to show {}.", purpose(state)),
        last_step: case.last_step,
    });
    let answer = CaseServiceClient::new(analyst.channel()).advance_case(request).await;
    Ok(analyst.unpack(answer)?.case.unwrap_or_default())
}

fn purpose(state: CaseState) -> &'static str {
    match state {
        Confirmed => "a confirmed cheat",
        Dismissed => "a dismissal. The bot did cheat",
        GameBug => "a case that is put down to a bug in the game. The bot did cheat",
        Appealed => "a player who disputes the decision",
        Upheld => "an appeal that fails",
        Overturned => "an appeal that succeeds. The bot did cheat",
        _ => "a case in review",
    }
}
