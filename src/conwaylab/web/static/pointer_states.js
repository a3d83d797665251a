/**
 * The state machine for presses on the canvas. A press is in one state at a time, so it does one thing.
 *
 *   state       entered by                                  a move            lifting
 *   Idle        the last pointer lifting                    hovers
 *   Dragging    a mouse or pen press, or a finger's slide   uses the tool
 *   Touching    a first finger                              starts Dragging   uses the tool once
 *   Explaining  a finger that is held still                 explains a cell
 *   Placing     a finger's slide or hold during a paste     moves the paste   puts it down
 *   Pinching    a second finger                             pans and zooms
 *   Ignoring    a stray click, or a pinch losing a finger
 *
 * Each method handles one event and returns the next state. Points are in pixels from the canvas's top left
 * corner, and the player converts them to cells.
 */

/** @import {Editor, Point} from "./types.js" */

/**
 * A Pointer is a mouse, pen or finger that is pressed on the canvas, or hovering over it.
 * @typedef {object} Pointer
 * @property {Point} point
 * @property {boolean} isFinger
 * @property {boolean} pans whether its button or the Shift key asks to pan, whatever the tool
 * @property {boolean} isStray whether it is the second half of a double click that has already done its job
 */

/** @typedef {{editor: Editor, pressed: Map<number, Pointer>}} Context `pressed` is keyed by pointer id */

const TOUCH_SLOP_PIXELS = 8; // A finger must move this far before it draws, in case a second one follows.
const PINCH_MILLISECONDS = 1500; // A second finger within this time undoes what the first one did.
const PINCH_RATIO_PER_ZOOM = 1.35;
const PINCH_DRIFT_PIXELS = 40; // A pinch may drift this far without counting as a pan.

/** @param {Point} a @param {Point} b */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Return the tool that a press would use, which is "paste" while a paste is being placed.
 * @param {Editor} editor
 */
export const currentTool = ({ board, dom }) => (board.frame?.isPasting ? "paste" : (dom.root.dataset.tool ?? ""));

/**
 * Tell the player where the pointer is, and whether to explain the cell there. Off the canvas it is nowhere.
 * @param {Editor} editor @param {Point} point
 */
function reportPointer(editor, point, explains = editor.dom.getInput("#explains")?.checked) {
  editor.send("point", distance(point, editor.board.nearestPoint(point)) ? {} : { ...point, explains });
}

/** @param {Editor} editor @param {Point} from @param {Point} to */
const pan = (editor, from, to) => editor.send("pan", { x: from.x - to.x, y: from.y - to.y });

/** A PointerState has the responses that the states share. */
export class PointerState {
  /** @param {Context} context */
  constructor(context) {
    this.context = context;
    this.editor = context.editor;
  }

  /**
   * Handle a new pointer, which is already in `context.pressed`. Two fingers start a pinch.
   * @param {Pointer} _pointer @returns {PointerState}
   */
  press(_pointer) {
    const pointers = [...this.context.pressed.values()];
    if (pointers.length !== 2 || !pointers.every((each) => each.isFinger)) return this;
    const isFollowing = this.yieldToPinch();
    return new Pinching(this.context, pointers, isFollowing);
  }

  /** @param {Pointer} _pointer @returns {PointerState} */
  move(_pointer) {
    return this;
  }

  /**
   * Handle the passing of half a second since the latest press.
   * @returns {PointerState}
   */
  hold() {
    return this;
  }

  /**
   * Handle a pointer that lifts, and is no longer in `context.pressed`.
   * @param {Pointer} pointer
   */
  release(pointer) {
    return this.cancel(pointer);
  }

  /**
   * Handle a pointer that the browser takes away, which must not count as a tap.
   * @param {Pointer} pointer @returns {PointerState}
   */
  cancel(pointer) {
    if (pointer.isFinger) this.editor.send("point");
    return this.end();
  }

  /** @returns {PointerState} */
  end() {
    return this.context.pressed.size ? new Ignoring(this.context) : new Idle(this.context);
  }

  /** Take back anything that the first finger has only just done, and return whether the view then follows. */
  yieldToPinch() {
    return Boolean(this.editor.board.frame?.isFollowing);
  }
}

export class Idle extends PointerState {
  /** @param {Pointer} pointer */
  press(pointer) {
    if (pointer.isStray) return new Ignoring(this.context);
    if (pointer.isFinger) return new Touching(this.context, pointer);
    return new Dragging(this.context, pointer, pointer.point, pointer.pans ? "pan" : currentTool(this.editor));
  }

  /** @param {Pointer} pointer */
  move(pointer) {
    reportPointer(this.editor, pointer.point);
    return this;
  }
}

class Ignoring extends PointerState {}

/** A OnePointerState belongs to one pointer. Any other, such as a palm beside a pen, has no effect on it. */
class OnePointerState extends PointerState {
  /** @param {Context} context @param {Pointer} pointer */
  constructor(context, pointer) {
    super(context);
    this.pointer = pointer;
  }

  /** @param {Pointer} pointer @returns {PointerState} */
  move(pointer) {
    return pointer === this.pointer ? this.slide(pointer.point) : this;
  }

  /** @param {Pointer} pointer @returns {PointerState} */
  release(pointer) {
    return pointer === this.pointer ? this.lift(pointer.point) : this;
  }

  /** @param {Pointer} pointer @returns {PointerState} */
  cancel(pointer) {
    return pointer === this.pointer ? super.cancel(pointer) : this;
  }

