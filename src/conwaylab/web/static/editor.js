/**
 * The browser's editor. Start reading the page's code here.
 *
 * Python owns the world. The page sends it a JSON message for each thing that the user does, and gets back a
 * header and a binary payload. Most of those are frames, which describe everything that is on the screen (see
 * types.js). main.js carries the messages over a WebSocket, and widget.js over a notebook's channel.
 *
 * board.js draws the cells, status.js fills in the text around them, states.js is the row of states, and
 * panels.js is the side panel. actions.js and pointer.js handle input. connection.js numbers the messages.
 */

import { bindControls } from "./actions.js";
import { BoardCanvas } from "./board.js";
import { Connection } from "./connection.js";
import { Dom, setIcon } from "./dom.js";
import { keepFocusInEditor } from "./focus.js";
import { SidePanel } from "./panels.js";
import { bindPointer } from "./pointer.js";
import { StatePicker } from "./states.js";
import { showStatus } from "./status.js";

/** @import {Header, Point, Send} from "./types.js" */

const MESSAGE_MILLISECONDS = 8000;
const ALWAYS_FITS_LENGTH = 1 << 16; // Text up to this long is not worth measuring against the limit.
const ENVELOPE_BYTES = 4096;

/** An EditorPage owns the parts of one editor, and routes messages between them and Python. */
export class EditorPage {
  connection = new Connection(() => this.showConnectionState());
  framesToAcknowledge = 0;
  isRepaintScheduled = false;
  messageTimer = 0;
  /** This is the number of the request that the message on the screen answers. */
  shownMessageRequest = 0;
  /** Aborting this removes the listeners that the editor added outside its own elements. */
  lifetime = new AbortController();
  /** @type {"light" | "dark" | null} */
  hostTheme = null;
  applyPreferences = () => {};

  /**
   * Send a message to Python and return its number. If it is too large, show an error instead.
   * @type {Send}
   */
  send = (type, fields = {}) => {
    const text = JSON.stringify({ type, ...fields });
    const { megabytes, advice } = this.messageLimit;
    // A notebook encodes the text as JSON a second time and adds an envelope, so allow for both.
    const maxBytes = (megabytes << 20) - ENVELOPE_BYTES;
    if (text.length > ALWAYS_FITS_LENGTH && new Blob([JSON.stringify(text)]).size > maxBytes) {
      this.showMessage(`That text is over the limit of ${megabytes} MB: ${advice}.`, true);
    } else if (this.connection.send(type, text, Boolean(fields.continues))) {
      this.showMessage("");
      this.dom.get("#question").hidden = true;
    }
    return this.connection.sentCount;
  };

  /** @param {HTMLElement} root the `.life` element of editor.html
   * @param {{megabytes: number, advice: string}} limit the largest message, and what to do with larger input */
  constructor(root, limit) {
    this.messageLimit = limit;
    this.dom = new Dom(root);
    this.board = new BoardCanvas(this.dom);
    this.statePicker = new StatePicker(this);
    this.panels = new SidePanel(this);
    for (const button of this.dom.getAll("[data-icon]")) setIcon(button, button.dataset.icon ?? "");
    keepFocusInEditor(this);
    bindControls(this);
    bindPointer(this);
    this.bindPreferences();
    new ResizeObserver(() => this.reportSize()).observe(this.board.canvas);
  }

  /** @param {((text: string) => void) | null} channel null when the connection is lost */
  connect(channel) {
    this.framesToAcknowledge = this.shownMessageRequest = this.statePicker.choiceRequest = 0;
    this.connection.connect(channel);
    this.panels.stopWaiting();
    this.reportSize();
  }

  /**
   * Show whether Python can be reached. Pending cells are dropped, so that nothing looks as if it had been
   * saved when Python may not have received it.
   */
  showConnectionState() {
    const { dom, connection } = this;
    dom.get("#offline").hidden = Boolean(connection.channel);
    dom.get("#silent").hidden = !connection.isUnresponsive;
    dom.root.toggleAttribute("data-offline", !connection.isLive);
    this.board.clearPendingCells();
    this.repaint();
  }

  /**
   * Show a drawn cell at once, unless Python is not responding.
   * @param {Point} point @param {number} state @param {number} request
   */
  addPendingCell(point, state, request) {
    if (this.connection.isLive) this.board.addPendingCell(point, state, request);
    this.repaint();
  }

  /** Tell Python the size of the canvas. */
  reportSize() {
    const { clientWidth: width, clientHeight: height } = this.board.canvas;
    if (width && height) this.send("resize", { width, height });
  }

  focus() {
    this.board.canvas.focus({ preventScroll: true });
  }

