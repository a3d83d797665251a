/** The side panel: library, analysis, world, file and view. */

import { element } from "./dom.js";

/** @import {Card, Frame} from "./types.js" */
/** @import {Editor} from "./editor.js" */

const LARGEST_FILE = 47 << 20; // as base64, this fits the server's limit on a message
const WORKING = "Working…";

export class Panels {
  current = "";
  /** What the World form last took from a frame. */
  settings = { rule: "", edges: "", size: "" };
  isSearching = false;

  /** @param {Editor} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    this.dom = dom;
    dom.one("#search").addEventListener("input", () => this.search());
    dom.one("#edges-input").addEventListener("change", () => this.enableSize());
    dom.one("#settings").addEventListener("submit", (event) => {
      event.preventDefault();
      this.applySettings();
    });
    const chooser = dom.input("#file-input");
    chooser.addEventListener("change", () => {
      if (chooser.files?.length) this.openFile(chooser.files[0]);
      chooser.value = "";
    });
  }

  /** @param {string} name a section's id, or "" to close the panel */
  show(name) {
    const { dom } = this;
    this.current = name;
    dom.one("aside").hidden = !name;
    for (const section of dom.all("aside section")) section.hidden = section.id !== name;
    for (const button of dom.all("[data-panel]")) {
      button.setAttribute("aria-expanded", String(button.dataset.panel === name));
    }
    if (name === "library") this.search();
  }

  /** @param {string} name */
  toggle(name) {
    this.show(name === this.current ? "" : name);
  }

  /** One search is out at a time, and its reply starts the next if the words have changed. */
  search() {
    if (!this.isSearching) this.editor.send("library", { words: this.words() });
    this.isSearching = true;
  }

  words() {
    return this.dom.input("#search").value.slice(0, 100).replace(/\p{Cs}/gu, "");
  }

  /** @param {string} words @param {Card[]} rows */
  showLibrary(words, rows) {
    this.isSearching = false;
    if (words !== this.words()) return this.search();
    const cards = rows.map((row) => this.card(row, { Open: "load", Place: "start_paste" }));
    if (!cards.length) cards.push(element("li", "No pattern matches."));
    this.dom.one("#library-rows").replaceChildren(...cards);
  }

  /** @param {Card} row @param {Record<string, string>} buttons labels and their messages */
  card(row, buttons) {
    const body = element(
      "div", element("b", row.title), element("small", row.note), element("p", row.description),
    );
    for (const [label, type] of Object.entries(buttons)) {
      const button = body.appendChild(element("button", label));
      button.setAttribute("aria-label", `${label} ${row.title}`);
      button.addEventListener("click", () => this.editor.send(type, { text: row.name }));
    }
    const picture = Object.assign(new Image(), { alt: "", src: row.picture });
    return row.picture ? element("li", picture, body) : element("li", body);
  }

  /** @param {"identify" | "census"} type @param {object} [fields] */
  analyse(type, fields) {
    this.editor.send(type, fields);
    this.show("analyse");
    this.showAnalysis(WORKING, "", []);
  }

  /** @param {string} text @param {string} picture @param {Card[]} rows */
  showAnalysis(text, picture, rows) {
    const image = this.dom.one("#analysis-picture");
    image.hidden = !picture;
    if (picture) image.setAttribute("src", picture);
    this.dom.write("#analysis", text);
    const cards = rows.map((row) => this.card(row, { Place: "start_paste" }));
    this.dom.one("#census-rows").replaceChildren(...cards);
  }

  /** An error or a new connection means that an awaited reply may never come. */
  stopWaiting() {
    this.isSearching = false;
    if (this.dom.one("#analysis").textContent === WORKING) this.dom.write("#analysis", "");
  }

  /** @param {Frame} frame */
  showSettings({ rule, edges, size }) {
    const old = this.settings;
    if (rule === old.rule && edges === old.edges && size === old.size) return;
    this.settings = { rule, edges, size };
    for (const [name, value] of Object.entries(this.settings)) {
      this.dom.input(`#${name}-input`).value = value;
    }
    this.enableSize();
  }

  enableSize() {
    const size = this.dom.input("#size-input");
    size.disabled = this.dom.input("#edges-input").value === "open";
    if (!size.disabled) size.value ||= size.placeholder;
  }

  applySettings() {
    const [rule, edges, size] = ["rule", "edges", "size"].map(
      (name) => this.dom.input(`#${name}-input`).value,
    );
    const isSameBoard = edges === this.settings.edges && size === this.settings.size;
    this.editor.say("");
    this.editor.send("settings", isSameBoard ? { rule } : { rule, edges, size });
  }

  /** @param {File} file */
  openFile(file) {
    const { editor } = this;
    if (file.size > LARGEST_FILE) {
      return editor.say(`The page opens files of up to ${LARGEST_FILE >> 20} MB: give this one to \`life web\`.`, true);
    }
    const reader = new FileReader();
    reader.onload = () => editor.send("load", { data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => editor.say(`Cannot read ${file.name}.`, true);
    reader.readAsDataURL(file);
  }
}
