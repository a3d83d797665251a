/** Sends the user's files to Python, and lists a zip's members in the File panel if it has several patterns. */

import { makeCard, showMatches } from "./cards.js";
import { scrollToShow } from "./dom.js";

/** @import {EditorPage} from "./editor.js" */

const MAX_LISTED_MEMBERS = 100;

/** A FileOpener handles files that are chosen, dropped or pasted. */
export class FileOpener {
  /** @type {FileReader | null} */
  reader = null;
  /**
   * These are the names of the patterns in the last zip, which Python keeps for this page.
   * @type {string[]}
   */
  members = [];

  /** @param {EditorPage} editor */
  constructor(editor) {
    this.editor = editor;
    const input = editor.dom.getInput("#file-input");
    input.addEventListener("change", () => {
      if (input.files?.length) this.send("load", input.files[0]);
      input.value = "";
      editor.focus();
    });
    editor.dom.get("#member-search").addEventListener("input", () => this.listMembers());
  }

  /**
   * Send a file to Python, in a message with any other `fields`, unless it is too large for one.
   * @param {"load" | "start_paste" | "answer_script"} type @param {File} file
   */
  send(type, file, fields = {}) {
    const { editor } = this;
    const { megabytes, advice } = editor.messageLimit;
    const maxMegabytes = Math.ceil((megabytes * 3) / 4) - 1; // Base64 makes a file a third larger.
    if (file.size > maxMegabytes << 20) {
      return editor.notes.showMessage(`Files of up to ${maxMegabytes} MB open here: ${advice}.`, true);
    }
    this.reader?.abort();
    const reader = (this.reader = new FileReader());
    reader.onload = () => {
      editor.send(type, { ...fields, name: file.name, data: String(reader.result).split(",")[1] ?? "" });
    };
    reader.onerror = () => editor.notes.showMessage(`Cannot read ${file.name}.`, true);
    reader.readAsDataURL(file);
  }

  /**
   * Open the File panel at the list of a zip's patterns.
   * @param {string} zipName @param {string[]} names
   */
  offerMembers(zipName, names) {
    const { dom, panels } = this.editor;
    this.members = names;
    dom.setText("#zip-title", `${zipName || "The zip"} holds ${names.length.toLocaleString()} patterns`);
    dom.getInput("#member-search").value = "";
    dom.get("#zip").hidden = false;
    this.listMembers();
    panels.show("file");
    scrollToShow(dom.get("#zip"));
  }

  /** List the members whose names have every word in the search box. */
  listMembers() {
    const { dom, send } = this.editor;
    const words = dom.getInput("#member-search").value.toLowerCase().split(/\s+/);
    const matches = this.members.filter((name) => words.every((word) => name.toLowerCase().includes(word)));
    const cards = matches.slice(0, MAX_LISTED_MEMBERS).map((member) => {
      const row = { name: member, title: member, note: "", description: "", picture: "" };
      return makeCard(row, { Open: () => send("load", { member }), Place: () => send("start_paste", { member }) });
    });
    showMatches(dom.get("#member-rows"), cards, matches.length - cards.length);
  }

  /** Take down the list, since a new connection has no zip. */
  reset() {
    this.editor.dom.get("#zip").hidden = true;
  }
}
