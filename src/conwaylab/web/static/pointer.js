/**
 * Handles mouse, pen and touch input on the canvas.
 *
 * A press starts a gesture with the current tool, and two fingers pan and zoom. Points are in pixels from the
 * canvas's top left corner, and Python converts them to cells. A "point" message tells Python where the
 * pointer is hovering, and one with no position says that it has left.
 */

/** @import {Point} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

const TOUCH_SLOP_PIXELS = 8; // A finger must move this far before it draws, in case a second one follows.
const PINCH_MILLISECONDS = 1500; // A second finger within this time undoes what the first one drew.
const HOLD_MILLISECONDS = 500;
const DOUBLE_CLICK = { milliseconds: 600, pixels: 16 };
const PINCH_RATIO_PER_ZOOM = 1.35;
const WHEEL_PIXELS_PER_ZOOM = 60;
const PIXELS_PER_WHEEL_LINE = 20;
const TRACKPAD_PINCH_GAIN = 3; // A trackpad's pinch arrives as small turns of the wheel with Ctrl held.

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
/** @param {Point[]} points */
const midpoint = ([a, b]) => ({ x: (a.x + b.x) >> 1, y: (a.y + b.y) >> 1 });
const ignoreDrag = () => {};

/**
 * Return the tool that a press would use, which is "paste" while a paste is being placed.
 * @param {EditorPage} editor
 */
const currentTool = ({ board, dom }) => (board.frame?.isPasting ? "paste" : (dom.root.dataset.tool ?? ""));

/**
 * Apply a tool at `start`, and return the function to call each time that the pointer is dragged.
 * @param {EditorPage} editor
 * @param {Point} start
 * @param {string} tool
 * @returns {(from: Point, to: Point) => void}
 */
function beginGesture(editor, start, tool) {
  const { send, board } = editor;
  if (tool === "paste") {
    send("paste", start);
    return ignoreDrag;
  }
  if (tool === "inspect") {
    editor.panels.analyse("identify", start);
    return ignoreDrag;
  }
  if (tool === "select") {
    send("select", start);
    return (_, to) => send("select", { ...to, continues: true });
  }
  if (tool === "draw" && !board.frame?.zoom) {
    const state = board.stateAt(start) === editor.statePicker.state ? 0 : editor.statePicker.state;
    editor.addPendingCell(start, state, send("draw", start));
    return (_, to) => editor.addPendingCell(to, state, send("draw", { ...to, continues: true }));
  }
  if (tool === "draw") editor.showMessage("Zoom in to draw. This far out, dragging pans.");
  return (from, to) => send("pan", { x: from.x - to.x, y: from.y - to.y });
}

/**
 * Return a function that tells whether the latest press is a stray second half of a double click.
 *
 * The first half may be a one-shot press, such as one on a button that then disappears or one that places a
 * paste. The second half would then land on the canvas and draw by accident.
 * @param {EditorPage} editor @returns {() => boolean}
 */
function watchDoubleClicks(editor) {
  let last = { x: 0, y: 0, time: -Infinity, wasOneShot: false };
  let isStray = false;
  /** @param {PointerEvent} event */
  function recordPress({ clientX: x, clientY: y, timeStamp: time, target }) {
    const isSecond = time - last.time < DOUBLE_CLICK.milliseconds && distance(last, { x, y }) < DOUBLE_CLICK.pixels;
    const isOneShot = target !== editor.board.canvas || ["paste", "inspect"].includes(currentTool(editor));
    isStray = isSecond && last.wasOneShot;
    last = { x, y, time, wasOneShot: isStray || isOneShot };
  }
  editor.dom.root.addEventListener("pointerdown", recordPress, { capture: true });
  editor.dom.root.addEventListener("keydown", () => (last.wasOneShot = false), { capture: true });
  return () => isStray;
}

/**
 * Add the canvas's pointer and wheel listeners.
 * @param {EditorPage} editor
 */
