/** Makes the changes that can be undone. Each one replaces the timeline, and saves the old one for undo. */

import { clipToBoard, isOnBoard, nudgeOntoBoard } from "./geometry.js";
import { Pattern } from "./pattern.js";
import { Playback } from "./playback.js";
import { PageError } from "./settings.js";
import { Timeline } from "./timeline.js";

/** @import {Rect} from "./settings.js" */
/** @import {Point} from "../types.js" */

/** @typedef {{timeline: Timeline, time: number, cells: Pattern}} UndoEntry */

const MAX_UNDO_ENTRIES = 500;
const MAX_UNDO_BYTES = 128 << 20;
const MAX_LINE_CELLS = 100_000;
const RANDOM_DENSITY = 0.35;
/** @type {Record<string, (x: number, y: number) => number[]>} */
const TRANSFORMS = {
  "rotate-90": (x, y) => [-y, x],
  "rotate-270": (x, y) => [y, -x],
  "flip-x": (x, y) => [-x, y],
  "flip-y": (x, y) => [x, -y],
};

/** This class is the part of the page's player that edits cells, and undoes that. */
export class Editing extends Playback {
  /** @type {UndoEntry[]} */
  past = [];
  /** @type {UndoEntry[]} */
  future = [];
  /**
   * This is the stroke that made the latest edit, if one did. Its edits are one step for undo.
   * @type {object | null}
   */
  lastStroke = null;
  /**
   * This is the pattern that is waiting to be pasted.
   * @type {Pattern | null}
   */
  floating = null;
  // These count the switches to another timeline and the edits. A frame has both, for the colours of changes.
  era = 0;
  editCount = 0;

  /** @returns {UndoEntry} */
  snapshot() {
    return { timeline: this.timeline.withoutCached(), time: this.time, cells: this.cells };
  }

  /** Save the current state for undo, and forget the oldest states if there are too many. */
  saveForUndo() {
    const { past } = this;
    past.push(this.snapshot());
    this.future = [];
    this.lastStroke = null;
    const bytes = () => past.reduce((sum, { cells }) => sum + cells.byteCount, 0);
    while (past.length > MAX_UNDO_ENTRIES || (past.length > 1 && bytes() > MAX_UNDO_BYTES)) past.shift();
  }

  /** @param {UndoEntry} entry */
  restore(entry) {
    Object.assign(this, entry, { goal: null, replay: null, lastStroke: null, era: this.era + 1 });
  }

  /**
   * Go to the state on top of one stack, if any, and save the current state on the other.
   * @param {UndoEntry[]} source @param {UndoEntry[]} target
   */
  moveInHistory(source, target) {
    const entry = source.pop();
    if (!entry) return;
    target.push(this.snapshot());
    this.pause();
    this.restore(entry);
  }

  /**
   * Take back a stroke's edits, unless anything has been done since.
   * @param {object} stroke
   */
  revertStroke(stroke) {
    const entry = stroke === this.lastStroke && this.past.pop();
    if (entry) this.restore(entry);
  }

  /**
   * Pause, and show the start of another timeline, as a step for undo.
   * @param {Timeline} timeline
   */
  open(timeline) {
    this.saveForUndo();
    this.pause();
    this.floating = null;
    this.restore({ timeline, time: 0, cells: timeline.origin });
  }

  /** Go back to the first generation, and drop any later edits. */
  reset() {
    if (this.time || this.timeline.latestEdit(Infinity).time) this.open(this.timeline.reset());
    else this.pause();
  }

  /** Remove every cell, and start again at generation 0. */
  clear() {
    const isClear = !this.generation && !this.cells.tiles.size && !this.timeline.latestEdit(Infinity).time;
    if (isClear) this.pause();
    else this.open(new Timeline(0n, new Pattern(this.settings)));
  }

