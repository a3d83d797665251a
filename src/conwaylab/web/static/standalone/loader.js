/**
 * The only script that is in a standalone page as plain text. It unpacks page.css and main.js, which would
 * otherwise make the file twice as large.
 *
 * The page's content security policy has the hashes of all three, so no other text could run in their place.
 */

import { unpack } from "./packing.js";

/** @param {string} selector */
const element = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
/** @param {string} selector */
const unpackElement = async (selector) => (await unpack(element(selector).textContent ?? "")).text();

// A browser that is too old for any part of the page fails before main.js has shown the page.
addEventListener("error", () => (element("#unsupported").hidden = !element(".life").hidden));

const style = Object.assign(document.createElement("style"), { textContent: await unpackElement("#packed-style") });
const textContent = await unpackElement("#packed-script");
document.head.append(style, Object.assign(document.createElement("script"), { type: "module", textContent }));
