/**
 * The strip below the board, which holds the messages so that they never cover a cell.
 *
 * The strip has room for one note. It grows if there are more, and the board shrinks. That must not happen
 * under the user's hand, so its height is held during a press on the board. After the press it may grow but
 * not shrink, until the user turns to a button or resizes the editor.
 */

/** @import {Dom} from "./dom.js" */

const MESSAGE_MILLISECONDS = 8000;

/** A MessageStrip manages the strip's height, and shows one message at a time in it. */
export class MessageStrip {
  messageTimer = 0;

  /** @param {Dom} dom */
  constructor(dom) {
    this.dom = dom;
    this.strip = dom.get(".strip");
    const allowShrinking = () => (this.strip.style.minHeight = "");
    new ResizeObserver(allowShrinking).observe(dom.root);
    dom.root.addEventListener("click", (event) => {
      if (/** @type {Element} */ (event.target).closest("button")) allowShrinking();
    });
    dom.get("#message").addEventListener("click", () => this.showMessage(""));
  }

  holdHeight() {
    const { style } = this.strip;
    style.minHeight = style.maxHeight = `${this.strip.getBoundingClientRect().height}px`;
  }

  allowGrowth() {
    this.strip.style.maxHeight = "";
  }

  /**
   * Show a message for a few seconds, or hide the message if `text` is empty.
   * @param {string} text
   */
  showMessage(text, isError = false) {
    const note = this.dom.get("#message");
    note.textContent = text;
    note.hidden = !text;
    note.classList.toggle("error", isError);
    clearTimeout(this.messageTimer);
    if (text) this.messageTimer = setTimeout(() => this.showMessage(""), MESSAGE_MILLISECONDS);
  }
}
