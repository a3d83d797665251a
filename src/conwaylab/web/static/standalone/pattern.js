/**
 * Patterns, which are immutable sets of cells, stored in the same tiles that the kernel steps.
 *
 * A tile holds 128×64 cells as 32-bit words, by plane, then row, then column. Plane 0 has the cells in state 1,
 * and for any higher state the other planes hold `state - 1` in binary. Only tiles with cells are stored.
 */

import { patternTooLarge } from "./settings.js";

/** @import {Rect, Settings} from "./settings.js" */

/** @typedef {{x: number, y: number, words: Int32Array}} Tile `x` and `y` are those of its top left cell */

export const TILE_WIDTH = 128;
export const TILE_HEIGHT = 64;
export const ROW_WORDS = TILE_WIDTH / 32;
export const PLANE_WORDS = ROW_WORDS * TILE_HEIGHT;

/**
 * Return the top left corner of the tile that has a cell, and that tile's key in a Map.
 * @param {number} cellX @param {number} cellY
 */
export function tilePlace(cellX, cellY) {
  const x = cellX - (cellX & (TILE_WIDTH - 1));
  const y = cellY - (cellY & (TILE_HEIGHT - 1));
  return { x, y, key: `${x},${y}` };
}

/**
 * Return the index of a cell's word within a plane of its tile. The cell is bit `x & 31` of that word.
 * @param {number} x @param {number} y
 */
export const wordIndex = (x, y) => (y & (TILE_HEIGHT - 1)) * ROW_WORDS + ((x & (TILE_WIDTH - 1)) >> 5);

/** @param {number} bits */
export const lowestBit = (bits) => 31 - Math.clz32(bits & -bits);

/**
 * Return a word with a bit set for each cell that is not in state 0.
 * @param {Int32Array} words @param {number} index
 */
export function occupiedBits(words, index) {
  let bits = 0;
  for (; index < words.length; index += PLANE_WORDS) bits |= words[index];
  return bits;
}

/** @param {Int32Array} words @param {number} index @param {number} bit */
export function stateInWords(words, index, bit) {
  let planeBits = 0;
  for (let plane = 0; index < words.length; plane++, index += PLANE_WORDS) {
    planeBits |= ((words[index] >> bit) & 1) << plane;
  }
  return planeBits < 2 ? planeBits : (planeBits >> 1) + 1;
}

