import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useTheme } from "../theme";
import { Compass } from "./Compass";
import type { View } from "./rig";
import "./scene.css";
import { Stage } from "./stage";

interface Props {
  /** What the picture shows, for those who cannot see it. */
  label: string;
  /** Keys that the caller adds to the camera's. */
  keys?: string;
  /** What to use instead, if the browser cannot draw it. */
  fallback: string;
  onStage: (stage: Stage) => void;
  /** Laid over the picture. */
  children?: ComponentChildren;
}

/** A 3D view that is steered by pointer or keyboard. */
export function Viewport({ label, keys = "", fallback, onStage, children }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage | "unsupported">();
  const help = useId();
  useLayoutEffect(() => {
    const opened = canvas.current && Stage.open(canvas.current);
    setStage(opened ?? "unsupported");
    if (!opened) return;
    onStage(opened);
    return () => opened.dispose();
  }, [onStage]);
  const theme = useTheme();
  useLayoutEffect(() => {
    if (stage instanceof Stage) stage.takeThemeColours();
  }, [stage, theme]);

  if (stage === "unsupported") {
    return (
      <p class="scene-unsupported" role="status">
        This browser has no WebGL 2, so it cannot draw the 3D view. {fallback}
      </p>
    );
  }
  return (
    <div
      class="scene-viewport"
      onWheelCapture={(event) => {
        // Until the picture is chosen, the wheel scrolls the page past it.
        if (document.activeElement !== canvas.current && !event.ctrlKey) event.stopPropagation();
      }}
    >
      <canvas
        ref={canvas}
        tabIndex={0}
        role="application"
        aria-label={label}
        aria-describedby={help}
        onPointerDown={(event) => {
          event.currentTarget.focus({ preventScroll: true });
        }}
        onKeyDown={(event) => {
          if (!event.ctrlKey && !event.metaKey && !event.altKey && stage?.rig.press(event))
            event.preventDefault();
        }}
      />
      {stage && children}
      {stage && <Compass stage={stage} />}
      <p id={help} class="scene-help">
        Drag or arrows move the camera · Shift pans · wheel or + − zoom{keys && ` · ${keys}`}
      </p>
    </div>
  );
}

const VIEWS: [View, string][] = [
  ["orbit", "3D"],
  ["top", "Top-down"],
];

/** Pressing the present view again puts the camera back. */
export function ViewButtons({
  view,
  onView,
  children,
}: {
  view: View;
  onView: (view: View) => void;
  children?: ComponentChildren;
}) {
  return (
    <div class="segments scene-views" role="group" aria-label="View">
      {VIEWS.map(([choice, title]) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === view}
          onClick={() => onView(choice)}
        >
          {title}
        </button>
      ))}
      {children}
    </div>
  );
}
