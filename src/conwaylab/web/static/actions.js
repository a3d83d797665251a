/** What the buttons and keys do. */

import { element } from "./dom.js";

/** @import {Editor} from "./editor.js" */

const DIRECTIONS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };

/** @type {[string, Record<string, string>][]} each line of the list, and its keys' actions */
const KEYS = [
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
  ["Draw in the last or the next state", { ",": "lastState", ".": "nextState" }],
  ["Draw in the state of that number", { "0–9": "" }],
  ["Select with it, move the selection", { V: "selecting", M: "moving" }],
  ["Fit, follow", { F: "fit", T: "follow" }],
  ["Draw, pan, select", { D: "drawTool", H: "panTool", S: "selectTool" }],
  ["Undo, redo", { "Ctrl+Z": "undo", "Ctrl+Y": "redo" }],
  ["Cut, copy", { "Ctrl+X": "cut", "Ctrl+C": "copy" }],
  ["Paste", { "Ctrl+V": "" }], // the browser's paste event brings the text without a prompt
  ["Select all", { "Ctrl+A": "select_all" }],
  ["Delete the selection", { Delete: "delete" }],
  ["Rotate", { ">": "turnRight", "<": "turnLeft" }],
  ["Flip", { X: "flipX", Y: "yesOrFlipY" }],
  ["Close the panel, or drop the paste, selection or cursor", { Escape: "escape" }],
  ["Identify", { I: "identify" }],
  ["This list", { "?": "keys" }],
];
/** @type {Record<string, string>} */
const KEY_NAMES = {
  " ": "Space", "=": "+", _: "-", Backspace: "Delete",
  ArrowLeft: "←", ArrowUp: "↑", ArrowDown: "↓", ArrowRight: "→",
};

/** @param {KeyboardEvent} event */
function actionFor(event) {
  const { key } = event;
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  // Windows reports AltGr, which some layouts need for brackets, as Ctrl and Alt.
  const hasControl = (event.ctrlKey && !event.altKey) || event.metaKey;
  if (hasControl && event.shiftKey && name === "Z") return "redo";
  if (event.altKey && key.startsWith("Arrow")) return undefined;
  if (!hasControl && /^[0-9]$/.test(key)) return `state-${key}`;
  const chord = hasControl ? `Ctrl+${name}` : name;
  const action = KEYS.map(([, keys]) => keys[chord]).find(Boolean);
  return action && event.shiftKey && key.startsWith("Arrow") ? `cursor-${action}` : action;
}

/** An action that is not here is sent as a message of its own name.
 * @param {Editor} editor @returns {Record<string, () => unknown>} */
function makeActions(editor) {
  const { send, dom, panels } = editor;
  /** @param {string} type */
  const answerOffer = (type) => {
    dom.one("#offer").hidden = true;
    send(type, { text: dom.one("#offer").dataset.work });
  };
  const flipY = () => send("transform", { name: "flip-y" });
  const arrows = Object.entries(DIRECTIONS).flatMap(([name, [right, down]]) => [
    [name, () => send("nudge", { right, down, pans: true })],
    [`cursor-${name}`, () => send("nudge", { right, down })],
  ]);
  return {
    ...Object.fromEntries(arrows),
    ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`state-${n}`, () => editor.palette.choose(n)])),
    lastState: () => editor.palette.cycle(-1),
    nextState: () => editor.palette.cycle(1),
    tap: () => send("cursor", { action: "tap" }),
    pen: () => send("cursor", { action: "toggle_pen" }),
    selecting: () => send("cursor", { action: "toggle_selecting" }),
    moving: () => send("cursor", { action: "toggle_moving" }),
    escape: () => escape(editor),
    keepWorld: () => (dom.one("#question").hidden = true),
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
    random: () => send("random_fill", { density: dom.input("#density").value }),
    openText: () => send("load", { text: dom.input("#source").value }),
    placeText: () => send("start_paste", { text: dom.input("#source").value }),
    replace: () => send("replace", { text: dom.input("#replacement").value }),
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

/** Put away whatever is in front. @param {Editor} editor */
function escape(editor) {
  const { dom, panels, board } = editor;
  const isAimingPaste = board.frame?.isPasting && !dom.focused?.closest("aside");
  if (!dom.one("#question").hidden) dom.one("#question").hidden = true;
  else if (dom.all("#parent, #reversing").some((note) => !note.hidden)) editor.send("cancel_parent");
  else if (panels.current && !isAimingPaste) panels.show("");
  else if (!dom.focused?.closest("#go")) editor.send("cancel");
  editor.focus();
}

