/** The types of what Python writes into a standalone page (see standalone/settings.py), and the page's error. */

/** @import {StateColour} from "../types.js" */

/** @typedef {{x: number, y: number, width: number, height: number}} Rect */

/**
 * These fields are those of Board in core/board.py. The open plane has dead edges and two sides of 0.
 * @typedef {object} BoardSettings
 * @property {string} edges
 * @property {number} width 0 if the board is infinite along this axis
 * @property {number} height
 * @property {"" | "x" | "y"} twist
 * @property {number} shiftX
 * @property {number} shiftY
 */

/**
 * A Script has the LifeViewer commands that the page obeys. formats/prose/viewer_script.py explains them.
 * @typedef {object} Script
 * @property {boolean} autostart
 * @property {boolean} autofit
 * @property {[number, number] | null} centre the point that X and Y put in the middle of the view
 * @property {boolean} isPlaced whether the cells are away from (0, 0), so that a view that misses them is a mistake
 * @property {number | null} zoom pixels to a cell
 * @property {number | null} gps
 * @property {number | null} step
 * @property {number | null} stop
 * @property {number | null} loop
 * @property {[number, number] | null} track
 */

/**
 * The Settings describe the world, apart from its cells. Positions count from `origin`, so that they are small
 * enough for JavaScript's numbers. A pair of flags is for an even generation and an odd one.
 * @typedef {object} Settings
 * @property {string} kernel the WebAssembly module, in the form that `unpack` takes
 * @property {string} tree a rule table's tree in the same form, as 32-bit numbers
 * @property {string} rule
 * @property {string} ruleName
 * @property {string} ruleWithBoard what follows `rule =` in RLE
 * @property {string[]} ruleComments the comment lines that RLE needs, for other programs to step it rightly
 * @property {number} planes
 * @property {StateColour[]} colours
 * @property {string[]} stateNames
 * @property {number} liveColours
 * @property {boolean} hasMarkings
 * @property {boolean} isHex
 * @property {boolean} fillsSpace whether empty space comes alive, under a B0 rule on a finite board
 * @property {boolean[]} isOutsideAlive whether the cells beyond a dead edge count as alive
 * @property {boolean[]} isSavedInverted whether RLE holds the complement of the cells
 * @property {BoardSettings} board
 * @property {string} boardDescription
 * @property {[string, string]} origin the world's x and y of the page's (0, 0), as decimal text
 * @property {[string, string]} fileOrigin the same point in RLE's coordinates
 * @property {Rect | null} window the area to show at first
 * @property {Script} script
 * @property {number} maxCells the most cells that the page reads or fills at once
 * @property {number} maxMemoryBytes
 */

/** A PageError is a problem that the reader can put right. Its message is shown below the board. */
export class PageError extends Error {}

export const patternTooLarge = () => new PageError("That pattern is too large for this page.");
