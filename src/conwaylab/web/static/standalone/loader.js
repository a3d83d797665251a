/**
 * The only script that is in a standalone page as plain text. It unpacks main.js, which halves the file's size.
 *
 * The page's content security policy has the hashes of both scripts, so no other text could run in their place.
 */

import { unpack } from "./packing.js";

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

// A browser that is too old for any part of the page fails before it has shown a generation.
addEventListener("error", () => (element("unsupported").hidden = Boolean(element("generation").textContent)));

const script = document.createElement("script");
script.type = "module";
script.textContent = await (await unpack(element("program").textContent ?? "")).text();
document.body.append(script);
