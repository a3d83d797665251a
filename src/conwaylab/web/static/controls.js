/**
 * Connects the buttons, keys and speed slider to actions, in the editor and in a standalone page.
 *
 * An action is identified by a name, which comes from keys.js or from a button's `data-action`. One that the
 * page does not implement is sent to the player, as a message whose type is the action's name.
 */

import { bindKeys, TEXT_FIELDS } from "./keys.js";

/** @import {KeyBinding} from "./keys.js" */
/** @import {Editor} from "./types.js" */

/** @typedef {Record<string, () => unknown>} Actions each action's function, by its name */

const DIRECTIONS = { left: [-1, 0], up: [0, -1], down: [0, 1], right: [1, 0] };

/**
 * Return the actions that both kinds of page have.
 * @param {Editor} editor @returns {Actions}
 */
function commonActions(editor) {
  const { send, panels, statePicker } = editor;
  const flipY = () => send("transform", { name: "flip-y" });
  const arrows = Object.entries(DIRECTIONS).flatMap(([name, [right, down]]) => [
    [name, () => send("nudge", { right, down, pans: true })],
    [`cursor-${name}`, () => send("nudge", { right, down })],
  ]);
  return {
    ...Object.fromEntries(arrows),
    ...Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`state-${n}`, () => statePicker.choose(n)])),
    previousState: () => statePicker.cycle(-1),
    nextState: () => statePicker.cycle(1),
    tap: () => send("cursor", { action: "tap" }),
    pen: () => send("cursor", { action: "toggle_pen" }),
    putDown: () => send("cursor", { action: "put_down" }),
    zoomIn: () => send("zoom", { steps: 1 }),
    zoomOut: () => send("zoom", { steps: -1 }),
    drawTool: () => chooseTool(editor, "draw"),
    panTool: () => chooseTool(editor, "pan"),
    turnRight: () => send("transform", { name: "rotate-90" }),
    turnLeft: () => send("transform", { name: "rotate-270" }),
    flipX: () => send("transform", { name: "flip-x" }),
    flipY,
    flipYKey: flipY,
    keys: () => panels.toggle("keys"),
    closePanel: () => panels.show(""),
  };
}

/**
 * Make `tool` the pointer's tool, and show its button as pressed.
 * @param {Editor} editor @param {string} tool
 */
export function chooseTool({ dom }, tool) {
  dom.root.dataset.tool = tool;
  for (const button of dom.getAll("button[data-tool]")) {
    button.setAttribute("aria-pressed", String(button.dataset.tool === tool));
  }
}

/** @param {Event} event */
export const targetOf = (event) => /** @type {HTMLElement} */ (event.target);

/**
 * Listen to the keys, the buttons and the speed slider. `ownActions` add to the common ones, or replace them.
 * @param {Editor} editor @param {KeyBinding[]} keys @param {Actions} ownActions
 */
export function bindControls(editor, keys, ownActions) {
  const { send, dom, panels, notes } = editor;
  const actions = { ...commonActions(editor), ...ownActions };
  /** @param {string} name */
  function runAction(name) {
    notes.showMessage("");
    if (name in actions) actions[name]();
    else send(name);
  }

  bindKeys(editor, keys, runAction);
  dom.root.addEventListener("click", (event) => {
    const button = targetOf(event).closest("button");
    if (!button || button.matches("[aria-disabled=true]")) return;
    const { action, tool, panel, state } = button.dataset;
    if (action) runAction(action);
    if (state) editor.statePicker.choose(Number(state));
    if (tool || state) chooseTool(editor, tool ?? "draw");
    if (panel) panels.toggle(panel);
    const isFromKeyboard = event.detail === 0;
    if (panel && panels.current && isFromKeyboard) dom.get("aside").focus();
  });
  const speed = dom.getInput("#speed");
  speed.addEventListener("input", () => send("speed", { level: speed.valueAsNumber }));
}

/**
 * Call `paste` with whatever the user pastes outside a text field, until `signal` is aborted. This listens on
 * the whole document, because browsers send a paste to the text caret, which may not be where the focus is.
 * @param {Editor} editor @param {(data: DataTransfer) => void} paste @param {AbortSignal} [signal]
 */
export function bindPaste({ dom }, paste, signal) {
  /** @param {ClipboardEvent} event */
  function handlePaste(event) {
    if (!dom.focused || dom.focused.matches(TEXT_FIELDS)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.clipboardData) paste(event.clipboardData);
  }
  document.addEventListener("paste", handlePaste, { capture: true, signal });
}
