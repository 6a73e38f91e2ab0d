import { api } from "../api";
import { percent, plural, visible } from "../format";
import type { GetOverviewResponse } from "../gen/surefoot/v1/overview_pb";
import { Badge, type Tone } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Loaded } from "../ui/states";
import { totalOf, verifiedShare } from "../verdicts/counts";

const DAY_MINUTES = 1440;

/** In ms. A day's figures cost more than an hour's, and change more slowly. */
const REFRESH = 15_000;

/** The answer always covers the last 24 hours, whatever period the rest of the screen shows. */
export function Trust() {
  const query = useQuery(
    (options) => api.overview.getOverview({ minutes: DAY_MINUTES }, options),
    [],
    { refresh: () => REFRESH },
  );
  return <Loaded query={query}>{(day) => <Answer day={day} />}</Loaded>;
}

function judge({ concerns, verdicts }: GetOverviewResponse): {
  tone: Tone;
  mark: string;
  answer: string;
} {
  if (concerns.some((concern) => concern.grave)) {
    return { tone: "bad", mark: "!", answer: "Not as they stand. Some incidents may be false." };
  }
  if (totalOf(verdicts) === 0) {
    return { tone: "neutral", mark: "–", answer: "There are none yet." };
  }
  return concerns.length > 0
    ? { tone: "warn", mark: "!", answer: "Yes, but some cheats may be missed." }
    : { tone: "good", mark: "✓", answer: "Yes. The self-checks found nothing amiss." };
}

function grounds({ verdicts, comparedMoves, disagreedMoves }: GetOverviewResponse): string {
  const moves = totalOf(verdicts);
  if (moves === 0) {
    return "No moves were judged in the last 24 hours. Figures appear about 10 s after a game server starts sending.";
  }
  const verified = `In the last 24 hours, ${percent(verifiedShare(verdicts))} of ${plural(moves, "move")} were verified.`;
  if (comparedMoves === 0n)
    return `${verified} The game servers sent no outcomes to check the reference against.`;
  const agreed = percent(1 - Number(disagreedMoves) / Number(comparedMoves));
  return `${verified} The game servers agreed with the reference on ${agreed} of ${plural(comparedMoves, "outcome")}.`;
}

/** The service puts commands between backticks. */
function withCommands(sentence: string) {
  return sentence
    .split(/`(surefoot [a-z -]+)`/)
    .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

function Answer({ day }: { day: GetOverviewResponse }) {
  const { tone, mark, answer } = judge(day);
  return (
    <section class={`trust ${tone}`} aria-labelledby="trust">
      <span class="trust-mark" aria-hidden="true">
        {mark}
      </span>
      <div>
        <h2 id="trust">Can I trust today's findings?</h2>
        <p class="trust-answer" role="status">
          {answer}
        </p>
        <p class="muted">{grounds(day)}</p>
        {day.concerns.length > 0 && (
          <ul>
            {day.concerns.map(({ grave, summary }, index) => (
              <li key={index}>
                <Badge tone={grave ? "bad" : "warn"}>{grave ? "May accuse" : "May miss"}</Badge>
                <span>{withCommands(visible(summary))}</span>
              </li>
            ))}
          </ul>
        )}
      </div>
    </section>
  );
}
