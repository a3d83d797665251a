/** Updates the text, buttons, sliders and population graph around the canvas from a frame. */

import { setIcon } from "./dom.js";

/** @import {Frame} from "./types.js" */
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
 * Make everything around the canvas, except the side panel and the row of states, match a frame.
 * @param {Dom} dom @param {Frame} frame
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
  // A slider is left alone while the user is dragging it.
  for (const [id, value] of Object.entries({ "#speed": frame.speed, "#timeline": frame.position })) {
    if (!dom.get(id).matches(":active")) dom.getInput(id).valueAsNumber = value;
  }

  const play = dom.get("#play");
  const label = frame.isRunning ? "Pause" : "Play";
  if (play.textContent !== label) {
    play.textContent = label;
    play.dataset.action = label.toLowerCase();
    setIcon(play, label.toLowerCase());
  }
  // A button that was really disabled would lose the focus, and the next Enter would go to the canvas.
  for (const [action, isEnabled] of Object.entries({ undo: frame.canUndo, redo: frame.canRedo, cut: frame.hasSelection })) {
    dom.get(`[data-action=${action}]`).setAttribute("aria-disabled", String(!isEnabled));
  }
  dom.get("[data-action=follow]").setAttribute("aria-pressed", String(frame.isFollowing));
  dom.get("#compiling").hidden = !frame.isCompiling;
  dom.get("#rewinding").hidden = !frame.rewindingTo;
  dom.setText("#rewinding", `Going back to generation ${formatCount(frame.rewindingTo)}…`);
  dom.get("#parent").hidden = !frame.offersParent;
  dom.get("#reversing").hidden = frame.parentSeconds === null;
  dom.setText("#parent-seconds", `${frame.parentSeconds ?? 0} s`);
  dom.get("#arrange").hidden = !frame.isPasting && !frame.hasSelection;
  dom.setText("#arrange-text", frame.isPasting ? "Click to place" : "Selection");
  dom.get("#put-down").hidden = !frame.isPasting;
  dom.setText("#arrange [data-action=cancel]", frame.isPasting ? "Cancel" : "Done");
  dom.get("#hover").hidden = !frame.pointed;
  const gesture = frame.gesture ? ` · ${frame.gesture}` : "";
  dom.setText("#hover", `(${frame.pointed}) ${frame.explanation}${gesture}`);
  // During playback, the announcement changes only when its first sentence, the cursor's position, does.
  const firstSentence = (/** @type {string | null} */ text) => text?.split(".")[0];
  if (!frame.isRunning || firstSentence(frame.announcement) !== firstSentence(dom.get("#announcement").textContent)) {
    dom.setText("#announcement", frame.announcement);
  }

  // Draw the population graph. The closing `h0` makes a run of only one sample show as a dot.
  const lines = frame.graph.map((run) => `M${run.map(([x, y]) => `${x},${100 - y}`).join("L")}h0`);
  dom.get("#graph-line").setAttribute("d", lines.join(""));
  // Each line is closed along the bottom edge, back to its first x, to shade the area under it.
  const areas = lines.map((line, index) => `${line}V100H${frame.graph[index][0][0]}z`);
  dom.get("#graph-area").setAttribute("d", areas.join(""));
  dom.get("#graph-cursor").setAttribute("d", `M${frame.position},-12V100`);
  dom.get("#timeline").setAttribute("aria-valuetext", `generation ${frame.generation}`);
}
