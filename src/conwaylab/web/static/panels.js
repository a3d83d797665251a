/** The side panel: library, analysis, world, file, recent works and view. */

import { element } from "./dom.js";
import { SettingsForm } from "./settings.js";

/** @import {Card, Frame} from "./types.js" */
/** @import {Editor} from "./editor.js" */

const WORKING = "Working…";
const NOTHING_ANALYSED = Object.freeze({ request: Infinity, world: 0 });

/** @param {Card} row */
const picture = (row) => Object.assign(new Image(), { alt: "", src: row.picture });

export class Panels {
  current = "";
  isSearching = false;
  listed = "";
  /** @type {{request: number, world: number}} */
  analysed = NOTHING_ANALYSED;
  /** @type {FileReader | null} */
  reader = null;

  /** @param {Editor} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    this.dom = dom;
    this.settings = new SettingsForm(editor);
    dom.one("#search").addEventListener("input", () => this.search());
    const chooser = dom.input("#file-input");
    chooser.addEventListener("change", () => {
      if (chooser.files?.length) this.openFile(chooser.files[0]);
      chooser.value = "";
      editor.focus();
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
    if (name === "recent") this.editor.send("recent");
    if (name === "world") this.settings.fill();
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

  /** Until a reply is `whole`, asking again brings more of its pictures.
   * @param {{words: string, rows: Card[], more: number, whole: boolean}} reply */
  showLibrary({ words, rows, more, whole }) {
    this.isSearching = false;
    if (words !== this.words()) return this.search();
    const list = this.dom.one("#library-rows");
    const listed = JSON.stringify([more, rows.map((row) => [row.name, row.title, row.description])]);
    if (listed === this.listed) {
      // The cards stay, so that a click or the focus on one is not lost.
      rows.forEach((row, n) => {
        const card = list.children[n];
        if (row.picture && !card.querySelector("img")) card.prepend(picture(row));
      });
    } else {
      const cards = rows.map((row) => this.card(row, { Open: "load", Place: "start_paste" }));
      if (more) cards.push(element("li", `${more.toLocaleString()} more: add words to narrow the search.`));
      if (!cards.length) cards.push(element("li", "No pattern matches."));
      list.replaceChildren(...cards);
      this.listed = listed;
    }
    if (!whole && this.current === "library") this.search();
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
    return row.picture ? element("li", picture(row), body) : element("li", body);
  }

  /** @param {"identify" | "census"} type @param {Record<string, unknown>} [fields] */
  analyse(type, fields) {
    if (!this.editor.link.channel) return;
    this.analysed = { request: this.editor.send(type, fields), world: 0 };
    this.show("analyse");
    this.showAnalysis(WORKING, "", []);
  }

  /** @param {string} text @param {string} picture @param {Card[]} rows */
  showAnalysis(text, picture, rows) {
    const image = this.dom.one("#analysis-picture");
    image.hidden = !picture;
    if (picture) image.setAttribute("src", picture);
    this.dom.write("#analysis", text);
    const cards = rows.map((row) => this.card(row, row.name ? { Place: "start_paste" } : {}));
    this.dom.one("#census-rows").replaceChildren(...cards);
  }

  /** @param {{request?: number, text: string, picture: string, rows: Card[]}} answer */
  takeAnalysis({ request, text, picture, rows }) {
    if (request === this.analysed.request) this.showAnalysis(text, picture, rows);
  }

  /** @param {Card[]} rows */
  showRecent(rows) {
    const cards = rows.map((row) => this.card(row, { Open: "restore" }));
    if (!cards.length) cards.push(element("li", "Nothing has been autosaved yet."));
    this.dom.one("#recent-rows").replaceChildren(...cards);
  }

  /** The reply to a message of this type, or without one to any, will never come.
   * @param {string} [type] */
  stopWaiting(type) {
    if (!type || type === "library") this.isSearching = false;
    if ((!type || type === "identify" || type === "census") && this.dom.one("#analysis").textContent === WORKING) {
      this.showAnalysis("", "", []);
    }
  }

  /** What was found about one world is taken away when another replaces it. @param {Frame} frame */
  follow(frame) {
    this.settings.follow(frame);
    if (frame.handled >= this.analysed.request) this.analysed.world ||= frame.world;
    if (this.analysed.world && this.analysed.world !== frame.world) {
      this.analysed = NOTHING_ANALYSED;
      this.showAnalysis("", "", []);
    }
  }

  /** @param {File} file */
  openFile(file) {
    const { editor } = this;
    const { megabytes, advice } = editor.limit;
    const largest = Math.ceil((megabytes * 3) / 4) - 1; // as base64, this fits in a message
    if (file.size > largest << 20) return editor.say(`Files of up to ${largest} MB open here: ${advice}.`, true);
    this.reader?.abort();
    const reader = (this.reader = new FileReader());
    reader.onload = () => editor.send("load", { data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => editor.say(`Cannot read ${file.name}.`, true);
    reader.readAsDataURL(file);
  }
}
