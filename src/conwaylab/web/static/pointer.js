/**
 * Listens to the mouse, pen, fingers and wheel on the canvas, and feeds the state machine in pointer_states.js.
 *
 * A "point" message tells the player where the pointer is hovering, and one with no position says that it has left.
 */

import { Idle } from "./pointer_states.js";

/** @import {DoubleClickGuard} from "./double_clicks.js" */
/** @import {Editor} from "./types.js" */
/** @import {Pointer, PointerState} from "./pointer_states.js" */

const HOLD_MILLISECONDS = 500;
const MIDDLE_BUTTON = 1;
const WHEEL_PIXELS_PER_ZOOM = 60;
const PIXELS_PER_WHEEL_LINE = 20;
const TRACKPAD_PINCH_GAIN = 3; // A trackpad's pinch arrives as small turns of the wheel with Ctrl held.

/**
 * Return an event's position in pixels from the canvas's top left corner.
 * @param {HTMLElement} canvas @param {MouseEvent} event
 */
export function pointOf(canvas, event) {
  const box = canvas.getBoundingClientRect();
  return { x: Math.floor(event.clientX - box.left), y: Math.floor(event.clientY - box.top) };
}

/**
 * Add the canvas's pointer and wheel listeners.
 * @param {Editor} editor @param {DoubleClickGuard} doubleClicks
 */
export function bindPointer(editor, doubleClicks) {
  const { canvas } = editor.board;
  /** @type {Map<number, Pointer>} */
  const pressed = new Map();
  /** @type {PointerState} */
  let state = new Idle({ editor, pressed });
  let holdTimer = 0;

  /** @param {PointerEvent} event @returns {Pointer} */
  const pointerOf = (event) => ({
    point: pointOf(canvas, event),
    isFinger: event.pointerType === "touch",
    pans: event.button > 0 || event.shiftKey,
    isStray: doubleClicks.isStrayPress,
  });

  canvas.addEventListener("pointerdown", (event) => {
    const pointer = pointerOf(event);
    canvas.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pointer);
    editor.notes.holdHeight();
    state = state.press(pointer);
    clearTimeout(holdTimer);
    holdTimer = setTimeout(() => (state = state.hold()), HOLD_MILLISECONDS);
  });

  canvas.addEventListener("pointermove", (event) => {
    const pointer = pressed.get(event.pointerId) ?? pointerOf(event);
    pointer.point = pointOf(canvas, event);
    state = state.move(pointer);
  });

  /** @param {PointerEvent} event */
  function endPress(event) {
    const pointer = pressed.get(event.pointerId);
    if (!pointer) return;
    pressed.delete(event.pointerId);
    state = event.type === "pointerup" ? state.release(pointer) : state.cancel(pointer);
    if (!pressed.size) editor.notes.allowGrowth();
  }
  canvas.addEventListener("pointerup", endPress);
  canvas.addEventListener("pointercancel", endPress);
  canvas.addEventListener("lostpointercapture", endPress);
  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") editor.send("point");
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  preventMiddleClickPaste(editor.dom.root);
  bindWheel(editor);
}

/**
 * Stop the middle button from pasting the selected text, as it does on Linux, except in a text field.
 * Chromium pastes on mouseup, and Firefox on auxclick.
 * @param {HTMLElement} root
 */
function preventMiddleClickPaste(root) {
  for (const type of /** @type {const} */ (["mouseup", "auxclick"])) {
    root.addEventListener(type, (event) => {
      const isInField = /** @type {HTMLElement} */ (event.target).matches(":read-write");
      if (event.button === MIDDLE_BUTTON && !isInField) event.preventDefault();
    });
  }
}

/**
 * Add up the wheel's movement, and zoom by a step for each WHEEL_PIXELS_PER_ZOOM of it.
 * @param {Editor} editor
 */
function bindWheel({ board: { canvas }, send }) {
  let wheelPixels = 0;
  /** @param {WheelEvent} event */
  function zoom(event) {
    event.preventDefault();
    let turn = event.deltaY;
    if (event.deltaMode !== WheelEvent.DOM_DELTA_PIXEL) turn *= PIXELS_PER_WHEEL_LINE;
    else if (event.ctrlKey) turn *= TRACKPAD_PINCH_GAIN;
    wheelPixels -= Math.max(-WHEEL_PIXELS_PER_ZOOM, Math.min(turn, WHEEL_PIXELS_PER_ZOOM));
    const steps = Math.trunc(wheelPixels / WHEEL_PIXELS_PER_ZOOM);
    wheelPixels -= steps * WHEEL_PIXELS_PER_ZOOM;
    if (steps) send("zoom", { ...pointOf(canvas, event), steps });
  }
  canvas.addEventListener("wheel", zoom, { passive: false });
}
