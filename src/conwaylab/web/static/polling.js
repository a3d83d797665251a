/**
 * Carries the editor's messages over a notebook's channel, where Python may speak only in response to a
 * request. widget.py describes the requests and the responses.
 *
 * One request is outstanding at a time, and messages wait here for the next. When it has nothing to send, the
 * page polls: in time for each step while the world runs, and otherwise less often the longer it has been
 * quiet.
 *
 * A request that is waiting behind a running cell looks the same as a lost one. So an overdue request is not
 * repeated, but followed by an empty one. Responses come in order, and a gap in their numbers shows that
 * something was lost. The page then connects afresh, as it does when a WebSocket breaks.
 */

/** @import {Header} from "./types.js" */

/**
 * @typedef {object} PollResponse
 * @property {string} page
 * @property {number} number
 * @property {[Header, number][]} replies
 * @property {number | null} nextStep
 * @property {boolean} isConnected
 */

/**
 * @typedef {object} Callbacks
 * @property {(content: object) => void} post sends a message to the Python widget
 * @property {() => void} onConnect is called whenever the numbering of the editor's messages must restart
 * @property {(header: Header, payload: Uint8Array) => void} onReply
 */

const MIN_POLL_MILLISECONDS = 10;
const IDLE_POLL_MILLISECONDS = 1000;
const LATE_RESPONSE_MILLISECONDS = 250;
const FIRST_RETRY_MILLISECONDS = 4000;
const MAX_RETRY_MILLISECONDS = 60_000;
// A longer message travels alone, so that joining messages never takes a request over Jupyter's limit.
const MAX_BATCH_LENGTH = 1 << 14;

/** A PollingChannel connects one view of a widget to Python. */
export class PollingChannel {
  /** Every view of a widget gets all the responses, and knows its own by this id. It is empty while closed. */
  page = "";
  /**
   * These messages are waiting for the next request.
   * @type {string[]}
   */
  outbox = [];
  requestCount = 0;
  responseCount = 0;
  lastRequestTime = 0;
  shortestRoundTrip = Infinity;
  /** This is when a message or a reply last passed, or the kernel was last found to have been busy. */
  lastActivityTime = 0;
  isOnScreen = true;
  /** This timer is for a retry while a request is outstanding, and otherwise for the next request. */
  timer = 0;
  animationFrame = 0;

  /** @param {Callbacks} callbacks */
  constructor(callbacks) {
    this.callbacks = callbacks;
  }

  get isAwaitingResponse() {
    return this.responseCount < this.requestCount;
  }

  /** Start a new connection, in place of any earlier one. */
  connect() {
    this.close();
    this.page = Math.random().toString(36).slice(2);
    this.requestCount = this.responseCount = 0;
    this.callbacks.onConnect();
    this.request();
  }

  /** Stop polling, drop any unsent messages, and tell Python that the page has gone. */
  close() {
    this.cancelTimers();
    if (this.page) this.post({ isClosed: true });
    this.page = "";
    this.outbox = [];
  }

  /**
   * Send one of the editor's messages, together with any others that the current event causes.
   * @param {string} text
   */
  send(text) {
    this.outbox.push(text);
    if (this.outbox.length === 1) queueMicrotask(() => this.outbox.length && this.request());
  }

  /**
   * Note whether the editor can be seen. An idle editor stops polling while it cannot.
   * @param {boolean} isOnScreen
   */
  setOnScreen(isOnScreen) {
    this.isOnScreen = isOnScreen;
    if (isOnScreen) this.request();
  }

  /** Make a request now, unless one is outstanding. */
  request() {
    if (!this.page || this.isAwaitingResponse) return;
    const texts = this.takeBatch();
    this.lastRequestTime = performance.now();
    if (texts.length) this.lastActivityTime = this.lastRequestTime;
    this.postRequest(texts);
  }

  /** Follow an outstanding request with an empty one, to find out whether it was lost. */
  retry() {
    if (this.page && this.isAwaitingResponse) this.postRequest([]);
  }

  /**
   * Handle a response, whose payloads are joined in `bytes`.
   * @param {PollResponse} response @param {Uint8Array} bytes
   */
  receive({ page, number, replies, nextStep, isConnected }, bytes) {
    if (page !== this.page) return;
    if (!isConnected || number !== this.responseCount + 1) return this.connect();
    this.responseCount = number;
    const roundTrip = performance.now() - this.lastRequestTime;
    this.shortestRoundTrip = Math.min(this.shortestRoundTrip, roundTrip);
    // A late response has probably waited for a cell, whose changes to the world are about to be drawn.
    const isLate = roundTrip > this.shortestRoundTrip + LATE_RESPONSE_MILLISECONDS;
    if (replies.length || isLate) this.lastActivityTime = performance.now();
    if (this.outbox.length) this.request();
    else if (!this.isAwaitingResponse) this.schedulePoll(nextStep, replies.length > 0);
    let start = 0;
    for (const [header, length] of replies) {
      this.callbacks.onReply(header, bytes.subarray(start, start + length));
      start += length;
    }
  }

  /**
   * Plan the next poll. After an empty response it also waits for an animation frame, so a hidden tab soon
   * stops polling. After any other it does not, so the next frame travels while this one is painted.
   * @param {number | null} nextStep the number of seconds until the world steps, if it is running
   * @param {boolean} hadReplies
   */
  schedulePoll(nextStep, hadReplies) {
    this.cancelTimers();
    const backoff = Math.min((performance.now() - this.lastActivityTime) / 2, IDLE_POLL_MILLISECONDS);
    if (!this.isOnScreen && nextStep === null && backoff === IDLE_POLL_MILLISECONDS) return;
    const delay = Math.max(Math.min(backoff, (nextStep ?? Infinity) * 1000), MIN_POLL_MILLISECONDS);
    this.timer = setTimeout(() => {
      if (hadReplies) this.request();
      else this.animationFrame = requestAnimationFrame(() => this.request());
    }, delay);
  }

  /** Remove and return the messages that fit in one request. */
  takeBatch() {
    let length = 0;
    const overflow = this.outbox.findIndex((text) => (length += text.length) > MAX_BATCH_LENGTH);
    return this.outbox.splice(0, overflow < 0 ? Infinity : Math.max(overflow, 1));
  }

  /**
   * Send a request, and plan its retry. The wait doubles with each request that has no response yet.
   * @param {string[]} texts
   */
  postRequest(texts) {
    this.cancelTimers();
    const delay = FIRST_RETRY_MILLISECONDS * 2 ** (this.requestCount - this.responseCount);
    this.timer = setTimeout(() => this.retry(), Math.min(delay, MAX_RETRY_MILLISECONDS));
    this.requestCount += 1;
    this.post({ number: this.requestCount, texts });
  }

  /** @param {object} fields */
  post(fields) {
    try {
      this.callbacks.post({ page: this.page, ...fields });
    } catch {
      // Jupyter throws if its kernel has gone. That is treated like any other lost request.
    }
  }

  cancelTimers() {
    clearTimeout(this.timer);
    cancelAnimationFrame(this.animationFrame);
  }
}
