/**
 * Copies and pastes RLE, and copies and opens links.
 *
 * A browser may refuse the clipboard, as it does in an iframe or without HTTPS. The text then goes through a field
 * in the side panel.
 */

import { readFragment, writeFragment } from "./links.js";
import { readRuns, readWorld, splitRle, writeRle } from "./rle.js";
import { PageError } from "./settings.js";

/** @import {StandalonePage} from "./page.js" */
/** @import {RleFile} from "./rle.js" */

/**
 * Return a rule's name in a form that ignores its board, its markings and how it is typed.
 * @param {string} rule
 */
const plainRule = (rule) => rule.toUpperCase().replace(/:.*|HISTORY|SUPER|\W/g, "").replace(/^(LIFE|233)$/, "B3S23");

/** A Sharing object carries cells into and out of one page. */
export class Sharing {
  /** @param {StandalonePage} page @param {RleFile} published */
  constructor(page, published) {
    this.page = page;
    this.published = published;
    this.field = page.dom.getInput("#source");
  }

  /** Copy the generation on the screen. It keeps the author's comments unless the reader has changed it. */
  copyRle() {
    const { cells, generation, isAsPublished, settings } = this.page.player;
    const table = /^@RULE[^]*/m.exec(this.published.ending)?.[0];
    const { comments, ending } = isAsPublished ? this.published : { comments: settings.ruleComments, ending: table };
    const rle = writeRle(cells, generation, comments, ending);
    return this.writeClipboard(rle, "Copied as RLE.");
  }

  /** Put the reader's drawing in the page's address, and copy that address. */
  async copyLink() {
    if (location.protocol === "about:") throw new PageError("This page has no address of its own. Use Copy instead.");
    const address = new URL(location.href);
    address.hash = await writeFragment(this.page.player);
    history.replaceState(null, "", address);
    const advice = address.protocol === "file:" ? " Others can open it only if you put this file online." : "";
    await this.writeClipboard(address.href, `Copied the link.${advice}`);
  }

  /** Show the drawing in the page's address. Return whether the address has one, or a generation to go to. */
  async openLink() {
    const { player } = this.page;
    const { timeline, steps } = await readFragment(player.settings, location.hash.slice(1));
    if (timeline) {
      player.open(timeline);
      player.holdView();
      player.fit();
    } else if (steps && (player.time || !player.isAsPublished)) {
      player.open(player.published);
      player.showOpeningView();
    }
    if (steps) player.stepBy(steps);
    player.fitsOnArrival = steps > 0;
    return Boolean(timeline || steps);
  }

  /** @param {string} text @param {string} message what to say if it works */
  async writeClipboard(text, message) {
    try {
      await navigator.clipboard.writeText(text);
      this.page.notes.showMessage(message);
    } catch {
      this.showField(text, "The browser keeps this page from the clipboard, so copy the text from here.");
    }
  }

  async readClipboard() {
    const text = await navigator.clipboard?.readText().catch(() => undefined);
    if (text !== undefined) this.startPaste(text);
    else this.showField("", "The browser keeps this page from the clipboard, so paste RLE here.");
  }

  /** @param {string} text @param {string} hint */
  showField(text, hint) {
    const { page, field } = this;
    page.dom.setText("#text-hint", hint);
    page.dom.get("[data-action=placeText]").hidden = Boolean(text);
    page.panels.show("text");
    field.value = text;
    field.focus();
    field.select();
  }

  /**
   * Make RLE the pending paste, which the reader then puts down.
   * @param {string} text
   */
  startPaste(text) {
    const { player, notes } = this.page;
    const { settings } = player;
    const file = splitRle(text);
    const mayBeInverted = settings.fillsSpace && file.rule === settings.ruleWithBoard;
    const cells = mayBeInverted ? readWorld(settings, file) : readRuns(settings, file, 0, 0);
    if (!cells.bounds) throw new PageError("There are no live cells to paste.");
    player.floating = cells;
    const isSameRule = [settings.rule, settings.ruleName].map(plainRule).includes(plainRule(file.rule));
    const otherRule = file.rule.split(":")[0].slice(0, 60);
    const notice = `This pattern is for ${otherRule}, but this page runs ${settings.rule}.`;
    notes.showMessage(otherRule && !isSameRule ? notice : "");
  }
}
