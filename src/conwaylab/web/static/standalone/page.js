/** Puts a standalone page together, from the editor's own parts and a player that runs in the browser. */

import { BoardCanvas } from "../board.js";
import { bindControls, bindPaste } from "../controls.js";
import { Dom } from "../dom.js";
import { DoubleClickGuard } from "../double_clicks.js";
import { keepFocusInEditor } from "../focus.js";
import { KEY_BINDINGS } from "../keys.js";
import { MessageStrip } from "../message_strip.js";
import { PanelSwitcher } from "../panel_switcher.js";
import { bindPointer } from "../pointer.js";
import { StatePicker } from "../states.js";
import { showStatus } from "../status.js";
import { buildFrame } from "./frames.js";
import { PageError } from "./settings.js";
import { Sharing } from "./sharing.js";

/** @import {Player} from "./player.js" */
/** @import {RleFile} from "./rle.js" */
/** @import {Send} from "../types.js" */

/** A StandalonePage passes what the reader does to the player, and draws the result in the next animation frame. */
export class StandalonePage {
  messageCount = 0;
  isFrameRequested = false;
  needsRedraw = false;

  /** @type {Send} */
  send = (type, fields = {}) => {
    this.attempt(() => this.player.handle(type, fields));
    return ++this.messageCount;
  };

  /** @param {HTMLElement} root @param {Player} player @param {RleFile} published */
  constructor(root, player, published) {
    this.player = player;
    this.dom = new Dom(root);
    this.board = new BoardCanvas(this.dom);
    this.notes = new MessageStrip(this.dom);
    this.panels = new PanelSwitcher(this.dom);
    /** @type {StatePicker} */
    this.statePicker = new StatePicker(this);
    /** @type {Sharing} */
    this.sharing = new Sharing(this, published);
    this.dom.addIcons();
    keepFocusInEditor(this);
    bindPointer(this, new DoubleClickGuard(this));
    this.bindControls();
    this.followSystemTheme();
    new ResizeObserver(() => this.resize()).observe(this.board.canvas);
  }

  /** Show the drawing in the address, or else the published cells, and play them if the script says to. */
  async start() {
    const { player, sharing } = this;
    this.resize();
    player.showOpeningView();
    addEventListener("hashchange", () => this.attempt(() => sharing.openLink()));
    await this.attempt(async () => {
      if (!(await sharing.openLink())) player.autostart();
    });
    if (window === window.top) this.focus(); // In an iframe, that would take the keys from the outer page.
  }

  bindControls() {
    const { dom, panels, sharing } = this;
    const keys = KEY_BINDINGS.filter(([, , isEditorOnly]) => !isEditorOnly);
    bindControls(this, keys, {
      copy: () => this.attempt(() => sharing.copyRle()),
      copyLink: () => this.attempt(() => sharing.copyLink()),
      paste: () => this.attempt(() => sharing.readClipboard()),
      placeText: () =>
        this.attempt(() => {
          sharing.startPaste(sharing.field.value);
          panels.show("");
        }),
      escape: () => {
        if (panels.current) panels.show("");
        else this.send("cancel");
        this.focus();
      },
    });
    bindPaste(this, (data) => this.attempt(() => sharing.startPaste(data.getData("text/plain"))));
    dom.get("#view").addEventListener("change", () => this.redraw());
  }

  followSystemTheme() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    const apply = () => {
      this.dom.root.dataset.theme = prefersDark.matches ? "dark" : "light";
      this.redraw();
    };
    prefersDark.addEventListener("change", apply);
    apply();
  }

  focus() {
    this.board.canvas.focus({ preventScroll: true });
  }

  resize() {
    const { clientWidth, clientHeight } = this.board.canvas;
    if (clientWidth && clientHeight) this.player.viewport.resize(clientWidth, clientHeight);
    this.redraw();
  }

  /**
   * Carry out an action and redraw. If the action fails, say why.
   * @param {() => unknown} action
   */
  async attempt(action) {
    try {
      await action();
    } catch (error) {
      this.showError(error);
    } finally {
      this.redraw();
    }
  }

  /** @param {unknown} error */
  showError(error) {
    // A browser throws a RangeError when it has no more memory to give.
    if (!(error instanceof PageError || error instanceof RangeError)) throw error;
    this.notes.showMessage(error instanceof PageError ? error.message : "The browser has run out of memory.", true);
  }

  redraw() {
    this.needsRedraw = true;
    this.requestFrame();
  }

  requestFrame() {
    if (this.isFrameRequested) return;
    this.isFrameRequested = true;
    requestAnimationFrame((now) => {
      this.isFrameRequested = false;
      this.animate(now);
    });
  }

  /**
   * Step if a step is due, and draw if anything has changed.
   * @param {number} now
   */
  animate(now) {
    const { player } = this;
    try {
      if (player.tick(now)) this.needsRedraw = true;
    } catch (error) {
      this.needsRedraw = true;
      this.showError(error);
    }
    if (this.needsRedraw) this.draw();
    if (player.isRunning) this.requestFrame();
  }

  draw() {
    const { player, board, dom } = this;
    this.needsRedraw = false;
    player.updateView();
    const { frame, cells, preview } = buildFrame(player, this.messageCount);
    board.preview = preview;
    board.setCells(frame, cells);
    board.draw();
    this.statePicker.update(frame);
    showStatus(dom, frame);
    dom.get("#arrange").hidden = !frame.isPasting;
  }
}
