import { Group, type Mesh, PlaneGeometry, Raycaster, Vector3 } from "three";
import { Verdict } from "../gen/surefoot/v1/common_pb";
import type { Pin } from "../scene/Pins";
import type { Shot, View } from "../scene/rig";
import { emptyCutaway, NO_CEILING, Solid } from "../scene/solid";
import { toScene, trianglesToScene } from "../scene/space";
import type { Stage } from "../scene/stage";
import { Body, Capsule, type Pen, strokes, Trail } from "./actors";
import type { Clock } from "./clock";
import { closeShot, isIndoors, wholeShot } from "./shots";
import { PATH_TITLES, type PathName, PATHS, type Story } from "./story";
import { length } from "./words";

/** The server's line runs inside the claimed one where the server went along with it. */
const PENS: Record<PathName | "violation", Omit<Pen, "colour">> = {
  reference: { width: 3, order: 21, dash: 18 },
  violation: { width: 11, order: 22 },
  claimed: { width: 7, order: 23 },
  server: { width: 2, order: 24 },
  seen: { width: 3, order: 25, dash: 7 },
};
/** Lines from the claims down to the floor show their height. Each costs a ray through the level. */
const MOST_PLUMB_LINES = 36;
/** In cm. */
const GRID_SIDE = 30_000;
const DOWN = new Vector3(0, -1, 0);

/** Everything that a replay draws, kept at its clock's time. */
export class ReplayScene {
  private readonly cutaway = emptyCutaway();
  private readonly player = this.cutaway.focus.value;
  private readonly level: Mesh | undefined;
  private readonly bodies: Body[];
  private readonly paths;
  private readonly violations: Trail;
  private readonly shot: Shot;
  private readonly indoors: boolean;
  private readonly cleanUps: (() => void)[];

  constructor(
    private readonly stage: Stage,
    private readonly story: Story,
    private readonly clock: Clock,
  ) {
    const { replay, origin, tracks, lead } = story;
    const { palette } = stage;
    const level =
      replay.collision &&
      new Solid(trianglesToScene(replay.collision, origin), palette, this.cutaway);
    this.level = level?.faces;
    this.bodies = replay.bodies.map((track) => new Body(track, origin, palette, this.cutaway));
    this.paths = PATHS.filter((name) => tracks[name].samples.length > 0).map((name) => {
      const pen = { ...PENS[name], colour: palette[name] };
      return {
        name,
        trail: new Trail(tracks[name], origin, pen),
        capsule: new Capsule(story.radius, pen, name === lead),
      };
    });
    this.violations = new Trail(
      tracks.claimed,
      origin,
      { ...PENS.violation, colour: palette.violation },
      ({ index }) => replay.frames[index]?.verdict === Verdict.VIOLATION,
    );
    const root = new Group().add(
      level ?? this.bareGrid(),
      this.violations,
      this.plumbLines(),
      ...this.bodies,
      ...this.paths.flatMap(({ trail, capsule }) => [trail, capsule]),
    );

    this.pose();
    const opening = lead && tracks[lead].samples.find(({ time }) => time >= story.opening)?.point;
    this.shot = closeShot(
      story,
      opening ? toScene(opening, origin) : this.player.clone(),
      this.level,
    );
    this.indoors = isIndoors(this.shot, this.level);
    if (this.indoors) this.cutaway.remnant.value = 0.12;
    stage.beforeDraw.add(this.cutAway);
    this.cleanUps = [
      stage.show(root),
      () => stage.beforeDraw.delete(this.cutAway),
      clock.listen(() => {
        this.pose();
        stage.rig.keepInView(this.player);
      }),
    ];
  }

  frame(view: View, extent: "incident" | "whole"): void {
    this.stage.rig.frame(extent === "whole" ? wholeShot(this.story, this.shot) : this.shot, view);
    if (extent === "incident") this.stage.rig.keepInView(this.player);
  }

  /** The player's own capsule always stays. */
  showPaths(shown: ReadonlySet<PathName>): void {
    for (const { name, trail, capsule } of this.paths) {
      trail.visible = shown.has(name);
      capsule.visible = trail.visible || name === this.story.lead;
    }
    this.violations.visible = shown.has("claimed");
    this.stage.redraw();
  }

