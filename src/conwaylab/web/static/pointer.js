/** Mouse, pen and touch on the canvas. */

/** @import {Point} from "./types.js" */
/** @import {Editor} from "./editor.js" */

const TOUCH_SLOP = 8; // pixels that a finger moves before it draws, in case a second is coming
const PINCH_STEP = 1.35;
const WHEEL_STEP = 60;

/** @param {Point} a @param {Point} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
/** @param {Point[]} points */
const middle = ([a, b]) => ({ x: (a.x + b.x) >> 1, y: (a.y + b.y) >> 1 });

/**
 * Start what the current tool does, and give what to do as the pointer is dragged.
 * @param {Editor} editor @param {Point} start @param {boolean} pans
 * @returns {(from: Point, to: Point) => void}
 */
function beginGesture(editor, start, pans) {
  const { send, board } = editor;
  const tool = pans ? "pan" : board.frame?.isPasting ? "paste" : editor.dom.root.dataset.tool;
  if (tool === "paste") {
    send("paste", start);
    return () => {};
  }
  if (tool === "inspect") {
    editor.panels.analyse("identify", start);
    return () => {};
  }
  if (tool === "select") {
    send("select", start);
    return (_, to) => send("select", { ...to, continues: true });
  }
  if (tool === "draw" && !board.frame?.zoom) {
    const state = board.shader.cells[board.indexAt(start)] === 1 ? 0 : 1;
    board.sketch(start, state, send("draw", start));
    editor.repaint();
    return (from, to) => {
      const message = send("draw", { ...to, continues: true });
      if (board.indexAt(from) !== board.indexAt(to)) board.sketch(to, state, message);
      editor.repaint();
    };
  }
  if (tool === "draw") editor.say("Zoom in to draw. This far out, dragging pans.");
  return (from, to) => send("pan", { x: from.x - to.x, y: from.y - to.y });
}

/** @param {Editor} editor */
export function watchPointer(editor) {
  const { send, dom } = editor;
  const { canvas } = editor.board;
  /** @type {Map<number, Point>} */
  const pressed = new Map();
  /** @type {((from: Point, to: Point) => void) | null} null while a finger has yet to move */
  let drag = null;
  let pinchSpan = 0;
  let wheel = 0;

  /** @param {MouseEvent} event */
  function pointOf(event) {
    const box = canvas.getBoundingClientRect();
    return { x: Math.floor(event.clientX - box.left), y: Math.floor(event.clientY - box.top) };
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
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, point);
    if (pressed.size > 1) {
      const [first, second] = pressed.values();
      pinchSpan = Math.max(distance(first, second), 1);
      drag = () => {};
    } else if (event.pointerType === "touch") drag = null;
    else drag = beginGesture(editor, point, event.button !== 0 || event.shiftKey);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pressed.get(event.pointerId), pointOf(event)];
    if (!from) return void send("point", { ...to, explains: dom.input("#explains").checked });
    if (!drag && distance(from, to) < TOUCH_SLOP) return;
    const before = [...pressed.values()];
    pressed.set(event.pointerId, to);
    if (pressed.size > 1) return pinch(before, [...pressed.values()]);
    // A finger cannot hover, so it drags the preview and puts it down as it lifts.
    if (!drag && editor.board.frame?.isPasting) return void send("point", to);
    drag ??= beginGesture(editor, from, false);
    drag(from, to);
  });

  canvas.addEventListener("pointerup", (event) => {
    const point = pressed.get(event.pointerId);
    if (point && !drag) beginGesture(editor, point, false);
    pressed.delete(event.pointerId);
  });
  canvas.addEventListener("pointercancel", (event) => pressed.delete(event.pointerId));
  canvas.addEventListener("pointerleave", () => send("point"));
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
