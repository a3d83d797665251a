/** The row of states to draw in, for a rule that has more than two. */

import { element } from "./dom.js";

/** @import {Frame, StateColour} from "./types.js" */
/** @import {Editor} from "./editor.js" */

/** A CSS colour, which follows the theme unless the rule has its own. @param {StateColour} shade */
function swatchColour([kind, age, own]) {
  if (own) return `rgb(${own})`;
  if (kind === "dying") return `color-mix(in srgb, var(--old) ${100 * age}%, var(--young))`;
  return kind === "live" ? "var(--cell)" : "var(--paper)";
}

export class Palette {
  state = 1;
  /** The message that chose it, until a frame has the outcome. */
  chosenIn = 0;
  /** What the buttons were made from. */
  looks = "";
  /** @type {HTMLElement[]} */
  buttons = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.row = editor.dom.one("#palette");
  }

  /** @param {Frame} frame */
  follow({ colours, stateNames, pen, handled }) {
    const looks = JSON.stringify([colours, stateNames]);
    if (looks !== this.looks) {
      this.looks = looks;
      this.buttons = colours.map((shade, state) => this.makeButton(state, shade, stateNames[state]));
      this.row.replaceChildren(...this.buttons);
      this.row.hidden = colours.length <= 2;
    } else if (handled < this.chosenIn || pen === this.state) {
      return;
    }
    this.show(pen);
  }

  /** @param {number} state @param {StateColour} shade @param {string} name */
  makeButton(state, shade, name) {
    const swatch = element("i");
    swatch.style.background = swatchColour(shade);
    const button = element("button", swatch, element("b", String(state)), name);
    button.dataset.state = String(state);
    button.title = `Draw in state ${state}`;
    return button;
  }

  /** @param {number} state */
  choose(state) {
    if (this.row.hidden || state >= this.buttons.length) return;
    this.chosenIn = this.editor.send("choose_pen", { state });
    this.show(state);
    const { offsetLeft, offsetWidth } = this.buttons[state];
    this.row.scrollLeft = Math.min(Math.max(this.row.scrollLeft, offsetLeft + offsetWidth - this.row.clientWidth), offsetLeft);
  }

  /** @param {number} steps */
  cycle(steps) {
    this.choose((this.state + steps + this.buttons.length) % this.buttons.length);
  }

  /** Only the chosen button is a stop for Tab, since there may be 256. @param {number} state */
  show(state) {
    this.state = state;
    this.buttons.forEach((button, each) => {
      button.setAttribute("aria-pressed", String(each === state));
      button.tabIndex = each === state ? 0 : -1;
    });
  }
}