  /** The most important first. */
  readonly pins = (): Pin[] => {
    const { radius, lead } = this.story;
    const size = { radius, halfHeight: this.cutaway.capsule.value.y };
    const shown = this.paths
      .filter(({ capsule }) => capsule.visible)
      .map(({ name, capsule: { position } }) => ({
        name,
        at: position,
        gap: position.distanceTo(this.player),
      }));
    const together = shown
      .filter(({ gap }) => gap < radius / 2)
      .map(({ name }) => PATH_TITLES[name]);
    const apart = shown
      .filter(({ gap }) => gap >= radius / 2)
      .map(({ name, at, gap }) => ({
        kind: name,
        text: `${PATH_TITLES[name]} · ${length(gap)} away`,
        at,
        ...size,
      }));
    const player = lead
      ? [{ kind: lead, text: together.join(" = "), at: this.player, ...size }]
      : [];
    // Beside a capsule it would only be taken for that capsule's label.
    const isFree = lead !== undefined && shown.every(({ at }) => at.length() > 4 * radius);
    const beginning = {
      kind: "place",
      text: "Began here",
      at: new Vector3(),
      radius: 0,
      halfHeight: 0,
    };
    return [...player, ...apart, ...(isFree ? [beginning] : [])];
  };

  dispose(): void {
    for (const cleanUp of this.cleanUps) cleanUp();
  }

  private pose(): void {
    const { clock, story } = this;
    const halfHeight = story.halfHeights[clock.index] ?? story.radius;
    const yaw = story.replay.frames[clock.index]?.move?.controlRotation?.yaw ?? 0;
    for (const { name, trail, capsule } of this.paths) {
      trail.showUpTo(clock.index);
      capsule.pose(
        toScene(story.tracks[name].at(clock) ?? story.origin, story.origin),
        halfHeight,
        yaw,
      );
      if (name !== story.lead) continue;
      this.player.copy(capsule.position);
      const isBreaking = clock.index >= story.firstViolation && clock.time <= story.replay.endTime;
      capsule.outline.value = this.stage.palette[isBreaking ? "violation" : name];
    }
    this.violations.showUpTo(clock.index);
    for (const body of this.bodies) body.moveTo(clock.time);
    this.cutaway.capsule.value.set(story.radius, halfHeight);
  }

  private readonly cutAway = (): void => {
    const { reach, view } = this.stage.rig;
    const halfHeight = this.cutaway.capsule.value.y;
    // A body that carries the player is no part of the level, and must not be cut from under them.
    const floors = [
      this.level,
      ...this.bodies.filter((body) => body.visible).map((body) => body.faces),
    ];
    const [floor] = new Raycaster(this.player, DOWN).intersectObjects(
      floors.filter((faces) => faces !== undefined),
    );
    this.cutaway.ground.value = floor?.point.y ?? this.player.y - halfHeight;
    // Indoors a window would show too little, so the room loses its roof and its near walls.
    const opening = Math.max(3 * halfHeight, (this.indoors ? 6 : 0.6) * reach);
    this.cutaway.opening.value = view === "top" ? 2 * this.story.radius : opening;
    this.cutaway.ceiling.value = view === "top" ? this.player.y + halfHeight : NO_CEILING;
    this.cutaway.horizon.value = Math.max(3600, 5 * reach);
  };

  /** From the incident's claims in the air down to the floor. */
  private plumbLines() {
    const { replay, tracks, origin, halfHeights } = this.story;
    const claims = tracks.claimed.samples;
    const during = claims.filter(({ time }) => time >= replay.beginTime && time <= replay.endTime);
    const every = Math.max(4, Math.ceil(during.length / MOST_PLUMB_LINES));
    const plumbLines = during
      .filter((_, at) => at % every === 0)
      .flatMap(({ index, point }) => {
        const claim = toScene(point, origin);
        const floor = this.level && new Raycaster(claim, DOWN).intersectObject(this.level)[0];
        return floor && floor.distance > 1.3 * (halfHeights[index] ?? 0)
          ? [claim, floor.point]
          : [];
      });
    return strokes(plumbLines, { colour: this.stage.palette.claimed, width: 1, order: 4 });
  }

  /** With no level, squares of a metre under the incident still give the scale. */
  private bareGrid(): Solid {
    const { tracks, origin, halfHeights } = this.story;
    const lowest = tracks.claimed.samples.reduce(
      (low, { point }) => Math.min(low, point.z - origin.z),
      0,
    );
    const plane = new PlaneGeometry(GRID_SIDE, GRID_SIDE)
      .rotateX(-Math.PI / 2)
      .translate(0, lowest - (halfHeights[0] ?? 0), 0);
    return new Solid(plane, this.stage.palette, this.cutaway);
  }
}
