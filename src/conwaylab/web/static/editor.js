/** The editor, over any channel that carries text out and headers with bytes in. */

import { watchControls } from "./actions.js";
import { Board } from "./board.js";
import { Dom, setIcon } from "./dom.js";
import { Panels } from "./panels.js";
import { watchPointer } from "./pointer.js";
import { showStatus } from "./status.js";

/** @import {Header, Send} from "./types.js" */

const LONGEST_MESSAGE = 64 << 20;
const MESSAGE_MILLISECONDS = 8000;

export class Editor {
  /** @type {((text: string) => void) | null} */
  channel = null;
  sent = 0;
  framesToAcknowledge = 0;
  isRepaintDue = false;
  messageTimer = 0;
  lifetime = new AbortController();

  /** @type {Send} */
  send = (type, fields = {}) => {
    const text = JSON.stringify({ type, ...fields });
    if (text.length > LONGEST_MESSAGE) this.say("That text is too long: the limit is 64 MB.", true);
    else if (this.channel) {
      this.channel(text);
      this.sent += 1;
    }
    return this.sent;
  };

  /** @param {HTMLElement} root the `.life` element of editor.html */
  constructor(root) {
    this.dom = new Dom(root);
    this.board = new Board(this.dom);
    this.panels = new Panels(this);
    for (const button of this.dom.all("[data-icon]")) setIcon(button, button.dataset.icon ?? "");
    watchControls(this);
    watchPointer(this);
    this.watchPreferences();
    new ResizeObserver(() => this.reportSize()).observe(this.board.canvas);
  }

  /** @param {((text: string) => void) | null} channel null when the connection is lost */
  connect(channel) {
    this.channel = channel;
    this.sent = this.framesToAcknowledge = 0;
    this.board.unconfirmed = [];
    this.dom.one("#offline").hidden = Boolean(channel);
    this.panels.stopWaiting();
    this.reportSize();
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
      this.panels.showSettings(this.board.frame);
    });
  }

  /** @param {string} text "" takes the message away */
  say(text, isError = false) {
    const note = this.dom.one("#message");
    note.textContent = text;
    note.hidden = !text;
    note.classList.toggle("bad", isError);
    clearTimeout(this.messageTimer);
    if (text) this.messageTimer = setTimeout(() => this.say(""), MESSAGE_MILLISECONDS);
  }

  /** @param {Header} header @param {Uint8Array} payload */
  receive(header, payload) {
    switch (header.type) {
      case "frame":
        this.board.accept(header, payload);
        this.framesToAcknowledge += 1;
        return this.repaint();
      case "error":
        this.panels.stopWaiting();
        return this.say(header.text, true);
      case "notice":
        return this.say(header.text);
      case "offer":
        this.dom.one("#offer").hidden = false;
        return this.dom.write("#offer-text", `Your work was autosaved on ${header.text}.`);
      case "comments":
        return this.dom.write("#comments", header.text);
      case "clipboard":
        return void this.copy(header.text);
      case "download":
        this.say(header.text);
        return download(header.name, payload);
      case "library":
        return this.panels.showLibrary(header.words, header.rows);
      case "analysis":
        return this.panels.showAnalysis(header.text, header.picture, header.rows);
    }
  }

  /** @param {string} text */
  async copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      this.say("Copied as RLE.");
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