  /**
   * Change cells of the generation on the screen, by calling `set`. Every editing tool ends here.
   * @param {Parameters<Pattern["changed"]>[0]} change @param {object | null} stroke
   */
  edit(change, stroke = null) {
    const cells = this.cells.changed(change);
    if (cells === this.cells) return;
    if (!stroke || stroke !== this.lastStroke) this.saveForUndo();
    if (this.isRewinding) this.goal = this.replay = null;
    this.timeline = this.timeline.withEdit(this.time, cells);
    Object.assign(this, { cells, lastStroke: stroke, editCount: this.editCount + 1 });
  }

  /**
   * Set a straight line of cells to the stroke's state, leaving out any that are off the board or not wanted.
   * @param {Point} start @param {Point} end @param {{state: number}} stroke @param {(cell: Point) => boolean} isWanted
   */
  drawLine(start, end, stroke, isWanted) {
    const [dx, dy] = [end.x - start.x, end.y - start.y];
    const steps = Math.max(Math.abs(dx), Math.abs(dy), 1);
    if (steps > MAX_LINE_CELLS) return; // The view has jumped far away during the stroke.
    this.edit((set) => {
      for (let step = 0; step <= steps; step++) {
        const [x, y] = [start.x + Math.round((dx * step) / steps), start.y + Math.round((dy * step) / steps)];
        if (isOnBoard(this.settings.board, x, y) && isWanted({ x, y })) set(x, y, stroke.state);
      }
    }, stroke);
  }

  /**
   * Put random cells on the whole board, or in the visible area if the board is infinite or too large.
   * @param {Rect} visible
   */
  randomFill(visible) {
    const { board, maxCells, liveColours } = this.settings;
    const boardCells = board.width * board.height;
    const area = boardCells && boardCells <= maxCells ? { ...board, x: 0, y: 0 } : clipToBoard(board, visible);
    if (!area) throw new PageError("The board is out of view.");
    if (area.width * area.height > maxCells) throw new PageError("The view has too many cells to fill: zoom in.");
    this.edit((set) => {
      for (let y = area.y; y < area.y + area.height; y++) {
        for (let x = area.x; x < area.x + area.width; x++) {
          const chance = Math.random() / RANDOM_DENSITY;
          set(x, y, chance < 1 ? 1 + Math.floor(chance * liveColours) : 0);
        }
      }
    });
  }

  /**
   * Rotate or reflect the pending paste, if there is one.
   * @param {string} name a key of TRANSFORMS
   */
  transformPaste(name) {
    const { floating } = this;
    if (!floating) throw new PageError("Paste a pattern first, and then rotate or flip it.");
    this.floating = new Pattern(this.settings).changed((set) => {
      floating.forEachCell((oldX, oldY, state) => {
        const [x, y] = TRANSFORMS[name](oldX, oldY);
        set(x, y, state);
      });
    });
  }

  /**
   * Return where the pending paste would go if it were centred on a cell, and how far its cells would move.
   * @param {Point} cell
   */
  pastePlace(cell) {
    const bounds = this.floating?.bounds;
    if (!bounds) return null;
    const centred = { ...bounds, x: cell.x - Math.floor(bounds.width / 2), y: cell.y - Math.floor(bounds.height / 2) };
    const area = nudgeOntoBoard(this.settings.board, centred);
    return { area, dx: area.x - bounds.x, dy: area.y - bounds.y };
  }

  /**
   * Put down any pending paste, centred on a cell or as near to that as the board's edges allow.
   * @param {Point} cell
   */
  paste(cell) {
    const place = this.pastePlace(cell);
    if (!place) return;
    const { area, dx, dy } = place;
    if (!isOnBoard(this.settings.board, area.x + area.width - 1, area.y + area.height - 1)) {
      const size = `${area.width}x${area.height}`;
      throw new PageError(`The pattern is ${size}, and does not fit on the ${this.settings.boardDescription}.`);
    }
    this.edit((set) => this.floating?.forEachCell((x, y, state) => set(x + dx, y + dy, state)));
    this.floating = null;
  }
}
