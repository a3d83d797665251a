/**
 * The browser's editor. Start reading the page's code here.
 *
 * Python owns the world. The page sends it a JSON message for each thing that the user does, and gets back a
 * header and a binary payload. Most of those are frames, which describe everything that is on the screen (see
 * types.js). main.js carries the messages over a WebSocket, and widget.js over a notebook's channel.
 *
 * board.js draws the cells, status.js fills in the text around them, states.js is the row of states, notes.js
 * is the strip below the board, and panels.js is the side panel. actions.js and pointer.js handle input.
 * connection.js numbers the messages, and scripts.js serves Golly's scripts.
 *
 * A standalone page shares many of these modules, and has its own player in place of Python: see standalone/.
 */

import { bindEditorControls } from "./actions.js";
import { BoardCanvas } from "./board.js";
import { PatternClipboard } from "./clipboard.js";
import { Connection } from "./connection.js";
import { Dom } from "./dom.js";
import { DoubleClickGuard } from "./double_clicks.js";
import { showEditorStatus } from "./editor_status.js";
import { keepFocusInEditor } from "./focus.js";
import { NoteStrip } from "./notes.js";
import { SidePanel } from "./panels.js";
import { bindPointer } from "./pointer.js";
import { Preferences } from "./preferences.js";
import { ScriptPanel } from "./scripts.js";
import { StatePicker } from "./states.js";

/** @import {Frame, Header, Point, Request, Send} from "./types.js" */

const ALWAYS_FITS_LENGTH = 1 << 16; // Text up to this long is not worth measuring against the limit.
const ENVELOPE_BYTES = 4096;

/** An EditorPage owns the parts of one editor, and routes messages between them and Python. */
export class EditorPage {
  connection = new Connection(() => this.showConnectionState());
  framesToAcknowledge = 0;
  isRepaintScheduled = false;
  /** Aborting this removes the listeners that the editor added outside its own elements. */
  lifetime = new AbortController();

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
      this.notes.showMessage(`That text is over the limit of ${megabytes} MB: ${advice}.`, true);
    } else if (this.connection.send(type, text, Boolean(fields.continues))) {
      this.notes.showMessage("");
      this.dom.get("#question").hidden = true;
    }
    return this.connection.sentCount;
  };

  /** @param {HTMLElement} root the `.life` element of editor.html
   * @param {{megabytes: number, advice: string}} limit the largest message, and what to do with larger input */
  constructor(root, limit) {
    this.messageLimit = limit;
    this.dom = new Dom(root);
    /** @type {BoardCanvas<Frame>} */
    this.board = new BoardCanvas(this.dom);
    this.notes = new NoteStrip(this);
    this.clipboard = new PatternClipboard(this);
    this.preferences = new Preferences(this);
    /** @type {StatePicker} */
    this.statePicker = new StatePicker(this);
    this.panels = new SidePanel(this);
    this.scripts = new ScriptPanel(this);
    this.dom.addIcons();
    keepFocusInEditor(this);
    bindEditorControls(this);
    bindPointer(this, new DoubleClickGuard(this));
    new ResizeObserver(() => this.reportSize()).observe(this.board.canvas);
  }

  /** @param {((text: string) => void) | null} channel null when the connection is lost */
  connect(channel) {
    this.framesToAcknowledge = this.statePicker.choiceRequest = 0;
    this.connection.connect(channel);
    this.notes.reset();
    this.panels.reset();
    this.scripts.showRun(null);
    if (channel) this.dom.setText("#comments", "");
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

  /**
   * Identify the object under a point, for the Inspect tool.
   * @param {Point} point
   */
  inspect(point) {
    this.panels.analysis.ask("identify", point);
  }

  /** Tell Python the size of the canvas. */
  reportSize() {
    const { clientWidth: width, clientHeight: height } = this.board.canvas;
    if (width && height) this.send("resize", { width, height });
    this.repaint(); // Until the next frame, the last one would be stretched.
  }

  focus() {
    this.board.canvas.focus({ preventScroll: true });
  }

  /**
   * Make the automatic theme match a notebook's. With null, it matches the system's.
   * @param {"light" | "dark" | null} theme
   */
  setHostTheme(theme) {
    this.preferences.hostTheme = theme;
    this.preferences.apply();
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
      showEditorStatus(this.dom, this.board.frame);
    });
  }

  /**
   * Handle a message from Python.
   * @param {Header} header @param {Uint8Array} payload
   */
  receive(header, payload) {
    const { dom, notes, panels } = this;
    this.connection.markResponsive();
    switch (header.type) {
      case "frame":
        this.board.setFrame(header, payload);
        panels.analysis.periodMap.setFrame(header, payload);
        this.statePicker.update(header);
        panels.update(header);
        this.framesToAcknowledge += 1;
        return this.repaint();
      case "offer":
        return notes.showOffer(header.work);
      case "autosave":
        return notes.showAutosaveProblem(header.text);
      case "works_changed":
        return panels.refreshRecent();
      case "preferences":
        return this.preferences.receive(header.settings);
      case "comments":
        return dom.setText("#comments", header.text);
      case "clipboard":
        return void this.clipboard.write(header.text, header.request);
      case "progress":
        return notes.updateDownload(header);
      case "download":
        notes.endDownload(header.request);
        if (header.text) notes.showMessage(header.text, false, header.request);
        return download(header.name, payload);
      case "library":
        return panels.showLibrary(header);
      case "members":
        return panels.files.offerMembers(header.text, header.names);
      case "analysis":
        return panels.analysis.receive(header);
      case "script_list":
        return this.scripts.showList(header.scripts, header.report);
      case "script_run":
        return this.scripts.showRun(header.run);
      case "script_end":
        return this.scripts.showEnd(header);
      case "error":
        return this.receiveError(header);
      default:
        if (!this.connection.isOutdated(header)) this.receiveReply(header);
    }
  }

  /**
   * Stop waiting for a request that has failed, and show why unless the user has moved on.
   * @param {Request & {text: string}} error
   */
  receiveError(error) {
    this.panels.handleError(error);
    this.notes.endDownload(error.request);
    if (error.about === "copy") this.clipboard.cancelCopy();
    if (!this.connection.isOutdated(error)) this.notes.showMessage(error.text, true, error.request);
  }

  /**
   * Handle one of the replies that are shown only if no newer request has been made.
   * @param {Header} header
   */
  receiveReply(header) {
    const { notes, panels } = this;
    switch (header.type) {
      case "notice":
        return notes.showMessage(header.text, false, header.request);
      case "question":
        return notes.showQuestion(header.text);
      case "size":
        return panels.settings.showSuggestion(header.text);
      case "recent":
        return panels.showRecent(header.rows);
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
