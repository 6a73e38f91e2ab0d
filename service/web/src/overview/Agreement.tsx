import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import { api } from "../api";
import { count, label, percent, quantity } from "../format";
import { Card } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { ShortTable } from "../ui/Table";
import { LevelAndBuild, Name } from "../ui/text";

/** In ms. */
const REFRESH = 30_000;

export function Agreement({ minutes }: { minutes: number }) {
  const query = useQuery(
    (options) =>
      api.selfChecks.getAgreement(
        { since: timestampFromMs(Date.now() - minutes * 60_000) },
        options,
      ),
    [minutes],
    { refresh: () => REFRESH, keepPrevious: true },
  );
  return (
    <Card
      title="Agreement with the game servers"
      hint="Their outcomes against the reference, in matches that began in the period. Worst first"
      flush
    >
      <Loaded query={query}>
        {({ groups }) =>
          groups.length === 0 ? (
            <Empty title="No outcomes were sent">
              A game server that reports where each move ended lets Surefoot check itself.
            </Empty>
          ) : (
            <ShortTable
              label="Agreement"
              rows={groups}
              first={4}
              columns={[
                { title: "Level", cell: (it) => <LevelAndBuild {...it} /> },
                {
                  title: "Mode and profile",
                  kind: "tight",
                  cell: ({ mode, profile }) => (
                    <>
                      {label(mode)}
                      <p class="muted small">
                        <Name text={profile} />
                      </p>
                    </>
                  ),
                },
                { title: "Moves", kind: "number", cell: (it) => count(it.moves) },
                {
                  title: "Agreed",
                  kind: "number",
                  cell: (it) => percent(1 - Number(it.disagreed) / Number(it.moves)),
                },
                { title: "Mean error", kind: "number", cell: (it) => quantity(it.meanError, "cm") },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
