import { useCallback, useEffect, useMemo, useState } from "preact/hooks";
import { Box3, Raycaster, Vector2 } from "three";
import type {
  CorrectionCell,
  GetCorrectionMapResponse,
  GetLevelPreviewResponse,
} from "../gen/surefoot/v1/overview_pb";
import { count, plural, visible } from "../format";
import { useTheme } from "../theme";
import { heat, tileCentres, Tiles } from "./heat";
import { LevelView } from "./LevelView";
import { type Pin, Pins } from "./Pins";
import { WORLD_ORIGIN } from "./space";
import type { Stage } from "./stage";

interface Props {
  preview?: GetLevelPreviewResponse | undefined;
  map: GetCorrectionMapResponse;
  /** The episodes at the top of the scale, so that two maps can share one. By default, the busiest cell's. */
  max?: number | undefined;
}

export function HeatMap({ preview, map: { cells, cellSize }, max }: Props) {
  const [stage, setStage] = useState<Stage>();
  const [wanted, setWanted] = useState(0);
  const theme = useTheme();
  const chosen = Math.min(wanted, cells.length - 1);
  const top = Math.max(max ?? Number(cells[0]?.episodes ?? 0), 1);
  const origin = preview?.triangles?.origin ?? cells[0]?.centre ?? WORLD_ORIGIN;
  const centres = useMemo(() => tileCentres(cells, origin), [cells, origin]);
  const extent = useMemo(
    () =>
      preview || centres.length === 0
        ? undefined
        : new Box3().setFromPoints(centres).expandByScalar(cellSize),
    [preview, centres, cellSize],
  );

  useEffect(() => {
    if (!stage || cells.length === 0) return;
    const heats = cells.map((cell) => heat(Number(cell.episodes), top));
    const tiles = new Tiles(stage, centres, heats, cellSize);
    const point = ({ offsetX, offsetY, buttons }: PointerEvent) => {
      if (buttons !== 0) return;
      const caster = new Raycaster();
      caster.setFromCamera(
        new Vector2((2 * offsetX) / stage.size.x - 1, 1 - (2 * offsetY) / stage.size.y),
        stage.rig.camera,
      );
      const index = tiles.pick(caster.ray);
      if (index >= 0) setWanted(index);
    };
    const listening = new AbortController();
    stage.canvas.addEventListener("pointermove", point, listening);
    stage.canvas.addEventListener("pointerup", point, listening);
    stage.beforeDraw.add(tiles.fitToCamera);
    const remove = stage.show(tiles);
    return () => {
      listening.abort();
      stage.beforeDraw.delete(tiles.fitToCamera);
      remove();
    };
  }, [stage, cells, centres, cellSize, top, theme]);

  const pins = useCallback((): Pin[] => {
    const [cell, at] = [cells[chosen], centres[chosen]];
    return cell && at
      ? [{ kind: "cell", text: episodes(cell), at, radius: cellSize / 2, halfHeight: cellSize / 2 }]
      : [];
  }, [cells, centres, chosen, cellSize]);
  const stepButton = (title: string, index: number) => (
    <button
      type="button"
      aria-disabled={!centres[index]}
      onClick={() => {
        if (!centres[index]) return;
        setWanted(index);
        stage?.rig.keepInView(centres[index]);
      }}
    >
      {title}
    </button>
  );

  const cell = cells[chosen];
  return (
    <div class="scene-figure">
      <LevelView
        label="A map of where corrections began"
        fallback="The squares can still be stepped through below."
        triangles={preview?.triangles}
        origin={origin}
        extent={extent}
        openingView="top"
        stage={stage}
        onStage={setStage}
      >
        {stage && <Pins stage={stage} pins={pins} />}
      </LevelView>
      <div class="heat-footer">
        <Scale top={top} cellSize={cellSize} />
        <p class="heat-detail" aria-live="polite">
          {cell ? (
            <Detail cell={cell} rank={chosen + 1} of={cells.length} />
          ) : (
            "No corrections began on this level."
          )}
        </p>
        {cell && (
          <div class="row" role="group" aria-label="Step through the squares">
            {stepButton("Busier", chosen - 1)}
            {stepButton("Quieter", chosen + 1)}
          </div>
        )}
      </div>
    </div>
  );
}

function episodes(cell: CorrectionCell): string {
  return plural(cell.episodes, "episode");
}

function Detail({ cell, rank, of }: { cell: CorrectionCell; rank: number; of: number }) {
  const { x, y, z } = cell.centre ?? WORLD_ORIGIN;
  return (
    <>
      <span>
        <strong>{episodes(cell)}</strong> of {cell.meanSize.toFixed(1)} cm on average, most often{" "}
        {visible(cell.cause.replaceAll("_", " "))}
      </span>
      <span class="muted small">
        Square {count(rank)} of {count(of)}, at X {x.toFixed(0)}, Y {y.toFixed(0)}, Z {z.toFixed(0)}
      </span>
    </>
  );
}

function Scale({ top, cellSize }: { top: number; cellSize: number }) {
  const ticks = new Set([0, 1 / 4, 1].map((share) => Math.round(share * top)));
  return (
    <div class="heat-scale">
      <span class="muted small">Episodes in a {cellSize / 100} m square</span>
      <div class="heat-ramp">
        {[...ticks].map((tick) => (
          <span key={tick} style={{ left: `${100 * heat(tick, top)}%` }}>
            {count(tick)}
          </span>
        ))}
      </div>
    </div>
  );
}
