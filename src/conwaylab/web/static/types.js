/** Shared JSDoc types, mostly for the messages that web/frames.py and web/reports.py build. */

/** @import {BoardCanvas} from "./board.js" */
/** @import {Dom} from "./dom.js" */
/** @import {MessageStrip} from "./message_strip.js" */
/** @import {PanelSwitcher} from "./panel_switcher.js" */
/** @import {StatePicker} from "./states.js" */

/** @typedef {[number, number, number, number]} Area the column, row, width and height within a frame */

/**
 * A StateColour is a Shade from core/rule.py: a state's kind, its age from 0 to 1 if it is dying, and the
 * rule's custom red, green and blue for it, if any.
 * @typedef {["dead" | "live" | "dying", number, number[] | null]} StateColour
 */

/**
 * A BoardFrame describes what is on the screen, in the editor and in a standalone page alike.
 * @typedef {object} BoardFrame
 * @property {number} handled how many of this page's messages Python had handled when it made the frame
 * @property {number} columns the width of the visible area, in drawn cells
 * @property {number} rows
 * @property {number} left the x of the first cell on the canvas, in pixels
 * @property {number} top
 * @property {number} cellSize the side of a drawn cell, in pixels
 * @property {number} zoom each drawn cell stands for a square of 2**zoom cells a side
 * @property {string} place a key that is equal in two frames that cover the same area at the same zoom
 * @property {[string, string]} corner the first drawn cell's x and y in the world, as decimal text
 * @property {boolean} isHex whether the grid is drawn as hexagonal
 * @property {StateColour[]} colours the colour of each state
 * @property {string[]} stateNames the name of each state, or ""
 * @property {number} liveColours how many states, from 1 up, are live cells that differ only in colour
 * @property {number} pen the state that this page draws in
 * @property {boolean} hasNeighbours whether the payload has a mask of the explained cell's neighbours
 * @property {boolean} hasMarked whether the payload has a mask of the cells that Find or Inspect marked
 * @property {Area | null} inspected the bounds of the object that Inspect marked
 * @property {Area[]} selection its parts, of which there are several if it lies across a joined edge
 * @property {Area | null} preview the area of the payload's mask of the floating paste, which may wrap round the board
 * @property {Area[]} pasteArea the parts of the rectangle that the floating paste would cover
 * @property {Area | null} cursor the cell cursor, which the keyboard moves
 * @property {string} pointed the "x, y" of the cell under the pointer or the cursor, or ""
 * @property {string} explanation why that cell will have the state that it has next
 * @property {string} gesture what moving the cursor does, such as "pen down", or ""
 * @property {string} announcement the text for a screen reader
 * @property {string} generation decimal text, since the number can be too large for JavaScript
 * @property {string} population decimal text too
 * @property {string} rule
 * @property {string} ruleName
 * @property {string} board a description of the board, for the header
 * @property {string} size the board's size, such as "80x40", or "" on the open plane
 * @property {boolean} isRunning whether the world is playing, or on its way to a generation
 * @property {boolean} isPlaying
 * @property {string} rewindingTo the earlier generation that is being worked out, as decimal text, or ""
 * @property {boolean} isFollowing
 * @property {boolean} isPasting
 * @property {boolean} canUndo
 * @property {boolean} canRedo
 * @property {number} speed the position of the speed slider, from 0 to topSpeed
 * @property {number} topSpeed
 * @property {string} speedLabel
 * @property {number} era a number that changes when earlier frames stop being this frame's past
 * @property {number} edit the number of the last edit at or before this generation
 */

/**
 * These are the fields that only the editor's frames have.
 * @typedef {object} EditorFields
 * @property {"frame"} type
 * @property {boolean} isPacked whether the payload has a bit for each cell, instead of a byte
 * @property {string} edges
 * @property {string[]} ruleTables the names of the rule tables that have been opened
 * @property {boolean} isCompiling
 * @property {boolean} offersParent whether to offer a search for a parent, which is a previous generation
 * @property {number | null} parentSeconds how long the search for a parent has run, or null if there is none
 * @property {boolean} hasSelection
 * @property {[number, number][][]} graph the population graph's unbroken runs of points, with y from 0 to 100
 * @property {number} position the current generation's x on the timeline, from 0 to 10,000
 * @property {Area} [periodMap] the area of the map of cell periods that ends the payload
 * @property {boolean} [isMapMismatched] whether the map is left out, because the cells no longer match it
 */

/** @typedef {BoardFrame & EditorFields} Frame what Python sends, with the cells in its binary payload */

/** @typedef {Record<"name" | "title" | "note" | "description" | "picture", string>} Card a list entry in the side panel */

/** @typedef {[number[], string]} LegendEntry the red, green and blue of one period in a map, and its words */

/**
 * An Analysis answers Identify or Census. `subject` says which cells it is about, and it holds for the frames
 * that have the same `edit`. `wholeCode` is an apgcode that `text` shortens, and an oscillator has a `legend`.
 * @typedef {{subject: string, edit: number, text: string, picture: string, rows: Card[], wholeCode?: string,
 *   legend?: LegendEntry[]}} Analysis
 */

/**
 * A ScriptDialog is a question or a note from a Golly script. `text` is the suggested answer.
 * @typedef {{kind: string, message: string, text: string, buttons: string[], canCancel: boolean}} ScriptDialog
 */

/**
 * A ScriptRun describes the Golly script that is running. `question` numbers its dialog or its request for the
 * clipboard, and is 0 if it is waiting for neither. While `isListening`, it gets the keys and the clicks.
 * @typedef {{name: string, status: string, isError: boolean, isListening: boolean, isStopping: boolean,
 *   question: number, dialog: ScriptDialog | null, wantsClipboard: boolean}} ScriptRun
 */

/** @typedef {{text: string, isError: boolean, clipboard: string | null}} ScriptEnd how a Golly script has ended */

/** @typedef {{about?: string, request?: number}} Request the type and number of the message that a reply answers */

/**
 * A Header is the JSON part of any message from Python.
 * @typedef {Request & (Frame
 *   | {type: "error", text: string}
 *   | {type: "notice" | "question" | "size" | "comments" | "clipboard" | "autosave", text: string}
 *   | {type: "offer", work: Card | null}
 *   | {type: "works_changed"}
 *   | {type: "preferences", settings: Record<string, boolean | string>}
 *   | {type: "script_list", scripts: Record<string, string>, report: string}
 *   | {type: "script_run", run: ScriptRun | null}
 *   | ({type: "script_end"} & ScriptEnd)
 *   | {type: "progress", percent: number}
 *   | {type: "members", text: string, names: string[]}
 *   | {type: "recent", rows: Card[]}
 *   | {type: "download", name: string, text: string}
 *   | {type: "library", words: string, rows: Card[], more: number, whole: boolean}
 *   | ({type: "analysis"} & Analysis))} Header
 */

/** @typedef {{x: number, y: number}} Point */
/** @typedef {(type: string, fields?: Record<string, unknown>) => number} Send sends a message and returns its number */

/**
 * An Editor is an EditorPage or a StandalonePage, as the modules that serve both of them see it.
 * @typedef {object} Editor
 * @property {Dom} dom
 * @property {BoardCanvas<BoardFrame>} board
 * @property {MessageStrip} notes
 * @property {PanelSwitcher} panels
 * @property {StatePicker} statePicker
 * @property {Send} send
 * @property {() => void} focus
 * @property {(point: Point, state: number, request: number) => void} [addPendingCell]
 * @property {(point: Point) => void} [inspect]
 */

export {};