  /** Apply the View panel's settings, and keep them in localStorage if the browser allows that. */
  bindPreferences() {
    const { dom } = this;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
      const choice = dom.getInput("#theme").value;
      const automaticTheme = this.hostTheme ?? (prefersDark.matches ? "dark" : "light");
      dom.root.dataset.theme = choice === "auto" ? automaticTheme : choice;
      this.repaint();
    };
    for (const { id } of dom.getAll("#view input, #view select")) {
      const control = dom.getInput(`#${id}`);
      const key = `conwaylab.${id}`;
      const property = control.type === "checkbox" ? "checked" : "value";
      control.addEventListener("change", apply);
      try {
        const stored = localStorage.getItem(key);
        if (stored) Object.assign(control, { [property]: JSON.parse(stored) });
        control.addEventListener("change", () => localStorage.setItem(key, JSON.stringify(control[property])));
      } catch {
        // Some notebooks run widgets in a frame that has no storage.
      }
    }
    prefersDark.addEventListener("change", apply, { signal: this.lifetime.signal });
    this.applyPreferences = apply;
    apply();
  }

  /**
   * Make the automatic theme match a notebook's. With null, it matches the system's.
   * @param {"light" | "dark" | null} theme
   */
  setHostTheme(theme) {
    this.hostTheme = theme;
    this.applyPreferences();
  }

  /**
   * Schedule a repaint. Frames are acknowledged only then, so Python sends fewer to a slow or hidden page.
   */
  repaint() {
    if (this.isRepaintScheduled) return;
    this.isRepaintScheduled = true;
    requestAnimationFrame(() => {
      this.isRepaintScheduled = false;
      for (; this.framesToAcknowledge; this.framesToAcknowledge--) this.send("ack");
      if (!this.board.frame) return;
      this.board.draw();
      showStatus(this.dom, this.board.frame);
    });
  }

  /**
   * Show a message for a few seconds, or hide the message if `text` is empty. The call is ignored if a
   * message about a newer request is showing.
   * @param {string} text
   */
  showMessage(text, isError = false, request = this.connection.sentCount) {
    const note = this.dom.get("#message");
    if (!note.hidden && request < this.shownMessageRequest) return;
    this.shownMessageRequest = request;
    note.textContent = text;
    note.hidden = !text;
    note.classList.toggle("error", isError);
    clearTimeout(this.messageTimer);
    if (text) this.messageTimer = setTimeout(() => this.showMessage(""), MESSAGE_MILLISECONDS);
  }

  /**
   * Handle a message from Python.
   * @param {Header} header @param {Uint8Array} payload
   */
  receive(header, payload) {
    const { dom, panels } = this;
    this.connection.markResponsive();
    switch (header.type) {
      case "frame":
        this.board.setFrame(header, payload);
        this.statePicker.update(header);
        panels.update(header);
        this.framesToAcknowledge += 1;
        return this.repaint();
      case "offer":
        dom.get("#offer").hidden = false;
        dom.get("#offer").dataset.work = header.work.name;
        dom.get("#offer img").setAttribute("src", header.work.picture);
        return dom.setText("#offer-text", `Your work was autosaved on ${header.text}.`);
      case "comments":
        return dom.setText("#comments", header.text);
      case "clipboard":
        return void this.copy(header.text, header.request);
      case "download":
        if (header.text) this.showMessage(header.text, false, header.request);
        return download(header.name, payload);
      case "library":
        return panels.showLibrary(header);
      case "analysis":
        return panels.receiveAnalysis(header);
      default:
        if (!this.connection.isOutdated(header)) this.receiveReply(header);
    }
  }

  /**
   * Handle one of the replies that are shown only if no newer request has been made.
   * @param {Header} header
   */
  receiveReply(header) {
    const { dom, panels } = this;
    switch (header.type) {
      case "error":
        if (header.about) panels.stopWaiting(header.about);
        return this.showMessage(header.text, true, header.request);
      case "notice":
        return this.showMessage(header.text, false, header.request);
      case "question":
        dom.setText("#question-text", `Replace your world with this pattern? Note that ${header.text}.`);
        dom.get("#question").hidden = false;
        return dom.get("#question .primary").focus();
      case "size":
        return panels.settings.showSuggestion(header.text);
      case "recent":
        return panels.showRecent(header.rows);
    }
  }

  /**
   * Put RLE text on the clipboard, or in the File panel if the browser refuses.
   * @param {string} text @param {number} [request]
   */
  async copy(text, request) {
    try {
      await navigator.clipboard.writeText(text);
      this.showMessage("Copied as RLE.", false, request);
    } catch {
      this.dom.getInput("#source").value = text;
      this.panels.show("file");
      this.showMessage("The browser does not allow access to the clipboard, so the RLE is in the File panel.");
    }
  }
}

/**
 * Have the browser save `bytes` as a file.
 * @param {string} name @param {Uint8Array} bytes
 */
function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
