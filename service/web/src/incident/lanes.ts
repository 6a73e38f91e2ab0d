// The strips under the charts: what held from when to when.
import type { Frame } from "../gen/surefoot/v1/evidence_pb";
import { FLAG_BITS, flagName, modeName, spaced, verdictName } from "./words";

export interface Run {
  from: number;
  to: number;
  text: string;
  /** Sets its colour. */
  tone: string;
}

export interface Lane {
  title: string;
  runs: Run[];
  /** For each frame. */
  texts: string[];
}

type Reading = Pick<Run, "text" | "tone"> | undefined;

const PLAIN_MODES: Record<string, string> = {
  walking: "ground",
  "nav walking": "ground",
  falling: "air",
};

export function lanes(frames: Frame[]): Lane[] {
  const mode = (text: string | undefined): Reading =>
    text ? { text, tone: PLAIN_MODES[text] ?? "special" } : undefined;
  let claimed: string | undefined;
  const claimedMode = ({ move }: Frame) => {
    // Only the last move of a packet says what mode it ended in.
    if (move?.claimedMode.case === "packedMode") claimed = modeName(move.claimedMode.value);
    return mode(claimed);
  };
  const verdict = (frame: Frame): Reading => {
    const tone = verdictName(frame.verdict);
    return { tone, text: frame.label ? `${tone}: ${spaced(frame.label)}` : tone };
  };
  return [
    lane("Verdict", frames, verdict),
    lane("Claimed mode", frames, claimedMode),
    lane("Reference mode", frames, (frame) => mode(spaced(frame.referenceMode))),
    ...FLAG_BITS.map((bit) =>
      lane(`Flag ${flagName(bit)}`, frames, ({ move }) =>
        move && move.flags & bit ? { text: "set", tone: "flag" } : undefined,
      ),
    ),
  ].filter(({ runs }) => runs.length > 0);
}

/** A frame's reading holds until the next frame. */
function lane(title: string, frames: Frame[], read: (frame: Frame) => Reading): Lane {
  const readings = frames.map(read);
  const runs: Run[] = [];
  frames.forEach(({ time }, index) => {
    const [reading, last] = [readings[index], runs.at(-1)];
    const to = frames[index + 1]?.time ?? time;
    if (!reading) return;
    if (last && readings[index - 1]?.text === reading.text) last.to = to;
    else runs.push({ ...reading, from: time, to });
  });
  return { title, runs, texts: readings.map((reading) => reading?.text ?? "") };
}
