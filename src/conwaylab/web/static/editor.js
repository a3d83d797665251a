/** The editor, over any channel that carries text out and headers with bytes in. */

import { watchControls } from "./actions.js";
import { Board } from "./board.js";
import { Dom, setIcon } from "./dom.js";
import { watchFocus } from "./focus.js";
import { Link } from "./link.js";
import { Palette } from "./palette.js";
import { Panels } from "./panels.js";
import { watchPointer } from "./pointer.js";
import { showStatus } from "./status.js";

/** @import {Header, Point, Send} from "./types.js" */

const MESSAGE_MILLISECONDS = 8000;

export class Editor {
  link = new Link(() => this.showLink());
  framesToAcknowledge = 0;
  isRepaintDue = false;
  messageTimer = 0;
  /** Which of the page's messages the note that is showing answers. */
  saidAbout = 0;
  lifetime = new AbortController();

  /** @type {Send} */
  send = (type, fields = {}) => {
    const text = JSON.stringify({ type, ...fields });
    const { megabytes, advice } = this.limit;
    // A notebook wraps the text in JSON again, and adds a header.
    if (text.length > 1 << 16 && new Blob([JSON.stringify(text)]).size > (megabytes << 20) - 4096) {
      this.say(`That text is over the limit of ${megabytes} MB: ${advice}.`, true);
    } else if (this.link.send(type, text, Boolean(fields.continues))) {
      this.say("");
      this.dom.one("#question").hidden = true;
    }
    return this.link.sent;
  };

  /** @param {HTMLElement} root the `.life` element of editor.html
   * @param {{megabytes: number, advice: string}} limit on a message, and what to do past it */
  constructor(root, limit) {
    this.limit = limit;
    this.dom = new Dom(root);
    this.board = new Board(this.dom);
    this.palette = new Palette(this);
    this.panels = new Panels(this);
    for (const button of this.dom.all("[data-icon]")) setIcon(button, button.dataset.icon ?? "");
    watchFocus(this);
    watchControls(this);
    watchPointer(this);
    this.watchPreferences();
    new ResizeObserver(() => this.reportSize()).observe(this.board.canvas);
  }

  /** @param {((text: string) => void) | null} channel null when the connection is lost */
  connect(channel) {
    this.framesToAcknowledge = this.saidAbout = this.palette.chosenIn = 0;
    this.link.connect(channel);
    this.panels.stopWaiting();
    this.reportSize();
  }

  /** Nothing may look as if it had been kept unless Python has it. */
  showLink() {
    const { dom, link } = this;
    dom.one("#offline").hidden = Boolean(link.channel);
    dom.one("#silent").hidden = !link.isSilent;
    dom.root.toggleAttribute("data-offline", !link.isLive);
    this.board.forgetSketches();
    this.repaint();
  }

  /** @param {Point} point @param {number} state @param {number} message */
  sketch(point, state, message) {
    if (this.link.isLive) this.board.sketch(point, state, message);
    this.repaint();
  }

  reportSize() {
    const { clientWidth: width, clientHeight: height } = this.board.canvas;
    if (width && height) this.send("resize", { width, height });
  }

  focus() {
    this.board.canvas.focus({ preventScroll: true });
  }

  /** The View panel's choices last as long as the browser will store them. */
  watchPreferences() {
    const { dom } = this;
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
      const choice = dom.input("#theme").value;
      const isDark = prefersDark.matches || document.body.dataset.jpThemeLight === "false";
      dom.root.dataset.theme = choice === "auto" ? (isDark ? "dark" : "light") : choice;
      this.repaint();
    };
    for (const { id } of dom.all("#view input, #view select")) {
      const [control, key] = [dom.input(`#${id}`), `conwaylab.${id}`];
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
    apply();
  }

  /** Frames are acknowledged once painted, so a slow or hidden page is sent fewer. */
  repaint() {
    if (this.isRepaintDue) return;
    this.isRepaintDue = true;
    requestAnimationFrame(() => {
      this.isRepaintDue = false;
      for (; this.framesToAcknowledge; this.framesToAcknowledge--) this.send("ack");
      if (!this.board.frame) return;
      this.board.draw();
      showStatus(this.dom, this.board.frame);
    });
  }

  /** @param {string} text "" takes the message away */
  say(text, isError = false, request = this.link.sent) {
    const note = this.dom.one("#message");
    if (!note.hidden && request < this.saidAbout) return;
    this.saidAbout = request;
    note.textContent = text;
    note.hidden = !text;
    note.classList.toggle("bad", isError);
    clearTimeout(this.messageTimer);
    if (text) this.messageTimer = setTimeout(() => this.say(""), MESSAGE_MILLISECONDS);
  }

  /** @param {Header} header @param {Uint8Array} payload */
  receive(header, payload) {
    const { dom, panels } = this;
    this.link.heard();
    switch (header.type) {
      case "frame":
        this.board.accept(header, payload);
        this.palette.follow(header);
        panels.follow(header);
        this.framesToAcknowledge += 1;
        return this.repaint();
      case "offer":
        dom.one("#offer").hidden = false;
        dom.one("#offer").dataset.work = header.work.name;
        dom.one("#offer img").setAttribute("src", header.work.picture);
        return dom.write("#offer-text", `Your work was autosaved on ${header.text}.`);
      case "comments":
        return dom.write("#comments", header.text);
      case "clipboard":
        return void this.copy(header.text, header.request);
      case "download":
        if (header.text) this.say(header.text, false, header.request);
        return download(header.name, payload);
      case "library":
        return panels.showLibrary(header);
      case "analysis":
        return panels.takeAnalysis(header);
      default:
        if (!this.link.isOutdated(header)) this.takeAnswer(header);
    }
  }

  /** The answers that count only until the user asks for something newer. @param {Header} header */
  takeAnswer(header) {
    const { dom, panels } = this;
    switch (header.type) {
      case "error":
        if (header.about) panels.stopWaiting(header.about);
        return this.say(header.text, true, header.request);
      case "notice":
        return this.say(header.text, false, header.request);
      case "question":
        dom.write("#question-text", `Replace your world with this pattern? Note that ${header.text}.`);
        dom.one("#question").hidden = false;
        return dom.one("#question .primary").focus();
      case "size":
        return panels.settings.showSuggestion(header.text);
      case "recent":
        return panels.showRecent(header.rows);
    }
  }

  /** @param {string} text @param {number} [request] */
  async copy(text, request) {
    try {
      await navigator.clipboard.writeText(text);
      this.say("Copied as RLE.", false, request);
    } catch {
      this.dom.input("#source").value = text;
      this.panels.show("file");
      this.say("The browser keeps its clipboard closed, so the RLE is in the File panel.");
    }
  }
}

/** @param {string} name @param {Uint8Array} bytes */
function download(name, bytes) {
  const href = URL.createObjectURL(new Blob([bytes.slice()]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
