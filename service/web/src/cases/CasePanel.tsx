import { Code, ConnectError } from "@connectrpc/connect";
import { useRef, useState } from "preact/hooks";
import { api } from "../api";
import { dateTime, plural, visible } from "../format";
import { type Case, CaseState, type CaseStep } from "../gen/surefoot/v1/cases_pb";
import { useAction } from "../ui/action";
import { Badge, Card } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Loaded, Problem } from "../ui/states";
import { Name } from "../ui/text";
import { CaseBadge, wordingOf } from "./states";

const MAX_REASON_BYTES = 2000;

interface CasePanelProps {
  player: string;
  /** Called after a step is taken. */
  onChange?: () => void;
}

/** A player's case: its log, and the form that takes it a step on. */
export function CasePanel({ player, onChange }: CasePanelProps) {
  const query = useQuery(
    (options) =>
      api.cases.getCase({ player }, options).catch((error: unknown) => {
        if (ConnectError.from(error).code === Code.NotFound) return { case: undefined, steps: [] };
        throw error;
      }),
    [player],
  );
  const changed = () => {
    query.reload();
    onChange?.();
  };
  const shown = query.data?.case;
  return (
    <Card title="Case" actions={<span role="status">{shown && <Standing current={shown} />}</span>}>
      <Loaded query={query}>
        {({ case: current, steps }) =>
          current ? (
            <>
              <CaseLog steps={steps} />
              <DecisionForm current={current} onChange={changed} />
            </>
          ) : (
            <p class="muted">There is no case. One opens with the first incident that stands.</p>
          )
        }
      </Loaded>
    </Card>
  );
}

/** A new case whose incidents are all held back waits for nobody. */
function Standing({ current: { state, incidents } }: { current: Case }) {
  if (state === CaseState.NEW && incidents === 0n) {
    return <Badge tone="neutral">Not in the queue</Badge>;
  }
  return <CaseBadge state={state} />;
}

function CaseLog({ steps }: { steps: CaseStep[] }) {
  return (
    <ol class="case-log" aria-label="Case log">
      {steps.map((step) => (
        <li key={step.number} class={wordingOf(step.state).tone}>
          <strong>{wordingOf(step.state).name}</strong>
          <p class="muted small">
            <Name text={step.author || "Surefoot"} /> · {dateTime(step.time)}
            {step.incidents > 0n && ` · ${plural(step.incidents, "incident")}`}
          </p>
          <p class="reason">{visible(step.reason)}</p>
        </li>
      ))}
    </ol>
  );
}

function DecisionForm({ current, onChange }: { current: Case; onChange: () => void }) {
  const [reason, setReason] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const action = useAction();

  async function advance(state: CaseState) {
    field.current?.focus();
    if (!reason.trim()) throw new Error("give a reason. It goes in the log");
    if (new TextEncoder().encode(reason).length > MAX_REASON_BYTES) {
      throw new Error(`a reason may have ${plural(MAX_REASON_BYTES, "byte")} at most`);
    }
    const { player, lastStep, incidents } = current;
    try {
      await api.cases.advanceCase({ player, state, reason: reason.trim(), lastStep, incidents });
      setReason("");
    } catch (error) {
      if (ConnectError.from(error).code !== Code.Aborted) throw error;
      throw new Error("the case changed while you were looking. Look for a new step or incident", {
        cause: error,
      });
    } finally {
      onChange();
    }
  }

  return (
    <div class="stack no-print">
      {current.nextStates.length === 0 ? (
        <p class="muted small">This case is closed. A new incident would open it again.</p>
      ) : (
        <>
          <label class="field">
            Reason
            <textarea
              ref={field}
              rows={3}
              placeholder="It goes in the log under your name, and cannot be changed."
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
          </label>
          <div class="row">
            {current.nextStates.map((state) => (
              <button
                key={state}
                class={current.nextStates.length === 1 ? "primary" : wordingOf(state).tone}
                aria-disabled={action.busy}
                onClick={() => action.run(() => advance(state))}
              >
                {wordingOf(state).action}
              </button>
            ))}
          </div>
        </>
      )}
      {action.problem && <Problem>{action.problem}</Problem>}
    </div>
  );
}
