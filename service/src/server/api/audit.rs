//! The audit report, as data and as a file.

use std::sync::Arc;
use std::vec;

use surefoot_proto::v1::audit_service_server::{AuditService, AuditServiceServer};
use surefoot_proto::v1::{
    AuditEdition, AuditFormat, ExportAuditRequest, ExportAuditResponse, GetAuditRequest,
    GetAuditResponse,
};
use tonic::service::Routes;
use tonic::{Request, Response, Status};

use super::{names, reports};
use crate::server::Shared;
use crate::server::error::Refusal;
use crate::server::store::Store;
use crate::server::workers::Workers;

/// Well under gRPC's usual limit on a message.
const CHUNK_BYTES: usize = 256 << 10;

/// Reports that are written at one time. A long one would hold up an I/O thread.
const THREADS: usize = 2;

pub(super) fn register(routes: Routes, shared: &Arc<Shared>) -> Routes {
    routes.add_service(AuditServiceServer::new(Audits {
        store: shared.reports.clone(),
        workers: Workers::new(THREADS, "the report could not be written"),
    }))
}

struct Audits {
    store: Store,
    workers: Workers,
}

impl Audits {
    async fn audit(&self, request: GetAuditRequest) -> Result<GetAuditResponse, Refusal> {
        let GetAuditRequest { player, period, max_incidents } = request;
        names::required("player", &player)?;
        let (period, most) = (reports::period(period)?, reports::most_incidents(max_incidents));
        let audit = self.store.audit(&player, period, most).await?;
        let audit = audit.ok_or(Refusal::UnknownPlayer(player))?;
        Ok(GetAuditResponse { in_favour: surefoot_audit::in_favour(&audit), ..audit })
    }
}

#[tonic::async_trait]
impl AuditService for Audits {
    type ExportAuditStream = tokio_stream::Iter<vec::IntoIter<Result<ExportAuditResponse, Status>>>;

    async fn get_audit(
        &self,
        request: Request<GetAuditRequest>,
    ) -> Result<Response<GetAuditResponse>, Status> {
        Ok(Response::new(self.audit(request.into_inner()).await?))
    }

    async fn export_audit(
        &self,
        request: Request<ExportAuditRequest>,
    ) -> Result<Response<Self::ExportAuditStream>, Status> {
        let ExportAuditRequest { subject, format, edition } = request.into_inner();
        // An edition that this version does not know must never fall back to the reviewer's.
        let unknown = |field, value| Refusal::invalid(field, format!("has no value {value}"));
        let format = AuditFormat::try_from(format).map_err(|_| unknown("format", format))?;
        let edition = AuditEdition::try_from(edition).map_err(|_| unknown("edition", edition))?;
        let subject = subject.unwrap_or_default();
        let period = subject.period.unwrap_or_default();
        let audit = self.audit(subject).await?;

        let file = self.workers.run(move || surefoot_audit::write(audit, period, format, edition));
        let file = file.await?.map_err(|error| Status::internal(error.to_string()))?;
        let mut heading = Some((file.name, file.media_type.to_owned()));
        let parts = file.content.as_bytes().chunks(CHUNK_BYTES).map(|chunk| {
            let (file_name, media_type) = heading.take().unwrap_or_default();
            Ok(ExportAuditResponse { chunk: chunk.to_vec(), file_name, media_type })
        });
        Ok(Response::new(tokio_stream::iter(Vec::from_iter(parts))))
    }
}
