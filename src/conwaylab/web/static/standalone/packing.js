/** Packs bytes into short text, by gzip and then base64, for the page's own data and for its links. */

import { patternTooLarge } from "./settings.js";

/**
 * Return text packed into characters that need no escaping in an address.
 * @param {string} text
 */
export async function pack(text) {
  const compressed = new Blob([text]).stream().pipeThrough(new CompressionStream("gzip"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * Return the data in packed text, or throw an error if it is damaged or longer than `maxBytes`.
 * @param {string} packed
 */
export async function unpack(packed, maxBytes = Infinity) {
  const binary = atob(packed.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const chunks = [];
  let length = 0;
  for (let result = await reader.read(); !result.done; result = await reader.read()) {
    length += result.value.length;
    if (length > maxBytes) throw patternTooLarge();
    chunks.push(result.value);
  }
  return new Blob(chunks);
}