export function bindPointer(editor) {
  const { send, dom } = editor;
  const { canvas } = editor.board;
  const isStrayClick = watchDoubleClicks(editor);
  /** @type {Map<number, Point>} */
  const pressedPointers = new Map();
  /**
   * This handles each move of the current gesture. It is null until a finger has moved far enough.
   * @type {((from: Point, to: Point) => void) | null}
   */
  let onDrag = null;
  let firstFinger = { time: 0, timer: 0, isHeld: false, hasEdited: false };
  let pinchSpan = 0;
  let wheelPixels = 0;

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    return { x: Math.floor(event.clientX - box.left), y: Math.floor(event.clientY - box.top) };
  }

  /**
   * Tell Python where the pointer is, and whether to explain the cell there.
   * @param {Point} point
   */
  function reportPointer(point, explains = dom.getInput("#explains").checked) {
    send("point", { ...point, explains });
  }

  /**
   * Start tracking the first finger. A finger cannot hover, so holding it still explains the cell under it.
   * @param {Point} point @param {number} time
   */
  function beginTouch(point, time) {
    const explainCell = () => {
      firstFinger.isHeld = currentTool(editor) !== "paste";
      reportPointer(point, true);
    };
    onDrag = null;
    firstFinger = { time, timer: setTimeout(explainCell, HOLD_MILLISECONDS), isHeld: false, hasEdited: false };
  }

  /**
   * Start a two-finger gesture, and undo any edit that the first finger has only just made.
   * @param {number} time
   */
  function beginPinch(time) {
    const [first, second] = pressedPointers.values();
    if (firstFinger.hasEdited && time - firstFinger.time < PINCH_MILLISECONDS) {
      editor.board.clearPendingCells();
      send("retract");
    }
    firstFinger.hasEdited = false;
    pinchSpan = Math.max(distance(first, second), 1);
    onDrag = ignoreDrag;
    send("point");
  }

  /**
   * Pan by the movement of the fingers' midpoint, and zoom by the change in their distance.
   * @param {Point[]} before @param {Point[]} after
   */
  function pinch(before, after) {
    const [from, to] = [midpoint(before), midpoint(after)];
    send("pan", { x: from.x - to.x, y: from.y - to.y });
    const span = Math.max(distance(after[0], after[1]), 1);
    const steps = Math.trunc(Math.log(span / pinchSpan) / Math.log(PINCH_RATIO_PER_ZOOM));
    if (!steps) return;
    pinchSpan = span;
    send("zoom", { ...to, steps });
  }

  canvas.addEventListener("pointerdown", (event) => {
    const point = pointOf(event);
    clearTimeout(firstFinger.timer);
    canvas.setPointerCapture(event.pointerId);
    pressedPointers.set(event.pointerId, point);
    if (pressedPointers.size > 1) beginPinch(event.timeStamp);
    else if (isStrayClick()) onDrag = ignoreDrag;
    else if (event.pointerType === "touch") beginTouch(point, event.timeStamp);
    else if (event.button !== 0 || event.shiftKey) onDrag = beginGesture(editor, point, "pan");
    else onDrag = beginGesture(editor, point, currentTool(editor));
  });

  canvas.addEventListener("pointermove", (event) => {
    const from = pressedPointers.get(event.pointerId);
    const to = pointOf(event);
    if (!from) return reportPointer(to);
    if (!onDrag && distance(from, to) < TOUCH_SLOP_PIXELS) return;
    clearTimeout(firstFinger.timer);
    const before = [...pressedPointers.values()];
    pressedPointers.set(event.pointerId, to);
    if (pressedPointers.size > 1) return pinch(before, [...pressedPointers.values()]);
    const tool = currentTool(editor);
    // During a paste, a finger moves the preview, and the paste is placed when the finger lifts.
    if (!onDrag && tool !== "paste") {
      onDrag = beginGesture(editor, from, tool);
      firstFinger.hasEdited = tool === "select" || (tool === "draw" && !editor.board.frame?.zoom);
    }
    onDrag?.(from, to);
    reportPointer(to);
  });

  /**
   * End a press. A finger that lifts without having moved or been held counts as a tap.
   * @param {PointerEvent} event
   */
  function release(event) {
    const point = pressedPointers.get(event.pointerId);
    const tool = currentTool(editor);
    clearTimeout(firstFinger.timer);
    firstFinger.hasEdited = false;
    pressedPointers.delete(event.pointerId);
    const isTap = point && !onDrag && !firstFinger.isHeld && event.type === "pointerup";
    if (isTap) beginGesture(editor, point, tool);
    if (isTap && tool === "pan") reportPointer(point, true);
    else if (event.pointerType === "touch" && (onDrag || !firstFinger.isHeld)) send("point");
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") send("point");
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  /**
   * Add up the wheel's movement, and zoom by a step for each WHEEL_PIXELS_PER_ZOOM of it.
   * @param {WheelEvent} event
   */
  function zoom(event) {
    event.preventDefault();
    let turn = event.deltaY;
    if (event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL) turn *= PIXELS_PER_WHEEL_LINE;
    else if (event.ctrlKey) turn *= TRACKPAD_PINCH_GAIN;
    wheelPixels -= Math.max(-WHEEL_PIXELS_PER_ZOOM, Math.min(turn, WHEEL_PIXELS_PER_ZOOM));
    const steps = Math.trunc(wheelPixels / WHEEL_PIXELS_PER_ZOOM);
    wheelPixels -= steps * WHEEL_PIXELS_PER_ZOOM;
    if (steps) send("zoom", { ...pointOf(event), steps });
  }
  canvas.addEventListener("wheel", zoom, { passive: false });
}
