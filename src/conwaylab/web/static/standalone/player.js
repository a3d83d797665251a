/**
 * The standalone page's player, which takes the messages that the editor would send to Python.
 *
 * As in player/player.py, it is built in layers: Playback, Editing, Viewing, and then this one, which has the
 * pointer and the keyboard's cell cursor. A message that cannot be carried out throws a PageError.
 */

import { isOnBoard, nudgeOntoBoard } from "./geometry.js";
import { PageError } from "./settings.js";
import { Viewing } from "./viewing.js";

/** @import {Point} from "../types.js" */

/** @typedef {{state: number, last: Point}} Stroke a line that is being drawn, and the cell that it has reached */

const PAN_PIXELS = 64;
// Any other message lifts the cursor's pen.
const TYPES_THAT_KEEP_PEN_DOWN = ["nudge", "cursor", "point", "zoom"];

/** A Player plays and edits the page's world. */
export class Player extends Viewing {
  /** This is the state that the reader draws in. */
  pen = 1;
  /**
   * This is the pixel that the pointer is over, unless the cursor has moved since.
   * @type {Point | null}
   */
  pointer = null;
  /** @type {Stroke | null} */
  pointerStroke = null;
  /**
   * This is the cursor's cell, or null while it is hidden.
   * @type {Point | null}
   */
  cursor = null;
  /** @type {Stroke | null} */
  cursorStroke = null;

  /**
   * These carry out the messages, by type. web/commands.py has the same ones.
   * @type {Record<string, (fields: any) => void>}
   */
  handlers = {
    play: () => this.play(),
    pause: () => this.pause(),
    toggle: () => (this.isRunning ? this.pause() : this.play()),
    step: () => this.stepBy(1),
    step_back: () => this.stepBy(-1),
    speed: ({ level }) => this.setSpeed(level),
    faster: () => this.faster(),
    slower: () => this.setSpeed(this.speedLevel - 1),
    reset: () => this.keepInSight(() => this.reset()),
    undo: () => this.keepInSight(() => this.moveInHistory(this.past, this.future)),
    redo: () => this.keepInSight(() => this.moveInHistory(this.future, this.past)),
    clear: () => this.clear(),
    random_fill: () => this.randomFill(this.viewport.area),
    fit: () => this.fit(),
    follow: () => this.toggleFollowing(),
    pan: ({ x, y }) => this.pan(x, y),
    zoom: ({ steps, x, y }) => this.zoom(steps, x === undefined ? this.viewport.middlePixel : { x, y }),
    point: ({ x, y }) => (this.pointer = x === undefined ? null : { x, y }),
    choose_pen: ({ state }) => (this.pen = state),
    draw: ({ x, y, continues }) => this.drawWithPointer({ x, y }, continues),
    retract: ({ edited, follows }) => {
      if (edited && this.pointerStroke) this.revertStroke(this.pointerStroke);
      this.isFollowing ||= follows;
    },
    nudge: ({ right, down, pans }) => {
      if (pans && !this.cursor) this.pan(right * PAN_PIXELS, down * PAN_PIXELS);
      else this.moveCursor(right, down);
    },
    cursor: ({ action }) => this.pressCursor(action),
    transform: ({ name }) => this.transformPaste(name),
    paste: (pixel) => this.paste(this.viewport.cellAt(pixel)),
    cancel: () => (this.floating ? (this.floating = null) : (this.cursor = null)),
  };

  /** @param {string} type @param {Record<string, unknown>} fields */
  handle(type, fields) {
    if (!TYPES_THAT_KEEP_PEN_DOWN.includes(type)) this.cursorStroke = null;
    this.handlers[type](fields);
  }

  /** The cell under the pointer or the cursor, whichever moved last. */
  get pointedCell() {
    return this.pointer ? this.viewport.cellAt(this.pointer) : this.cursor;
  }

  get middleCell() {
    return this.viewport.cellAt(this.viewport.middlePixel);
  }

  /**
   * Make a move that may go to a distant generation, and fit its cells if they are then lost from sight.
   * @param {() => void} move
   */
  keepInSight(move) {
    const { generation } = this;
    move();
    if (this.generation !== generation) this.fitIfLost();
  }

  /**
   * Start a stroke, which draws in the pen's state, or erases if it starts on a cell in that state.
   * @param {Point} cell
   */
  startStroke(cell) {
    if (this.viewport.zoom) throw new PageError("Zoom in with ] to draw: a pixel now stands for many cells.");
    const stroke = { state: this.cells.stateAt(cell.x, cell.y) === this.pen ? 0 : this.pen, last: cell };
    this.extendStroke(stroke, cell);
    return stroke;
  }

  /** @param {Stroke} stroke @param {Point} cell */
  extendStroke(stroke, cell) {
    const { viewport } = this;
    // A moving view would take the cells from under the pointer.
    if (isOnBoard(this.settings.board, cell.x, cell.y)) this.holdView();
    if (!viewport.zoom) this.drawLine(stroke.last, cell, stroke, (each) => viewport.showsAnyOf(each));
    stroke.last = cell;
  }

  /** @param {Point} pixel @param {boolean} continues */
  drawWithPointer(pixel, continues) {
    const cell = this.viewport.cellAt(pixel);
    const stroke = continues ? this.pointerStroke : null;
    this.pointer = pixel;
    if (!stroke) {
      this.cursor = null;
      this.pointerStroke = this.floating ? null : this.startStroke(cell);
    } else if (cell.x !== stroke.last.x || cell.y !== stroke.last.y) {
      this.extendStroke(stroke, cell);
    }
  }

  /**
   * Return the cell on the board that is nearest to a position.
   * @param {number} x @param {number} y @returns {Point}
   */
  nearestCell(x, y) {
    const area = nudgeOntoBoard(this.settings.board, { x, y, width: 1, height: 1 });
    return { x: area.x, y: area.y };
  }

  /** Let the cursor take over from the pointer, and return its cell. If it is out of sight, it goes to the middle. */
  showCursor() {
    let cell = this.floating ? this.pointedCell : this.cursor;
    if (!cell || !this.viewport.showsAnyOf(cell)) {
      this.cursorStroke = null;
      cell = this.middleCell;
    }
    this.pointer = null;
    return (this.cursor = this.nearestCell(cell.x, cell.y));
  }

  /**
   * Move the cursor by this many cells, or pixels when zoomed out, and pan to keep it in view.
   * @param {number} right @param {number} down
   */
  moveCursor(right, down) {
    const { viewport } = this;
    const { x, y } = this.showCursor();
    this.cursor = this.nearestCell(x + right * 2 ** viewport.zoom, y + down * 2 ** viewport.zoom);
    const [panRight, panDown] = viewport.distanceOffScreen(this.cursor);
    if (panRight || panDown) this.pan(panRight, panDown);
    if (this.cursorStroke) this.extendStroke(this.cursorStroke, this.cursor);
  }

  /**
   * Put down a pending paste at the cursor, or else flip its cell, or lower or lift its pen.
   * @param {"tap" | "toggle_pen" | "put_down"} action
   */
  pressCursor(action) {
    const cell = this.showCursor();
    const wasPenDown = Boolean(this.cursorStroke);
    this.cursorStroke = null;
    if (this.floating) this.paste(cell);
    else if (action === "tap") this.startStroke(cell);
    else if (action === "toggle_pen" && !wasPenDown) this.cursorStroke = this.startStroke(cell);
  }
}
