/**
 * Steps patterns with the page's WebAssembly kernel. standalone/layout.py describes the memory that they share.
 *
 * The engine decides which tiles exist. A tile passes through three stages:
 *
 *   stored     It has memory, but is not stepped. It may hold ghost cells.
 *   frontier   It is empty, but touches a tile that may have cells, so it is stepped.
 *   expanded   It may have cells, so every tile that it touches is stepped too, across joined edges as well.
 *
 * No tile is ever freed. Instead, once many expanded tiles have become empty, the pattern is loaded afresh.
 */

import { clipToBoard, ghostCellsAround, wrap } from "./geometry.js";
import { Pattern, PLANE_WORDS, ROW_WORDS, TILE_HEIGHT, TILE_WIDTH, tilePlace, wordIndex } from "./pattern.js";
import { PageError } from "./settings.js";

/** @import {Settings} from "./settings.js" */

/**
 * An EngineTile is what JavaScript knows of a tile. `start` is the index of its record among the memory's words.
 * @typedef {object} EngineTile
 * @property {number} x
 * @property {number} y
 * @property {string} key
 * @property {number} start
 * @property {"stored" | "frontier" | "expanded"} stage
 * @property {Set<EngineTile>} acrossEdges the tiles that its ghost cells are copied from
 */

// These are the positions, in words, of the fields of a PageTile record. Its nine neighbours come first.
const NEXT = 9;
const GHOSTS = 10;
const GHOST_COUNT = 11;
const COLUMN_MASK = 12;
const ROW_COUNT = 16;
const IS_CLIPPED = 17;
const IS_FRONTIER = 18;
const HAS_CELLS = 19;
const RECORD_WORDS = 20;
const GHOST_RECORD_WORDS = 4;
const WASM_PAGE_BYTES = 65536;
const NEIGHBOUR_OFFSETS = [-1, 0, 1].flatMap((dy) => [-1, 0, 1].map((dx) => [dx * TILE_WIDTH, dy * TILE_HEIGHT]));

/** An Engine keeps the latest pattern that it returned in the kernel's memory, ready to step again. */
export class Engine {
  /** @type {Map<string, EngineTile>} */
  tiles = new Map();
  /** @type {Set<EngineTile>} */
  frontier = new Set();
  /** @type {EngineTile[]} */
  expanded = [];
  /** @type {Pattern | null} */
  loaded = null;
  parity = 0;
  firstTileAddress = 0;
  usedWords = 0;
  // Address 0 is an empty tile, which stands for every missing neighbour. These two follow it.
  outsideStart = 0;
  treeStart = 0;

  /**
   * Return an engine, given the bytes of the kernel and of its tree.
   * @param {Settings} settings @param {ArrayBuffer} module @param {ArrayBuffer} tree
   */
  static async create(settings, module, tree) {
    const memory = new WebAssembly.Memory({ initial: 1 });
    const { instance } = await WebAssembly.instantiate(module, { env: { __linear_memory: memory } });
    return new Engine(settings, memory, /** @type {Function} */ (instance.exports.kernel), new Int32Array(tree));
  }

  /** @param {Settings} settings @param {WebAssembly.Memory} memory @param {Function} kernel @param {Int32Array} tree */
  constructor(settings, memory, kernel, tree) {
    this.settings = settings;
    this.memory = memory;
    this.kernel = kernel;
    this.words = new Int32Array(memory.buffer);
    this.bufferWords = settings.planes * PLANE_WORDS;
    this.tileWords = RECORD_WORDS + 2 * this.bufferWords;
    this.allocate(this.tileWords);
    // Ghost cells beyond a dead edge are copied from this tile, if they ever count as alive.
    this.outsideStart = this.allocate(this.tileWords);
    settings.isOutsideAlive.forEach((isAlive, parity) => {
      this.words[this.bufferStart(this.outsideStart, parity)] = isAlive ? -1 : 0;
    });
    this.treeStart = this.allocate(tree.length);
    this.words.set(tree, this.treeStart);
    this.reservedWords = this.usedWords;
  }

