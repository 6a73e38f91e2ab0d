import { CaseState } from "../gen/surefoot/v1/cases_pb";
import { Badge, type Tone } from "../ui/layout";

interface Wording {
  name: string;
  /** On the button that leads to the state. */
  action: string;
  tone: Tone;
}

const WORDING: Partial<Record<CaseState, Wording>> = {
  [CaseState.NEW]: { name: "New", action: "Reopen", tone: "info" },
  [CaseState.IN_REVIEW]: { name: "In review", action: "Start review", tone: "warn" },
  [CaseState.CONFIRMED]: { name: "Confirmed", action: "Confirm", tone: "bad" },
  [CaseState.DISMISSED]: { name: "Dismissed", action: "Dismiss", tone: "good" },
  [CaseState.GAME_BUG]: { name: "Game bug", action: "Game bug", tone: "neutral" },
  [CaseState.APPEALED]: { name: "Appealed", action: "Record an appeal", tone: "warn" },
  [CaseState.UPHELD]: { name: "Upheld", action: "Uphold", tone: "bad" },
  [CaseState.OVERTURNED]: { name: "Overturned", action: "Overturn", tone: "good" },
};

export function wordingOf(state: CaseState): Wording {
  return WORDING[state] ?? { name: `State ${state}`, action: `State ${state}`, tone: "neutral" };
}

export function CaseBadge({ state }: { state: CaseState }) {
  const { name, tone } = wordingOf(state);
  return <Badge tone={tone}>{name}</Badge>;
}
