/** The cells on the screen, and enough of their past to colour births, deaths and trails. */

import { BORN, DIED, TRAIL, TRAIL_LENGTH } from "./colours.js";

/** @import {Frame} from "./types.js" */

/**
 * What was known on arriving at a generation. It outlasts pans and resizes, until the next one.
 * @typedef {object} Arrival
 * @property {Frame} frame
 * @property {Uint8Array} cells
 * @property {Uint8Array | null} earlier the cells at the generation shown before
 * @property {Uint8Array | null} warmth
 */

const UNKNOWN = 255;

/** Values for one frame's cells, laid out for another's. Those that it lacks keep what `into` has.
 * @param {Uint8Array} values @param {Frame} from @param {Frame} to @param {() => Uint8Array} into */
function carry(values, from, to, into) {
  if (from.place === to.place) return values;
  const result = into();
  if (from.zoom !== to.zoom) return result;
  const [right, down] = [0, 1].map((axis) => Number(BigInt(from.corner[axis]) - BigInt(to.corner[axis])));
  const [first, last] = [Math.max(right, 0), Math.min(right + from.columns, to.columns)];
  for (let row = Math.max(down, 0); first < last && row < Math.min(down + from.rows, to.rows); row++) {
    const start = (row - down) * from.columns - right;
    result.set(values.subarray(start + first, start + last), row * to.columns + first);
  }
  return result;
}

/** @param {Uint8Array | null} values @param {Frame} from @param {Frame} to @param {number} fill */
const moved = (values, from, to, fill) =>
  values && carry(values, from, to, () => new Uint8Array(to.columns * to.rows).fill(fill));

// Tables, because branches on a soup's cells are too often mispredicted.
const HEAT = new Uint8Array(UNKNOWN + 1).fill(TRAIL_LENGTH + 1, 1, UNKNOWN);
const COOLED = Uint8Array.from({ length: 2 * TRAIL_LENGTH + 2 }, (_, sum) => sum && Math.min(sum - 1, TRAIL_LENGTH));

/** Trails fade, and start afresh where there was life. @param {Uint8Array} warmth @param {Uint8Array} earlier */
function age(warmth, earlier) {
  for (let at = 0; at < warmth.length; at++) warmth[at] = COOLED[warmth[at] + HEAT[earlier[at]]];
}

export class Shader {
  /** @type {Arrival | null} */
  arrival = null;
  /** @type {Arrival | null} the same, for the cells that are on the screen now */
  shown = null;

  /** @param {Frame} frame @param {Uint8Array} cells @param {boolean} hasTrails */
  update(frame, cells, hasTrails) {
    let { arrival } = this;
    const { shown } = this;
    const steps = BigInt(frame.generation) - BigInt(arrival?.frame.generation ?? 0);
    if (!arrival || !shown || frame.era !== arrival.frame.era || steps < 0) {
      arrival = { frame, cells, earlier: null, warmth: null };
    } else if (steps > 0) {
      const earlier = /** @type {Uint8Array} */ (moved(shown.cells, shown.frame, frame, UNKNOWN));
      const warmth = hasTrails ? (moved(arrival.warmth, arrival.frame, frame, 0) ?? new Uint8Array(cells.length)) : null;
      if (warmth) age(warmth, earlier);
      // With an edit between two frames, nothing tells a birth from a drawn cell.
      arrival = { frame, cells, earlier: frame.edit === shown.frame.edit ? earlier : null, warmth };
    } else if (arrival.earlier && frame.edit !== arrival.frame.edit) {
      const { earlier, cells: before } = arrival;
      const now = carry(cells, frame, arrival.frame, () => before.slice());
      for (let at = 0; at < now.length; at++) if (now[at] !== before[at]) earlier[at] = UNKNOWN;
    }
    this.arrival = arrival;
    this.shown = {
      frame,
      cells,
      earlier: moved(arrival.earlier, arrival.frame, frame, UNKNOWN),
      warmth: moved(arrival.warmth, arrival.frame, frame, 0),
    };
  }

  /** @param {Uint32Array} pixels @param {Uint32Array} palette
   * @param {boolean} hasTrails @param {boolean} showsChanges */
  paint(pixels, palette, hasTrails, showsChanges) {
    if (!this.shown) return;
    const { cells } = this.shown;
    const earlier = showsChanges ? this.shown.earlier : null;
    const warmth = hasTrails ? this.shown.warmth : null;
    for (let at = 0; at < cells.length; at++) {
      let shade = cells[at];
      if (earlier && shade < 2 && earlier[at] === 1 - shade) shade = shade ? BORN : DIED;
      else if (warmth && !shade) shade = TRAIL + warmth[at];
      pixels[at] = palette[shade];
    }
  }
}
