import { Code, ConnectError, createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";
import { AuditService } from "./gen/surefoot/v1/audit_pb";
import { CaseService } from "./gen/surefoot/v1/cases_pb";
import { EvidenceService } from "./gen/surefoot/v1/evidence_pb";
import { OverviewService } from "./gen/surefoot/v1/overview_pb";
import { ReportService } from "./gen/surefoot/v1/reports_pb";
import { SelfCheckService } from "./gen/surefoot/v1/self_checks_pb";
import { reject, session } from "./session";

const authorize: Interceptor = (next) => async (request) => {
  const { token } = session.value;
  request.header.set("authorization", `Bearer ${token}`);
  try {
    return await next(request);
  } catch (error) {
    if (ConnectError.from(error).code === Code.Unauthenticated) {
      reject(token, "The service does not accept this token. It is mistyped, or was revoked.");
    }
    throw error;
  }
};

const transport = createGrpcWebTransport({
  baseUrl: new URL(".", location.href).href,
  interceptors: [authorize],
});

export const api = {
  audit: createClient(AuditService, transport),
  cases: createClient(CaseService, transport),
  evidence: createClient(EvidenceService, transport),
  overview: createClient(OverviewService, transport),
  reports: createClient(ReportService, transport),
  selfChecks: createClient(SelfCheckService, transport),
};

/** What went wrong, as a sentence for the user. */
export function explain(failure: unknown): string {
  const error = ConnectError.from(failure);
  if (error.cause instanceof TypeError || /^HTTP 50[234]$/.test(error.rawMessage)) {
    return "The service cannot be reached.";
  }
  const message = error.rawMessage || `the service answered ${Code[error.code]}`;
  return message.charAt(0).toUpperCase() + message.slice(1) + (message.endsWith(".") ? "" : ".");
}
