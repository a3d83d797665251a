/**
 * Remembers the visible cells' recent past, so that births, deaths and trails can be coloured.
 *
 * A frame has only the current generation, so the past is worked out by comparing successive frames. A trail
 * is the fading mark that a live cell leaves behind.
 */

import { BORN, DIED, TRAIL, TRAIL_LENGTH } from "./colours.js";

/** @import {BoardFrame} from "./types.js" */

/**
 * A Snapshot holds a frame's cells and their recent past. Each array has a byte for each cell.
 * @typedef {object} Snapshot
 * @property {BoardFrame} frame
 * @property {Uint8Array} cells
 * @property {Uint8Array | null} previous the states one generation earlier, or UNKNOWN
 * @property {Uint8Array | null} trails the strength of each trail, from 0 to TRAIL_LENGTH
 */

const UNKNOWN = 255;

/**
 * Return per-cell values that were laid out for frame `from`, rearranged for frame `to`. Cells that `from`
 * does not cover get their values from `makeDefaults()`.
 * @param {Uint8Array} values @param {BoardFrame} from @param {BoardFrame} to @param {() => Uint8Array} makeDefaults
 */
function reproject(values, from, to, makeDefaults) {
  if (from.place === to.place) return values;
  const result = makeDefaults();
  if (from.zoom !== to.zoom) return result;
  const [right, down] = [0, 1].map((axis) => Number(BigInt(from.corner[axis]) - BigInt(to.corner[axis])));
  const first = Math.max(right, 0);
  const last = Math.min(right + from.columns, to.columns);
  for (let row = Math.max(down, 0); first < last && row < Math.min(down + from.rows, to.rows); row++) {
    const start = (row - down) * from.columns - right;
    result.set(values.subarray(start + first, start + last), row * to.columns + first);
  }
  return result;
}

/**
 * Reproject `values` unless it is null, giving `fill` to the cells that `from` does not cover.
 * @param {Uint8Array | null} values @param {BoardFrame} from @param {BoardFrame} to @param {number} fill
 */
const reprojectOrFill = (values, from, to, fill) =>
  values && reproject(values, from, to, () => new Uint8Array(to.columns * to.rows).fill(fill));

// A trail returns to full strength where the cell was alive, and otherwise fades by one. This is done with
// lookup tables, because a branch on the cells of a chaotic pattern is often mispredicted.
const TRAIL_BOOST = new Uint8Array(UNKNOWN + 1).fill(TRAIL_LENGTH + 1, 1, UNKNOWN);
const FADED_TRAIL = Uint8Array.from(
  { length: 2 * TRAIL_LENGTH + 2 },
  (_, boosted) => Math.max(0, Math.min(boosted - 1, TRAIL_LENGTH)),
);

/**
 * Advance the trails by one frame, in place.
 * @param {Uint8Array} trails @param {Uint8Array} previous
 */
function fadeTrails(trails, previous) {
  for (let index = 0; index < trails.length; index++) {
    trails[index] = FADED_TRAIL[trails[index] + TRAIL_BOOST[previous[index]]];
  }
}

/** A CellHistory follows the frames as they arrive, and chooses each visible cell's colour. */
export class CellHistory {
  /**
   * This is the snapshot from the first frame of the current generation. Pans and resizes do not replace it.
   * @type {Snapshot | null}
   */
  baseline = null;
  /**
   * This is the snapshot for the frame that is on the screen now.
   * @type {Snapshot | null}
   */
  shown = null;

  /**
   * Record a new frame, which may show a later generation, an edit, or only a different area.
   * @param {BoardFrame} frame @param {Uint8Array} cells @param {boolean} hasTrails
   */
  update(frame, cells, hasTrails) {
    let { baseline } = this;
    const { shown } = this;
    const steps = BigInt(frame.generation) - BigInt(baseline?.frame.generation ?? 0);
    const isLongJump = steps > TRAIL_LENGTH && !frame.isPlaying && !shown?.frame.isPlaying;
    if (!baseline || !shown || frame.era !== baseline.frame.era || steps < 0 || isLongJump) {
      // The frames that were shown before are not this one's recent past, so start afresh.
      baseline = { frame, cells, previous: null, trails: null };
    } else if (steps > 0) {
      const previous = /** @type {Uint8Array} */ (reprojectOrFill(shown.cells, shown.frame, frame, UNKNOWN));
      let trails = null;
      if (hasTrails) {
        trails = reprojectOrFill(baseline.trails, baseline.frame, frame, 0) ?? new Uint8Array(cells.length);
        fadeTrails(trails, previous);
      }
      // A difference between the frames is a birth or a death only after a single step with no edit.
      const isOneStep = steps === 1n && frame.edit === shown.frame.edit;
      baseline = { frame, cells, previous: isOneStep ? previous : null, trails };
    } else if (baseline.previous && frame.edit !== baseline.frame.edit) {
      // The user has edited this generation. The edited cells must not show as births or deaths.
      const { previous, cells: before } = baseline;
      const now = reproject(cells, frame, baseline.frame, () => before.slice());
      for (let index = 0; index < now.length; index++) {
        if (now[index] !== before[index]) previous[index] = UNKNOWN;
      }
    }
    this.baseline = baseline;
    this.shown = {
      frame,
      cells,
      previous: reprojectOrFill(baseline.previous, baseline.frame, frame, UNKNOWN),
      trails: reprojectOrFill(baseline.trails, baseline.frame, frame, 0),
    };
  }

  /**
   * Fill `pixels` with the colour of each visible cell.
   * @param {Uint32Array} pixels
   * @param {Uint32Array} palette
   * @param {boolean} hasTrails
   * @param {boolean} showsChanges
   */
  paint(pixels, palette, hasTrails, showsChanges) {
    if (!this.shown) return;
    const { cells, frame } = this.shown;
    const { liveColours } = frame;
    const previous = showsChanges ? this.shown.previous : null;
    const trails = hasTrails ? this.shown.trails : null;
    for (let index = 0; index < cells.length; index++) {
      let paletteIndex = cells[index];
      if (previous && !paletteIndex !== !previous[index] && paletteIndex + previous[index] <= liveColours) {
        // The cell has flipped between state 0 and a plain live state.
        paletteIndex = paletteIndex ? BORN : DIED;
      } else if (trails && !paletteIndex) {
        paletteIndex = TRAIL + trails[index];
      }
      pixels[index] = palette[paletteIndex];
    }
  }
}
