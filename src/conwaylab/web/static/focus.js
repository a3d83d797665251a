/** Keeping the keyboard's focus inside the editor, where the keys work. */

/** @import {Editor} from "./editor.js" */

/** @param {HTMLElement} control */
const isUsable = (control) => control.isConnected && !control.matches(":disabled, [hidden], [hidden] *");

/** @param {Editor} editor */
export function watchFocus(editor) {
  const { root } = editor.dom;
  /** @type {HTMLElement | null} */
  let focused = null;
  root.tabIndex = -1;
  root.addEventListener("focusin", (event) => (focused = /** @type {HTMLElement} */ (event.target)));
  root.addEventListener("focusout", () => {
    // Chromium reports this just before it removes a control, so wait to see if that is why.
    const left = focused;
    setTimeout(() => {
      if (focused === left && left !== editor.dom.focused) focused = null;
    });
  });
  new MutationObserver(() => {
    if (focused && !isUsable(focused)) editor.focus();
  }).observe(root, { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] });

  // After a click with the mouse, Space and Enter should play rather than click again.
  root.addEventListener("click", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (!event.detail) return;
    // A label focuses its checkbox only once this event is over.
    if (target.closest(".check")) setTimeout(() => editor.focus());
    if (target.closest("button, .check")) editor.focus();
  });
  for (const list of editor.dom.all("section > label select")) {
    let isByPointer = false;
    list.addEventListener("pointerdown", () => (isByPointer = true));
    list.addEventListener("keydown", () => (isByPointer = false));
    list.addEventListener("change", () => isByPointer && editor.focus());
  }
}
