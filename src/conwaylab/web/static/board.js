/** Drawing a frame on the canvas. */

import { FOUND, makePalette, NEIGHBOUR, ownBackground, unpackBits } from "./colours.js";
import { Shader } from "./shader.js";

/** @import {Area, Frame, Point} from "./types.js" */
/** @import {Dom} from "./dom.js" */

const SMALLEST_OUTLINED_CELL = 6;
// Corners of a hexagon that tiles rows one cell apart, as shares of a cell.
const HEXAGON = [[0, 1 / 6], [0.5, -1 / 6], [1, 1 / 6], [1, 5 / 6], [0.5, 7 / 6], [0, 5 / 6]];

/** @param {HTMLCanvasElement} canvas */
const contextOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @param {Path2D} path @param {number} x @param {number} y @param {number} size */
function addHexagon(path, x, y, size) {
  path.moveTo(x + HEXAGON[5][0] * size, y + HEXAGON[5][1] * size);
  for (const [across, down] of HEXAGON) path.lineTo(x + across * size, y + down * size);
}

export class Board {
  /** @type {Frame | null} */
  frame = null;
  shader = new Shader();
  /** @type {Uint8Array} */
  preview = new Uint8Array();
  /** @type {Uint8Array} */
  neighbours = new Uint8Array();
  /** @type {Uint8Array} */
  found = new Uint8Array();
  /** @type {{at: number, state: number, message: number}[]} drawn here, not yet in a frame */
  unconfirmed = [];
  scratch = document.createElement("canvas");
  image = new ImageData(1, 1);

  /** @param {Dom} dom */
  constructor(dom) {
    this.dom = dom;
    this.canvas = /** @type {HTMLCanvasElement} */ (dom.one("#cells"));
    this.context = contextOf(this.canvas);
  }

  /** @param {Frame} frame @param {Uint8Array} payload */
  accept(frame, payload) {
    const count = frame.columns * frame.rows;
    const cells = frame.isPacked ? unpackBits(payload, count) : payload.slice(0, count);
    const [, , width, height] = frame.preview ?? [0, 0, 0, 0];
    const rest = payload.subarray(frame.isPacked ? Math.ceil(count / 8) : count);
    this.preview = unpackBits(rest, width * height);
    const masks = rest.subarray(Math.ceil((width * height) / 8));
    this.neighbours = unpackBits(masks, frame.hasNeighbours ? count : 0);
    this.found = unpackBits(masks.subarray(Math.ceil(this.neighbours.length / 8)), frame.hasFound ? count : 0);
    const hasMoved = frame.place !== this.frame?.place;
    this.unconfirmed = this.unconfirmed.filter((cell) => !hasMoved && cell.message > frame.handled);
    this.shader.update(frame, cells, this.dom.input("#trails").checked);
    this.frame = frame;
  }

  /** Where in the frame the cell under a pixel is, or -1. @param {Point} point */
  indexAt({ x, y }) {
    if (!this.frame) return -1;
    const { left, top, cellSize, columns, rows, isHex } = this.frame;
    const row = Math.floor((y - top) / cellSize);
    const column = Math.floor((x - left) / cellSize + (isHex ? row / 2 : 0));
    return column >= 0 && column < columns && row >= 0 && row < rows ? row * columns + column : -1;
  }

  /** Show a drawn cell without waiting for the server.
   * @param {Point} point @param {number} state @param {number} message */
  sketch(point, state, message) {
    const at = this.indexAt(point);
    if (at >= 0) this.unconfirmed.push({ at, state, message });
  }

  forgetSketches() {
    this.unconfirmed = [];
  }

  /** @param {Point} point */
  stateAt(point) {
    const at = this.indexAt(point);
    return this.unconfirmed.filter((cell) => cell.at === at).pop()?.state ?? this.shader.shown?.cells[at];
  }

