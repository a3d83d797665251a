/** The form in the World panel, which sets the rule, the edges and the board's size. */

/** @import {Frame} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

/** A SettingsForm shows the world's current settings, except while the user is changing them. */
export class SettingsForm {
  /** These are the settings in the latest frame. */
  settings = { rule: "", edges: "", size: "" };
  /** This is the number of the message that applied the form, or Infinity if no outcome is awaited. */
  applyRequest = Infinity;
  isSizeTyped = false;

  /** @param {EditorPage} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    this.rule = dom.getInput("#rule-input");
    this.edges = dom.getInput("#edges-input");
    this.size = dom.getInput("#size-input");
    this.size.addEventListener("input", () => (this.isSizeTyped = true));
    this.edges.addEventListener("change", () => this.requestSizeSuggestion());
    dom.get("#settings").addEventListener("submit", (event) => {
      event.preventDefault();
      this.apply();
    });
    dom.get("#settings").addEventListener("input", () => this.keepEntries());
  }

  /**
   * Refill the form if the world's settings have changed, or if Python has accepted the form's request.
   * @param {Frame} frame
   */
  update({ rule, edges, size, handled, ruleTables }) {
    this.suggestRules(ruleTables);
    const old = this.settings;
    this.settings = { rule, edges, size };
    const hasChanged = rule !== old.rule || edges !== old.edges || size !== old.size;
    if (hasChanged || handled >= this.applyRequest) this.fill();
  }

  /**
   * Add these rules to the list that drops down from the rule's field, unless they are there already.
   * @param {string[]} names
   */
  suggestRules(names) {
    const list = /** @type {HTMLDataListElement} */ (this.editor.dom.get("#rules"));
    for (const name of names) {
      if (![...list.options].some((option) => option.value === name)) list.prepend(new Option("", name));
    }
  }

  /** Leave the form as it is when the answer to its request comes, as after a mistake that the user can mend. */
  keepEntries() {
    this.applyRequest = Infinity;
  }

  /** Replace whatever is in the form with the world's current settings. */
  fill() {
    this.rule.value = this.settings.rule;
    this.edges.value = this.settings.edges;
    this.size.value = this.settings.size;
    this.size.disabled = this.edges.value === "open";
    this.applyRequest = Infinity;
    this.isSizeTyped = false;
  }

  /**
   * Ask Python for a size that suits the chosen edges, unless the user has typed one. The field is blank
   * until the reply comes, and applying a blank size also lets Python choose.
   */
  requestSizeSuggestion() {
    this.size.disabled = this.edges.value === "open";
    if (this.isSizeTyped && !this.size.disabled) return;
    this.size.value = "";
    this.isSizeTyped = false;
    if (!this.size.disabled) this.editor.send("suggest_size", { edges: this.edges.value });
  }

  /**
   * Show a suggested size as the placeholder, and as the value if the field is empty and not being edited.
   * @param {string} size
   */
  showSuggestion(size) {
    if (!this.size.disabled && this.size !== this.editor.dom.focused) this.size.value ||= size;
    this.size.placeholder = size;
  }

  /** Send the form to Python. The edges and size are left out if neither has changed. */
  apply() {
    const [rule, edges, size] = [this.rule.value, this.edges.value, this.size.value];
    const isSameBoard = edges === this.settings.edges && size === this.settings.size;
    this.applyRequest = this.editor.send("settings", isSameBoard ? { rule } : { rule, edges, size });
  }
}
