/**
 * The strip below the board, which holds the messages, offers and explanation so that they never cover a cell.
 *
 * The strip has room for one note. It grows if there are more, and the board shrinks. That must not happen
 * under the user's hand, so its height is held during a press on the board. After the press it may grow but
 * not shrink, until the user turns to a button or resizes the editor.
 */

/** @import {Card} from "./types.js" */
/** @import {EditorPage} from "./editor.js" */

const MESSAGE_MILLISECONDS = 8000;

/** A NoteStrip shows the notes that come from Python's replies. status.js shows those that come from frames. */
export class NoteStrip {
  messageTimer = 0;
  /** This is the number of the request that the message on the screen answers. */
  messageRequest = 0;
  /**
   * This has the label and the percentage done of each unfinished download, by the number of its request.
   * @type {Map<number, {label: string, percent?: number}>}
   */
  downloads = new Map();

  /** @param {EditorPage} editor */
  constructor({ dom, connection }) {
    this.dom = dom;
    this.connection = connection;
    this.strip = dom.get(".strip");
    const allowShrinking = () => (this.strip.style.minHeight = "");
    new ResizeObserver(allowShrinking).observe(dom.root);
    dom.root.addEventListener("click", (event) => {
      if (/** @type {Element} */ (event.target).closest("button")) allowShrinking();
    });
    dom.get("#message").addEventListener("click", () => this.showMessage(""));
  }

  holdHeight() {
    const { style } = this.strip;
    style.minHeight = style.maxHeight = `${this.strip.getBoundingClientRect().height}px`;
  }

  allowGrowth() {
    this.strip.style.maxHeight = "";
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
    const note = this.dom.get("#message");
    if (!note.hidden && request < this.messageRequest) return;
    this.messageRequest = request;
    note.textContent = text;
    note.hidden = !text;
    note.classList.toggle("error", isError);
    clearTimeout(this.messageTimer);
    if (text) this.messageTimer = setTimeout(() => this.showMessage(""), MESSAGE_MILLISECONDS);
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