  /**
   * Step a pattern by `generations`, or by fewer if `milliseconds` run out, but at least once.
   * @param {Pattern} pattern @param {number} parity that of the pattern's generation
   * @param {number} generations @param {number} milliseconds
   */
  step(pattern, parity, generations, milliseconds) {
    const deadline = performance.now() + milliseconds;
    const isLoaded = pattern === this.loaded && parity === this.parity;
    const isWasteful = !this.settings.fillsSpace && this.expanded.length > 1.25 * pattern.tiles.size + 4;
    this.loaded = null; // It stays so if memory runs out.
    if (!isLoaded || isWasteful) this.load(pattern, parity);
    if (!this.firstTileAddress) return { cells: pattern, done: generations };
    let done = 0;
    let batch = 1;
    do {
      const start = performance.now();
      const numbers = [this.firstTileAddress, this.parity, Math.min(batch, generations - done), 4 * this.treeStart];
      const count = Number(this.kernel(...numbers.map(BigInt)));
      if (count === batch && performance.now() - start < 1) batch *= 2;
      done += count;
      this.parity ^= count & 1;
      for (const tile of this.frontier) if (this.words[tile.start + HAS_CELLS]) this.expand(tile);
    } while (done < generations && performance.now() < deadline);
    this.loaded = this.snapshot();
    return { cells: this.loaded, done };
  }

  /** @param {Pattern} pattern @param {number} parity */
  load(pattern, parity) {
    this.words.fill(0, this.reservedWords, this.usedWords);
    this.usedWords = this.reservedWords;
    this.tiles.clear();
    this.frontier.clear();
    this.expanded = [];
    this.firstTileAddress = 0;
    this.parity = parity;
    const { fillsSpace, board } = this.settings;
    for (let y = 0; fillsSpace && y < board.height; y += TILE_HEIGHT) {
      for (let x = 0; x < board.width; x += TILE_WIDTH) this.expand(this.tileAt(x, y));
    }
    for (const { x, y, words } of pattern.tiles.values()) {
      const tile = this.tileAt(x, y);
      this.expand(tile);
      this.words.set(words, this.bufferStart(tile.start, parity));
    }
  }

  /** Return a copy of the current cells. */
  snapshot() {
    const tiles = new Map();
    for (const { x, y, key, start } of this.expanded) {
      const first = this.bufferStart(start, this.parity);
      const words = this.words.subarray(first, first + this.bufferWords);
      if (words.some(Boolean)) tiles.set(key, { x, y, words: words.slice() });
    }
    return new Pattern(this.settings, tiles);
  }

  /** @param {number} tileStart @param {number} parity */
  bufferStart(tileStart, parity) {
    return tileStart + RECORD_WORDS + parity * this.bufferWords;
  }

  /**
   * Return the index of `count` new words, which are zero. This may replace `words` by a longer array.
   * @param {number} count
   */
  allocate(count) {
    const start = this.usedWords;
    const end = start + Math.ceil(count / ROW_WORDS) * ROW_WORDS; // This keeps the rows aligned.
    const { byteLength } = this.words;
    if (4 * end > byteLength) {
      const { maxMemoryBytes } = this.settings;
      const wantedBytes = Math.max(4 * end, Math.min(1.5 * byteLength, maxMemoryBytes));
      if (wantedBytes > maxMemoryBytes) throw new PageError("The pattern has grown too large for this page.");
      this.memory.grow(Math.ceil((wantedBytes - byteLength) / WASM_PAGE_BYTES));
      this.words = new Int32Array(this.memory.buffer);
    }
    this.usedWords = end;
    return start;
  }

  /**
   * Return the tile that has a cell, and store a new one if there is none.
   * @param {number} x @param {number} y
   */
  tileAt(x, y) {
    const place = tilePlace(x, y);
    const known = this.tiles.get(place.key);
    if (known) return known;
    /** @type {EngineTile} */
    const tile = { ...place, start: this.allocate(this.tileWords), stage: "stored", acrossEdges: new Set() };
    this.tiles.set(tile.key, tile);
    NEIGHBOUR_OFFSETS.forEach(([dx, dy], direction) => {
      const neighbour = this.tiles.get(tilePlace(tile.x + dx, tile.y + dy).key);
      if (!neighbour) return;
      this.words[tile.start + direction] = 4 * neighbour.start;
      this.words[neighbour.start + NEIGHBOUR_OFFSETS.length - 1 - direction] = 4 * tile.start;
    });
    return tile;
  }

