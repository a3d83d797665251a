/** Updates the parts around the canvas that only the editor has, such as the timeline and its graph. */

import { setEnabled, setSlider, showStatus } from "./status.js";

/** @import {Frame} from "./types.js" */
/** @import {Dom} from "./dom.js" */

/**
 * Make everything around the canvas, except the side panel and the row of states, match a frame.
 * @param {Dom} dom @param {Frame} frame
 */
export function showEditorStatus(dom, frame) {
  showStatus(dom, frame);
  setSlider(dom.getInput("#timeline"), frame.position);
  setEnabled(dom, "cut", frame.hasSelection);
  dom.get("#compiling").hidden = !frame.isCompiling;
  dom.get("#parent").hidden = !frame.offersParent;
  dom.get("#reversing").hidden = frame.parentSeconds === null;
  dom.setText("#parent-seconds", `${frame.parentSeconds ?? 0} s`);
  dom.get("#arrange").hidden = !frame.isPasting && !frame.hasSelection;
  dom.setText("#arrange-text", frame.isPasting ? "Click to place" : "Selection");
  dom.get("#put-down").hidden = !frame.isPasting;
  dom.setText("#arrange [data-action=cancel]", frame.isPasting ? "Cancel" : "Done");

  // Draw the population graph. The closing `h0` makes a run of only one sample show as a dot.
  const lines = frame.graph.map((run) => `M${run.map(([x, y]) => `${x},${100 - y}`).join("L")}h0`);
  dom.get("#graph-line").setAttribute("d", lines.join(""));
  // Each line is closed along the bottom edge, back to its first x, to shade the area under it.
  const areas = lines.map((line, index) => `${line}V100H${frame.graph[index][0][0]}z`);
  dom.get("#graph-area").setAttribute("d", areas.join(""));
  dom.get("#graph-cursor").setAttribute("d", `M${frame.position},-12V100`);
  dom.get("#timeline").setAttribute("aria-valuetext", `generation ${frame.generation}`);
}
