/**
 * Connects the editor's buttons, keys, sliders, pastes and dropped files to actions.
 *
 * An action is identified by a name, which comes from keys.js or from a button's `data-action`.
 */

import { bindKeys, TEXT_FIELDS } from "./keys.js";

/** @import {EditorPage} from "./editor.js" */

const DIRECTIONS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };

/**
 * Return the actions that the page implements, by name. Any other action is sent to Python as a message whose
 * type is the action's name.
 * @param {EditorPage} editor @returns {Record<string, () => unknown>}
 */
function makeActions(editor) {
  const { send, dom, panels, clipboard } = editor;
  const startPaste = (/** @type {string} */ text) => send("start_paste", { text: text || null });
  const replaceCopies = (/** @type {string} */ text) => send("replace", { text });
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
    putDown: () => send("cursor", { action: "put_down" }),
    cut: () => clipboard.copy(true),
    copy: () => clipboard.copy(),
    paste: () => clipboard.read(startPaste, "press Ctrl+V, or use the File panel"),
    turnRight: () => send("transform", { name: "rotate-90" }),
    turnLeft: () => send("transform", { name: "rotate-270" }),
    flipX: () => send("transform", { name: "flip-x" }),
    flipY,
    yesOrFlipY: () => (editor.board.frame?.offersParent ? send("find_parent") : flipY()),
    random: () => send("random_fill", { density: dom.getInput("#density").value }),
    openText: () => send("load", { text: dom.getInput("#source").value }),
    placeText: () => send("start_paste", { text: dom.getInput("#source").value }),
    replace: () => {
      const typed = dom.getInput("#replacement").value.trim();
      return typed ? replaceCopies(typed) : clipboard.read(replaceCopies, "paste into the field");
    },
    identify: () => panels.analysis.ask("identify"),
    census: () => panels.analysis.ask("census"),
    keys: () => panels.toggle("keys"),
    closePanel: () => panels.show(""),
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

/**
 * Add the event listeners for everything but the canvas's pointer events.
 * @param {EditorPage} editor
 */
export function bindControls(editor) {
  const { send, dom, panels, notes } = editor;
  const actions = makeActions(editor);
  /** @param {string} name */
  function runAction(name) {
    notes.showMessage("");
    if (name in actions) actions[name]();
    else send(name);
  }

  bindKeys(editor, runAction);
  dom.root.addEventListener("click", (event) => {
    const button = targetOf(event).closest("button");
    if (!button || button.matches("[aria-disabled=true]")) return;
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
    notes.startDownload(send("download", { format, area, generations }), button.textContent ?? "");
  });

  /**
   * Start placing a pasted text or file. This listens on the whole document, because browsers send a paste to
   * the text caret, which may not be where the focus is.
   * @param {ClipboardEvent} event
   */
  function handlePaste(event) {
    if (!dom.focused || dom.focused.matches(TEXT_FIELDS)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.clipboardData) editor.clipboard.paste(event.clipboardData);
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
    if (file) panels.files.send("load", file);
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
}
