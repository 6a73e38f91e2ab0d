import type { Clock } from "./clock";
import type { Story } from "./story";
import { useClock } from "./useClock";
import { moment } from "./words";

const RATES = [0.1, 0.25, 0.5, 1, 2];
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
};
/** In moves. */
const SLIDER_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowDown: -1,
  ArrowRight: 1,
  ArrowUp: 1,
  PageDown: -30,
  PageUp: 30,
  Home: -Infinity,
  End: Infinity,
};

/** Play, step, scrub and speed. */
export function Transport({ story, clock }: { story: Story; clock: Clock }) {
  const playing = useClock(clock, "playing");
  const rate = useClock(clock, "rate");
  const button = (title: string, icon: keyof typeof ICONS, act: () => void) => (
    <button
      type="button"
      class={icon === "play" || icon === "pause" ? "transport-icon primary" : "transport-icon"}
      aria-label={title}
      title={title}
      onClick={act}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
  return (
    <div class="transport" role="group" aria-label="Playback">
      {button(playing ? "Pause" : "Play", playing ? "pause" : "play", () => clock.toggle())}
      {button("Previous move", "back", () => clock.step(-1))}
      {button("Next move", "forward", () => clock.step(1))}
      <Slider clock={clock} moves={story.times.length} />
      <select
        aria-label="Playback speed"
        value={rate}
        onChange={(event) => clock.setRate(Number(event.currentTarget.value))}
      >
        {RATES.map((choice) => (
          <option key={choice} value={choice}>
            {choice}×
          </option>
        ))}
      </select>
      <button type="button" onClick={() => clock.select(story.firstViolation)}>
        First violation
      </button>
    </div>
  );
}

function Slider({ clock, moves }: { clock: Clock; moves: number }) {
  const time = useClock(clock, "time");
  const index = useClock(clock, "index");
  return (
    <>
      <input
        type="range"
        aria-label="Time"
        aria-valuetext={`${moment(time)}, move ${index + 1} of ${moves}`}
        min={clock.start}
        max={clock.end}
        step="any"
        value={time}
        onInput={(event) => clock.seek(event.currentTarget.valueAsNumber)}
        onKeyDown={(event) => {
          const step = SLIDER_STEPS[event.key];
          if (step === undefined || event.altKey) return;
          event.preventDefault();
          clock.step(step);
        }}
      />
      <span class="transport-time">{moment(time)}</span>
    </>
  );
}
