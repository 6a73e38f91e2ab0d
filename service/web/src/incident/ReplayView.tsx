import { useEffect, useRef, useState } from "preact/hooks";
import { Pins } from "../scene/Pins";
import type { View } from "../scene/rig";
import { isPlace } from "../scene/space";
import type { Stage } from "../scene/stage";
import { ViewButtons, Viewport } from "../scene/Viewport";
import type { Clock } from "./clock";
import { ReplayScene } from "./replayScene";
import { PATH_TITLES, type PathName, PATHS, type Story } from "./story";
import { Transport } from "./Transport";

const MEANINGS: Record<PathName, string> = {
  claimed: "Where the client said that it was",
  server: "Where the game server had the pawn",
  reference: "Where the same inputs lead in Surefoot's simulation",
  seen: "A model of how another player's client draws the pawn. It is not a recording.",
};

/** The 3D picture, with its legend and playback controls. */
export function ReplayView({
  story,
  clock,
  pending,
}: {
  story: Story;
  clock: Clock;
  pending: boolean;
}) {
  const [stage, setStage] = useState<Stage>();
  const [scene, setScene] = useState<ReplayScene>();
  const [camera, setCamera] = useState<{ view: View; extent: "incident" | "whole" }>({
    view: "orbit",
    extent: "incident",
  });
  const [shown, setShown] = useState<ReadonlySet<PathName>>(
    new Set(["claimed", "server", "reference"] as const),
  );
  const framedFor = useRef<typeof camera | undefined>(undefined);

  useEffect(() => {
    if (!stage) return;
    const built = new ReplayScene(stage, story, clock);
    setScene(built);
    return () => built.dispose();
  }, [stage, story, clock]);
  useEffect(() => scene?.showPaths(shown), [scene, shown]);
  useEffect(() => {
    // A replay that grows leaves the camera where the viewer put it.
    if (!scene || framedFor.current === camera) return;
    framedFor.current = camera;
    scene.frame(camera.view, camera.extent);
  }, [scene, camera]);

  const press = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const takesSpace =
      event.target instanceof HTMLElement &&
      event.target.matches("button, select, [type=checkbox]");
    if (event.key === " " && !takesSpace) clock.toggle();
    else if (event.key === ",") clock.step(-1);
    else if (event.key === ".") clock.step(1);
    else return;
    event.preventDefault();
  };
  const notes = caveats(story, shown);
  if (pending) notes.push("More of this replay may yet be stored, and will appear by itself.");

  return (
    <section class="replay" aria-label="Replay" onKeyDown={press}>
      <Viewport
        label="The replay in 3D"
        keys="Space plays · , and . step"
        fallback="The charts and moves below still work."
        onStage={setStage}
      >
        {stage && scene && <Pins stage={stage} pins={scene.pins} />}
        <Legend story={story} shown={shown} onShown={setShown} />
        <ViewButtons view={camera.view} onView={(view) => setCamera({ view, extent: "incident" })}>
          <button
            type="button"
            aria-pressed={camera.extent === "whole"}
            onClick={() =>
              setCamera({ ...camera, extent: camera.extent === "whole" ? "incident" : "whole" })
            }
          >
            Whole path
          </button>
        </ViewButtons>
      </Viewport>
      <Transport story={story} clock={clock} />
      {notes.length > 0 && <p class="replay-notes muted small">{notes.join(" ")}</p>}
    </section>
  );
}

function Legend({
  story,
  shown,
  onShown,
}: {
  story: Story;
  shown: ReadonlySet<PathName>;
  onShown: (shown: Set<PathName>) => void;
}) {
  return (
    <div class="scene-panel replay-legend" role="group" aria-label="Paths">
      {PATHS.map((name) => {
        const exists = story.tracks[name].samples.length > 0;
        return (
          <label key={name} title={MEANINGS[name]}>
            <input
              type="checkbox"
              checked={exists && shown.has(name)}
              disabled={!exists}
              onChange={() =>
                onShown(new Set(PATHS.filter((other) => shown.has(other) !== (other === name))))
              }
            />
            <i class="path-swatch" data-kind={name} />
            {name === "seen" ? "What others saw (a model)" : PATH_TITLES[name]}
          </label>
        );
      })}
      <span>
        <i class="path-swatch" data-kind="violation" />
        Violation
      </span>
    </div>
  );
}

/** What the picture leaves out, or might be mistaken for. */
function caveats({ replay, tracks }: Story, shown: ReadonlySet<PathName>): string[] {
  const undrawable = replay.frames.some(({ move }) => move?.location && !isPlace(move.location));
  return [
    !replay.collision && "The match had no level, so there is only a grid of metres.",
    replay.collision?.simplified && "Some of the level's detail is left out of the picture.",
    tracks.server.samples.length === 0 &&
      "The game server reported no outcomes, so its path is unknown.",
    undrawable &&
      "Claims that are no place in any world are not drawn; they are among the raw moves.",
    shown.has("seen") &&
      "What others saw is a model of how another player's client draws the pawn, and not a recording.",
  ].filter((note) => typeof note === "string");
}
