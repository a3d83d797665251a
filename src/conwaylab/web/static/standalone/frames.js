/** Builds the frame that board.js and status.js show, as web/frames.py does for the editor. */

import { clipToBoard, overlap, zoomOut } from "./geometry.js";
import { lowestBit, occupiedBits, ROW_WORDS, stateInWords, TILE_HEIGHT, TILE_WIDTH } from "./pattern.js";
import { SPEEDS } from "./playback.js";

/** @import {Pattern} from "./pattern.js" */
/** @import {Player} from "./player.js" */
/** @import {Rect} from "./settings.js" */
/** @import {Area, BoardFrame, Point} from "../types.js" */

/**
 * Return the states in a window, row by row. The window is counted in squares of 2**zoom cells a side, and each
 * square takes the state of one of its cells, a live one if it can.
 * @param {Pattern} cells @param {Rect} window @param {number} zoom
 */
function raster(cells, window, zoom) {
  const states = new Uint8Array(window.width * window.height);
  const isLive = cells.settings.colours.map(([kind]) => kind === "live");
  const hasTwoStates = isLive.length === 2;
  const side = 2 ** zoom;
  const wordZoom = Math.min(zoom, 5);
  const squareMask = -1 >>> (32 - (1 << wordZoom)); // These are the bits of a word that share its first square.
  for (const { x, y, words } of cells.tiles.values()) {
    if (!overlap(zoomOut({ x, y, width: TILE_WIDTH, height: TILE_HEIGHT }, zoom), window)) continue;
    for (let index = 0; index < ROW_WORDS * TILE_HEIGHT; index++) {
      let bits = occupiedBits(words, index);
      if (!bits) continue;
      const row = (Math.floor((y + Math.floor(index / ROW_WORDS)) / side) - window.y) | 0;
      const firstColumn = (Math.floor((x + 32 * (index % ROW_WORDS)) / side) - window.x) | 0;
      while (bits && row >= 0 && row < window.height) {
        const bit = lowestBit(bits);
        const square = bit >> wordZoom;
        // With two states, one cell decides its square, so the others there are skipped.
        bits &= ~(hasTwoStates ? squareMask << (square << wordZoom) : 1 << bit);
        const column = firstColumn + square;
        if (column < 0 || column >= window.width) continue;
        const place = row * window.width + column;
        if (hasTwoStates) states[place] = 1;
        else if (!isLive[states[place]]) states[place] = stateInWords(words, index, bit);
      }
    }
  }
  return states;
}

/**
 * Return the player's next frame, the states of its cells, and the mask of its floating paste.
 * @param {Player} player @param {number} handled how many messages the player has been sent
 */
export function buildFrame(player, handled) {
  const { viewport, settings, cursor } = player;
  const { zoom } = viewport;
  const visible = clipToBoard(settings.board, viewport.area);
  const window = visible ? zoomOut(visible, zoom) : { x: 0, y: 0, width: 0, height: 0 };
  /**
   * Return the visible part of an area of cells, measured from the window's corner.
   * @param {Rect | null | undefined} area @returns {Area | null}
   */
  function inWindow(area) {
    const part = area && overlap(zoomOut(area, zoom), window);
    return part ? [part.x - window.x, part.y - window.y, part.width, part.height] : null;
  }

  const place = player.pastePlace(player.pointedCell ?? player.middleCell);
  const previewArea = inWindow(place?.area);
  let preview = new Uint8Array();
  if (player.floating && place && previewArea) {
    const [left, top, width, height] = previewArea;
    const x = window.x + left - Math.round(place.dx / 2 ** zoom);
    preview = raster(player.floating, { x, y: window.y + top - Math.round(place.dy / 2 ** zoom), width, height }, zoom);
  }
  const corner = viewport.pixelOf({ x: window.x * 2 ** zoom, y: window.y * 2 ** zoom });
  /** @type {BoardFrame} */
  const frame = {
    handled,
    columns: window.width,
    rows: window.height,
    left: corner.x,
    top: corner.y,
    cellSize: viewport.cellSize,
    zoom,
    place: `${window.x},${window.y},${window.width},${window.height},${zoom}`,
    corner: [String(window.x), String(window.y)],
    preview: previewArea,
    pasteArea: previewArea ? [previewArea] : [],
    cursor: inWindow(cursor && { ...cursor, width: 1, height: 1 }),
    selection: [],
    inspected: null,
    hasNeighbours: false,
    hasMarked: false,
    ...textFields(player),
    ...statusFields(player),
  };
  return { frame, cells: raster(player.cells, window, zoom), preview };
}

/**
 * Return the texts about the pointed cell, and the announcement for a screen reader.
 * @param {Player} player
 */
function textFields({ settings, cells, pointedCell, cursor, cursorStroke, floating }) {
  const [originX, originY] = settings.origin.map(BigInt);
  const worldPosition = (/** @type {Point} */ { x, y }) => [BigInt(x) + originX, BigInt(y) + originY];
  const sentences = [];
  if (cursor) {
    const [column, row] = worldPosition(cursor);
    const state = cells.stateAt(cursor.x, cursor.y);
    sentences.push(`Column ${column}, row ${row}.`);
    sentences.push(`The cell is ${settings.stateNames[state] || `in state ${state}`}.`);
    if (cursorStroke) sentences.push("Pen down.");
    if (floating) sentences.push("C puts the paste down.");
  }
  return {
    pointed: pointedCell ? worldPosition(pointedCell).join(", ") : "",
    explanation: "",
    gesture: cursorStroke ? "pen down" : "",
    announcement: sentences.join(" "),
  };
}

/**
 * Return the fields for the rule, the counts and the buttons.
 * @param {Player} player
 */
function statusFields(player) {
  const { rule, ruleName, isHex, colours, stateNames, liveColours, board, boardDescription } = player.settings;
  const { pen, isRunning, isPlaying, isFollowing, speedLabel, era } = player;
  return {
    ...{ rule, ruleName, isHex, colours, stateNames, liveColours },
    ...{ pen, isRunning, isPlaying, isFollowing, speedLabel, era },
    board: boardDescription,
    size: board.width || board.height ? `${board.width}x${board.height}` : "",
    generation: String(player.generation),
    population: String(player.cells.population),
    rewindingTo: player.isRewinding ? String(player.timeline.generationAt(player.goal ?? 0)) : "",
    isPasting: Boolean(player.floating),
    canUndo: player.past.length > 0,
    canRedo: player.future.length > 0,
    speed: player.speedLevel,
    topSpeed: SPEEDS.length - 1,
    edit: player.editCount,
  };
}
