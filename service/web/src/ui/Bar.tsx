export interface Segment {
  value: number;
  /** A token of styles/tokens.css. */
  colour: string;
}

/** A bar that is full at `max`. It is decoration, so the figure must be given beside it. */
export function Bar({ segments, max }: { segments: Segment[]; max: number }) {
  return (
    <span class="bar" aria-hidden="true">
      {segments
        .filter(({ value }) => value > 0)
        .map(({ value, colour }) => (
          <span
            key={colour}
            style={{ width: `${(100 * value) / max}%`, background: `var(--${colour})` }}
          />
        ))}
    </span>
  );
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: `var(--${colour})` }} />;
}
