/** The text and controls that reflect a frame. */

import { setIcon } from "./dom.js";

/** @import {Frame} from "./types.js" */
/** @import {Dom} from "./dom.js" */

/** Digits in groups, or in short if they would not fit. @param {string} digits */
function readable(digits) {
  if (digits.length > 21) return `≈ ${digits[0]}.${digits.slice(1, 5)}e${digits.length - 1}`;
  return digits.length > 4 ? BigInt(digits).toLocaleString("en") : digits;
}

/** @param {Dom} dom @param {Frame} frame */
export function showStatus(dom, frame) {
  for (const name of /** @type {const} */ (["rule", "board", "generation", "population"])) {
    const isCount = name === "generation" || name === "population";
    dom.write(`#${name}`, isCount ? readable(frame[name]) : frame[name]);
    dom.one(`#${name}`).title = frame[name];
  }
  dom.write("#rule-name", frame.ruleName);
  const { zoom } = frame;
  dom.write("#scale", zoom ? `1:${zoom > 12 ? `2^${zoom}` : 2 ** zoom}` : `${frame.cellSize}:1`);
  dom.write("#speed-label", frame.speedLabel);
  dom.input("#speed").max = String(frame.topSpeed);
  for (const [id, value] of Object.entries({ "#speed": frame.speed, "#timeline": frame.position })) {
    if (!dom.one(id).matches(":active")) dom.input(id).valueAsNumber = value;
  }

  const [play, label] = [dom.one("#play"), frame.isRunning ? "Pause" : "Play"];
  if (play.textContent !== label) {
    play.textContent = label;
    play.dataset.action = label.toLowerCase();
    setIcon(play, label.toLowerCase());
  }
  dom.input("[data-action=undo]").disabled = !frame.canUndo;
  dom.input("[data-action=redo]").disabled = !frame.canRedo;
  dom.input("[data-action=cut]").disabled = !frame.hasSelection;
  dom.one("[data-action=follow]").setAttribute("aria-pressed", String(frame.isFollowing));
  dom.one("#compiling").hidden = !frame.isCompiling;
  dom.one("#parent").hidden = !frame.offersParent;
  dom.one("#reversing").hidden = frame.parentSeconds === null;
  dom.write("#parent-seconds", `${frame.parentSeconds ?? 0} s`);
  dom.one("#arrange").hidden = !frame.isPasting && !frame.hasSelection;
  dom.write("#arrange-text", frame.isPasting ? "Click to place" : "Selection");
  dom.one("#put-down").hidden = !frame.isPasting;
  dom.write("#arrange [data-action=cancel]", frame.isPasting ? "Cancel" : "Done");
  dom.one("#hover").hidden = !frame.pointed;
  dom.write("#hover", `(${frame.pointed}) ${frame.explanation}${frame.gesture && ` · ${frame.gesture}`}`);
  // While it runs, a screen reader is told only where the cursor has gone.
  const place = (/** @type {string | null} */ text) => text?.split(".")[0];
  if (!frame.isRunning || place(frame.announcement) !== place(dom.one("#announcement").textContent)) {
    dom.write("#announcement", frame.announcement);
  }

  // A stretch of one sample is a line of no length, which shows as a dot.
  const lines = frame.graph.map((run) => `M${run.map(([x, y]) => `${x},${100 - y}`).join("L")}h0`);
  dom.one("#graph-line").setAttribute("d", lines.join(""));
  dom.one("#graph-area").setAttribute("d", lines.map((line, at) => `${line}V100H${frame.graph[at][0][0]}z`).join(""));
  dom.one("#graph-cursor").setAttribute("d", `M${frame.position},-12V100`);
  dom.one("#timeline").setAttribute("aria-valuetext", `generation ${frame.generation}`);
}
