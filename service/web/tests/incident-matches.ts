// Matches whose claims come from formulas, so that a test knows what the picture must show.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { EvidenceService } from "../src/gen/surefoot/v1/evidence_pb";
import { type EventSchema, MoveService } from "../src/gen/surefoot/v1/moves_pb";
import { eventually, type Service } from "./service";

type Event = MessageInitShape<typeof EventSchema>;

/** The middle of the vault's floor: far enough out that an f32 would be off by centimetres. */
const SITE = { x: 40_000_000, y: -30_000_000 };
/** Of a stock capsule's centre above its floor, in cm. */
const STANDING = 90.15;
const WALKING = 1;
export const MOVE_RATE = 60;
/** The move in which the player claims to be elsewhere. As many follow it. */
export const CHEAT_AT = 120;

const at = (x: number, y: number, z = STANDING) => ({ x: SITE.x + x, y: SITE.y + y, z });

/** A shut room of 14 m by 14 m, and 3 m high. From outside, nothing in it can be seen. */
export async function uploadVault(service: Service): Promise<void> {
  const place = (shape: string, x: number, y: number, z: number) => ({
    shape,
    location: Object.values(at(x, y, z)),
  });
  const level = {
    shapes: {
      slab: { box: { half_extent: [740, 740, 20] } },
      across: { box: { half_extent: [20, 740, 150] } },
      along: { box: { half_extent: [740, 20, 150] } },
    },
    instances: [
      place("slab", 0, 0, -20),
      place("slab", 0, 0, 320),
      ...[-720, 720].flatMap((side) => [
        place("across", side, 0, 150),
        place("along", 0, side, 150),
      ]),
    ],
  };
  const file = join(service.scratch, "vault.json");
  await writeFile(file, JSON.stringify(level));
  await service.command("level", "upload", "--name", "vault", file);
}

export interface Script {
  matchId: string;
  player?: string;
  /** How far to the right (+Y) the player claims to be from `CHEAT_AT` on, in cm. */
  leap?: number;
  /** With no level and no outcomes. */
  bare?: boolean;
  /** Leaves the match going, so that its replay is still to come. */
  open?: boolean;
}

/**
 * The player stands still and then claims to be `leap` to their right, while the server keeps them
 * where they were. A crate stands ahead (+X) of that place. Gives the incident screen's parameters.
 */
export async function play(service: Service, script: Script): Promise<Record<string, string>> {
  const { matchId, player = "ada", leap = 300, bare = false, open = false } = script;
  const crate = {
    id: { component: 9 },
    location: at(220, 0),
    shape: { case: "box", value: { x: 50, y: 50, z: 50 } },
  } as const;
  const moves = Array.from({ length: 2 * CHEAT_AT }, (_, index): Event => {
    const timestamp = (index + 1) / MOVE_RATE;
    const value = {
      timestamp,
      location: at(0, index < CHEAT_AT ? 0 : leap),
      claimedMode: { case: "packedMode", value: WALKING } as const,
      outcome: bare ? undefined : { location: at(0, 0), packedMode: WALKING },
    };
    return { serverTime: 100 + timestamp, kind: { case: "move", value } };
  });
  await service.client(MoveService).submitMoves({
    matchId,
    sequence: 1n,
    start: { level: bare ? "" : "vault", reportsAllEffects: true },
    events: [
      { kind: { case: "join", value: { player } } },
      { kind: { case: "placeBody", value: crate } },
      { serverTime: 100, kind: { case: "spawn", value: { location: at(0, 0) } } },
      ...moves,
    ],
    last: !open,
  });
  const evidence = service.client(EvidenceService);
  await eventually("the incident is stored", () =>
    evidence.getIncident({ matchId, player, number: 0 }).catch(() => undefined),
  );
  return { match: matchId, player, number: "0" };
}

export async function finish(service: Service, matchId: string): Promise<void> {
  await service.client(MoveService).submitMoves({ matchId, sequence: 2n, last: true });
}
