/**
 * Takes Escape for a running Golly script, and the other keys and the clicks too while it listens for them.
 *
 * These listeners are on the capture phase, so they come before the editor's own.
 */

import { targetOf } from "./controls.js";
import { TEXT_FIELDS } from "./keys.js";
import { pointOf } from "./pointer.js";

/** @import {EditorPage} from "./editor.js" */
/** @import {ScriptRun} from "./types.js" */

const BUTTONS = ["left", "middle", "right"];
const NAMED_KEYS = /^(Home|End|PageUp|PageDown|Help|Insert|Delete|Tab|F([1-9]|1[0-9]|2[0-4]))$/;
/** @type {Record<string, string>} */
const RENAMED_KEYS = {
  " ": "space", Enter: "return", Backspace: "delete",
  ArrowLeft: "left", ArrowUp: "up", ArrowDown: "down", ArrowRight: "right",
};

/**
 * Return Golly's name for a key, or undefined if it has none.
 * @param {string} key
 */
const gollyKey = (key) => RENAMED_KEYS[key] ?? (/^[!-~]$/.test(key) || NAMED_KEYS.test(key) ? key.toLowerCase() : undefined);

/** @param {KeyboardEvent | PointerEvent} event */
function modifiersOf({ altKey: alt, ctrlKey: ctrl, metaKey, shiftKey: shift }) {
  const isMac = navigator.userAgent.includes("Mac");
  return { alt, ctrl, shift, cmd: metaKey && isMac, meta: metaKey && !isMac };
}

/**
 * Add the listeners, which do nothing while `getRun` returns null.
 * @param {EditorPage} editor @param {() => ScriptRun | null} getRun
 */
export function bindScriptEvents({ dom, board, send }, getRun) {
  const isListening = () => getRun()?.isListening && !getRun()?.dialog;

  /** @param {KeyboardEvent} event */
  function handleKey(event) {
    const isPress = event.type === "keydown";
    const key = gollyKey(event.key);
    const target = targetOf(event);
    const belongsToControl = target.matches(TEXT_FIELDS) || (target.matches("button") && ["space", "return"].includes(key ?? ""));
    if (getRun() && event.key === "Escape") {
      if (isPress && !event.repeat) send("stop_script");
    } else if (isListening() && key && !belongsToControl) {
      // As in Golly, Shift does not count if it only served to type a symbol.
      const shift = event.shiftKey && !/^[^a-z]$/.test(key);
      send("script_event", { kind: isPress ? "key" : "kup", key, ...modifiersOf(event), shift });
      // The browser keeps its own keys, such as those that reload the page and move the focus.
      if (!event.ctrlKey && !event.metaKey && !/^(tab|f[0-9]+)$/.test(key)) event.preventDefault();
    } else return;
    event.stopPropagation();
  }

  /** @param {PointerEvent} event */
  function handleButton(event) {
    const button = BUTTONS[event.button];
    if (!isListening() || event.target !== board.canvas || !button) return;
    const isPress = event.type === "pointerdown";
    send("script_event", { kind: isPress ? "click" : "mup", button, ...pointOf(board.canvas, event), ...modifiersOf(event) });
    if (!isPress) return;
    board.canvas.setPointerCapture(event.pointerId); // The release may come outside the canvas.
    const pans = dom.root.dataset.tool === "pan" || button !== "left" || event.shiftKey;
    if (!pans) event.stopPropagation();
  }

  dom.root.addEventListener("keydown", handleKey, true);
  dom.root.addEventListener("keyup", handleKey, true);
  dom.root.addEventListener("pointerdown", handleButton, true);
  dom.root.addEventListener("pointerup", handleButton, true);
}
