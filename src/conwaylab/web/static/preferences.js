/** The View panel's settings. Python stores them (see web/preferences.py), and sends them to every page. */

/** @import {EditorPage} from "./editor.js" */

/** @param {HTMLInputElement} control */
const propertyOf = (control) => (control.type === "checkbox" ? "checked" : "value");

/** A Preferences object keeps the View panel, the theme and Python's copy of the settings in step. */
export class Preferences {
  /**
   * This is the theme of the notebook that the editor is in, if that is known.
   * @type {"light" | "dark" | null}
   */
  hostTheme = null;
  prefersDark = matchMedia("(prefers-color-scheme: dark)");

  /** @param {EditorPage} editor */
  constructor(editor) {
    this.editor = editor;
    this.controls = /** @type {HTMLInputElement[]} */ (editor.dom.getAll("#view input, #view select"));
    for (const control of this.controls) {
      control.addEventListener("change", () => {
        editor.send("preferences", { settings: { [control.id]: control[propertyOf(control)] } });
        this.apply();
      });
    }
    this.prefersDark.addEventListener("change", () => this.apply(), { signal: editor.lifetime.signal });
    this.apply();
  }

  /** @param {Record<string, boolean | string>} settings the value of some controls, by their ids */
  receive(settings) {
    for (const control of this.controls) {
      if (control.id in settings) Object.assign(control, { [propertyOf(control)]: settings[control.id] });
    }
    this.apply();
  }

  apply() {
    const { dom } = this.editor;
    const choice = dom.getInput("#theme").value;
    const automaticTheme = this.hostTheme ?? (this.prefersDark.matches ? "dark" : "light");
    dom.root.dataset.theme = choice === "auto" ? automaticTheme : choice;
    this.editor.repaint();
  }
}
