/**
 * The entry point for notebooks. It runs the editor as an anywidget.
 *
 * A notebook cannot fetch this package's files. So `npm run bundle` joins this module and its imports into
 * widget.bundle.js, and the page's HTML and CSS arrive in the widget's model.
 */

import { EditorPage } from "./editor.js";
import { watchHostTheme } from "./host_theme.js";
import { PollingChannel } from "./polling.js";

// A larger message would make Jupyter's server drop its whole connection to the kernel.
const MESSAGE_LIMIT = { megabytes: 10, advice: "use life.load in a cell" };

/**
 * A Model is anywidget's link to the Python widget.
 * @typedef {object} Model
 * @property {(name: string) => Record<string, string>} get
 * @property {(content: object) => void} send
 * @property {(event: string, listener: Function) => void} on
 * @property {(event: string, listener: Function) => void} off
 */

/**
 * Build an editor inside `el`, and return the function that shuts it down.
 * @param {{model: Model, el: HTMLElement}} context
 */
function render({ model, el }) {
  const assets = model.get("_assets");
  const host = el.appendChild(document.createElement("div"));
  // marimo would cut off the bottom of a taller editor.
  host.style.cssText = "height: 570px; border: 1px solid #8884; border-radius: 8px; overflow: hidden";
  host.dataset.lmSuppressShortcuts = "true";
  const shadow = host.attachShadow({ mode: "open" });
  shadow.innerHTML = `<style>${assets["editor.css"]}</style>${assets["editor.html"]}`;
  const editor = new EditorPage(/** @type {HTMLElement} */ (shadow.querySelector(".life")), MESSAGE_LIMIT);
  editor.dom.setText("#silent", "Python is not answering. A cell may be running. If the kernel has restarted, run this cell again.");
  // If JupyterLab saw these events, it would focus the notebook cell, and open its menu during a right-drag.
  for (const type of ["mousedown", "contextmenu"]) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }
  const { signal } = editor.lifetime;
  watchHostTheme((theme) => editor.setHostTheme(theme), signal);

  const channel = new PollingChannel({
    post: (content) => model.send(content),
    onConnect: () => editor.connect((text) => channel.send(text)),
    onReply: (header, payload) => editor.receive(header, payload),
  });
  const visibility = new IntersectionObserver((changes) => {
    for (const { isIntersecting } of changes) channel.setOnScreen(isIntersecting);
  });
  /** @param {import("./polling.js").PollResponse} response @param {DataView[]} [buffers] */
  function receive(response, buffers) {
    const { buffer, byteOffset, byteLength } = buffers?.[0] ?? new Uint8Array();
    channel.receive(response, new Uint8Array(buffer, byteOffset, byteLength));
  }
  /**
   * Handle the only event that signals a restarted or disconnected kernel. Python counts as unresponsive
   * until it answers the message that this sends.
   */
  function checkConnection() {
    editor.connection.markUnresponsive();
    channel.retry();
    editor.reportSize();
  }
  model.on("msg:custom", receive);
  model.on("comm_live_update", checkConnection);
  addEventListener("pagehide", (event) => {
    if (!event.persisted) channel.close();
  }, { signal });
  channel.connect();
  visibility.observe(host);
  return () => {
    model.off("msg:custom", receive);
    model.off("comm_live_update", checkConnection);
    visibility.disconnect();
    editor.connect(null);
    editor.lifetime.abort();
    channel.close();
  };
}

export default { render };
