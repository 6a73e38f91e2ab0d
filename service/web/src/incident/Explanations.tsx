import { label, visible } from "../format";
import { Bearing, type Explanation } from "../gen/surefoot/v1/evidence_pb";
import { Badge, Card, type Tone } from "../ui/layout";

const TITLES: Record<string, string> = {
  loss: "Lost moves",
  hitch: "A hitch",
  launch: "A launch or push",
  buff: "A buff",
  base: "A moving base",
  stale_level: "A stale level",
  others_failing: "Others failing here",
};

const UNKNOWN = { text: "Unknown", tone: "info" } as const;
const MARKS: Partial<Record<Bearing, { text: string; tone: Tone }>> = {
  [Bearing.RULED_OUT]: { text: "Ruled out", tone: "neutral" },
  [Bearing.APPLIES]: { text: "Applies", tone: "warn" },
};

export function Explanations({ explanations }: { explanations: Explanation[] }) {
  const ruledOut = explanations.filter(({ bearing }) => bearing === Bearing.RULED_OUT).length;
  return (
    <Card title="Innocent explanations" hint={`${ruledOut} of ${explanations.length} ruled out`}>
      <ul class="explanations">
        {explanations.map(({ kind, bearing, summary }) => {
          const { text, tone } = MARKS[bearing] ?? UNKNOWN;
          return (
            <li key={kind}>
              <strong>{TITLES[kind] ?? label(kind)}</strong>
              <Badge tone={tone}>{text}</Badge>
              <p class="muted small">{visible(summary)}</p>
            </li>
          );
        })}
      </ul>
    </Card>
  );
}
