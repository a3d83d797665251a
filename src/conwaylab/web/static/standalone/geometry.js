/** Rectangles, and the edges of boards. core/board.py explains the kinds of edges. */

/** @import {BoardSettings, Rect} from "./settings.js" */

/** @param {number} number @param {number} low @param {number} high */
export const clamp = (number, low, high) => Math.max(low, Math.min(number, high));

/**
 * Return the part that two rectangles share, or null if there is none.
 * @param {Rect} a @param {Rect} b @returns {Rect | null}
 */
export function overlap(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : null;
}

/**
 * Return a rectangle with `margin` more cells on every side.
 * @param {Rect} area @param {number} margin @returns {Rect}
 */
export function grow({ x, y, width, height }, margin) {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin };
}

/**
 * Return the squares of 2**zoom cells a side that a rectangle touches, counted in squares.
 * @param {Rect} area @param {number} zoom @returns {Rect}
 */
export function zoomOut(area, zoom) {
  const square = (/** @type {number} */ coordinate) => Math.floor(coordinate / 2 ** zoom);
  const [x, y] = [square(area.x), square(area.y)];
  return { x, y, width: square(area.x + area.width - 1) - x + 1, height: square(area.y + area.height - 1) - y + 1 };
}

/**
 * Return the board's rectangle. Along an infinite axis, `area` gives the extent instead.
 * @param {BoardSettings} board @param {Rect} area @returns {Rect}
 */
export function boardExtent({ width, height }, area) {
  return { x: width ? 0 : area.x, y: height ? 0 : area.y, width: width || area.width, height: height || area.height };
}

/** @param {BoardSettings} board @param {Rect} area */
export const clipToBoard = (board, area) => overlap(area, boardExtent(board, area));

/** @param {BoardSettings} board @param {number} x @param {number} y */
export function isOnBoard({ width, height }, x, y) {
  return (!width || (x >= 0 && x < width)) && (!height || (y >= 0 && y < height));
}

/**
 * Return the nearest place for a rectangle that is wholly on the board, if it is small enough for that.
 * @param {BoardSettings} board @param {Rect} area @returns {Rect}
 */
export function nudgeOntoBoard({ width, height }, area) {
  const x = width ? clamp(area.x, 0, width - area.width) : area.x;
  return { ...area, x, y: height ? clamp(area.y, 0, height - area.height) : area.y };
}

/**
 * Return the cell that stands for a position just beyond a joined edge.
 * @param {BoardSettings} board @param {number} x @param {number} y @returns {[number, number]}
 */
export function wrap({ edges, width, height, twist, shiftX, shiftY }, x, y) {
  // Each of these is -1 before the board, 0 within it, and 1 after it.
  const sideX = width && Math.floor(x / width);
  const sideY = height && Math.floor(y / height);
  if (edges === "cross" || edges === "sphere") {
    const [nearX, nearY] = [x - sideX, y - sideY];
    if (sideX && sideY) return [nearX, nearY]; // Beyond a corner lies the corner cell itself.
    return edges === "sphere" ? [nearY, nearX] : [width - 1 - nearX, height - 1 - nearY];
  }
  if (twist === "x" && sideY) x = width - 1 - x - shiftX;
  if (twist === "y" && sideX) y = height - 1 - y - shiftY;
  if (!twist) [x, y] = [x + sideY * shiftX, y + sideX * shiftY];
  return [modulo(x, width), modulo(y, height)];
}

/** @param {number} coordinate @param {number} length 0 for an infinite side */
const modulo = (coordinate, length) => (length ? coordinate - length * Math.floor(coordinate / length) : coordinate);

/**
 * Return the positions that touch a rectangle on the board, and are off the board themselves.
 * @param {BoardSettings} board @param {Rect} area
 */
export function ghostCellsAround(board, area) {
  const { x: left, y: top, width, height } = grow(area, 1);
  const [right, bottom] = [left + width - 1, top + height - 1];
  /** @type {[number, number][]} */
  const ring = [];
  if (isOnBoard(board, left, top) && isOnBoard(board, right, bottom)) return ring;
  for (let x = left; x <= right; x++) ring.push([x, top], [x, bottom]);
  for (let y = top + 1; y < bottom; y++) ring.push([left, y], [right, y]);
  return ring.filter(([x, y]) => !isOnBoard(board, x, y));
}
