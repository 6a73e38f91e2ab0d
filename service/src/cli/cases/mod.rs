//! `surefoot case`.

mod results;

use clap::ValueEnum;
use surefoot_audit::parts::convert_all;
use surefoot_proto::v1::case_service_client::CaseServiceClient;
use surefoot_proto::v1::{self, CaseState};

use self::results::{File, Queue, Rates};
use super::Outcome;
use super::client::Query;
use super::listing::{Listing, Paging};

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the review queue, highest risk first.
    #[command(after_help = "\
Examples:
  surefoot case list --state new,appealed
  surefoot case list --rule speed --min-risk 20 --json")]
    List {
        /// Only players whose id holds this, in any letter case.
        #[arg(long, value_name = "TEXT")]
        search: Option<String>,
        /// Only cases in these states.
        #[arg(long, value_delimiter = ',')]
        state: Vec<State>,
        /// Only players who broke this rule.
        #[arg(long)]
        rule: Option<String>,
        /// Only cases with at least this risk.
        #[arg(long, value_name = "POINTS")]
        min_risk: Option<f64>,
        #[command(flatten)]
        paging: Paging,
        #[command(flatten)]
        query: Query,
    },
    /// Print a player's case, with its log.
    #[command(after_help = "Examples:\n  surefoot case show ibex")]
    Show {
        /// The player's account id.
        player: String,
        #[command(flatten)]
        query: Query,
    },
    /// Take a case one step on, in the name of your token. A step cannot be taken back.
    #[command(after_help = "\
Examples:
  surefoot case advance ibex in_review --reason reported
  surefoot case advance ibex confirmed --reason speed-hack --last-step 2")]
    Advance {
        /// The player's account id.
        player: String,
        /// The state to go to.
        state: State,
        /// Why. It goes into the log.
        #[arg(long, value_name = "TEXT")]
        reason: String,
        /// Refuse if this is no longer the case's latest step.
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        last_step: Option<u32>,
        /// Refuse a decision if the case now has more incidents than this.
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
        incidents: Option<u64>,
        #[command(flatten)]
        query: Query,
    },
    /// Show how often each rule's incidents were thrown out on review.
    #[command(after_help = "Examples:\n  surefoot case rates")]
    Rates {
        #[command(flatten)]
        query: Query,
    },
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(super) enum State {
    New = CaseState::New as isize,
    #[value(alias = "in-review")]
    InReview = CaseState::InReview as isize,
    Confirmed = CaseState::Confirmed as isize,
    Dismissed = CaseState::Dismissed as isize,
    #[value(alias = "game-bug")]
    GameBug = CaseState::GameBug as isize,
    Appealed = CaseState::Appealed as isize,
    Upheld = CaseState::Upheld as isize,
    Overturned = CaseState::Overturned as isize,
}

pub(super) async fn run(command: Command) -> anyhow::Result<Outcome> {
    let (Command::List { query, .. }
    | Command::Show { query, .. }
    | Command::Advance { query, .. }
    | Command::Rates { query }) = &command;
    let client = query.target.connect().await?;
    let mut service = CaseServiceClient::new(client.channel());
    match command {
        Command::List { search, state, rule, min_risk, paging, query } => {
            let (page_size, page_token) = paging.into_request();
            let request = client.signed(v1::ListCasesRequest {
                search: search.unwrap_or_default(),
                states: state.into_iter().map(|state| state as i32).collect(),
                rule: rule.unwrap_or_default(),
                min_risk: min_risk.unwrap_or_default(),
                page_size,
                page_token,
            });
            let page = client.unpack(service.list_cases(request).await)?;
            let queue = Queue { cases: convert_all(page.cases), total: page.total };
            query.output.print(&Listing::new(queue, page.next_page_token))?;
        }
        Command::Show { player, query } => {
            let request = client.signed(v1::GetCaseRequest { player });
            let answer = client.unpack(service.get_case(request).await)?;
            query.output.print(&File::new(answer.case, answer.steps))?;
        }
        Command::Advance { player, state, reason, last_step, incidents, query } => {
            let (state, last_step) = (state as i32, last_step.unwrap_or_default());
            let request = client.signed(v1::AdvanceCaseRequest {
                player,
                state,
                reason,
                last_step,
                incidents: incidents.unwrap_or_default(),
            });
            let answer = client.unpack(service.advance_case(request).await)?;
            query.output.print(&File::new(answer.case, answer.steps))?;
        }
        Command::Rates { query } => {
            let request = client.signed(v1::GetDismissalRatesRequest {});
            let answer = client.unpack(service.get_dismissal_rates(request).await)?;
            query.output.print(&Rates { rules: convert_all(answer.rules) })?;
        }
    }
    Ok(Outcome::Done)
}
