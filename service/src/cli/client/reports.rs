//! Asking for reports and self-checks.

use surefoot_proto::v1;
use surefoot_proto::v1::audit_service_client::AuditServiceClient;
use surefoot_proto::v1::report_service_client::ReportServiceClient;
use surefoot_proto::v1::self_check_service_client::SelfCheckServiceClient;
use tonic::Code;
use tonic::transport::Channel;

use super::Client;

impl Client {
    pub(in crate::cli) async fn player_report(
        &self,
        player: &str,
    ) -> anyhow::Result<v1::PlayerReport> {
        let request =
            v1::GetPlayerReportRequest { player: player.to_owned(), ..Default::default() };
        self.unpack(self.reports().get_player_report(self.signed(request)).await)
    }

    /// A service from before audits gives the report, with nothing to put it in context.
    pub(in crate::cli) async fn audit(
        &self,
        request: v1::GetAuditRequest,
    ) -> anyhow::Result<v1::GetAuditResponse> {
        let v1::GetAuditRequest { player, period, max_incidents } = request.clone();
        match AuditServiceClient::new(self.channel()).get_audit(self.signed(request)).await {
            // Its gate keeps a call that it does not know for admins.
            Err(status)
                if matches!(status.code(), Code::Unimplemented | Code::PermissionDenied) =>
            {
                let request = v1::GetPlayerReportRequest { player, period, max_incidents };
                let report = self.reports().get_player_report(self.signed(request)).await;
                Ok(v1::GetAuditResponse {
                    report: Some(self.unpack(report)?),
                    ..Default::default()
                })
            }
            answer => self.unpack(answer),
        }
    }

    pub(in crate::cli) async fn correction_statistics(
        &self,
        request: v1::GetCorrectionStatisticsRequest,
    ) -> anyhow::Result<v1::CorrectionStatistics> {
        self.unpack(self.reports().get_correction_statistics(self.signed(request)).await)
    }

    pub(in crate::cli) async fn list_corrections(
        &self,
        request: v1::ListCorrectionsRequest,
    ) -> anyhow::Result<v1::ListCorrectionsResponse> {
        self.unpack(self.reports().list_corrections(self.signed(request)).await)
    }

    pub(in crate::cli) async fn players_by_risk(
        &self,
        request: v1::ListPlayersByRiskRequest,
    ) -> anyhow::Result<v1::ListPlayersByRiskResponse> {
        self.unpack(self.reports().list_players_by_risk(self.signed(request)).await)
    }

    pub(in crate::cli) async fn agreement(
        &self,
        request: v1::GetAgreementRequest,
    ) -> anyhow::Result<v1::AgreementStatistics> {
        self.unpack(self.checks().get_agreement(self.signed(request)).await)
    }

    pub(in crate::cli) async fn faults(
        &self,
        request: v1::ListFaultsRequest,
    ) -> anyhow::Result<v1::ListFaultsResponse> {
        self.unpack(self.checks().list_faults(self.signed(request)).await)
    }

    pub(in crate::cli) async fn decide_fault(
        &self,
        request: v1::DecideFaultRequest,
    ) -> anyhow::Result<v1::Fault> {
        self.unpack(self.checks().decide_fault(self.signed(request)).await)
    }

    pub(in crate::cli) async fn review_faults(&self) -> anyhow::Result<()> {
        let request = self.signed(v1::ReviewFaultsRequest {});
        self.unpack(self.checks().review_faults(request).await).map(drop)
    }

    fn reports(&self) -> ReportServiceClient<Channel> {
        ReportServiceClient::new(self.channel.clone())
    }

    fn checks(&self) -> SelfCheckServiceClient<Channel> {
        SelfCheckServiceClient::new(self.channel.clone())
    }
}
