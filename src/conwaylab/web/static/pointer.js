/** Mouse, pen and touch on the canvas. */

/** @import {Point} from "./types.js" */
/** @import {Editor} from "./editor.js" */

const TOUCH_SLOP = 8; // pixels that a finger moves before it draws, in case a second is coming
const PINCH_MILLISECONDS = 1500; // a second finger this soon means that the first was not drawing
const HOLD_MILLISECONDS = 500;
const DOUBLE_CLICK = { milliseconds: 600, pixels: 16 };
const PINCH_STEP = 1.35;
const WHEEL_STEP = 60;

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
/** @param {Point[]} points */
const middle = ([a, b]) => ({ x: (a.x + b.x) >> 1, y: (a.y + b.y) >> 1 });
const ignore = () => {};

/** @param {Editor} editor */
const currentTool = ({ board, dom }) => (board.frame?.isPasting ? "paste" : (dom.root.dataset.tool ?? ""));

/**
 * Start what a tool does, and give what to do as the pointer is dragged.
 * @param {Editor} editor @param {Point} start @param {string} tool
 * @returns {(from: Point, to: Point) => void}
 */
function beginGesture(editor, start, tool) {
  const { send, board } = editor;
  if (tool === "paste") {
    send("paste", start);
    return ignore;
  }
  if (tool === "inspect") {
    editor.panels.analyse("identify", start);
    return ignore;
  }
  if (tool === "select") {
    send("select", start);
    return (_, to) => send("select", { ...to, continues: true });
  }
  if (tool === "draw" && !board.frame?.zoom) {
    const state = board.stateAt(start) === editor.palette.state ? 0 : editor.palette.state;
    editor.sketch(start, state, send("draw", start));
    return (_, to) => editor.sketch(to, state, send("draw", { ...to, continues: true }));
  }
  if (tool === "draw") editor.say("Zoom in to draw. This far out, dragging pans.");
  return (from, to) => send("pan", { x: from.x - to.x, y: from.y - to.y });
}

/**
 * The first half of a double click may take away what it was aimed at, such as a button or a paste.
 * This gives a test for a second half that then lands on the cells.
 * @param {Editor} editor @returns {() => boolean}
 */
function watchDoubleClicks(editor) {
  let last = { x: 0, y: 0, time: -Infinity, wasUsedUp: false };
  let isStray = false;
  /** @param {PointerEvent} event */
  function note({ clientX: x, clientY: y, timeStamp: time, target }) {
    const isSecond = time - last.time < DOUBLE_CLICK.milliseconds && distance(last, { x, y }) < DOUBLE_CLICK.pixels;
    const isOnce = target !== editor.board.canvas || ["paste", "inspect"].includes(currentTool(editor));
    isStray = isSecond && last.wasUsedUp;
    last = { x, y, time, wasUsedUp: isStray || isOnce };
  }
  editor.dom.root.addEventListener("pointerdown", note, { capture: true });
  editor.dom.root.addEventListener("keydown", () => (last.wasUsedUp = false), { capture: true });
  return () => isStray;
}

/** @param {Editor} editor */
export function watchPointer(editor) {
  const { send, dom } = editor;
  const { canvas } = editor.board;
  const isStrayClick = watchDoubleClicks(editor);
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {((from: Point, to: Point) => void) | null} null while a finger has yet to move */
  let drag = null;
  let firstFinger = { time: 0, timer: 0, isHeld: false, hasEdited: false };
  let pinchSpan = 0;
  let wheel = 0;

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    return { x: Math.floor(event.clientX - box.left), y: Math.floor(event.clientY - box.top) };
  }

  /** @param {Point} point */
  function pointAt(point, explains = dom.input("#explains").checked) {
    send("point", { ...point, explains });
  }

  /** A finger cannot hover, so holding it still asks about the cell. @param {Point} point @param {number} time */
  function touch(point, time) {
    const ask = () => {
      firstFinger.isHeld = currentTool(editor) !== "paste";
      pointAt(point, true);
    };
    drag = null;
    firstFinger = { time, timer: setTimeout(ask, HOLD_MILLISECONDS), isHeld: false, hasEdited: false };
  }

  /** @param {number} time */
  function beginPinch(time) {
    const [first, second] = pressed.values();
    if (firstFinger.hasEdited && time - firstFinger.time < PINCH_MILLISECONDS) {
      editor.board.forgetSketches();
      send("retract");
    }
    firstFinger.hasEdited = false;
    pinchSpan = Math.max(distance(first, second), 1);
    drag = ignore;
    send("point");
  }

  /** @param {Point[]} before @param {Point[]} after */
  function pinch(before, after) {
    const [from, to] = [middle(before), middle(after)];
    send("pan", { x: from.x - to.x, y: from.y - to.y });
    const span = Math.max(distance(after[0], after[1]), 1);
    const steps = Math.trunc(Math.log(span / pinchSpan) / Math.log(PINCH_STEP));
    if (!steps) return;
    pinchSpan = span;
    send("zoom", { ...to, steps });
  }

  canvas.addEventListener("pointerdown", (event) => {
    const point = pointOf(event);
    clearTimeout(firstFinger.timer);
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, point);
    if (pressed.size > 1) beginPinch(event.timeStamp);
    else if (isStrayClick()) drag = ignore;
    else if (event.pointerType === "touch") touch(point, event.timeStamp);
    else drag = beginGesture(editor, point, event.button !== 0 || event.shiftKey ? "pan" : currentTool(editor));
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), pointOf(event)];
    if (!from) return pointAt(to);
    if (!drag && distance(from, to) < TOUCH_SLOP) return;
    clearTimeout(firstFinger.timer);
    const before = [...pressed.values()];
    pressed.set(event.pointerId, to);
    if (pressed.size > 1) return pinch(before, [...pressed.values()]);
    const tool = currentTool(editor);
    // A finger drags a paste's preview, and puts it down as it lifts.
    if (!drag && tool !== "paste") {
      drag = beginGesture(editor, from, tool);
      firstFinger.hasEdited = tool === "select" || (tool === "draw" && !editor.board.frame?.zoom);
    }
    drag?.(from, to);
    pointAt(to);
  });

  /** @param {PointerEvent} event */
  function release(event) {
    const [point, tool] = [pressed.get(event.pointerId), currentTool(editor)];
    clearTimeout(firstFinger.timer);
    firstFinger.hasEdited = false;
    pressed.delete(event.pointerId);
    const isTap = point && !drag && !firstFinger.isHeld && event.type === "pointerup";
    if (isTap) beginGesture(editor, point, tool);
    if (isTap && tool === "pan") pointAt(point, true);
    else if (event.pointerType === "touch" && (drag || !firstFinger.isHeld)) send("point");
  }
  canvas.addEventListener("pointerup", release);
  canvas.addEventListener("pointercancel", release);
  canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || send("point"));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  /** @param {WheelEvent} event */
  function zoom(event) {
    event.preventDefault();
    // A trackpad's pinch arrives as small turns of the wheel with Ctrl held.
    const turn = event.deltaY * (event.deltaMode ? 20 : event.ctrlKey ? 3 : 1);
    wheel -= Math.max(-WHEEL_STEP, Math.min(turn, WHEEL_STEP));
    const steps = Math.trunc(wheel / WHEEL_STEP);
    wheel -= steps * WHEEL_STEP;
    if (steps) send("zoom", { ...pointOf(event), steps });
  }
  canvas.addEventListener("wheel", zoom, { passive: false });
}
