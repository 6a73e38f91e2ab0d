import { useEffect, useMemo, useState } from "preact/hooks";
import { api } from "../api";
import { CasePanel } from "../cases/CasePanel";
import { plural, visible } from "../format";
import type { Incident } from "../gen/surefoot/v1/common_pb";
import type { GetIncidentResponse, Replay } from "../gen/surefoot/v1/evidence_pb";
import { Card, Page } from "../ui/layout";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { Bundle } from "./Bundle";
import { Clock } from "./clock";
import { Explanations } from "./Explanations";
import { Finding } from "./Finding";
import "./incident.css";
import { RawMoves } from "./RawMoves";
import { ReplayView } from "./ReplayView";
import { tell } from "./story";
import { Timeline } from "./Timeline";

/** How long to wait before asking again for a replay that is still being stored, in ms. */
const PENDING_WAIT = 3000;

export function IncidentScreen({
  matchId,
  player,
  number,
}: {
  matchId: string;
  player: string;
  number: number;
}) {
  const query = useQuery(
    (options) => api.evidence.getIncident({ matchId, player, number }, options),
    [matchId, player, number],
    {
      refresh: ({ replayPending }) => (replayPending ? PENDING_WAIT : undefined),
    },
  );
  const loaded = (
    <Loaded query={query}>
      {(answer) => answer.incident && <Evidence answer={answer} incident={answer.incident} />}
    </Loaded>
  );
  return query.data ? loaded : <Page title="Incident">{loaded}</Page>;
}

function Evidence({ answer, incident }: { answer: GetIncidentResponse; incident: Incident }) {
  const { replay, replayPending, missingReplay } = answer;
  return (
    <Finding answer={answer} incident={incident}>
      <div class="with-aside">
        <div class="stack">
          {replay?.frames.length ? (
            <Playback replay={replay} incident={incident} pending={replayPending} />
          ) : (
            <Card>
              <div role="status">
                <Empty title={replayPending ? "The replay is on its way" : "There is no replay"}>
                  {visible(missingReplay)} {replayPending && "It will appear here by itself."}
                </Empty>
              </div>
            </Card>
          )}
        </div>
        <div class="stack">
          <Explanations explanations={answer.explanations} />
          <CasePanel player={incident.player} />
          {replay && <Bundle incident={incident} />}
        </div>
      </div>
    </Finding>
  );
}

function Playback({
  replay,
  incident,
  pending,
}: {
  replay: Replay;
  incident: Incident;
  pending: boolean;
}) {
  // Asking again mostly brings the same replay, and a stored one only ever grows.
  const story = useMemo(
    () => tell(replay, incident),
    [replay.frames.length, replay.events.length, replay.endTime],
  );
  const [clock] = useState(() => new Clock(story.times, story.opening));
  useEffect(() => clock.retime(story.times), [clock, story]);
  useEffect(() => () => clock.pause(), [clock]);
  return (
    <>
      <Card flush>
        <ReplayView story={story} clock={clock} pending={pending} />
        <Timeline story={story} clock={clock} />
      </Card>
      <Card
        title="Raw moves"
        hint={`${plural(story.times.length, "move")}, as the game server sent them`}
        flush
      >
        <RawMoves frames={story.replay.frames} clock={clock} />
      </Card>
    </>
  );
}
