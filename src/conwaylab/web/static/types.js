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
 * @property {[string, string]} corner where the first cell is in the world
 * @property {boolean} isHex
 * @property {boolean} isPacked
 * @property {StateColour[]} colours one for each state
 * @property {string[]} stateNames each of which may be ""
 * @property {number} pen the state that this page draws in
 * @property {boolean} hasNeighbours whether the payload has those of the explained cell
 * @property {boolean} hasFound whether it ends with the copies that have been found
 * @property {Area | null} selection
 * @property {Area | null} preview what the payload has of the paste, which may wrap
 * @property {Area | null} pasteArea
 * @property {Area | null} cursor
 * @property {string} pointed
 * @property {string} explanation
 * @property {string} gesture what moving the cursor does
 * @property {string} announcement
 * @property {string} generation
 * @property {string} population
 * @property {string} rule
 * @property {string} ruleName
 * @property {string} board
 * @property {string} size
 * @property {string} edges
 * @property {boolean} isRunning
 * @property {boolean} isCompiling
 * @property {boolean} offersParent
 * @property {number | null} parentSeconds how long the search for one has taken, if there is a search
 * @property {boolean} isFollowing
 * @property {boolean} isPasting
 * @property {boolean} hasSelection
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {number} speed
 * @property {number} topSpeed
 * @property {string} speedLabel
 * @property {[number, number][][]} graph the points of each stretch between two gaps
 * @property {number} position
 * @property {number} world changes when another is opened
 * @property {number} era changes when earlier frames stop being this one's past
 * @property {number} edit the last edit at or before this generation
 */

/** @typedef {Record<"name" | "title" | "note" | "description" | "picture", string>} Card */

/** @typedef {{about?: string, request?: number}} Request the type and number of the message answered */

/**
 * @typedef {Request & (Frame
 *   | {type: "error" | "notice" | "question" | "size" | "comments" | "clipboard", text: string}
 *   | {type: "offer", text: string, work: Card}
 *   | {type: "recent", rows: Card[]}
 *   | {type: "download", name: string, text: string}
 *   | {type: "library", words: string, rows: Card[], more: number, whole: boolean}
 *   | {type: "analysis", text: string, picture: string, rows: Card[]})} Header
 */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {(type: string, fields?: Record<string, unknown>) => number} Send gives the message's number */

export {};
