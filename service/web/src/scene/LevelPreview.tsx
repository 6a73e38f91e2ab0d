import { useState } from "preact/hooks";
import type { GetLevelPreviewResponse } from "../gen/surefoot/v1/overview_pb";
import { LevelView } from "./LevelView";
import { WORLD_ORIGIN } from "./space";
import type { Stage } from "./stage";

export function LevelPreview({ preview: { triangles } }: { preview: GetLevelPreviewResponse }) {
  const [stage, setStage] = useState<Stage>();
  if (!triangles?.corners.length)
    return <p class="scene-unsupported">This level has no collision to draw.</p>;
  return (
    <div class="scene-figure">
      <LevelView
        label="The level's collision in 3D"
        fallback=""
        triangles={triangles}
        origin={triangles.origin ?? WORLD_ORIGIN}
        openingView="orbit"
        stage={stage}
        onStage={setStage}
      />
      {triangles.simplified && (
        <p class="muted small">
          Detail is left out of this picture. Moves are judged against all of it.
        </p>
      )}
    </div>
  );
}
