import { api } from "../api";
import type { Incident } from "../gen/surefoot/v1/common_pb";
import { useAction } from "../ui/action";
import { download } from "../ui/download";
import { Card } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Loaded, Problem } from "../ui/states";

/** The name is pasted into a shell, so it has nothing that a shell or a command would act on. */
function fileName({ matchId, player, number }: Incident): string {
  const plain = (id: string) => id.replace(/[^\w.-]+/g, "_").slice(0, 60);
  return `incident-${plain(player)}-${plain(matchId)}-${number}.sfevidence`;
}

export function Bundle({ incident }: { incident: Incident }) {
  const key = useQuery((options) => api.evidence.getSigningKey({}, options), []);
  const action = useAction();
  const { matchId, player, number } = incident;
  const name = fileName(incident);
  return (
    <Card
      title="Evidence bundle"
      hint="One signed file, from which anyone can judge this incident again with no service or database."
    >
      <div class="stack">
        <button
          aria-disabled={action.busy}
          onClick={() =>
            action.run(() => download(api.evidence.exportBundle({ matchId, player, number }), name))
          }
        >
          {action.busy ? "Exporting…" : "Export the bundle"}
        </button>
        {action.problem && <Problem>{action.problem}</Problem>}
        <Loaded query={key}>
          {({ publicKey }) => (
            <code class="bundle-command">
              surefoot verify {name} --key {publicKey}
            </code>
          )}
        </Loaded>
      </div>
    </Card>
  );
}
