import { count, label, percent } from "../format";
import type { VerdictCounts } from "../gen/surefoot/v1/common_pb";
import type { UnverifiedCount } from "../gen/surefoot/v1/reports_pb";
import { Bar, Swatch } from "../ui/Bar";
import type { Column } from "../ui/Table";

/** Each is also the name of its colour. */
export const VERDICTS = ["clean", "desync", "violation", "unverified"] as const;

const MEANINGS = {
  clean: "The replay agrees",
  desync: "Honest play explains it",
  violation: "No legal input could do it",
  unverified: "Context is missing",
};

type Counts = VerdictCounts | undefined;

export function totalOf(counts: Counts): number {
  return VERDICTS.reduce((sum, verdict) => sum + Number(counts?.[verdict] ?? 0), 0);
}

/** NaN if there were no moves. */
export function verifiedShare(counts: Counts): number {
  return 1 - Number(counts?.unverified ?? 0) / totalOf(counts);
}

function VerdictBar({ counts }: { counts: Counts }) {
  const segments = VERDICTS.map((colour) => ({ colour, value: Number(counts?.[colour] ?? 0) }));
  return <Bar segments={segments} max={totalOf(counts)} />;
}

export function verdictColumn<Row extends { verdicts?: VerdictCounts }>(): Column<Row> {
  return {
    title: "Verdicts",
    kind: "half",
    cell: ({ verdicts }) => {
      const text = VERDICTS.map((it) => `${count(verdicts?.[it] ?? 0)} ${it}`).join(", ");
      return (
        <span role="img" aria-label={text} title={text}>
          <VerdictBar counts={verdicts} />
        </span>
      );
    },
  };
}

interface SharesProps {
  counts: Counts;
  unverified?: UnverifiedCount[];
}

export function VerdictShares({ counts, unverified = [] }: SharesProps) {
  const total = totalOf(counts);
  return (
    <div class="stack">
      <VerdictBar counts={counts} />
      <dl class="shares">
        {VERDICTS.map((verdict) => (
          <div key={verdict}>
            <dt>
              <Swatch colour={verdict} />
              {label(verdict)}
              <span class="muted small">{MEANINGS[verdict]}</span>
            </dt>
            <dd>
              <strong>{percent(Number(counts?.[verdict] ?? 0) / total)}</strong>
              <span class="muted small">{count(counts?.[verdict] ?? 0)}</span>
            </dd>
          </div>
        ))}
      </dl>
      {unverified.length > 0 && (
        <p class="muted small">
          Unverified because of:{" "}
          {unverified
            .map((it) => `${it.reason.replaceAll("_", " ")} (${count(it.moves)})`)
            .join(", ")}
          .
        </p>
      )}
    </div>
  );
}
