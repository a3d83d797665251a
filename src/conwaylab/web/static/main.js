/** The editor as a whole page, over a WebSocket that reconnects. */

import { Editor } from "./editor.js";

const RETRY_MILLISECONDS = 1000;
const LIMIT = { megabytes: 64, advice: "give the file to `life web`" };
const editor = new Editor(/** @type {HTMLElement} */ (document.querySelector(".life")), LIMIT);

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
