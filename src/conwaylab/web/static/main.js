/** The entry point of `life web`. It runs the editor as a whole page, over a WebSocket. */

import { EditorPage } from "./editor.js";

const RETRY_MILLISECONDS = 1000;
const MESSAGE_LIMIT = { megabytes: 64, advice: "give the file to `life web`" };
const editor = new EditorPage(/** @type {HTMLElement} */ (document.querySelector(".life")), MESSAGE_LIMIT);

/**
 * Open the WebSocket, and open it again whenever it closes. Each message from the server is a 4-byte length,
 * a JSON header of that length, and then a binary payload.
 */
function connect() {
  const socket = new WebSocket(`ws://${location.host}/ws${location.search}`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => editor.connect((text) => socket.send(text));
  socket.onmessage = ({ data }) => {
    const length = new DataView(data).getUint32(0);
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    editor.receive(header, new Uint8Array(data, 4 + length));
  };
  socket.onclose = () => {
    editor.connect(null);
    setTimeout(connect, RETRY_MILLISECONDS);
  };
}

connect();
editor.focus();