/** @param {number} bits */
function countOnes(bits) {
  const pairs = bits - ((bits >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** A Pattern is a set of cells with their states. */
export class Pattern {
  /** @type {Rect | null | undefined} */
  #bounds;
  /** @type {number | undefined} */
  #population;

  /** @param {Settings} settings @param {Map<string, Tile>} tiles */
  constructor(settings, tiles = new Map()) {
    this.settings = settings;
    this.tiles = tiles;
  }

  get byteCount() {
    return 4 * PLANE_WORDS * this.settings.planes * this.tiles.size;
  }

  /** @param {number} x @param {number} y */
  stateAt(x, y) {
    const tile = this.tiles.get(tilePlace(x, y).key);
    return tile ? stateInWords(tile.words, wordIndex(x, y), x & 31) : 0;
  }

  /**
   * Visit each cell that is not in state 0, in reading order.
   * @param {(x: number, y: number, state: number) => void} visit
   */
  forEachCell(visit) {
    const tiles = [...this.tiles.values()].sort((a, b) => a.y - b.y || a.x - b.x);
    for (let first = 0, end = 0; first < tiles.length; first = end) {
      while (tiles[end]?.y === tiles[first].y) end++;
      for (let row = 0; row < TILE_HEIGHT; row++) {
        for (let number = first; number < end; number++) visitRow(tiles[number], row, visit);
      }
    }
  }

  /** The number of cells in any state but 0, less the dead cells that are only marked. */
  get population() {
    if (this.#population !== undefined) return this.#population;
    const { hasMarkings, colours } = this.settings;
    let count = 0;
    if (hasMarkings) {
      const isLive = colours.map(([kind]) => Number(kind === "live"));
      this.forEachCell((_x, _y, state) => (count += isLive[state]));
    } else {
      for (const { words } of this.tiles.values()) {
        for (let index = 0; index < PLANE_WORDS; index++) count += countOnes(occupiedBits(words, index));
      }
    }
    return (this.#population = count);
  }

  /** The smallest rectangle that has all the cells, or null if there are none. */
  get bounds() {
    if (this.#bounds !== undefined) return this.#bounds;
    let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
    for (const { x, y, words } of this.tiles.values()) {
      if (x >= left && y >= top && x + TILE_WIDTH <= right && y + TILE_HEIGHT <= bottom) continue;
      for (let index = 0; index < PLANE_WORDS; index++) {
        const bits = occupiedBits(words, index);
        if (!bits) continue;
        const wordX = x + 32 * (index % ROW_WORDS);
        const wordY = y + Math.floor(index / ROW_WORDS);
        left = Math.min(left, wordX + lowestBit(bits));
        right = Math.max(right, wordX + 32 - Math.clz32(bits));
        top = Math.min(top, wordY);
        bottom = Math.max(bottom, wordY + 1);
      }
    }
    return (this.#bounds = this.tiles.size ? { x: left, y: top, width: right - left, height: bottom - top } : null);
  }

  /**
   * Return this pattern with the changes that `change` makes by calling `set`. The two share their other tiles.
   * If nothing changes, return this same pattern.
   * @param {(set: (x: number, y: number, state: number) => void) => void} change
   * @returns {Pattern}
   */
  changed(change) {
    const { planes, maxMemoryBytes } = this.settings;
    /** @type {Map<string, Tile>} */
    const copies = new Map();
    /** @type {Tile | undefined} */
    let tile;
    change((cellX, cellY, state) => {
      if (tile?.x !== cellX - (cellX & (TILE_WIDTH - 1)) || tile.y !== cellY - (cellY & (TILE_HEIGHT - 1))) {
        const { x, y, key } = tilePlace(cellX, cellY);
        const copyWords = () => this.tiles.get(key)?.words.slice() ?? new Int32Array(planes * PLANE_WORDS);
        tile = copies.get(key) ?? { x, y, words: copyWords() };
        copies.set(key, tile);
        const isTooLarge = copies.size * tile.words.byteLength > maxMemoryBytes / 4;
        if (isTooLarge) throw patternTooLarge();
      }
      setStateInWords(tile.words, wordIndex(cellX, cellY), cellX & 31, state);
    });
    const changes = [...copies].filter(([key, { words }]) => {
      const old = this.tiles.get(key)?.words;
      return words.some((word, index) => word !== (old?.[index] ?? 0));
    });
    if (!changes.length) return this;
    const tiles = new Map([...this.tiles, ...changes]);
    for (const [key, { words }] of changes) if (!words.some(Boolean)) tiles.delete(key);
    return new Pattern(this.settings, tiles);
  }
}

/** @param {Tile} tile @param {number} row @param {(x: number, y: number, state: number) => void} visit */
function visitRow({ x, y, words }, row, visit) {
  for (let column = 0; column < ROW_WORDS; column++) {
    const index = row * ROW_WORDS + column;
    for (let bits = occupiedBits(words, index); bits; bits &= bits - 1) {
      const bit = lowestBit(bits);
      visit(x + 32 * column + bit, y + row, stateInWords(words, index, bit));
    }
  }
}

/** @param {Int32Array} words @param {number} index @param {number} bit @param {number} state */
function setStateInWords(words, index, bit, state) {
  for (let planeBits = state < 2 ? state : (state - 1) << 1; index < words.length; index += PLANE_WORDS) {
    words[index] = (words[index] & ~(1 << bit)) | ((planeBits & 1) << bit);
    planeBits >>= 1;
  }
}
