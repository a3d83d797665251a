/** From cell states to colours: the theme's palette, trails, births and deaths. */

/** @import {Frame, StateColour} from "./types.js" */

// A shade is a cell state, or one of these beyond the states.
const BORN = 256;
const DIED = 257;
const TRAIL = 258;
const TRAIL_LENGTH = 24;

/** Red, green and blue as an ImageData pixel. @param {number[]} channels */
const opaque = (channels) => new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];

/** A blend of two `#rrggbb` colours as such a pixel.
 * @param {string} from @param {string} to @param {number} share */
function blend(from, to = from, share = 0) {
  const channels = [1, 3, 5].map((at) => {
    const [start, end] = [from, to].map((hex) => parseInt(hex.slice(at, at + 2), 16));
    return Math.round(start + (end - start) * share);
  });
  return opaque(channels);
}

/** The pixel for each shade. Dead cells are clear.
 * @param {(name: string) => string} colour @param {StateColour[]} states */
export function makePalette(colour, states) {
  const palette = new Uint32Array(TRAIL + TRAIL_LENGTH + 1);
  states.forEach(([kind, age, own], state) => {
    if (kind === "dead") return;
    if (own) palette[state] = opaque(own);
    else palette[state] = kind === "live" ? blend(colour("cell")) : blend(colour("young"), colour("old"), age);
  });
  palette[BORN] = blend(colour("born"));
  palette[DIED] = blend(colour("died"));
  for (let warmth = 1; warmth <= TRAIL_LENGTH; warmth++) {
    palette[TRAIL + warmth] = blend(colour("paper"), colour("trail"), warmth / TRAIL_LENGTH);
  }
  return palette;
}

/** @param {Uint8Array} bytes @param {number} count */
export function unpackBits(bytes, count) {
  const cells = new Uint8Array(count);
  for (let byte = 0; byte * 8 < count; byte++) {
    for (let bits = bytes[byte], at = byte * 8; bits; bits >>= 1, at++) cells[at] = bits & 1;
  }
  return cells;
}

/** The cells on the screen, and enough of their past to colour them. */
export class Shader {
  /** @type {Uint8Array} */
  cells = new Uint8Array();
  /** @type {Uint8Array | null} the cells at the generation shown before this one */
  earlier = null;
  warmth = new Uint8Array();
  place = "";
  generation = 0n;

  /** @param {Frame} frame @param {Uint8Array} cells @param {boolean} hasTrails */
  update(frame, cells, hasTrails) {
    const generation = BigInt(frame.generation);
    if (frame.place !== this.place || generation < this.generation) {
      this.earlier = null;
      this.warmth = new Uint8Array(cells.length);
    } else if (generation > this.generation) {
      const { warmth, cells: earlier } = this;
      this.earlier = earlier;
      for (let at = 0; hasTrails && at < warmth.length; at++) {
        warmth[at] = earlier[at] ? TRAIL_LENGTH : warmth[at] && warmth[at] - 1;
      }
    }
    this.cells = cells;
    this.place = frame.place;
    this.generation = generation;
  }

  /** @param {Uint32Array} pixels @param {Uint32Array} palette
   * @param {boolean} hasTrails @param {boolean} showsChanges */
  paint(pixels, palette, hasTrails, showsChanges) {
    const { cells, warmth } = this;
    const earlier = showsChanges ? this.earlier : null;
    for (let at = 0; at < cells.length; at++) {
      let shade = cells[at];
      if (earlier && shade < 2 && earlier[at] === 1 - shade) shade = shade ? BORN : DIED;
      else if (hasTrails && !shade) shade = TRAIL + warmth[at];
      pixels[at] = palette[shade];
    }
  }
}
