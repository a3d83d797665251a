/** The World form, which shows the rule and board in force except while they are being typed. */

/** @import {Frame} from "./types.js" */
/** @import {Editor} from "./editor.js" */

export class SettingsForm {
  /** What the form last took from a frame. */
  settings = { rule: "", edges: "", size: "" };
  /** The message that applied the form, until a frame has its outcome. */
  applied = Infinity;
  isSizeTyped = false;

  /** @param {Editor} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    this.rule = dom.input("#rule-input");
    this.edges = dom.input("#edges-input");
    this.size = dom.input("#size-input");
    this.size.addEventListener("input", () => (this.isSizeTyped = true));
    this.edges.addEventListener("change", () => this.suggest());
    dom.one("#settings").addEventListener("submit", (event) => {
      event.preventDefault();
      this.apply();
    });
    dom.one("#settings").addEventListener("input", () => (this.applied = Infinity));
  }

  /** @param {Frame} frame */
  follow({ rule, edges, size, handled }) {
    const old = this.settings;
    this.settings = { rule, edges, size };
    if (handled >= this.applied || rule !== old.rule || edges !== old.edges || size !== old.size) this.fill();
  }

  fill() {
    [this.rule.value, this.edges.value, this.size.value] = Object.values(this.settings);
    this.size.disabled = this.edges.value === "open";
    this.applied = Infinity;
    this.isSizeTyped = false;
  }

  /** Until the server's suggestion comes the size is blank, which also lets the server choose. */
  suggest() {
    this.size.disabled = this.edges.value === "open";
    if (this.isSizeTyped && !this.size.disabled) return;
    this.size.value = "";
    this.isSizeTyped = false;
    if (!this.size.disabled) this.editor.send("suggest_size", { edges: this.edges.value });
  }

  /** @param {string} size */
  showSuggestion(size) {
    if (!this.size.disabled && this.size !== this.editor.dom.focused) this.size.value ||= size;
    this.size.placeholder = size;
  }

  apply() {
    const [rule, edges, size] = [this.rule.value, this.edges.value, this.size.value];
    const isSameBoard = edges === this.settings.edges && size === this.settings.size;
    this.applied = this.editor.send("settings", isSameBoard ? { rule } : { rule, edges, size });
  }
}
