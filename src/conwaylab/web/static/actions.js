/** Adds the editor's own actions to those of controls.js, and connects its timeline, downloads and dropped files. */

import { bindControls, bindPaste, chooseTool, targetOf } from "./controls.js";
import { KEY_BINDINGS } from "./keys.js";

/** @import {Actions} from "./controls.js" */
/** @import {EditorPage} from "./editor.js" */

/**
 * Return the actions that only the editor has, or that it implements in its own way.
 * @param {EditorPage} editor @returns {Actions}
 */
function makeActions(editor) {
  const { send, dom, panels, clipboard } = editor;
  const startPaste = (/** @type {string} */ text) => send("start_paste", { text: text || null });
  const replaceCopies = (/** @type {string} */ text) => send("replace", { text });
  return {
    selecting: () => send("cursor", { action: "toggle_selecting" }),
    moving: () => send("cursor", { action: "toggle_moving" }),
    escape: () => handleEscape(editor),
    keepWorld: () => (dom.get("#question").hidden = true),
    selectTool: () => chooseTool(editor, "select"),
    cut: () => clipboard.copy(true),
    copy: () => clipboard.copy(),
    paste: () => clipboard.read(startPaste, "press Ctrl+V, or use the File panel"),
    // The Y key also answers yes to the offer of a parent.
    flipYKey: () => (editor.board.frame?.offersParent ? send("find_parent") : send("transform", { name: "flip-y" })),
    random: () => send("random_fill", { density: dom.getInput("#density").value }),
    openText: () => send("load", { text: dom.getInput("#source").value }),
    placeText: () => send("start_paste", { text: dom.getInput("#source").value }),
    replace: () => {
      const typed = dom.getInput("#replacement").value.trim();
      return typed ? replaceCopies(typed) : clipboard.read(replaceCopies, "paste into the field");
    },
    identify: () => panels.analysis.ask("identify"),
    census: () => panels.analysis.ask("census"),
    allWorks: () => {
      send("dismiss");
      panels.show("recent");
    },
  };
}

/**
 * Close or cancel the frontmost thing: a question, a parent search, the panel, or an edit in progress.
 * @param {EditorPage} editor
 */
function handleEscape(editor) {
  const { dom, panels, board } = editor;
  const isPlacingPaste = board.frame?.isPasting && !dom.focused?.closest("aside");
  if (!dom.get("#question").hidden) dom.get("#question").hidden = true;
  else if (dom.getAll("#parent, #reversing").some((note) => !note.hidden)) editor.send("cancel_parent");
  else if (panels.current && !isPlacingPaste) panels.show("");
  else if (!dom.focused?.closest("#go")) editor.send("cancel");
  editor.focus();
}

/**
 * Add the event listeners for everything but the canvas's pointer events.
 * @param {EditorPage} editor
 */
export function bindEditorControls(editor) {
  const { send, dom, panels, notes } = editor;
  bindControls(editor, KEY_BINDINGS, makeActions(editor));
  bindPaste(editor, (data) => editor.clipboard.paste(data), editor.lifetime.signal);
  for (const button of dom.getAll("[data-format]")) {
    button.addEventListener("click", () => {
      const { format } = button.dataset;
      const area = dom.getInput("#area").value;
      const generations = Number(dom.getInput("#gif-length").value);
      notes.startDownload(send("download", { format, area, generations }), button.textContent ?? "");
    });
  }

  /**
   * Return whether a drop would open a pattern. A file opens anywhere, but text opens only on the canvas, so
   * that it can still be dropped into a text field.
   * @param {DragEvent} event
   */
  const canOpen = (event) => event.dataTransfer?.types.includes("Files") || targetOf(event) === editor.board.canvas;
  dom.root.addEventListener("dragover", (event) => {
    if (canOpen(event)) event.preventDefault();
  });
  dom.root.addEventListener("drop", (event) => {
    if (!canOpen(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const file = event.dataTransfer?.files[0];
    if (file) panels.files.send("load", file);
    else send("load", { text: event.dataTransfer?.getData("text/plain") ?? "" });
  });

  const timeline = dom.getInput("#timeline");
  timeline.addEventListener("input", () => send("scrub", { position: timeline.valueAsNumber }));
  timeline.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    send(["ArrowLeft", "ArrowDown"].includes(event.key) ? "step_back" : "step");
  });
  dom.get("#go").addEventListener("submit", (event) => {
    event.preventDefault();
    send("go_to", { text: dom.getInput("#go-input").value });
  });
}
