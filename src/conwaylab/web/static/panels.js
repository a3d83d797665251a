/**
 * The side panel, which shows one section at a time: Library, Analyse, World, File, Recent, Scripts, View or Keys.
 *
 * This module fills Library and Recent. analysis.js, settings.js, files.js, scripts.js and preferences.js fill
 * the others.
 */

import { AnalysisView } from "./analysis.js";
import { makeCard, makeThumbnail, showMatches } from "./cards.js";
import { makeElement } from "./dom.js";
import { FileOpener } from "./files.js";
import { PanelSwitcher } from "./panel_switcher.js";
import { SettingsForm } from "./settings.js";

/** @import {Card, Frame} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

/** A SidePanel fills the editor's sections with Python's replies as they are opened. */
export class SidePanel extends PanelSwitcher {
  isSearching = false;
  /** This holds the text of the library cards on the screen, as JSON, to detect a change. */
  libraryKey = "";
  /**
   * This has the card of each listed work, by the card's contents as JSON.
   * @type {Map<string, HTMLElement>}
   */
  recentCards = new Map();

  /** @param {EditorPage} editor */
  constructor(editor) {
    const { dom } = editor;
    super(dom);
    this.editor = editor;
    this.analysis = new AnalysisView(editor);
    this.settings = new SettingsForm(editor);
    this.files = new FileOpener(editor);
    dom.get("#search").addEventListener("input", () => this.search());
  }

  /**
   * Open a section, and refresh its contents.
   * @param {string} name a section's id, or "" to close the panel
   */
  show(name) {
    if (this.current === "recent" && name !== "recent") this.editor.send("close_recent");
    super.show(name);
    if (name === "library") this.search();
    if (name === "scripts") this.editor.send("list_scripts");
    if (name === "world") this.settings.fill();
    this.refreshRecent();
    this.analysis.updateMark();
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
    const { send } = this.editor;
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
      const cards = rows.map((row) => {
        const fields = { text: row.name };
        return makeCard(row, { Open: () => send("load", fields), Place: () => send("start_paste", fields) });
      });
      showMatches(list, cards, more);
      this.libraryKey = libraryKey;
    }
    if (!whole && this.current === "library") this.search();
  }

  /** Ask for the list of works if its section is open. Python then says when the list next changes. */
  refreshRecent() {
    if (this.current === "recent") this.editor.send("recent");
  }

  /**
   * List the autosaved works. Cards that have not changed stay put, so that they keep a click or the focus.
   * @param {Card[]} rows
   */
  showRecent(rows) {
    const list = this.dom.get("#recent-rows");
    this.recentCards = new Map(rows.map((row) => {
      const key = JSON.stringify(row);
      const open = () => this.editor.send("restore", { text: row.name });
      return [key, this.recentCards.get(key) ?? makeCard(row, { Open: open })];
    }));
    /** @type {Element[]} */
    const cards = rows.length ? [...this.recentCards.values()] : [makeElement("li", "Nothing has been autosaved yet.")];
    for (const old of [...list.children]) if (!cards.includes(old)) old.remove();
    cards.forEach((card, n) => {
      if (list.children[n] !== card) list.insertBefore(card, list.children[n] ?? null);
    });
  }

  /**
   * Stop waiting for the reply to a message that Python has refused.
   * @param {{about?: string, request?: number}} error
   */
  handleError({ about, request }) {
    if (about === "library") this.isSearching = false;
    if (request === this.analysis.request) this.analysis.clear();
    if (request === this.settings.applyRequest) this.settings.keepEntries();
  }

  /** Forget whatever belonged to the last connection. */
  reset() {
    this.isSearching = false;
    this.analysis.clear();
    this.settings.keepEntries();
    this.files.reset();
    this.refreshRecent();
  }

  /** @param {Frame} frame */
  update(frame) {
    this.settings.update(frame);
    this.analysis.update(frame);
  }
}
