/**
 * Connects the editor's buttons, keys, sliders, pastes and dropped files to actions.
 *
 * An action is identified by a name, which comes from KEY_BINDINGS or from a button's `data-action`.
 */

import { makeElement } from "./dom.js";

/** @import {EditorPage} from "./editor.js" */

const DIRECTIONS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };

/**
 * Each entry is a row of the Keys panel: a description, and the action for each of its keys. A key whose
 * action is "" is listed for the user, but handled elsewhere.
 * @type {[string, Record<string, string>][]}
 */
const KEY_BINDINGS = [
  ["Run or stop", { Enter: "toggle" }],
  ["Step", { Space: "step" }],
  ["Step back, or offer to find a parent", { B: "step_back" }],
  ["Reset", { R: "reset" }],
  ["Faster, slower", { "+": "faster", "-": "slower" }],
  ["Zoom in, out", { "]": "zoomIn", "[": "zoomOut" }],
  ["Pan, or move the cell cursor if it shows", { "←": "left", "↑": "up", "↓": "down", "→": "right" }],
  ["Show and move the cell cursor", { "Shift+arrows": "" }],
  ["Flip its cell, or put the paste down", { C: "tap" }],
  ["Pen down or up", { P: "pen" }],
  ["Draw in the last or the next state", { ",": "previousState", ".": "nextState" }],
  ["Draw in the state of that number", { "0–9": "" }],
  ["Select with it, move the selection", { V: "selecting", M: "moving" }],
  ["Fit, follow", { F: "fit", T: "follow" }],
  ["Draw, pan, select", { D: "drawTool", H: "panTool", S: "selectTool" }],
  ["Undo, redo", { "Ctrl+Z": "undo", "Ctrl+Y": "redo" }],
  ["Cut, copy", { "Ctrl+X": "cut", "Ctrl+C": "copy" }],
  ["Paste", { "Ctrl+V": "" }], // The paste event handles this, since it needs no permission prompt.
  ["Select all", { "Ctrl+A": "select_all" }],
  ["Delete the selection", { Delete: "delete" }],
  ["Rotate", { ">": "turnRight", "<": "turnLeft" }],
  ["Flip", { X: "flipX", Y: "yesOrFlipY" }],
  ["Close the panel, or drop the paste, selection or cursor", { Escape: "escape" }],
  ["Identify", { I: "identify" }],
  ["This list", { "?": "keys" }],
];
/**
 * This maps the browser's names for some keys to the names used in KEY_BINDINGS.
 * @type {Record<string, string>}
 */
const KEY_ALIASES = {
  " ": "Space", "=": "+", _: "-", Backspace: "Delete",
  ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→",
};

/**
 * Return the name of the action that a key press is bound to, if any.
 * @param {KeyboardEvent} event
 */
function actionFor(event) {
  const { key } = event;
  const name = KEY_ALIASES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // Windows reports AltGr, which some layouts need for brackets, as Ctrl and Alt.
  const hasControl = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (hasControl && event.shiftKey && name === "Z") return "redo";
  if (event.altKey && key.startsWith("Arrow")) return undefined;
  if (!hasControl && /^[0-9]$/.test(key)) return `state-${key}`;
  const chord = hasControl ? `Ctrl+${name}` : name;
  const action = KEY_BINDINGS.map(([, keys]) => keys[chord]).find(Boolean);
  return action && event.shiftKey && key.startsWith("Arrow") ? `cursor-${action}` : action;
}

/**
 * Return the actions that the page implements, by name. Any other action is sent to Python as a message whose
 * type is the action's name.
 * @param {EditorPage} editor @returns {Record<string, () => unknown>}
 */