  /**
   * Return the part of the tile at (x, y) that is on the board, or null if none is.
   * @param {number} x @param {number} y
   */
  areaOnBoard(x, y) {
    return clipToBoard(this.settings.board, { x, y, width: TILE_WIDTH, height: TILE_HEIGHT });
  }

  /**
   * Let a tile have cells, by stepping it and every tile that those cells could affect.
   * @param {EngineTile} tile
   */
  expand(tile) {
    if (tile.stage === "expanded") return;
    for (const [dx, dy] of NEIGHBOUR_OFFSETS) {
      const [x, y] = [tile.x + dx, tile.y + dy];
      if (this.areaOnBoard(x, y)) this.startStepping(this.tileAt(x, y));
    }
    for (const other of tile.acrossEdges) this.startStepping(other);
    tile.stage = "expanded";
    this.words[tile.start + IS_FRONTIER] = 0;
    this.frontier.delete(tile);
    this.expanded.push(tile);
  }

  /**
   * Add a tile that is only stored to the frontier, and to the kernel's list.
   * @param {EngineTile} tile
   */
  startStepping(tile) {
    const area = tile.stage === "stored" && this.areaOnBoard(tile.x, tile.y);
    if (!area) return;
    const copies = this.listGhostCopies(tile, ghostCellsAround(this.settings.board, area));
    const copiesStart = this.allocate(copies.length);
    const { words } = this;
    const { start } = tile;
    words.set(copies, copiesStart);
    words.fill(0, start + RECORD_WORDS, start + this.tileWords); // Old ghost cells must not pass for its own.
    words[start + GHOSTS] = 4 * copiesStart;
    words[start + GHOST_COUNT] = copies.length / GHOST_RECORD_WORDS;
    for (let x = 0; x < area.width; x++) words[start + COLUMN_MASK + (x >> 5)] |= 1 << x;
    words[start + ROW_COUNT] = area.height;
    words[start + IS_CLIPPED] = Number(area.width < TILE_WIDTH || area.height < TILE_HEIGHT);
    words[start + IS_FRONTIER] = 1;
    words[start + NEXT] = this.firstTileAddress;
    this.firstTileAddress = 4 * start;
    tile.stage = "frontier";
    this.frontier.add(tile);
  }

  /**
   * Return the words of the GhostWord records that set a tile's ghost cells, and fill in its `acrossEdges`.
   * @param {EngineTile} tile @param {[number, number][]} ghosts
   */
  listGhostCopies(tile, ghosts) {
    const { board, isOutsideAlive } = this.settings;
    if (board.edges === "dead" && !isOutsideAlive.includes(true)) return [];
    /** @param {number} tileStart @param {number} index */
    const addressOf = (tileStart, index) => 4 * (this.bufferStart(tileStart, 0) + index);
    /** @type {Map<string, number[]>} */
    const copies = new Map(); // Ghost cells that differ only in their mask share one record.
    for (const [x, y] of ghosts) {
      let source = addressOf(this.outsideStart, 0);
      let rotation = 0;
      if (board.edges !== "dead") {
        const [sourceX, sourceY] = wrap(board, x, y);
        const other = this.tileAt(sourceX, sourceY);
        tile.acrossEdges.add(other);
        source = addressOf(other.start, wordIndex(sourceX, sourceY));
        rotation = (x - sourceX) & 31;
      }
      const fields = [source, addressOf(this.tileAt(x, y).start, wordIndex(x, y)), rotation];
      const key = String(fields);
      copies.set(key, [...fields, (copies.get(key)?.[3] ?? 0) | (1 << (x & 31))]);
    }
    return [...copies.values()].flat();
  }
}
