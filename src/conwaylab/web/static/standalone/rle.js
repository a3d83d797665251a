/** Reads and writes RLE, for the page's own pattern, the clipboard and links. See formats/run_length/rle.py. */

import { Pattern } from "./pattern.js";
import { PageError, patternTooLarge } from "./settings.js";

/** @import {Settings} from "./settings.js" */

/**
 * An RleFile is the text of an RLE pattern, cut into its parts.
 * @typedef {object} RleFile
 * @property {string[]} comments the whole lines above the cells, except for `#CXRLE` and the size
 * @property {bigint[]} position the x and y of the top left corner
 * @property {bigint} generation
 * @property {string} rule with any board, or "" if the text names none
 * @property {string} runs
 * @property {string} ending what follows the `!`: notes, and any rule table
 */

const MAX_COORDINATE = 2e13;
const MAX_LINE_LENGTH = 70;
const LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX";
const PREFIXES = "pqrstuvwxy";
// This matches `x = 3, y = 3` and any further fields, such as the rule. Chat programs leave cells on the same line.
const SIZE_LINE = /^[ \t>]*x[ \t]*=[ \t]*\d+[ \t,]+y[ \t]*=[ \t]*\d+[ \t,]*(?:[a-z]+[ \t]*=[ \t]*\S*[ \t,]*)*/im;

/**
 * Cut text into the parts of an RLE file. It may have a forum post's prose and tags round it.
 * @param {string} text @returns {RleFile}
 */