function makeActions(editor) {
  const { send, dom, panels } = editor;
  /**
   * Hide the offer to restore an autosaved work, and send the user's answer.
   * @param {string} type
   */
  const answerOffer = (type) => {
    dom.get("#offer").hidden = true;
    send(type, { text: dom.get("#offer").dataset.work });
  };
  const flipY = () => send("transform", { name: "flip-y" });
  const arrows = Object.entries(DIRECTIONS).flatMap(([name, [right, down]]) => [
    [name, () => send("nudge", { right, down, pans: true })],
    [`cursor-${name}`, () => send("nudge", { right, down })],
  ]);
  return {
    ...Object.fromEntries(arrows),
    ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`state-${n}`, () => editor.statePicker.choose(n)])),
    previousState: () => editor.statePicker.cycle(-1),
    nextState: () => editor.statePicker.cycle(1),
    tap: () => send("cursor", { action: "tap" }),
    pen: () => send("cursor", { action: "toggle_pen" }),
    selecting: () => send("cursor", { action: "toggle_selecting" }),
    moving: () => send("cursor", { action: "toggle_moving" }),
    escape: () => handleEscape(editor),
    keepWorld: () => (dom.get("#question").hidden = true),
    zoomIn: () => send("zoom", { steps: 1 }),
    zoomOut: () => send("zoom", { steps: -1 }),
    drawTool: () => chooseTool(editor, "draw"),
    panTool: () => chooseTool(editor, "pan"),
    selectTool: () => chooseTool(editor, "select"),
    cut: () => send("copy", { cuts: true }),
    paste: async () => {
      const text = await navigator.clipboard?.readText().catch(() => "");
      send("start_paste", { text: text || null });
    },
    turnRight: () => send("transform", { name: "rotate-90" }),
    turnLeft: () => send("transform", { name: "rotate-270" }),
    flipX: () => send("transform", { name: "flip-x" }),
    flipY,
    yesOrFlipY: () => (editor.board.frame?.offersParent ? send("find_parent") : flipY()),
    random: () => send("random_fill", { density: dom.getInput("#density").value }),
    openText: () => send("load", { text: dom.getInput("#source").value }),
    placeText: () => send("start_paste", { text: dom.getInput("#source").value }),
    replace: () => send("replace", { text: dom.getInput("#replacement").value }),
    identify: () => panels.analyse("identify"),
    census: () => panels.analyse("census"),
    keys: () => panels.toggle("keys"),
    closePanel: () => panels.show(""),
    restore: () => answerOffer("restore"),
    dismiss: () => answerOffer("dismiss"),
    allWorks: () => {
      answerOffer("dismiss");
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
 * Make `tool` the pointer's tool, and show its button as pressed.
 * @param {EditorPage} editor @param {string} tool
 */
function chooseTool({ dom }, tool) {
  dom.root.dataset.tool = tool;
  for (const button of dom.getAll("button[data-tool]")) {
    button.setAttribute("aria-pressed", String(button.dataset.tool === tool));
  }
}

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.target);
const TEXT_FIELDS = "input:not([type=range], [type=checkbox]), textarea, select";

/**
 * Add the event listeners for everything but the canvas's pointer events.
 * @param {EditorPage} editor
 */
export function bindControls(editor) {
  const { send, dom, panels } = editor;
  const actions = makeActions(editor);
  /** @param {string} name */
  function runAction(name) {
    editor.showMessage("");
    if (name in actions) actions[name]();
    else send(name);
  }

  dom.get("#message").addEventListener("click", () => editor.showMessage(""));
  dom.root.addEventListener("click", (event) => {
    const button = targetOf(event).closest("button");
    if (!button) return;
    const { action, tool, panel, format, state } = button.dataset;
    if (action) runAction(action);
    if (state) editor.statePicker.choose(Number(state));
    if (tool || state) chooseTool(editor, tool ?? "draw");
    if (panel) panels.toggle(panel);
    const isFromKeyboard = event.detail === 0;
    if (panel && panels.current && isFromKeyboard) dom.get("aside").focus();
    if (!format) return;
    const area = dom.getInput("#area").value;
    const generations = Number(dom.getInput("#gif-length").value);
    send("download", { format, area, generations });
  });

  dom.root.addEventListener("keydown", (event) => {
    const target = targetOf(event);
    event.stopPropagation(); // Otherwise a notebook would treat the key as its own shortcut.
    const belongsToControl =
      (target.matches(TEXT_FIELDS) && event.key !== "Escape") ||
      (target.matches("button, [type=checkbox]") && ["Enter", " "].includes(event.key)) ||
      (target.matches("[type=range]") && event.key.startsWith("Arrow"));
    const action = belongsToControl ? undefined : actionFor(event);
    const isCopyingText = action === "copy" && target !== editor.board.canvas && String(getSelection()) !== "";
    if (!action || isCopyingText) return;
    event.preventDefault();
    runAction(action);
  });

  /**
   * Open a pasted file, or start placing pasted text. This listens on the whole document, because browsers
   * send a paste to the text caret, which may not be where the focus is.
   * @param {ClipboardEvent} event
   */
  function handlePaste(event) {
    if (!dom.focused || dom.focused.matches(TEXT_FIELDS)) return;
    event.preventDefault();
    event.stopPropagation();
    const file = event.clipboardData?.files[0];
    if (file) panels.openFile(file);
    else send("start_paste", { text: event.clipboardData?.getData("text/plain") || null });
  }
  document.addEventListener("paste", handlePaste, { capture: true, signal: editor.lifetime.signal });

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
    if (file) panels.openFile(file);
    else send("load", { text: event.dataTransfer?.getData("text/plain") ?? "" });
  });

  const speed = dom.getInput("#speed");
  const timeline = dom.getInput("#timeline");
  speed.addEventListener("input", () => send("speed", { level: speed.valueAsNumber }));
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

  // Fill in the Keys panel.
  for (const [meaning, keys] of KEY_BINDINGS) {
    const keyLabels = Object.keys(keys).map((key) => makeElement("kbd", key));
    dom.get("#key-rows").append(makeElement("tr", makeElement("td", ...keyLabels), makeElement("td", meaning)));
  }
}
