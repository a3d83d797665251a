/**
 * The standalone page, which plays one world with no server. Start reading its code here.
 *
 * standalone/page.py writes this code, the settings and the cells into the HTML, and loader.js starts it. page.js
 * joins the editor's canvas, pointer, keys and status to player.js, which stands in for Python. engine.js steps the
 * cells of pattern.js in WebAssembly, and frames.js says what to draw. sharing.js has the clipboard and the links.
 */

import { Engine } from "./engine.js";
import { unpack } from "./packing.js";
import { StandalonePage } from "./page.js";
import { Player } from "./player.js";
import { readWorld, splitRle } from "./rle.js";
import { Timeline } from "./timeline.js";

/** @import {Settings} from "./settings.js" */

const data = /** @type {HTMLElement} */ (document.getElementById("world"));
/** @type {Settings} */
const settings = JSON.parse(data.textContent ?? "");
const packed = [settings.kernel, settings.tree, data.dataset.conwaylabRle ?? ""];
const [kernel, tree, rle] = await Promise.all(packed.map((text) => unpack(text)));
const engine = await Engine.create(settings, await kernel.arrayBuffer(), await tree.arrayBuffer());
const file = splitRle(await rle.text());
const player = new Player(engine, new Timeline(file.generation, readWorld(settings, file), true));
const root = /** @type {HTMLElement} */ (document.querySelector(".life"));
root.hidden = false;
await new StandalonePage(root, player, file).start();