/** @param {Editor} editor @param {string} tool */
function chooseTool({ dom }, tool) {
  dom.root.dataset.tool = tool;
  for (const button of dom.all("button[data-tool]")) {
    button.setAttribute("aria-pressed", String(button.dataset.tool === tool));
  }
}

/** @param {Event} event */
const targetOf = (event) => /** @type {HTMLElement} */ (event.target);
const TEXT_FIELDS = "input:not([type=range], [type=checkbox]), textarea, select";

/** @param {Editor} editor */
export function watchControls(editor) {
  const { send, dom, panels } = editor;
  const actions = makeActions(editor);
  /** @param {string} name */
  function act(name) {
    editor.say("");
    if (name in actions) actions[name]();
    else send(name);
  }

  dom.one("#message").addEventListener("click", () => editor.say(""));
  dom.root.addEventListener("click", (event) => {
    const button = targetOf(event).closest("button");
    if (!button) return;
    const { action, tool, panel, format, state } = button.dataset;
    if (action) act(action);
    if (state) editor.palette.choose(Number(state));
    if (tool || state) chooseTool(editor, tool ?? "draw");
    if (panel) panels.toggle(panel);
    if (panel && panels.current && !event.detail) dom.one("aside").focus();
    if (!format) return;
    send("download", { format, area: dom.input("#area").value, generations: Number(dom.input("#gif-length").value) });
  });

  dom.root.addEventListener("keydown", (event) => {
    const target = targetOf(event);
    event.stopPropagation(); // a notebook has its own use for these keys
    const isTheControlsOwn =
      (target.matches(TEXT_FIELDS) && event.key !== "Escape") ||
      (target.matches("button, [type=checkbox]") && ["Enter", " "].includes(event.key)) ||
      (target.matches("[type=range]") && event.key.startsWith("Arrow"));
    const action = isTheControlsOwn ? undefined : actionFor(event);
    if (!action || (action === "copy" && target !== editor.board.canvas && String(getSelection()))) return;
    event.preventDefault();
    act(action);
  });

  // Browsers aim a paste at the text caret, which need not be where the focus is.
  /** @param {ClipboardEvent} event */
  function paste(event) {
    if (!dom.focused || dom.focused.matches(TEXT_FIELDS)) return;
    event.preventDefault();
    event.stopPropagation();
    const file = event.clipboardData?.files[0];
    if (file) panels.openFile(file);
    else send("start_paste", { text: event.clipboardData?.getData("text/plain") || null });
  }
  document.addEventListener("paste", paste, { capture: true, signal: editor.lifetime.signal });

  // A file may be dropped anywhere, but text opens only on the cells. A field takes it as typing.
  /** @param {DragEvent} event */
  const opens = (event) => event.dataTransfer?.types.includes("Files") || targetOf(event) === editor.board.canvas;
  dom.root.addEventListener("dragover", (event) => opens(event) && event.preventDefault());
  dom.root.addEventListener("drop", (event) => {
    if (!opens(event)) return;
    event.preventDefault();
    event.stopPropagation();
    const file = event.dataTransfer?.files[0];
    if (file) panels.openFile(file);
    else send("load", { text: event.dataTransfer?.getData("text/plain") ?? "" });
  });

  const [speed, timeline] = [dom.input("#speed"), dom.input("#timeline")];
  speed.addEventListener("input", () => send("speed", { level: speed.valueAsNumber }));
  timeline.addEventListener("input", () => send("scrub", { position: timeline.valueAsNumber }));
  timeline.addEventListener("keydown", (event) => {
    if (!event.key.startsWith("Arrow")) return;
    event.preventDefault();
    send(["ArrowLeft", "ArrowDown"].includes(event.key) ? "step_back" : "step");
  });
  dom.one("#go").addEventListener("submit", (event) => {
    event.preventDefault();
    send("go_to", { text: dom.input("#go-input").value });
  });

  for (const [meaning, keys] of KEYS) {
    const caps = Object.keys(keys).map((key) => element("kbd", key));
    dom.one("#key-rows").append(element("tr", element("td", ...caps), element("td", meaning)));
  }
}
