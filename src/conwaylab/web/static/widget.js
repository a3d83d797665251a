/**
 * The editor as an anywidget. A notebook can fetch nothing from us, so `npm run bundle` joins this
 * with its imports, and the page's HTML and CSS come in the model.
 */

import { Editor } from "./editor.js";

// Past this, Jupyter's server drops the kernel's whole connection.
const LIMIT = { megabytes: 10, advice: "use life.load in a cell" };

/**
 * @typedef {object} Model
 * @property {(name: string) => Record<string, string>} get
 * @property {(content: object) => void} send
 * @property {(event: string, listener: Function) => void} on
 * @property {(event: string, listener: Function) => void} off
 */

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  const assets = model.get("_assets");
  const host = el.appendChild(document.createElement("div"));
  host.style.cssText = "height: 600px; border: 1px solid #8884; border-radius: 8px; overflow: hidden";
  host.dataset.lmSuppressShortcuts = "true";
  const shadow = host.attachShadow({ mode: "open" });
  shadow.innerHTML = `<style>${assets["editor.css"]}</style>${assets["editor.html"]}`;
  const editor = new Editor(/** @type {HTMLElement} */ (shadow.querySelector(".life")), LIMIT);
  editor.dom.write("#silent", "Python is not answering. A cell may be running. If the kernel has restarted, run this cell again.");
  // JupyterLab would move the focus to the cell, and open its own menu over a right-drag.
  for (const type of ["mousedown", "contextmenu"]) {
    host.addEventListener(type, (event) => event.stopPropagation());
  }

  const page = Math.random().toString(36).slice(2);
  /** @param {{page: string, header: import("./types.js").Header}} content @param {DataView[]} buffers */
  function receive(content, buffers) {
    if (content.page !== page) return;
    const { buffer, byteOffset, byteLength } = buffers?.[0] ?? new Uint8Array();
    editor.receive(content.header, new Uint8Array(buffer, byteOffset, byteLength));
  }
  /** This is all that a page hears of a kernel that restarts, or that has only lost touch. */
  function doubt() {
    editor.link.doubt();
    editor.reportSize();
  }
  const leave = () => model.send({ page, isClosed: true });
  model.on("msg:custom", receive);
  model.on("comm_live_update", doubt);
  addEventListener("pagehide", (event) => event.persisted || leave(), { signal: editor.lifetime.signal });
  editor.connect((text) => model.send({ page, text }));
  return () => {
    model.off("msg:custom", receive);
    model.off("comm_live_update", doubt);
    editor.connect(null);
    editor.lifetime.abort();
    leave();
  };
}

export default { render };
