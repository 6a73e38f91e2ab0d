//! The stream of incidents.

use std::pin::Pin;
use std::sync::Arc;

use surefoot_proto::v1::watch_service_server::{WatchService, WatchServiceServer};
use surefoot_proto::v1::{WatchIncidentsRequest, WatchIncidentsResponse};
use tokio::sync::mpsc;
use tokio_stream::Stream;
use tokio_stream::wrappers::ReceiverStream;
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use crate::server::Shared;
use crate::server::caller::Caller;
use crate::server::error::Refusal;
use crate::server::store::{Ends, Stretch};

type Item = Result<WatchIncidentsResponse, Status>;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(WatchServiceServer::new(Watch(Arc::clone(shared))))
}

struct Watch(Arc<Shared>);

#[tonic::async_trait]
impl WatchService for Watch {
    type WatchIncidentsStream = Pin<Box<dyn Stream<Item = Item> + Send>>;

    async fn watch_incidents(
        &self,
        request: Request<WatchIncidentsRequest>,
    ) -> Result<Response<Self::WatchIncidentsStream>, Status> {
        let (caller, shared) = (Caller::of(&request)?, Arc::clone(&self.0));
        let open = caller.open_stream(&shared.metrics)?;
        let WatchIncidentsRequest { after, all } = request.into_inner();
        let ends = shared.reports.read_feed(u64::MAX).await?.ends;
        let start = match after {
            None => ends.latest,
            Some(0) => ends.expired,
            Some(after) => check_position(after, ends)?,
        };

        let (out, responses) = mpsc::channel(1);
        tokio::spawn(async move {
            let ended = tokio::select! {
                () = out.closed() => return,
                () = shared.stopping.cancelled() => Refusal::Stopping,
                () = caller.bearer.revoked.cancelled() => Refusal::WrongToken,
                Err(refusal) = follow(&shared, start, all, &out) => refusal,
            };
            let _ = out.send(Err(ended.into())).await;
            drop(open);
        });
        Ok(Response::new(Box::pin(ReceiverStream::new(responses))))
    }
}

/// Goes on until the feed cannot be read. A slow reader holds one stretch in memory, and no more.
async fn follow(
    shared: &Shared,
    mut position: u64,
    all: bool,
    out: &mpsc::Sender<Item>,
) -> Result<(), Refusal> {
    // If the reader has gone, the caller sees that.
    let tell = async |position, incident| {
        let _ = out.send(Ok(WatchIncidentsResponse { position, incident })).await;
    };
    tell(position, None).await;
    loop {
        shared.feed.passes(position).await;
        let Stretch { ends, mut incidents, through } = shared.reports.read_feed(position).await?;
        check_position(position, ends)?;
        incidents.retain(|(_, it)| all || (!it.shadow && it.held_by == 0));
        for (place, incident) in incidents {
            tell(place, Some(incident)).await;
            position = place;
        }
        if position < through {
            tell(through, None).await;
            position = through;
        }
    }
}

fn check_position(after: u64, Ends { expired, latest }: Ends) -> Result<u64, Refusal> {
    let is_kept = (expired..=latest).contains(&after);
    if is_kept { Ok(after) } else { Err(Refusal::OutsideFeed { after, oldest: expired, latest }) }
}