export function splitRle(text) {
  text = text.replace(/\r\n?/g, "\n").replace(/^\uFEFF|^[ \t]*(?:\[code\]|`+)/gim, "");
  const size = SIZE_LINE.exec(text);
  const above = text.slice(0, size?.index ?? 0).split("\n");
  const below = size ? text.slice(size.index + size[0].length) : text;
  const end = findEnd(below);
  if (end < 0) throw new PageError(size ? "That RLE is cut short: it has no closing !" : "That text is not RLE.");
  const extension = above.find((line) => line.startsWith("#CXRLE")) ?? "";
  return {
    comments: above.filter((line) => line.startsWith("#") && line !== extension),
    position: (/Pos=(-?\d{1,1300}),(-?\d{1,1300})/.exec(extension)?.slice(1) ?? [0, 0]).map(BigInt),
    generation: BigInt(/Gen=(\d{1,1300})/.exec(extension)?.[1] ?? 0),
    rule: /rule[ \t]*=[ \t]*(\S*[^\s,])/i.exec(size?.[0] ?? "")?.[1] ?? "",
    runs: below.slice(0, end).replace(/#.*|^[ \t]*>+/gm, ""),
    ending: below.slice(end + 1).trim(),
  };
}

/**
 * Return the index of the first `!` that is not in a comment, or -1 if there is none.
 * @param {string} text
 */
function findEnd(text) {
  for (const match of text.matchAll(/#.*|!/g)) if (match[0] === "!") return match.index;
  return -1;
}

/**
 * Return a file's cells as they are written, with the top left corner at (left, top).
 * @param {Settings} settings @param {RleFile} file @param {number} left @param {number} top
 */
export function readRuns(settings, { runs, rule }, left, top) {
  const states = settings.colours.length;
  // In a History or Super rule, the odd states are alive. Any other rule takes only that from their markings.
  const keptStates = /history|super/i.test(rule) ? (settings.hasMarkings ? states : 2) : Infinity;
  const isUpperCase = states === 2 && runs.includes("O") && !/[A.]/.test(runs); // Some old files have B and O.
  let [x, y, count, prefix, cellCount] = [left, top, 0, 0, 0];
  return new Pattern(settings).changed((set) => {
    for (const symbol of isUpperCase ? runs.toLowerCase() : runs) {
      if (symbol >= "0" && symbol <= "9") count = 10 * count + Number(symbol);
      else if (states > 2 && PREFIXES.includes(symbol)) prefix = PREFIXES.indexOf(symbol) + 1;
      else if (symbol.trim()) {
        const length = count || 1;
        const written = symbol === "$" ? 0 : stateOfSymbol(symbol) + LETTERS.length * prefix;
        const state = written < keptStates ? written : written & 1;
        if (state >= states) throw new PageError(`That pattern has state ${state}, which ${settings.rule} lacks.`);
        if (state) cellCount += length;
        const isTooLarge = cellCount > settings.maxCells || Math.max(-x, -y, x + length, y) > MAX_COORDINATE;
        if (isTooLarge) throw patternTooLarge();
        for (let done = 0; state && done < length; done++) set(x + done, y, state);
        if (symbol === "$") [x, y] = [left, y + length];
        else x += length;
        count = prefix = 0;
      }
    }
  });
}

/** @param {string} symbol */
function stateOfSymbol(symbol) {
  if (symbol === "b" || symbol === ".") return 0;
  const state = "oxyz".includes(symbol) ? 1 : LETTERS.indexOf(symbol) + 1; // Old files use x, y and z for o.
  if (!state) throw new PageError(`That text is not RLE: it has “${symbol}” among its cells.`);
  return state;
}

/**
 * Convert between the true cells of a generation and those that RLE holds, which differ under a B0 rule.
 * @param {Pattern} cells @param {bigint} generation
 */
function invertIfSavedSo(cells, generation) {
  const { isSavedInverted, board } = cells.settings;
  if (!isSavedInverted[Number(generation & 1n)]) return cells;
  return new Pattern(cells.settings).changed((set) => {
    for (let y = 0; y < board.height; y++) for (let x = 0; x < board.width; x++) set(x, y, 1);
    cells.forEachCell((x, y) => set(x, y, 0));
  });
}

/**
 * Return the cells of a file that has the page's own rule and board, in their places.
 * @param {Settings} settings @param {RleFile} file
 */
export function readWorld(settings, file) {
  const [left, top] = file.position.map((coordinate, axis) => Number(coordinate - BigInt(settings.fileOrigin[axis])));
  return invertIfSavedSo(readRuns(settings, file, left, top), file.generation);
}

/**
 * Return a generation as RLE, with its position, rule and board. `comments` and `ending` are as in an RleFile.
 * @param {Pattern} trueCells @param {bigint} generation @param {string[]} comments @param {string} ending
 */
export function writeRle(trueCells, generation, comments = [], ending = "") {
  const cells = invertIfSavedSo(trueCells, generation);
  const { fileOrigin, ruleWithBoard } = cells.settings;
  const { x, y, width, height } = cells.bounds ?? { x: 0, y: 0, width: 0, height: 0 };
  const position = [x, y].map((coordinate, axis) => BigInt(coordinate) + BigInt(fileOrigin[axis]));
  const extension = `#CXRLE Pos=${position}${generation ? ` Gen=${generation}` : ""}`;
  const size = `x = ${width}, y = ${height}, rule = ${ruleWithBoard}`;
  return `${[extension, ...comments, size, ...runLines(cells, x, y), ending].join("\n").trimEnd()}\n`;
}

/**
 * Return the lines of runs for a pattern whose top left corner is (left, top).
 * @param {Pattern} cells @param {number} left @param {number} top
 */
function runLines(cells, left, top) {
  const symbols = cells.settings.colours.map((_, state, colours) => {
    if (colours.length === 2) return "bo"[state];
    const prefix = PREFIXES[Math.floor((state - 1) / LETTERS.length) - 1] ?? "";
    return state ? prefix + LETTERS[(state - 1) % LETTERS.length] : ".";
  });
  const lines = [""];
  /** @param {number} count @param {string} symbol */
  function add(count, symbol) {
    if (!count) return;
    const token = count > 1 ? count + symbol : symbol;
    if (lines[lines.length - 1].length + token.length > MAX_LINE_LENGTH) lines.push("");
    lines[lines.length - 1] += token;
  }
  // The run that has not been written yet ends just before (nextX, row).
  let [nextX, row, runState, runLength] = [left, top, 0, 0];
  cells.forEachCell((x, y, state) => {
    if (x !== nextX || y !== row || state !== runState) {
      add(runLength, symbols[runState]);
      add(y - row, "$");
      add(x - (y === row ? nextX : left), symbols[0]);
      runLength = 0;
    }
    [nextX, row, runState, runLength] = [x + 1, y, state, runLength + 1];
  });
  add(runLength, symbols[runState]);
  add(1, "!");
  return lines;
}
