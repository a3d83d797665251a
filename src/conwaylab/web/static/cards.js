/**
 * Builds the side panel's lists. Patterns in the library, objects in a census, members of a zip and autosaved
 * works are all listed as cards, each of which has some text, buttons and perhaps a thumbnail.
 */

import { makeElement } from "./dom.js";

/** @import {Card} from "./types.js" */

/** @param {Card} row */
export const makeThumbnail = (row) => Object.assign(new Image(), { alt: "", src: row.picture });

/**
 * Return the list item for a card.
 * @param {Card} row @param {Record<string, () => unknown>} buttons the action for each button's label
 */
export function makeCard(row, buttons) {
  const body = makeElement(
    "div", makeElement("b", row.title), makeElement("small", row.note), makeElement("p", row.description),
  );
  for (const [label, action] of Object.entries(buttons)) {
    const button = body.appendChild(makeElement("button", label));
    button.setAttribute("aria-label", `${label} ${row.title}`);
    button.addEventListener("click", action);
  }
  return row.picture ? makeElement("li", makeThumbnail(row), body) : makeElement("li", body);
}

/**
 * Fill a list with the cards that match a search, and say how many `more` were left out.
 * @param {HTMLElement} list @param {HTMLElement[]} cards @param {number} more
 */
export function showMatches(list, cards, more) {
  list.replaceChildren(...cards);
  if (more) list.append(makeElement("li", `${more.toLocaleString()} more: add words to narrow the search.`));
  if (!cards.length) list.append(makeElement("li", "No pattern matches."));
}
