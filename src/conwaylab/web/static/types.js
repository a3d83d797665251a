/** The shapes of what the server sends. frames.py and reports.py make them. */

/** @typedef {[number, number, number, number]} Area column, row, width and height */
/** @typedef {["dead" | "live" | "dying", number, number[] | null]} StateColour a Shade of core/rule.py */

/**
 * @typedef {object} Frame
 * @property {"frame"} type
 * @property {number} handled how many of this page's messages the frame reflects
 * @property {number} columns
 * @property {number} rows
 * @property {number} left the pixel at which the first cell starts
 * @property {number} top
 * @property {number} cellSize
 * @property {number} zoom
 * @property {string} place equal in two frames that show the same cells
 * @property {boolean} isHex
 * @property {boolean} isPacked
 * @property {number} states
 * @property {StateColour[]} colours one for each state
 * @property {Area | null} selection
 * @property {Area | null} preview
 * @property {string} pointed
 * @property {string} explanation
 * @property {string} generation
 * @property {string} population
 * @property {string} rule
 * @property {string} board
 * @property {string} size
 * @property {string} edges
 * @property {boolean} isRunning
 * @property {boolean} isCompiling
 * @property {boolean} isFollowing
 * @property {boolean} isPasting
 * @property {boolean} hasSelection
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {number} speed
 * @property {number} topSpeed
 * @property {string} speedLabel
 * @property {[number, number][]} graph
 * @property {number} position
 */

/** @typedef {Record<"name" | "title" | "note" | "description" | "picture", string>} Card */

/**
 * @typedef {Frame
 *   | {type: "error" | "notice" | "offer" | "comments" | "clipboard", text: string}
 *   | {type: "download", name: string, text: string}
 *   | {type: "library", words: string, rows: Card[]}
 *   | {type: "analysis", text: string, picture: string, rows: Card[]}} Header
 */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {(type: string, fields?: object) => number} Send gives the message's number */

export {};
