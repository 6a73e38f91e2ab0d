// Small matches on a flat floor, whose findings are known beforehand.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { CaseService } from "../src/gen/surefoot/v1/cases_pb";
import { MoveService, type EventSchema } from "../src/gen/surefoot/v1/moves_pb";
import { eventually, type Service } from "./service";

/** Seconds per move. */
const TICK = 1 / 64;

/** The stock capsule's half height, and the gap that it keeps above a floor, in cm. */
const STANDING_HEIGHT = 88 + 2.15;

/** Between players, in cm. Many who failed at one spot would pass for a fault of the level. */
const SPACING = 3000;

const WALKING = { case: "packedMode", value: 1 } as const;

const FLOOR = {
  shapes: { slab: { box: { half_extent: [100_000, 100_000, 50] } } },
  instances: [{ shape: "slab", location: [0, 0, -50] }],
};

interface Match {
  matchId: string;
  level: string;
  build?: string;
  players: string[];
}

/** Each player stands for a second, and then teleports 50 m. Returns once all have a case. */
export async function playTeleports(service: Service, match: Match): Promise<void> {
  const { matchId, level, build, players } = match;
  const file = join(service.scratch, "floor.json");
  await writeFile(file, JSON.stringify(FLOOR));
  await service.command("level", "upload", file, `--name=${level}`);

  const at = (slot: number, x: number) => ({ x, y: slot * SPACING, z: STANDING_HEIGHT });
  const events = players.flatMap((player, slot): MessageInitShape<typeof EventSchema>[] => [
    { slot, serverTime: 1, kind: { case: "join", value: { player } } },
    { slot, serverTime: 1, kind: { case: "spawn", value: { location: at(slot, 0) } } },
  ]);
  for (let tick = 1; tick <= 96; tick++) {
    for (const slot of players.keys()) {
      const location = at(slot, tick > 64 ? 5000 : 0);
      const value = { timestamp: tick * TICK, location, claimedMode: WALKING };
      events.push({ slot, serverTime: 1 + tick * TICK, kind: { case: "move", value } });
    }
  }
  const start = { level, build, reportsAllEffects: true };
  await service
    .client(MoveService)
    .submitMoves({ matchId, sequence: 1n, start, events, last: true });

  for (const player of players) {
    await eventually("the player is in the queue", async () => {
      const { cases } = await service.client(CaseService).listCases({ search: player });
      return cases.find((it) => it.player === player && it.incidents > 0n);
    });
  }
}
