/**
 * Lists Golly's scripts in the side panel, and shows a running script's status and dialogs below the board.
 *
 * script_events.js passes it the keys and the clicks. web/scripts/ is Python's side.
 */

import { makeCard } from "./cards.js";
import { makeElement } from "./dom.js";
import { bindScriptEvents } from "./script_events.js";

/** @import {EditorPage} from "./editor.js" */
/** @import {ScriptDialog, ScriptEnd, ScriptRun} from "./types.js" */

const STOPPING_TEXT = "Stopping… If it does not stop, press Escape again to end it and keep the cells on show.";

/** A ScriptPanel stays out of sight until Python sends a list of scripts. */
export class ScriptPanel {
  /** @type {ScriptRun | null} */
  run = null;
  /** This holds the listed scripts as JSON, to detect a change. */
  listKey = "";
  hasNewError = false;

  /** @param {EditorPage} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    bindScriptEvents(editor, () => this.run);
    dom.get("#script-dialog").addEventListener("submit", (event) => {
      event.preventDefault();
      const { value } = /** @type {HTMLButtonElement} */ (event.submitter);
      const text = dom.getInput("#script-answer").value;
      this.answer(value === "cancel" ? { cancels: true } : { button: Number(value), text });
    });
    const input = dom.getInput("#script-file");
    input.addEventListener("change", () => {
      if (input.files?.length) editor.panels.files.send("answer_script", input.files[0], { question: this.run?.question });
      input.value = "";
    });
  }

  /** @param {Record<string, unknown>} fields */
  answer(fields, question = this.run?.question) {
    this.editor.send("answer_script", { ...fields, question });
  }

  /**
   * Fill the panel.
   * @param {Record<string, string>} scripts the description of each, by name @param {string} report on the last run
   */
  showList(scripts, report) {
    const { dom, send } = this.editor;
    dom.get("[data-panel=scripts]").hidden = false;
    dom.setText("#script-report", report);
    dom.get("#script-report").hidden = !report;
    if (this.hasNewError) dom.get("aside").scrollTop = 0; // The report is at the top.
    this.hasNewError = false;
    if (this.listKey === JSON.stringify(scripts)) return;
    this.listKey = JSON.stringify(scripts);
    const cards = Object.entries(scripts).map(([script, description]) => {
      const row = { name: script, title: script, note: "", description, picture: "" };
      return makeCard(row, { Run: () => send("run_script", { script }) });
    });
    dom.get("#script-rows").replaceChildren(...(cards.length ? cards : [makeElement("li", "The folder has no .py files.")]));
  }

  /** @param {ScriptRun | null} run null if no script is running */
  showRun(run) {
    const { dom } = this.editor;
    const before = this.run;
    this.run = run;
    dom.get("#script-note").hidden = !run;
    dom.get("#script-dialog").hidden = !run?.dialog;
    if (!run) return;
    if (!before && dom.focused?.closest("#scripts")) this.editor.focus(); // The script's keys must not press Run.
    const status = run.isStopping ? STOPPING_TEXT : run.status || "Running…";
    dom.setText("#script-name", run.name);
    dom.setText("#script-status", status);
    dom.get("#script-status").title = status;
    dom.get("#script-note").classList.toggle("error", run.isError);
    if (run.dialog && run.question !== before?.question) this.showDialog(run.dialog);
    if (run.wantsClipboard && !(before?.wantsClipboard && run.question === before.question)) this.sendClipboard(run.question);
  }

  /** @param {ScriptDialog} dialog */
  showDialog({ kind, message, text, buttons, canCancel }) {
    const { dom } = this.editor;
    const [field, file] = [dom.getInput("#script-answer"), dom.getInput("#script-file")];
    dom.setText("#script-message", message);
    Object.assign(field, { value: text, hidden: kind !== "text" });
    file.hidden = kind !== "open";
    const controls = buttons.map((label, n) => Object.assign(makeElement("button", label), { value: String(n) }));
    controls[0]?.classList.add("primary");
    if (canCancel) controls.push(Object.assign(makeElement("button", "Cancel"), { value: "cancel" }));
    dom.get("#script-buttons").replaceChildren(...controls);
    [field, file, ...controls].find((control) => !control.hidden)?.focus();
    if (!field.hidden) field.select();
  }

  /**
   * Give the script the last thing that was copied. An empty text stands for the editor's own copy.
   * @param {number} question
   */
  async sendClipboard(question) {
    const use = (/** @type {string} */ text) => this.answer({ text }, question);
    const advice = "copy the cells in this page, and run the script again";
    if (!(await this.editor.clipboard.read(use, advice))) use("");
  }

  /** @param {ScriptEnd} end */
  showEnd({ text, isError, clipboard }) {
    this.editor.notes.showMessage(text, isError);
    this.hasNewError = isError && this.editor.panels.current === "scripts";
    if (clipboard !== null) void this.editor.clipboard.write(clipboard, undefined, "");
  }
}
