import { GridHelper, Group, type Mesh, Raycaster, Vector3 } from "three";
import { Verdict } from "../gen/surefoot/v1/common_pb";
import type { Pin } from "../scene/Pins";
import type { Shot, View } from "../scene/rig";
import { emptyCutaway, NO_CEILING, Solid } from "../scene/solid";
import { toScene, trianglesToScene } from "../scene/space";
import type { Stage } from "../scene/stage";
import { Body, Capsule, type Pen, strokes, Trail } from "./actors";
import type { Clock } from "./clock";
import { closeShot, wholeShot } from "./shots";
import { PATH_TITLES, type PathName, PATHS, type Story } from "./story";
import { length } from "./words";

/** Each is narrower than the one beneath it, so that all show where they agree. */
const PENS: Record<PathName, Omit<Pen, "colour">> = {
  claimed: { width: 6, order: 21 },
  server: { width: 3, order: 22 },
  reference: { width: 3, order: 23, dash: 22 },
  seen: { width: 3, order: 24, dash: 7 },
};
/** Lines from the claims down to the floor show their height. Each costs a ray through the level. */
const MOST_PLUMB_LINES = 36;
const DOWN = new Vector3(0, -1, 0);

/** Everything that a replay draws, kept at its clock's time. */
export class ReplayScene {
  private readonly cutaway = emptyCutaway();
  private readonly player = this.cutaway.focus.value;
  private readonly level: Mesh | undefined;
  private readonly bodies: Body[];
  private readonly paths;
  private readonly shot: Shot;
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
    const root = new Group().add(
      level ?? this.bareGrid(),
      ...this.marks(),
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
    this.stage.redraw();
  }

  /** The most important first. */
  readonly pins = (): Pin[] => {
    const overhead = new Vector3(0, this.cutaway.capsule.value.y, 0);
    const named = this.paths.flatMap(({ name, capsule }) => {
      const gap = capsule.position.distanceTo(this.player);
      const isLead = name === this.story.lead;
      if (!capsule.visible || (!isLead && gap < this.story.radius / 2)) return [];
      const text = isLead ? PATH_TITLES[name] : `${PATH_TITLES[name]} · ${length(gap)} away`;
      return [
        { kind: name, text, at: capsule.position.clone().add(overhead), clear: this.story.radius },
      ];
    });
    return [
      ...named,
      { kind: "place", text: "Began here", at: new Vector3(), clear: 0, below: true },
    ];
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
      if (name === story.lead) this.player.copy(capsule.position);
    }
    for (const body of this.bodies) body.moveTo(clock.time);
    this.cutaway.capsule.value.set(story.radius, halfHeight);
  }

  private readonly cutAway = (): void => {
    const { reach, view } = this.stage.rig;
    const halfHeight = this.cutaway.capsule.value.y;
    this.cutaway.opening.value =
      view === "top" ? 2 * this.story.radius : Math.max(3 * halfHeight, 0.8 * reach);
    this.cutaway.ceiling.value = view === "top" ? this.player.y + halfHeight : NO_CEILING;
    this.cutaway.horizon.value = Math.max(4500, 6 * reach);
  };

  /** A band under the claims that were violations, and plumb lines from the claims that were in the air. */
  private marks() {
    const { replay, tracks, origin, halfHeights } = this.story;
    const claims = tracks.claimed.samples;
    const band = claims.flatMap(({ index, point }, at) => {
      const [from, to] = [toScene(claims[at - 1]?.point ?? point, origin), toScene(point, origin)];
      return replay.frames[index]?.verdict === Verdict.VIOLATION && !from.equals(to)
        ? [from, to]
        : [];
    });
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
    const { violation, claimed } = this.stage.palette;
    return [
      strokes(band, { colour: violation, width: 12, order: 5 }),
      strokes(plumbLines, { colour: claimed, width: 1, order: 4 }),
    ];
  }

  /** With no level, squares of a metre under the incident still give the scale. */
  private bareGrid(): GridHelper {
    const grid = new GridHelper(8000, 80);
    Object.assign(grid.material, {
      vertexColors: false,
      color: this.stage.palette.edge,
      transparent: true,
      opacity: 0.25,
    });
    grid.position.y = -(this.story.halfHeights[0] ?? 0);
    return grid;
  }
}