  /** @param {Point} _point @returns {PointerState} */
  slide(_point) {
    return this;
  }

  /** @param {Point} _point @returns {PointerState} */
  lift(_point) {
    return this.cancel(this.pointer);
  }
}

class Dragging extends OnePointerState {
  startTime = performance.now();
  /** This is the state that the draw tool is setting. */
  cellState = 0;

  /**
   * Apply a tool at `start`.
   * @param {Context} context @param {Pointer} pointer @param {Point} start @param {string} tool
   */
  constructor(context, pointer, start, tool) {
    super(context, pointer);
    const { editor } = this;
    const { board, statePicker } = editor;
    const isTooFarOut = tool === "draw" && Boolean(board.frame?.zoom);
    if (isTooFarOut) editor.notes.showMessage("Zoom in to draw. This far out, dragging pans.");
    this.tool = isTooFarOut ? "pan" : tool;
    this.last = start;
    this.wasFollowing = Boolean(board.frame?.isFollowing);
    if (this.tool === "paste") editor.send("paste", start);
    if (this.tool === "inspect") editor.inspect?.(start);
    if (this.tool === "select") editor.send("select", start);
    if (this.tool === "draw") {
      this.cellState = board.stateAt(start) === statePicker.state ? 0 : statePicker.state;
      this.draw(start, false);
    }
  }

  /**
   * Start or continue a stroke. The player leaves out the part of it that is off the canvas.
   * @param {Point} point @param {boolean} continues
   */
  draw(point, continues) {
    const request = this.editor.send("draw", { ...point, continues });
    this.editor.addPendingCell?.(point, this.cellState, request);
  }

  /** @param {Point} point */
  slide(point) {
    const { editor, tool } = this;
    if (tool === "pan" && distance(this.last, point)) pan(editor, this.last, point);
    if (tool === "select") editor.send("select", { ...editor.board.nearestPoint(point), continues: true });
    if (tool === "draw") this.draw(point, true);
    this.last = point;
    reportPointer(editor, point);
    return this;
  }

  yieldToPinch() {
    if (performance.now() - this.startTime > PINCH_MILLISECONDS) return super.yieldToPinch();
    this.editor.board.clearPendingCells();
    this.editor.send("retract", { edited: ["draw", "select"].includes(this.tool), follows: this.wasFollowing });
    return this.wasFollowing;
  }
}

class Touching extends OnePointerState {
  start = this.pointer.point;

  /** @param {Point} point @returns {PointerState} */
  slide(point) {
    if (distance(this.start, point) < TOUCH_SLOP_PIXELS) return this;
    const { context, pointer } = this;
    const tool = currentTool(this.editor);
    const next = tool === "paste" ? new Placing(context, pointer) : new Dragging(context, pointer, this.start, tool);
    return next.slide(point);
  }

  hold() {
    const Next = currentTool(this.editor) === "paste" ? Placing : Explaining;
    return new Next(this.context, this.pointer).slide(this.start);
  }

  /** Use the tool once. A tap cannot pan, so with that tool it explains the cell. */
  lift() {
    const { context, pointer, start } = this;
    const tool = currentTool(this.editor);
    if (tool === "pan") return new Explaining(context, pointer).slide(start).lift();
    return new Dragging(context, pointer, start, tool).lift(start);
  }
}

/** A finger cannot hover, so holding it explains a cell. The explanation stays when the finger lifts. */
class Explaining extends OnePointerState {
  /** @param {Point} point */
  slide(point) {
    this.editor.notes.showMessage("");
    reportPointer(this.editor, point, true);
    return this;
  }

  lift() {
    return this.end();
  }
}

class Placing extends OnePointerState {
  /** @param {Point} point */
  slide(point) {
    reportPointer(this.editor, this.editor.board.nearestPoint(point));
    return this;
  }

  /** @param {Point} point */
  lift(point) {
    this.editor.send("paste", this.editor.board.nearestPoint(point));
    return super.lift(point);
  }
}

/** Two fingers zoom by the change in their distance, and pan by the movement of their midpoint. */
class Pinching extends PointerState {
  /** @param {Context} context @param {Pointer[]} fingers @param {boolean} isFollowing */
  constructor(context, fingers, isFollowing) {
    super(context);
    this.isPanning = !isFollowing;
    this.fingers = fingers;
    this.start = this.last = this.measure();
    this.spanAtLastZoom = this.start.span;
    this.editor.send("point");
  }

  measure() {
    const [a, b] = this.fingers.map((finger) => finger.point);
    return { middle: { x: (a.x + b.x) >> 1, y: (a.y + b.y) >> 1 }, span: Math.max(distance(a, b), 1) };
  }

  move() {
    const { editor, start } = this;
    const now = this.measure();
    // Panning stops following, so the midpoint must move further than a mere pinch would move it.
    const drift = distance(start.middle, now.middle) - Math.abs(now.span - start.span);
    this.isPanning ||= drift > PINCH_DRIFT_PIXELS;
    if (this.isPanning) pan(editor, this.last.middle, now.middle);
    this.last = now;
    const steps = Math.trunc(Math.log(now.span / this.spanAtLastZoom) / Math.log(PINCH_RATIO_PER_ZOOM));
    if (steps) {
      this.spanAtLastZoom = now.span;
      editor.send("zoom", { ...now.middle, steps });
    }
    return this;
  }
}
