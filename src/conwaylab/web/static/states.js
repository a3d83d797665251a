/**
 * The row of buttons that choose the state to draw in. It is shown only if the rule has more than two states.
 */

import { makeElement, scrollToShow } from "./dom.js";

/** @import {BoardFrame, Editor, StateColour} from "./types.js" */

/**
 * Return a state's CSS colour: the rule's custom colour if there is one, or else the theme's.
 * @param {StateColour} shade
 */
function swatchColour([kind, age, custom]) {
  if (custom) return `rgb(${custom})`;
  if (kind === "dying") return `color-mix(in srgb, var(--dying-old) ${100 * age}%, var(--dying-young))`;
  return kind === "live" ? "var(--cell)" : "var(--board)";
}

/** A StatePicker shows a button for each state, and tracks the chosen one, which the player calls the pen. */
export class StatePicker {
  state = 1;
  /** This is the number of the message that chose `state`. Frames from before it have an old pen. */
  choiceRequest = 0;
  /** This holds the colours and names that the buttons were built from, as JSON, to detect a change. */
  appearance = "";
  /** @type {HTMLElement[]} */
  buttons = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.row = editor.dom.get("#palette");
  }

  /**
   * Rebuild the buttons if the rule's states have changed, and show the frame's pen unless it is out of date.
   * @param {BoardFrame} frame
   */
  update({ colours, stateNames, pen, handled }) {
    const appearance = JSON.stringify([colours, stateNames]);
    if (appearance !== this.appearance) {
      this.appearance = appearance;
      this.buttons = colours.map((shade, state) => this.makeButton(state, shade, stateNames[state]));
      this.row.replaceChildren(...this.buttons);
      this.row.hidden = colours.length <= 2;
    } else if (handled < this.choiceRequest || pen === this.state) {
      return;
    }
    this.show(pen);
  }

  /** @param {number} state @param {StateColour} shade @param {string} name */
  makeButton(state, shade, name) {
    const swatch = makeElement("i");
    swatch.style.background = swatchColour(shade);
    const button = makeElement("button", swatch, makeElement("b", String(state)), makeElement("span", name));
    button.dataset.state = String(state);
    button.title = name ? `Draw in state ${state}: ${name}` : `Draw in state ${state}`;
    return button;
  }

  /**
   * Choose the state to draw in, and tell the player.
   * @param {number} state
   */
  choose(state) {
    if (this.row.hidden || state >= this.buttons.length) return;
    this.choiceRequest = this.editor.send("choose_pen", { state });
    this.show(state);
    const button = this.buttons[state];
    scrollToShow(button);
    const isNameHidden = !button.querySelector("span")?.offsetParent; // It may be, on a phone.
    if (isNameHidden) this.editor.notes.showMessage(button.title);
  }

  /**
   * Move the choice by `steps` states, wrapping round at the ends.
   * @param {number} steps
   */
  cycle(steps) {
    this.choose((this.state + steps + this.buttons.length) % this.buttons.length);
  }

  /**
   * Mark a state's button as pressed. Tab stops only at that button, since there may be 256 of them.
   * @param {number} state
   */
  show(state) {
    this.state = state;
    this.buttons.forEach((button, buttonState) => {
      button.setAttribute("aria-pressed", String(buttonState === state));
      button.tabIndex = buttonState === state ? 0 : -1;
    });
  }
}
