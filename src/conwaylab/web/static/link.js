/** The page's end of the channel: numbering its messages, and noticing when nothing answers. */

/** @import {Request} from "./types.js" */

const SILENCE_MILLISECONDS = 2000;
// These are not new things that the user has asked for.
const INCIDENTAL = ["ack", "point", "resize", "pan", "zoom", "retract", "library", "recent", "suggest_size"];
// The answers to these are worth having after the user has gone on to something else.
/** @type {Record<string, string>} */
const TOPICS = {
  identify: "analysis", census: "analysis", load: "open", load_anyway: "open", restore: "open",
  download: "download", library: "library", recent: "recent", suggest_size: "size",
};

export class Link {
  /** @type {((text: string) => void) | null} */
  channel = null;
  isSilent = false;
  sent = 0;
  /** @type {Record<string, number>} the last message on each topic, and under "" the user's last */
  latest = {};
  silenceTimer = 0;

  /** @param {() => void} onChange called when `isLive` may have changed */
  constructor(onChange) {
    this.onChange = onChange;
  }

  get isLive() {
    return Boolean(this.channel) && !this.isSilent;
  }

  /** @param {((text: string) => void) | null} channel */
  connect(channel) {
    Object.assign(this, { channel, sent: 0, latest: {} });
    this.heard();
    this.onChange();
  }

  /** Says whether the message is a new action of the user's.
   * @param {string} type @param {string} text @param {boolean} continues */
  send(type, text, continues) {
    if (!this.channel) return false;
    this.channel(text);
    this.sent += 1;
    if (type !== "ack") this.silenceTimer ||= setTimeout(() => this.doubt(), SILENCE_MILLISECONDS);
    const isAction = !continues && !INCIDENTAL.includes(type);
    if (isAction) this.latest[""] = this.sent;
    if (type in TOPICS) this.latest[TOPICS[type]] = this.sent;
    return isAction;
  }

  /** Whether something newer has been asked for since. @param {Request} reply */
  isOutdated({ about = "", request = Infinity }) {
    return request < this.latest[Object.hasOwn(TOPICS, about) ? TOPICS[about] : ""];
  }

  doubt() {
    this.isSilent = true;
    this.onChange();
  }

  heard() {
    clearTimeout(this.silenceTimer);
    this.silenceTimer = 0;
    if (!this.isSilent) return;
    this.isSilent = false;
    this.onChange();
  }
}
