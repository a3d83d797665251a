/** From cell states to colours: the theme's palette, trails, births and deaths. */

/** @import {StateColour} from "./types.js" */

// A shade is a cell state, or one of these beyond the states.
export const BORN = 256;
export const DIED = 257;
export const NEIGHBOUR = 258;
export const FOUND = 259;
export const TRAIL = 260;
export const TRAIL_LENGTH = 24;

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

/** Where a rule colours empty space, these take the place of the theme's.
 * @param {StateColour[]} states @returns {Record<string, string>} */
export function ownBackground([[, , own]]) {
  if (!own) return {};
  const paper = `#${own.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
  return { paper, lines: "#80808040" };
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
  palette[NEIGHBOUR] = blend(colour("mark"));
  palette[FOUND] = blend(colour("cursor"));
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
