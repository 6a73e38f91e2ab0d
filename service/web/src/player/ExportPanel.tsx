import { useState } from "preact/hooks";
import { api } from "../api";
import { AuditEdition, AuditFormat } from "../gen/surefoot/v1/audit_pb";
import { useAction } from "../ui/action";
import { download } from "../ui/download";
import { Card } from "../ui/layout";
import type { ChosenPeriod } from "../ui/period";
import { Problem } from "../ui/states";

const EDITIONS = [
  {
    edition: AuditEdition.REVIEWER,
    name: "For a reviewer",
    hint: "Everything, with limits, peers and the case's log.",
  },
  {
    edition: AuditEdition.PLAYER,
    name: "For the player",
    hint: "Without thresholds or other people.",
  },
] as const;

const FORMATS = [
  { format: AuditFormat.HTML, name: "HTML" },
  { format: AuditFormat.TEXT, name: "Text" },
  { format: AuditFormat.CSV, name: "CSV" },
  { format: AuditFormat.JSON, name: "JSON" },
];

export function ExportPanel({
  player,
  period,
}: {
  player: string;
  period: ChosenPeriod["period"];
}) {
  const [chosen, setChosen] = useState<(typeof EDITIONS)[number]>(EDITIONS[0]);
  const action = useAction();
  const save = (format: AuditFormat) =>
    download(
      api.audit.exportAudit({ subject: { player, period }, format, edition: chosen.edition }),
      "report",
    );
  return (
    <div class="no-print">
      <Card
        title="Audit report"
        hint="For the period chosen above. The HTML file is made to print."
      >
        <div class="stack">
          <div class="segments even" role="group" aria-label="Edition">
            {EDITIONS.map((it) => (
              <button key={it.name} aria-pressed={it === chosen} onClick={() => setChosen(it)}>
                {it.name}
              </button>
            ))}
          </div>
          <p class="muted small">{chosen.hint}</p>
          <div class="row even">
            {FORMATS.map(({ format, name }) => (
              <button
                key={name}
                aria-label={`Download as ${name}`}
                aria-disabled={action.busy}
                onClick={() => action.run(() => save(format))}
              >
                {name}
              </button>
            ))}
          </div>
          {action.problem && <Problem>{action.problem}</Problem>}
        </div>
      </Card>
    </div>
  );
}
