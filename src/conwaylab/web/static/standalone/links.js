/**
 * Puts the reader's drawing in the fragment of the page's address, and reads it back.
 *
 *   #rle=H4sIAAAA...&steps=30
 *
 * `rle` is the world as it was just after the reader's last edit, packed as in packing.js. Without it, the link
 * starts from the published cells. `steps` is how many generations to go on from there. People keep links, so a
 * later release must still read this form.
 */

import { isOnBoard } from "./geometry.js";
import { pack, unpack } from "./packing.js";
import { readWorld, splitRle, writeRle } from "./rle.js";
import { PageError } from "./settings.js";
import { Timeline } from "./timeline.js";

/** @import {Player} from "./player.js" */
/** @import {Settings} from "./settings.js" */

const MAX_FRAGMENT_LENGTH = 1_000_000; // Firefox takes no longer address.
const MAX_RLE_BYTES = 16 << 20;

/**
 * Return the fragment, without its `#`, that leads to the generation on the screen.
 * @param {Player} player
 */
export async function writeFragment({ timeline, time, published }) {
  const edit = timeline.latestEdit(time);
  const fields = new URLSearchParams();
  if (edit.cells !== published.origin) {
    const rle = writeRle(edit.cells, timeline.generationAt(edit.time));
    if (rle.length <= MAX_RLE_BYTES) fields.set("rle", await pack(rle));
    if ((fields.get("rle")?.length ?? Infinity) > MAX_FRAGMENT_LENGTH) {
      throw new PageError("This pattern is too large for a link. Use Copy, and send its RLE.");
    }
  }
  if (time > edit.time) fields.set("steps", String(time - edit.time));
  return String(fields);
}

/**
 * Return the timeline in a fragment, if it has one, and how many generations to step.
 * @param {Settings} settings @param {string} fragment
 */
export async function readFragment(settings, fragment) {
  const fields = new URLSearchParams(fragment);
  const [packed, steps] = [fields.get("rle"), fields.get("steps") ?? "0"];
  const damaged = new PageError("This link is damaged or cut short, so its drawing cannot be shown.");
  if (!/^\d{1,15}$/.test(steps)) throw damaged;
  if (packed === null) return { timeline: null, steps: Number(steps) };
  const data = await unpack(packed, MAX_RLE_BYTES).catch((error) => {
    throw error instanceof PageError ? error : damaged;
  });
  const file = splitRle(await data.text());
  if (file.rule !== settings.ruleWithBoard) throw new PageError("This link's drawing is for another rule or board.");
  const cells = readWorld(settings, file);
  const { x, y, width, height } = cells.bounds ?? { x: 0, y: 0, width: 1, height: 1 };
  if (!isOnBoard(settings.board, x, y) || !isOnBoard(settings.board, x + width - 1, y + height - 1)) throw damaged;
  return { timeline: new Timeline(file.generation, cells), steps: Number(steps) };
}
