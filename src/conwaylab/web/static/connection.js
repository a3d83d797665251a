/**
 * The page's end of its connection to Python.
 *
 * Both ends count the page's messages from 1, and each reply carries the number of the request that it
 * answers. That lets the page drop replies that are out of date. This module also notices when Python stops
 * responding.
 */

/** @import {Request} from "./types.js" */

const RESPONSE_TIMEOUT_MILLISECONDS = 2000;
// Messages of these types do not count as a new action by the user, so they leave earlier replies valid.
const BACKGROUND_TYPES = [
  "ack", "point", "resize", "pan", "zoom", "retract", "library", "recent", "close_recent", "suggest_size", "mark",
  "list_scripts", "script_event",
];
/**
 * This gives the topic of some message types. Their replies stay valid until there is a newer request on the
 * same topic. Any other reply is out of date as soon as the user does something else.
 * @type {Record<string, string>}
 */
const TOPICS = {
  identify: "analysis", census: "analysis", load: "open", load_anyway: "open", restore: "open",
  download: "download", library: "library", recent: "recent", suggest_size: "size",
};

/** A Connection sends and numbers messages, and tracks whether Python is responding. */
export class Connection {
  /**
   * This function sends text to Python. It is null while the page is disconnected.
   * @type {((text: string) => void) | null}
   */
  channel = null;
  isUnresponsive = false;
  sentCount = 0;
  /**
   * This holds the number of the last request on each topic. The key "" is for the user's last action.
   * @type {Record<string, number>}
   */
  latestRequests = {};
  responseTimer = 0;

  /** @param {() => void} onChange called when `isLive` may have changed */
  constructor(onChange) {
    this.onChange = onChange;
  }

  get isLive() {
    return Boolean(this.channel) && !this.isUnresponsive;
  }

  /**
   * Switch to a new channel, or to none, and restart the numbering.
   * @param {((text: string) => void) | null} channel
   */
  connect(channel) {
    Object.assign(this, { channel, sentCount: 0, latestRequests: {} });
    this.markResponsive();
    this.onChange();
  }

  /**
   * Send a message, and return whether it is a new action by the user. `continues` marks a later part of a
   * drag, which is not a new action.
   * @param {string} type @param {string} text @param {boolean} continues
   */
  send(type, text, continues) {
    if (!this.channel) return false;
    this.channel(text);
    this.sentCount += 1;
    if (type !== "ack" && !this.responseTimer) {
      this.responseTimer = setTimeout(() => this.markUnresponsive(), RESPONSE_TIMEOUT_MILLISECONDS);
    }
    const isAction = !continues && !BACKGROUND_TYPES.includes(type);
    if (isAction) this.latestRequests[""] = this.sentCount;
    if (type in TOPICS) this.latestRequests[TOPICS[type]] = this.sentCount;
    return isAction;
  }

  /**
   * Return whether a newer request has made this reply out of date.
   * @param {Request} reply
   */
  isOutdated({ about = "", request = Infinity }) {
    return request < this.latestRequests[Object.hasOwn(TOPICS, about) ? TOPICS[about] : ""];
  }

  markUnresponsive() {
    this.isUnresponsive = true;
    this.onChange();
  }

  /** Record that something has arrived from Python. */
  markResponsive() {
    clearTimeout(this.responseTimer);
    this.responseTimer = 0;
    if (!this.isUnresponsive) return;
    this.isUnresponsive = false;
    this.onChange();
  }
}
