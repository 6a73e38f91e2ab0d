import { api } from "../api";
import { visible } from "../format";
import type { GetCorrectionMapResponse } from "../gen/surefoot/v1/overview_pb";
import { Card } from "../ui/layout";
import { lazy } from "../ui/lazy";
import { useQuery } from "../ui/query";
import { Loaded } from "../ui/states";
import { keyOf, type Side } from "./filter";

const HeatMap = lazy(async () => (await import("../scene/HeatMap")).HeatMap);

export function Maps({ sides }: { sides: Side[] }) {
  const query = useQuery(
    (options) =>
      Promise.all(
        sides.map(async (side) => ({
          side,
          map: await api.overview.getCorrectionMap({ filter: side.filter }, options),
        })),
      ),
    sides.map(({ filter }) => keyOf(filter)),
    { keepPrevious: true },
  );
  return (
    <Loaded query={query}>
      {(maps) => {
        // Builds differ in how long they were played, so a colour stands for a rate, not a count.
        const timeOf = (side: Side) => Math.max(side.statistics.playTime, 1);
        const topRate = Math.max(
          ...maps.map(({ side, map }) => Number(map.cells[0]?.episodes ?? 0) / timeOf(side)),
        );
        return (
          <div class="columns">
            {maps.map(({ side, map }, index) => (
              <Card
                key={index}
                title={maps.length > 1 ? `Heat map of ${visible(side.name)}` : "Heat map"}
                hint={
                  maps.length > 1
                    ? "A colour means the same rate on both maps"
                    : "Where corrections began"
                }
              >
                <OnLevel map={map} max={Math.round(topRate * timeOf(side))} />
              </Card>
            ))}
          </div>
        );
      }}
    </Loaded>
  );
}

function OnLevel({ map, max }: { map: GetCorrectionMapResponse; max: number }) {
  const hash = map.levelHash;
  const query = useQuery(
    async (options) => ({
      preview: hash ? await api.overview.getLevelPreview({ hash }, options) : undefined,
    }),
    [hash],
  );
  return (
    <Loaded query={query}>
      {({ preview }) => <HeatMap preview={preview} map={map} max={max} />}
    </Loaded>
  );
}
