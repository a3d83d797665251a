/**
 * The side panel, which shows one section at a time: Library, Analyse, World, File, Recent, View or Keys.
 *
 * Patterns in the library, objects in a census and autosaved works are all listed as cards, each of which has
 * a thumbnail, some text and buttons.
 */

import { makeElement } from "./dom.js";
import { SettingsForm } from "./settings.js";

/** @import {Card, Frame} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

const WORKING = "Working…";
const NO_ANALYSIS = Object.freeze({ request: Infinity, world: 0 });

/** @param {Card} row */
const makeThumbnail = (row) => Object.assign(new Image(), { alt: "", src: row.picture });

/** A SidePanel opens and closes the sections, and fills them with Python's replies. */
export class SidePanel {
  /** This is the id of the open section, or "" if the panel is closed. */
  current = "";
  isSearching = false;
  /** This holds the text of the library cards on the screen, as JSON, to detect a change. */
  libraryKey = "";
  /**
   * This identifies the request and the world that the analysis is about. A `world` of 0 is not yet known.
   * @type {{request: number, world: number}}
   */
  analysisSource = NO_ANALYSIS;
  /** @type {FileReader | null} */
  reader = null;

  /** @param {EditorPage} editor */
  constructor(editor) {
    const { dom } = editor;
    this.editor = editor;
    this.dom = dom;
    this.settings = new SettingsForm(editor);
    dom.get("#search").addEventListener("input", () => this.search());
    const fileInput = dom.getInput("#file-input");
    fileInput.addEventListener("change", () => {
      if (fileInput.files?.length) this.openFile(fileInput.files[0]);
      fileInput.value = "";
      editor.focus();
    });
  }

