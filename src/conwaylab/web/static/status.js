/** Updates the text, buttons and sliders that both the editor and a standalone page have around the canvas. */

import { setIcon } from "./dom.js";

/** @import {BoardFrame} from "./types.js" */
/** @import {Dom} from "./dom.js" */

/**
 * Return a decimal integer with thousands separators, or in scientific notation if it is very long.
 * @param {string} digits
 */
function formatCount(digits) {
  if (digits.length > 21) return `≈ ${digits[0]}.${digits.slice(1, 5)}e${digits.length - 1}`;
  return digits.length > 4 ? BigInt(digits).toLocaleString("en") : digits;
}

/**
 * Move a slider, unless the user is dragging it.
 * @param {HTMLInputElement} slider @param {number} value
 */
export function setSlider(slider, value) {
  if (!slider.matches(":active")) slider.valueAsNumber = value;
}

/**
 * Show whether an action's button can be used. A button that was really disabled would lose the focus, and the
 * next Enter would go to the canvas.
 * @param {Dom} dom @param {string} action @param {boolean} isEnabled
 */
export function setEnabled(dom, action, isEnabled) {
  dom.get(`[data-action=${action}]`).setAttribute("aria-disabled", String(!isEnabled));
}

/**
 * Make the counts, the buttons, the speed and the notes around the canvas match a frame.
 * @param {Dom} dom @param {BoardFrame} frame
 */
export function showStatus(dom, frame) {
  for (const name of /** @type {const} */ (["rule", "board", "generation", "population"])) {
    const isCount = name === "generation" || name === "population";
    dom.setText(`#${name}`, isCount ? formatCount(frame[name]) : frame[name]);
    dom.get(`#${name}`).title = frame[name];
  }
  dom.setText("#rule-name", frame.ruleName);
  const { zoom } = frame;
  const cellsPerPixel = zoom > 12 ? `2^${zoom}` : 2 ** zoom;
  dom.setText("#scale", zoom ? `1:${cellsPerPixel}` : `${frame.cellSize}:1`);
  dom.setText("#speed-label", frame.speedLabel);
  dom.getInput("#speed").max = String(frame.topSpeed);
  setSlider(dom.getInput("#speed"), frame.speed);

  const play = dom.get("#play");
  const label = frame.isRunning ? "Pause" : "Play";
  if (play.textContent !== label) {
    play.textContent = label;
    play.dataset.action = label.toLowerCase();
    setIcon(play, label.toLowerCase());
  }
  setEnabled(dom, "undo", frame.canUndo);
  setEnabled(dom, "redo", frame.canRedo);
  dom.get("[data-action=follow]").setAttribute("aria-pressed", String(frame.isFollowing));
  dom.get("#rewinding").hidden = !frame.rewindingTo;
  dom.setText("#rewinding", `Going back to generation ${formatCount(frame.rewindingTo)}…`);
  dom.get("#hover").hidden = !frame.pointed;
  const gesture = frame.gesture ? ` · ${frame.gesture}` : "";
  dom.setText("#hover", `(${frame.pointed}) ${frame.explanation}${gesture}`);
  // During playback, the announcement changes only when its first sentence, the cursor's position, does.
  const firstSentence = (/** @type {string | null} */ text) => text?.split(".")[0];
  if (!frame.isRunning || firstSentence(frame.announcement) !== firstSentence(dom.get("#announcement").textContent)) {
    dom.setText("#announcement", frame.announcement);
  }
}
