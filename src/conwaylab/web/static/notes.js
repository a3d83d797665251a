/** The editor's offers, questions and progress reports, which join the messages in the strip below the board. */

import { MessageStrip } from "./message_strip.js";

/** @import {Card} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

/** A NoteStrip shows the notes that come from Python's replies. editor_status.js shows those that come from frames. */
export class NoteStrip extends MessageStrip {
  /** This is the number of the request that the message on the screen answers. */
  messageRequest = 0;
  /**
   * This has the label and the percentage done of each unfinished download, by the number of its request.
   * @type {Map<number, {label: string, percent?: number}>}
   */
  downloads = new Map();

  /** @param {EditorPage} editor */
  constructor({ dom, connection }) {
    super(dom);
    this.connection = connection;
  }

  /** Take down what the last connection said. A new one repeats whatever still holds. */
  reset() {
    this.messageRequest = 0;
    this.downloads.clear();
    this.showDownloads();
    this.showOffer(null);
    this.showAutosaveProblem("");
    this.dom.get("#question").hidden = true;
  }

  /**
   * Show a message for a few seconds, or hide the message if `text` is empty. The call is ignored if a
   * message about a newer request is showing.
   * @param {string} text
   */
  showMessage(text, isError = false, request = this.connection.sentCount) {
    if (!this.dom.get("#message").hidden && request < this.messageRequest) return;
    this.messageRequest = request;
    super.showMessage(text, isError);
  }

  /** @param {string} doubt why the pattern that is about to be opened looks wrong */
  showQuestion(doubt) {
    this.dom.setText("#question-text", `Replace your world with this pattern? Note that ${doubt}.`);
    this.dom.get("#question").hidden = false;
    this.dom.get("#question .primary").focus();
  }

  /** @param {Card | null} work the autosaved work to offer, or null to withdraw the offer */
  showOffer(work) {
    this.dom.get("#offer").hidden = !work;
    if (!work) return;
    this.dom.get("#offer img").setAttribute("src", work.picture);
    this.dom.setText("#offer-text", `Your work was autosaved on ${work.title}.`);
  }

  /** @param {string} text "" once saving works again */
  showAutosaveProblem(text) {
    this.dom.setText("#autosave", text);
    this.dom.get("#autosave").hidden = !text;
  }

  /** @param {number} request @param {string} label the name of the file's format */
  startDownload(request, label) {
    if (this.connection.channel) this.downloads.set(request, { label });
    this.showDownloads();
  }

  /** @param {{request?: number, percent: number}} progress */
  updateDownload({ request = 0, percent }) {
    const download = this.downloads.get(request);
    if (download) download.percent = percent;
    this.showDownloads();
  }

  endDownload(request = 0) {
    this.downloads.delete(request);
    this.showDownloads();
  }

  showDownloads() {
    const sentences = [...this.downloads.values()].map(({ label, percent }) =>
      percent === undefined ? `Making the ${label} file…` : `Making the ${label} file… ${percent}%`,
    );
    this.dom.setText("#progress", sentences.join(" "));
    this.dom.get("#progress").hidden = !sentences.length;
  }
}
