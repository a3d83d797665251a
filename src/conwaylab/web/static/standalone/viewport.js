/** The mapping between the canvas's pixels and the plane's cells. It behaves as player/viewport.py does. */

import { clamp, grow } from "./geometry.js";

/** @import {Rect} from "./settings.js" */
/** @import {Point} from "../types.js" */

const CELL_SIZES = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96];
const MAX_CELL_SIZE = 96;
const MAX_ZOOM = 34;
const MAX_DISTANCE = 1e13; // Further from the origin, a pixel's position would not be exact.
export const PREFERRED_SCALE = 24; // A small pattern has space to grow at this scale.

/**
 * Return a rectangle with a margin all round, of its longer side divided by `divisor`.
 * @param {Rect} area @param {number} divisor
 */
export const withMargin = (area, divisor) => grow(area, Math.floor(Math.max(area.width, area.height) / divisor));

/**
 * A Viewport is a canvas of `width` by `height` pixels whose middle shows the point (x, y). Zoomed in, a cell is
 * `cellSize` pixels wide. Zoomed out, a pixel is 2**`zoom` cells wide.
 */
export class Viewport {
  width = 1;
  height = 1;
  x = 0;
  y = 0;
  cellSize = 1;
  zoom = 0;
  /**
   * Each resize calls this to set the view again, until the view is moved.
   * @type {(() => void) | null}
   */
  refit = null;

  /** @param {boolean} isHex whether each row lies half a cell to the left of the row above */
  constructor(isHex) {
    this.shear = isHex ? 0.5 : 0;
  }

  /** The width of a cell in pixels. Setting it rounds down to a scale that can be drawn. */
  get scale() {
    return this.cellSize / 2 ** this.zoom;
  }

  set scale(scale) {
    this.cellSize = clamp(Math.floor(scale), 1, MAX_CELL_SIZE);
    this.zoom = clamp(Math.ceil(-Math.log2(scale)), 0, MAX_ZOOM);
  }

  /** @param {number} width @param {number} height */
  resize(width, height) {
    Object.assign(this, { width, height });
    if (this.refit) this.keep(this.refit);
  }

  /**
   * Set the view by calling `setView`, now and after each resize until the view is moved.
   * @param {() => void} setView
   */
  keep(setView) {
    setView();
    this.refit = setView;
  }

  /** Return the position of the canvas's top left corner, in pixels from the origin. */
  topLeft() {
    const left = Math.floor((this.x - this.shear * this.y) * this.scale) - (this.width >> 1);
    return { left, top: Math.floor(this.y * this.scale) - (this.height >> 1) };
  }

  /**
   * Return how many pixels to the left a row is drawn.
   * @param {number} row
   */
  shearOf(row) {
    return Math.floor(row * this.cellSize * this.shear);
  }

  /**
   * Return the cell under a pixel. Zoomed out, it is the top left of the cells under it.
   * @param {Point} pixel @returns {Point}
   */
  cellAt({ x, y }) {
    const { left, top } = this.topLeft();
    const row = Math.floor((top + y) / this.cellSize);
    const column = Math.floor((left + x + this.shearOf(row)) / this.cellSize);
    return { x: column * 2 ** this.zoom, y: row * 2 ** this.zoom };
  }

  /**
   * Return the pixel at a cell's top left corner, which may be far off the canvas.
   * @param {Point} cell @returns {Point}
   */
  pixelOf({ x, y }) {
    const { left, top } = this.topLeft();
    const [column, row] = [x, y].map((coordinate) => Math.floor(coordinate / 2 ** this.zoom));
    return { x: column * this.cellSize - this.shearOf(row) - left, y: row * this.cellSize - top };
  }

  get middlePixel() {
    return { x: this.width >> 1, y: this.height >> 1 };
  }

  /** The cells that are on the canvas. */
  get area() {
    const { x, y } = this.cellAt({ x: 0, y: 0 });
    const last = this.cellAt({ x: this.width - 1, y: this.height - 1 });
    return { x, y, width: last.x - x + 2 ** this.zoom, height: last.y - y + 2 ** this.zoom };
  }

  /**
   * Return how many pixels to pan, right and down, to show the whole of a cell.
   * @param {Point} cell
   */
  distanceOffScreen(cell) {
    const { x, y } = this.pixelOf(cell);
    return [x - clamp(x, 0, this.width - this.cellSize), y - clamp(y, 0, this.height - this.cellSize)];
  }

  /** @param {Rect} area */
  shows({ x, y, width, height }) {
    const [right, bottom] = [x + width - 1, y + height - 1];
    const corners = [{ x, y }, { x: right, y }, { x, y: bottom }, { x: right, y: bottom }];
    return !corners.flatMap((corner) => this.distanceOffScreen(corner)).some(Boolean);
  }

  /** @param {Point} cell */
  showsAnyOf(cell) {
    return this.distanceOffScreen(cell).every((distance) => Math.abs(distance) < this.cellSize);
  }

  /**
   * Put a point of the plane in the middle of the canvas.
   * @param {number} x @param {number} y
   */
  moveTo(x, y) {
    [this.x, this.y] = [x, y].map((coordinate) => clamp(coordinate, -MAX_DISTANCE, MAX_DISTANCE));
    this.refit = null;
  }

  /**
   * Move the view by this many pixels.
   * @param {number} right @param {number} down
   */
  pan(right, down) {
    this.moveTo(this.x + (right + this.shear * down) / this.scale, this.y + down / this.scale);
  }

  /**
   * Zoom in, or out if `steps` is negative, about a pixel.
   * @param {number} steps @param {Point} around
   */
  zoomBy(steps, around) {
    const [right, down] = [around.x - this.middlePixel.x, around.y - this.middlePixel.y];
    this.pan(right, down);
    for (let done = 0; done < Math.abs(steps); done++) {
      const { scale } = this;
      const larger = scale < 1 ? 2 * scale : (CELL_SIZES.find((size) => size > scale) ?? scale);
      this.scale = steps > 0 ? larger : (CELL_SIZES.filter((size) => size < scale).pop() ?? scale / 2);
    }
    this.pan(-right, -down);
  }

  /** @param {Rect} area */
  centreOn({ x, y, width, height }) {
    this.moveTo(x + width / 2, y + height / 2);
  }

  /**
   * Return the largest scale at which the whole of an area fits the canvas.
   * @param {Rect} area
   */
  scaleToFit({ width, height }) {
    const slantedWidth = width + Math.floor(this.shear * height);
    const scale = Math.min(this.width / slantedWidth, this.height / height);
    // Zoomed out, one pixel is kept spare, since the area need not start on a pixel's edge.
    return scale >= 1 ? scale : Math.min((this.width - 1) / slantedWidth, (this.height - 1) / height);
  }

  /**
   * Show the whole of an area as large as possible, but no larger than `maxScale`.
   * @param {Rect} area
   */
  fit(area, maxScale = Infinity) {
    this.centreOn(area);
    this.scale = Math.min(this.scaleToFit(area), maxScale);
  }

  /**
   * Fit an area again if it has left the canvas, or has become small on it.
   * @param {Rect} area @param {number} maxScale
   */
  follow(area, maxScale) {
    // The wider margin here stops an oscillator from making the view zoom in and out by turns.
    const closerScale = Math.min(this.scaleToFit(withMargin(area, 4)), maxScale);
    if (closerScale >= 2 * this.scale || !this.shows(area)) this.fit(withMargin(area, 8), maxScale);
  }
}
