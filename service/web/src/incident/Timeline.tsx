import { useMemo, useRef } from "preact/hooks";
import { visible } from "../format";
import type { ServerAction } from "../gen/surefoot/v1/evidence_pb";
import { Chart } from "./Chart";
import type { Clock } from "./clock";
import { type Lane, lanes } from "./lanes";
import { graphs } from "./graphs";
import type { Story } from "./story";
import "./timeline.css";
import { useClock } from "./useClock";
import { moment, spaced } from "./words";

type Span = [number, number];

/** A run is named only if each letter gets this share of the lane. */
const LETTER_SHARE = 0.011;
const TICK_STEPS = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60];

function share(time: number, [start, end]: Span): number {
  return Math.max(0, Math.min((time - start) / (end - start), 1));
}

function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(3)}%`;
}

/** Charts and lanes on one time axis. Pressing anywhere on them moves the cursor. */
export function Timeline({ story, clock }: { story: Story; clock: Clock }) {
  const { times, replay } = story;
  const span = useMemo(
    (): Span => [times[0] ?? 0, Math.max(times.at(-1) ?? 0, (times[0] ?? 0) + 0.01)],
    [times],
  );
  const charts = useMemo(() => graphs(story), [story]);
  const strips = useMemo(() => lanes(replay.frames), [replay]);
  const overlay = useRef<HTMLDivElement>(null);
  const scrub = (event: PointerEvent) => {
    if (!overlay.current?.hasPointerCapture(event.pointerId)) return;
    const { left, width } = overlay.current.getBoundingClientRect();
    clock.seek(span[0] + ((event.clientX - left) / width) * (span[1] - span[0]));
  };
  const [begin, end] = [share(replay.beginTime, span), share(replay.endTime, span)];

  return (
    <section aria-label="Timeline">
      <div class="timeline">
        <div class="timeline-underlay">
          {" "}
          <div
            class="timeline-incident"
            style={{ left: percent(begin), width: percent(end - begin) }}
          />
        </div>
        <Ruler span={span} />
        {charts.map((graph) => (
          <Chart key={graph.title} graph={graph} times={times} span={span} clock={clock} />
        ))}
        {strips.map((lane) => (
          <Strip key={lane.title} lane={lane} span={span} clock={clock} />
        ))}
        <div class="timeline-row">
          <h3 class="timeline-head">Server events</h3>
          <div class="timeline-lane" aria-hidden={replay.events.length > 0}>
            {replay.events.length === 0 && <span class="timeline-label">none</span>}
            {replay.events.map(({ time }, index) => (
              <i key={index} class="timeline-event" style={{ left: percent(share(time, span)) }} />
            ))}
          </div>
        </div>
        <div
          ref={overlay}
          class="timeline-overlay"
          onPointerDown={(event) => {
            if (event.button === 0) event.currentTarget.setPointerCapture(event.pointerId);
            scrub(event);
          }}
          onPointerMove={scrub}
        >
          <Cursor span={span} clock={clock} />
        </div>
      </div>
      {replay.events.length > 0 && <Events events={replay.events} clock={clock} />}
    </section>
  );
}

function Cursor({ span, clock }: { span: Span; clock: Clock }) {
  return (
    <div class="timeline-cursor" style={{ left: percent(share(useClock(clock, "time"), span)) }} />
  );
}

function Ruler({ span }: { span: Span }) {
  const rough = (span[1] - span[0]) / 11;
  const step = TICK_STEPS.find((seconds) => seconds >= rough) ?? Math.ceil(rough);
  const first = Math.ceil(span[0] / step);
  const ticks = Array.from(
    { length: Math.floor(span[1] / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
  return (
    <div class="timeline-row" aria-hidden="true">
      <span class="timeline-head muted small">0 is the first violation</span>
      <div class="timeline-ruler">
        {ticks.map((tick) => (
          <span key={tick} style={{ left: percent(share(tick, span)) }}>
            {moment(tick, Math.max(0, Math.ceil(-Math.log10(step))))}
          </span>
        ))}
      </div>
    </div>
  );
}

function Strip({ lane, span, clock }: { lane: Lane; span: Span; clock: Clock }) {
  const runs = lane.runs.map((run) => ({
    ...run,
    left: share(run.from, span),
    width: share(run.to, span) - share(run.from, span),
  }));
  // One path a colour, however many runs there are. Violations go last, so that nothing covers a brief one.
  const tones = [...new Set(runs.map((run) => run.tone))].sort(
    (a, b) => Number(a === "violation") - Number(b === "violation"),
  );
  const outline = (tone: string) =>
    runs
      .filter((run) => run.tone === tone)
      .map(({ left, width }) => `M${left.toFixed(5)} 0v1h${Math.max(width, 0.002).toFixed(5)}v-1z`)
      .join("");
  return (
    <div class="timeline-row" role="group" aria-label={lane.title}>
      <div class="timeline-head timeline-lane-head">
        <h3>{lane.title}</h3>
        <Present lane={lane} clock={clock} />
      </div>
      <div class="timeline-lane" aria-hidden="true">
        <svg viewBox="0 0 1 1" preserveAspectRatio="none">
          {tones.map((tone) => (
            <path key={tone} data-tone={tone} d={outline(tone)} />
          ))}
        </svg>
        {runs
          .filter(
            ({ width, text, tone }) => tone !== "flag" && width > (text.length + 1) * LETTER_SHARE,
          )
          .map(({ left, width, text, tone }) => (
            <span
              key={left}
              class="timeline-label"
              data-tone={tone}
              style={{ left: percent(left), maxWidth: percent(width) }}
            >
              {text}
            </span>
          ))}
      </div>
    </div>
  );
}

function Present({ lane, clock }: { lane: Lane; clock: Clock }) {
  const text = lane.texts[useClock(clock, "index")];
  return <span title={text}>{text}</span>;
}

function Events({ events, clock }: { events: ServerAction[]; clock: Clock }) {
  return (
    <ol class="timeline-events" aria-label="Server events">
      {events.map(({ time, kind, summary }, index) => (
        <li key={index}>
          <button type="button" onClick={() => clock.seek(time)}>
            <b>{moment(time)}</b> <bdi>{visible(summary || spaced(kind))}</bdi>
          </button>
        </li>
      ))}
    </ol>
  );
}
