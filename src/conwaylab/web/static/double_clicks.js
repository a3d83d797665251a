/**
 * Makes a double click act once.
 *
 * Its second half would otherwise repeat an action such as Cut, or land on whatever the first half has brought
 * under the pointer. Only a button marked `data-repeats`, such as Step, acts on every click. So do the tools
 * that draw, pan and select.
 */

import { currentTool, distance } from "./pointer_states.js";

/** @import {Editor} from "./types.js" */

const MAX_MILLISECONDS = 600;
const MAX_PIXELS = 16;

/** A DoubleClickGuard swallows stray clicks on buttons, and tells the canvas which of its presses are stray. */
export class DoubleClickGuard {
  /** This says whether the latest press follows a press at the same place that should not be repeated. */
  isStrayPress = false;
  /** @type {{x: number, y: number, time: number, repeatable: Element | null, isTouch: boolean}} */
  last = { x: 0, y: 0, time: -Infinity, repeatable: null, isTouch: false };

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const { root } = editor.dom;
    root.addEventListener("pointerdown", (event) => this.recordPress(event), { capture: true });
    root.addEventListener("click", (event) => this.filterClick(event), { capture: true });
    root.addEventListener("keydown", () => (this.last.time = -Infinity), { capture: true });
  }

  /** @param {PointerEvent} event */
  recordPress({ clientX: x, clientY: y, timeStamp: time, target, pointerType }) {
    const { editor, last } = this;
    const isRepeatableTool = target === editor.board.canvas && !["paste", "inspect"].includes(currentTool(editor));
    const repeatable = isRepeatableTool ? editor.board.canvas : /** @type {Element} */ (target).closest("[data-repeats]");
    const isSecond = time - last.time < MAX_MILLISECONDS && distance(last, { x, y }) < MAX_PIXELS;
    this.isStrayPress = isSecond && !(repeatable && repeatable === last.repeatable);
    this.last = { x, y, time, repeatable: this.isStrayPress ? null : repeatable, isTouch: pointerType === "touch" };
  }

  /** @param {MouseEvent} event */
  filterClick(event) {
    // A mouse's clicks are counted by the system's own settings, but not every browser counts taps.
    const isSecond = event.detail > 1 || (event.detail === 1 && this.last.isTouch);
    const isOnButton = /** @type {Element} */ (event.target).closest("button");
    if (!(isSecond && isOnButton && this.isStrayPress)) return;
    event.preventDefault();
    event.stopPropagation();
    this.editor.focus();
  }
}
