/** The editor as an anywidget. The page's files come in the model, so nothing is fetched. */

/**
 * @typedef {object} Model
 * @property {(name: string) => Record<string, string>} get
 * @property {(content: object) => void} send
 * @property {(event: string, listener: Function) => void} on
 * @property {(event: string, listener: Function) => void} off
 */

/** An address for a module, with its imports of other modules pointed at theirs.
 * @param {string} name @param {Record<string, string>} assets @param {Map<string, string>} made
 * @returns {string} */
function moduleAddress(name, assets, made) {
  const known = made.get(name);
  if (known) return known;
  const source = assets[name].replace(
    /^(import .* from )"\.\/(.+)";/gm,
    (_, start, other) => `${start}"${moduleAddress(other, assets, made)}";`,
  );
  const address = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  made.set(name, address);
  return address;
}

/** @param {{model: Model, el: HTMLElement}} context */
async function render({ model, el }) {
  const assets = model.get("_assets");
  const addresses = new Map();
  /** @type {typeof import("./editor.js")} */
  const { Editor } = await import(moduleAddress("editor.js", assets, addresses));
  addresses.forEach((address) => URL.revokeObjectURL(address));

  const host = el.appendChild(document.createElement("div"));
  host.style.cssText = "height: 600px; border: 1px solid #8884; border-radius: 8px; overflow: hidden";
  host.dataset.lmSuppressShortcuts = "true";
  const shadow = host.attachShadow({ mode: "open" });
  shadow.innerHTML = `<style>${assets["editor.css"]}</style>${assets["editor.html"]}`;
  const editor = new Editor(/** @type {HTMLElement} */ (shadow.querySelector(".life")));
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
  model.on("msg:custom", receive);
  editor.connect((text) => model.send({ page, text }));
  return () => {
    model.off("msg:custom", receive);
    editor.connect(null);
    editor.lifetime.abort();
    model.send({ page, isClosed: true });
  };
}

export default { render };