  draw() {
    const { canvas, context, frame, dom } = this;
    if (!frame) return;
    const style = getComputedStyle(dom.root);
    const own = ownBackground(frame.colours);
    const colour = (/** @type {string} */ name) => own[name] ?? style.getPropertyValue(`--${name}`).trim();
    const ratio = window.devicePixelRatio;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * ratio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    context.resetTransform();
    context.fillStyle = colour("void");
    context.fillRect(0, 0, width, height);
    if (!frame.columns) return;
    context.setTransform(ratio, 0, 0, ratio, frame.left * ratio, frame.top * ratio);

    /** @type {Area} */
    const whole = [0, 0, frame.columns, frame.rows];
    const palette = makePalette(colour, frame.colours);
    context.fillStyle = colour("paper");
    context.fill(this.outline(frame, frame.isHex && !frame.size ? [-2, -2, whole[2] + 4, whole[3] + 4] : whole));
    const [hasTrails, showsChanges] = ["#trails", "#changes"].map((id) => dom.input(id).checked);
    const cells = this.pixelsFor(whole);
    this.shader.paint(cells, palette, hasTrails, showsChanges);
    for (const { at, state } of this.unconfirmed) cells[at] = palette[state];
    this.drawPixels(frame, whole);
    if (dom.input("#grid").checked && frame.cellSize >= SMALLEST_OUTLINED_CELL) {
      context.strokeStyle = colour("lines");
      this.drawGrid(frame);
    }
    if (frame.hasNeighbours) this.tint(frame, whole, this.neighbours, palette[NEIGHBOUR], 0.3);
    if (frame.hasFound) this.tint(frame, whole, this.found, palette[FOUND], 1);
    if (frame.preview) this.tint(frame, frame.preview, this.preview, palette[1], 0.55);
    context.fillStyle = context.strokeStyle = colour("mark");
    for (const area of [frame.selection, frame.pasteArea]) {
      if (!area) continue;
      context.globalAlpha = 0.14;
      context.fill(this.outline(frame, area));
      context.globalAlpha = 1;
      context.stroke(this.outline(frame, area));
    }
    if (frame.cursor) {
      context.strokeStyle = colour("cursor");
      context.lineWidth = 3;
      context.stroke(this.outline(frame, frame.cursor));
      context.lineWidth = 1;
    }
  }

  /** Lay a colour over some cells of an area.
   * @param {Frame} frame @param {Area} area @param {Uint8Array} cells @param {number} pixel @param {number} alpha */
  tint(frame, area, cells, pixel, alpha) {
    const pixels = this.pixelsFor(area);
    cells.forEach((isChosen, at) => (pixels[at] = isChosen && pixel));
    this.context.globalAlpha = alpha;
    this.drawPixels(frame, area);
    this.context.globalAlpha = 1;
  }

  /** @param {Frame} frame @param {Area} area */
  outline({ cellSize, isHex }, [x, y, width, height]) {
    const path = new Path2D();
    for (const [column, row] of [[x, y], [x + width, y], [x + width, y + height], [x, y + height]]) {
      path.lineTo((column - (isHex ? (row - 0.5) / 2 : 0)) * cellSize, row * cellSize);
    }
    path.closePath();
    return path;
  }

  /** One pixel for each cell of an area, for `drawPixels` to enlarge. @param {Area} area */
  pixelsFor([, , width, height]) {
    if (this.image.width !== width || this.image.height !== height) {
      this.image = new ImageData(width, height);
      Object.assign(this.scratch, { width, height });
    }
    return new Uint32Array(this.image.data.buffer);
  }

  /** @param {Frame} frame @param {Area} area */
  drawPixels({ cellSize: size, isHex }, [x, y, width, height]) {
    const { context, scratch } = this;
    if (isHex && size >= SMALLEST_OUTLINED_CELL) return this.drawHexagons(size, x, y);
    contextOf(scratch).putImageData(this.image, 0, 0);
    context.imageSmoothingEnabled = false;
    if (!isHex) return context.drawImage(scratch, x * size, y * size, width * size, height * size);
    for (let row = 0; row < height; row++) {
      const left = Math.ceil((x - (y + row) / 2) * size);
      context.drawImage(scratch, 0, row, width, 1, left, (y + row) * size, width * size, size);
    }
  }

  /** @param {number} size @param {number} x @param {number} y */
  drawHexagons(size, x, y) {
    const { context, image } = this;
    const pixels = new Uint32Array(image.data.buffer);
    const hexagon = new Path2D();
    addHexagon(hexagon, 0, 0, size);
    let current = 0;
    pixels.forEach((pixel, at) => {
      if (!pixel) return;
      if (pixel !== current) context.fillStyle = `rgb(${image.data.subarray(4 * at, 4 * at + 3)})`;
      current = pixel;
      const row = y + Math.floor(at / image.width);
      const left = (x + (at % image.width) - row / 2) * size;
      context.translate(left, row * size);
      context.fill(hexagon);
      context.translate(-left, -row * size);
    });
  }

  /** @param {Frame} frame */
  drawGrid({ cellSize: size, columns, rows, isHex }) {
    const { context } = this;
    const path = new Path2D();
    context.save();
    if (isHex) {
      for (let column = 0; column < columns; column++) addHexagon(path, column * size, 0, size);
      for (let row = 0; row < rows; row++) {
        context.stroke(path);
        context.translate(-size / 2, size);
      }
    } else {
      for (let column = 0; column <= columns; column++) path.rect(column * size, 0, 1, rows * size);
      for (let row = 0; row <= rows; row++) path.rect(0, row * size, columns * size, 1);
      context.fillStyle = context.strokeStyle;
      context.fill(path);
    }
    context.restore();
  }
}
