// Collision as it is drawn: flat-shaded, ruled in metres, and see-through where it is in the way.
import {
  type BufferGeometry,
  type Color,
  DoubleSide,
  EdgesGeometry,
  Group,
  LineSegments,
  Mesh,
  ShaderMaterial,
  Vector2,
  Vector3,
} from "three";
import type { Palette } from "./palette";

/** Higher than any level, in cm. */
export const NO_CEILING = 1e12;
/** Faces that meet at less than this, in degrees, get no line between them. */
const CREASE = 28;

/** What is cut away, as uniforms that all of a scene's solids share. Lengths are in cm. */
export const emptyCutaway = () => ({
  /** The middle of the capsule that must stay in sight. */
  focus: { value: new Vector3() },
  /** Its radius and half its height. */
  capsule: { value: new Vector2() },
  /** The radius of the window around it. 0 means none. */
  opening: { value: 0 },
  /** The height of the ground under the capsule, which is never cut. */
  ground: { value: 0 },
  /** Everything higher is cut. */
  ceiling: { value: NO_CEILING },
  /** How much is left of what is cut, from 0 to 1. */
  remnant: { value: 0.22 },
  /** The distance from the focus at which the level has faded into the sky. 0 means never. */
  horizon: { value: 0 },
});
export type Cutaway = ReturnType<typeof emptyCutaway>;

const VERTEX = /* glsl */ `
  varying vec3 place;
  varying vec3 seenAt;
  void main() {
    place = (modelMatrix * vec4(position, 1.0)).xyz;
    seenAt = (modelViewMatrix * vec4(position, 1.0)).xyz;
    gl_Position = projectionMatrix * vec4(seenAt, 1.0);
  }`;

const SHARED = /* glsl */ `
  uniform vec3 focus, sky, top, side, edge;
  uniform vec2 capsule;
  uniform float opening, ground, ceiling, remnant, horizon;
  varying vec3 place;
  varying vec3 seenAt;

  // From 0 for untouched to 1 for cut away.
  float cut(float isRoof) {
    if (place.y > ceiling) return 1.0;
    if (opening == 0.0) return 0.0;
    vec3 sight = focus - cameraPosition;
    float range = length(sight);
    vec3 ray = place - cameraPosition;
    float depth = dot(ray, sight) / range;
    float aside = length(ray * range / depth - sight);
    // Before an upright plane through the capsule, so that a wall behind it stays whole.
    float before = dot(focus.xz - place.xz, normalize(sight.xz + 1e-6));
    float overhead = place.y - focus.y - capsule.y;
    float aboveFloor = smoothstep(0.5, 0.8, (place.y - ground) / capsule.y);
    float wall = smoothstep(0.0, capsule.x, before) * aboveFloor * (1.0 - smoothstep(0.7, 1.0, aside / opening));
    // A roof hides all that is around the player, and so opens wider.
    float roof = smoothstep(60.0, 100.0, overhead) * isRoof * (1.0 - smoothstep(1.8, 2.4, aside / opening));
    return max(wall, roof);
  }

  float haze() {
    return horizon == 0.0 ? 0.0 : smoothstep(0.45 * horizon, horizon, distance(place.xz, focus.xz));
  }`;

const FACES = /* glsl */ `
  ${SHARED}
  float ruling(float spacing, vec3 normal) {
    vec3 cells = place / spacing;
    vec3 pixel = max(fwidth(cells), 1e-6);
    vec3 line = 1.0 - min(abs(fract(cells - 0.5) - 0.5) / pixel, 1.0);
    line *= step(abs(normal), vec3(0.7)) * (1.0 - smoothstep(0.06, 0.25, pixel));
    return max(line.x, max(line.y, line.z));
  }

  void main() {
    vec3 normal = normalize(cross(dFdx(seenAt), dFdy(seenAt))) * mat3(viewMatrix);
    float lines = max(0.2 * ruling(100.0, normal), 0.34 * ruling(1000.0, normal));
    float gone = cut(step(0.5, normal.y));
    #ifdef REMNANT
      if (gone == 0.0) discard;
    #else
      if (gone > 0.0) discard;
    #endif
    float light = 0.7 + 0.4 * dot(normal, normalize(vec3(0.6, 0.7, 0.3)));
    vec3 colour = mix(side, top, smoothstep(0.55, 0.85, normal.y)) * light;
    // Mixed as the eye sees it, or the lines would be far stronger in the dark theme.
    colour = pow(mix(sqrt(colour), sqrt(edge), lines), vec3(2.0));
    if (opening > 0.0 && place.y < focus.y && normal.y > 0.3) {
      colour *= 0.55 + 0.45 * smoothstep(0.6 * capsule.x, 1.5 * capsule.x, distance(place.xz, focus.xz));
    }
    gl_FragColor = vec4(mix(colour, sky, haze()), mix(1.0, remnant, gone));
    #include <colorspace_fragment>
  }`;

const EDGES = /* glsl */ `
  ${SHARED}
  void main() {
    gl_FragColor = vec4(edge, mix(0.8, min(3.5 * remnant, 0.8), cut(0.0)) * (1.0 - haze()));
    #include <colorspace_fragment>
  }`;

export class Solid extends Group {
  /** For casting rays at. */
  readonly faces: Mesh;

  constructor(geometry: BufferGeometry, palette: Palette, cutaway: Cutaway, tint?: Color) {
    super();
    const uniforms = {
      ...cutaway,
      sky: { value: palette.sky },
      edge: { value: palette.edge },
      top: { value: tint ?? palette.floor },
      side: { value: tint ?? palette.wall },
    };
    const surface = {
      uniforms,
      vertexShader: VERTEX,
      fragmentShader: FACES,
      side: DoubleSide,
      polygonOffset: true,
      polygonOffsetFactor: 1,
      polygonOffsetUnits: 1,
    };
    const clear = { transparent: true, depthWrite: false };
    this.faces = new Mesh(geometry, new ShaderMaterial(surface));
    this.add(
      this.faces,
      new Mesh(geometry, new ShaderMaterial({ ...surface, ...clear, defines: { REMNANT: 1 } })),
      new LineSegments(
        new EdgesGeometry(geometry, CREASE),
        new ShaderMaterial({ ...clear, uniforms, vertexShader: VERTEX, fragmentShader: EDGES }),
      ),
    );
  }
}