  /**
   * Open a section, and refresh its contents.
   * @param {string} name a section's id, or "" to close the panel
   */
  show(name) {
    const { dom } = this;
    this.current = name;
    dom.get("aside").hidden = !name;
    for (const section of dom.getAll("aside section")) section.hidden = section.id !== name;
    for (const button of dom.getAll("[data-panel]")) {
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

  /**
   * Search the library. Only one request is in flight at a time, and its reply starts another if the text has
   * changed.
   */
  search() {
    if (!this.isSearching) this.editor.send("library", { words: this.searchText() });
    this.isSearching = true;
  }

  /** Return the search box's text, cut to 100 characters and without any unpaired surrogates. */
  searchText() {
    return this.dom.getInput("#search").value.slice(0, 100).replace(/\p{Cs}/gu, "");
  }

  /**
   * Show the results of a search. If `whole` is false, some pictures are missing, and searching again fetches
   * more of them. `more` counts the matches that were left out.
   * @param {{words: string, rows: Card[], more: number, whole: boolean}} reply
   */
  showLibrary({ words, rows, more, whole }) {
    this.isSearching = false;
    if (words !== this.searchText()) return this.search();
    const list = this.dom.get("#library-rows");
    const libraryKey = JSON.stringify([more, rows.map((row) => [row.name, row.title, row.description])]);
    if (libraryKey === this.libraryKey) {
      // Only add the new pictures. Replacing the cards would lose a click or the focus on one of them.
      rows.forEach((row, n) => {
        const card = list.children[n];
        if (row.picture && !card.querySelector("img")) card.prepend(makeThumbnail(row));
      });
    } else {
      const cards = rows.map((row) => this.makeCard(row, { Open: "load", Place: "start_paste" }));
      if (more) cards.push(makeElement("li", `${more.toLocaleString()} more: add words to narrow the search.`));
      if (!cards.length) cards.push(makeElement("li", "No pattern matches."));
      list.replaceChildren(...cards);
      this.libraryKey = libraryKey;
    }
    if (!whole && this.current === "library") this.search();
  }

  /**
   * Return the list item for a card. Each of its buttons sends a message with the card's name.
   * @param {Card} row @param {Record<string, string>} buttons the message type for each button's label
   */
  makeCard(row, buttons) {
    const body = makeElement(
      "div", makeElement("b", row.title), makeElement("small", row.note), makeElement("p", row.description),
    );
    for (const [label, type] of Object.entries(buttons)) {
      const button = body.appendChild(makeElement("button", label));
      button.setAttribute("aria-label", `${label} ${row.title}`);
      button.addEventListener("click", () => this.editor.send(type, { text: row.name }));
    }
    return row.picture ? makeElement("li", makeThumbnail(row), body) : makeElement("li", body);
  }

  /**
   * Ask Python for an analysis, and open the Analyse section to wait for it.
   * @param {"identify" | "census"} type @param {Record<string, unknown>} [fields]
   */
  analyse(type, fields) {
    if (!this.editor.connection.channel) return;
    this.analysisSource = { request: this.editor.send(type, fields), world: 0 };
    this.show("analyse");
    this.showAnalysis(WORKING, "", []);
  }

  /** @param {string} text @param {string} picture @param {Card[]} rows */
  showAnalysis(text, picture, rows) {
    const image = this.dom.get("#analysis-picture");
    image.hidden = !picture;
    if (picture) image.setAttribute("src", picture);
    this.dom.setText("#analysis", text);
    const cards = rows.map((row) => this.makeCard(row, row.name ? { Place: "start_paste" } : {}));
    this.dom.get("#census-rows").replaceChildren(...cards);
  }

  /**
   * Show an analysis, if it answers the latest request for one.
   * @param {{request?: number, text: string, picture: string, rows: Card[]}} answer
   */
  receiveAnalysis({ request, text, picture, rows }) {
    if (request === this.analysisSource.request) this.showAnalysis(text, picture, rows);
  }

  /**
   * List the autosaved works.
   * @param {Card[]} rows
   */
  showRecent(rows) {
    const cards = rows.map((row) => this.makeCard(row, { Open: "restore" }));
    if (!cards.length) cards.push(makeElement("li", "Nothing has been autosaved yet."));
    this.dom.get("#recent-rows").replaceChildren(...cards);
  }

  /**
   * Stop waiting for the reply to a message of this type, which will never come. With no type, stop waiting
   * for every reply.
   * @param {string} [type]
   */
  stopWaiting(type) {
    if (!type || type === "library") this.isSearching = false;
    const affectsAnalysis = !type || type === "identify" || type === "census";
    if (affectsAnalysis && this.dom.get("#analysis").textContent === WORKING) {
      this.showAnalysis("", "", []);
    }
  }

  /**
   * Update the World form, and clear the analysis if another world has been opened since it was made.
   * @param {Frame} frame
   */
  update(frame) {
    this.settings.update(frame);
    // The first frame after the request tells which world was analysed.
    if (frame.handled >= this.analysisSource.request) this.analysisSource.world ||= frame.world;
    if (this.analysisSource.world && this.analysisSource.world !== frame.world) {
      this.analysisSource = NO_ANALYSIS;
      this.showAnalysis("", "", []);
    }
  }

  /**
   * Send a file to Python to be opened, unless it is too large for a message.
   * @param {File} file
   */
  openFile(file) {
    const { editor } = this;
    const { megabytes, advice } = editor.messageLimit;
    const maxMegabytes = Math.ceil((megabytes * 3) / 4) - 1; // Base64 makes a file a third larger.
    if (file.size > maxMegabytes << 20) {
      return editor.showMessage(`Files of up to ${maxMegabytes} MB open here: ${advice}.`, true);
    }
    this.reader?.abort();
    const reader = (this.reader = new FileReader());
    reader.onload = () => editor.send("load", { name: file.name, data: String(reader.result).split(",")[1] ?? "" });
    reader.onerror = () => editor.showMessage(`Cannot read ${file.name}.`, true);
    reader.readAsDataURL(file);
  }
}
