import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { visible } from "../format";
import type { Frame } from "../gen/surefoot/v1/evidence_pb";
import { type CustomData, MoveKind } from "../gen/surefoot/v1/moves_pb";
import type { Point } from "../scene/space";
import type { Clock } from "./clock";
import "./moves.css";
import { useClock } from "./useClock";
import { fixed, flagNames, modeName, moment, spaced, triple, verdictName } from "./words";

/** In CSS pixels, as in the style sheet. Only the rows in sight exist, so that thousands stay quick. */
const ROW_HEIGHT = 26;
const ROWS_IN_SIGHT = 11;
const SPARE_ROWS = 8;
const KEY_STEPS: Record<string, number> = {
  ArrowUp: -1,
  ArrowDown: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};
const KINDS: Partial<Record<MoveKind, string>> = {
  [MoveKind.PENDING]: "pending",
  [MoveKind.OLD]: "old",
};

const vector = (point: Point | undefined, digits: number) => (point ? triple(point, digits) : "");
const custom = ({ name, value }: CustomData) =>
  `${visible(name)} = ${value.case === "vector" ? `(${triple(value.value, 3)})` : fixed(value.value ?? 0, 3)}`;

const COLUMNS: [string, (frame: Frame) => string][] = [
  ["Time", ({ time }) => moment(time, 3)],
  ["Verdict", ({ verdict, label }) => verdictName(verdict) + (label && `: ${spaced(label)}`)],
  ["Timestamp", ({ move }) => fixed(move?.timestamp ?? 0, 4)],
  ["Kind", ({ move }) => (move && KINDS[move.kind]) ?? "new"],
  ["Claimed location, cm", ({ move }) => vector(move?.location, 1)],
  [
    "Mode",
    ({ move }) => (move?.claimedMode.case === "packedMode" ? modeName(move.claimedMode.value) : ""),
  ],
  ["Flags", ({ move }) => flagNames(move?.flags ?? 0)],
  ["Acceleration, cm/s²", ({ move }) => vector(move?.acceleration, 0)],
  [
    "Yaw, pitch",
    ({ move }) =>
      move?.controlRotation
        ? `${fixed(move.controlRotation.yaw, 1)}, ${fixed(move.controlRotation.pitch, 1)}`
        : "",
  ],
  ["Base", ({ move }) => (move?.base ? `${move.base.component}:${move.base.bone}` : "")],
  ["Server Δt", ({ move }) => (move && move.deltaTime !== 0 ? fixed(move.deltaTime, 4) : "")],
  ["Received", ({ serverTime }) => (serverTime === 0 ? "" : fixed(serverTime, 3))],
  ["Server location, cm", ({ move }) => vector(move?.outcome?.location, 1)],
  ["Server mode", ({ move }) => (move?.outcome ? modeName(move.outcome.packedMode) : "")],
  ["Corrected", ({ move }) => (move?.outcome?.corrected ? "yes" : "")],
  ["Adopted", ({ move }) => (move?.outcome?.adopted ? "yes" : "")],
  ["Custom data", ({ move }) => move?.custom.map(custom).join("; ") ?? ""],
];

export function RawMoves({ frames, clock }: { frames: Frame[]; clock: Clock }) {
  const index = useClock(clock, "index");
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  // Widths come from every row, so that columns hold still while rows come and go.
  const columns = useMemo(
    () =>
      COLUMNS.map(([title, read]) => ({
        title,
        read,
        letters: frames.reduce((most, frame) => Math.max(most, read(frame).length), 0),
      })).filter(({ letters }) => letters > 0),
    [frames],
  );
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const row = index - element.scrollTop / ROW_HEIGHT;
    if (row < 0 || row > ROWS_IN_SIGHT - 2)
      element.scrollTop = (index - Math.floor(ROWS_IN_SIGHT / 2) + 1) * ROW_HEIGHT;
    setTopRow(Math.floor(element.scrollTop / ROW_HEIGHT));
  }, [index]);

  const first = Math.max(0, topRow - SPARE_ROWS);
  const shown = frames.slice(first, topRow + ROWS_IN_SIGHT + SPARE_ROWS);
  const gap = (rows: number) => (
    <tr aria-hidden="true" style={{ height: `${rows * ROW_HEIGHT}px` }} />
  );
  return (
    <div
      ref={scroller}
      class="moves"
      tabIndex={0}
      role="region"
      aria-label="Raw moves. The up and down arrows move the cursor."
      onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_HEIGHT))}
      onKeyDown={(event) => {
        const step = KEY_STEPS[event.key];
        if (step === undefined) return;
        event.preventDefault();
        clock.step(step);
      }}
    >
      <table aria-rowcount={frames.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ title, letters }) => (
              <th key={title} scope="col" style={{ minWidth: `${letters}ch` }}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {gap(first)}
          {shown.map((frame, offset) => (
            <tr
              key={first + offset}
              aria-rowindex={first + offset + 2}
              aria-current={first + offset === index}
              data-tone={verdictName(frame.verdict)}
              onClick={() => clock.select(first + offset)}
            >
              {columns.map(({ title, read }) => (
                <td key={title}>{read(frame)}</td>
              ))}
            </tr>
          ))}
          {gap(frames.length - first - shown.length)}
        </tbody>
      </table>
    </div>
  );
}
