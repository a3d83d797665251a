/** Helpers that find, create and fill the editor's elements. Text is never inserted as HTML. */

/** Each icon is an SVG path on a 24 by 24 grid. */
const ICONS = {
  draw: "M4 20l1-5L16 4l4 4L9 19zM14 6l4 4",
  pan: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  select: "M4 8V4h4M16 4h4v4M20 16v4h-4M8 20H4v-4M12 4h0M12 20h0M4 12h0M20 12h0",
  inspect: "M4 10a6 6 0 1 0 12 0a6 6 0 1 0-12 0M15 15l5 5",
  undo: "M8 5L4 9l4 4M4 9h11a5 5 0 0 1 0 10h-4",
  redo: "M16 5l4 4-4 4M20 9H9a5 5 0 0 0 0 10h4",
  plus: "M5 12h14M12 5v14",
  minus: "M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  reset: "M4 4v5h5M4.5 9a8 8 0 1 1 0 6",
  turn: "M20 4v5h-5M19.5 9a8 8 0 1 0 0 6",
  back: "M6 5v14M19 5l-9 7 9 7z",
  step: "M18 5v14M5 5l9 7-9 7z",
  play: "M7 5l12 7-12 7z",
  pause: "M7 5h2v14H7zM15 5h2v14h-2z",
};

/**
 * Put the named icon at the start of a button.
 * @param {HTMLElement} button @param {string} name
 */
export function setIcon(button, name) {
  const namespace = "http://www.w3.org/2000/svg";
  const icon = document.createElementNS(namespace, "svg");
  const path = icon.appendChild(document.createElementNS(namespace, "path"));
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[/** @type {keyof ICONS} */ (name)]);
  button.prepend(icon);
}

/**
 * Return a new element with these children.
 * @param {string} tag @param {(Node | string)[]} children
 */
export function makeElement(tag, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return element;
}

/**
 * Scroll the panel or palette that holds an element just far enough to show it, or else its top.
 * `scrollIntoView` would scroll a notebook too.
 * @param {HTMLElement} element
 */
export function scrollToShow({ offsetParent: box, offsetTop, offsetHeight }) {
  if (!box) return;
  const minScroll = offsetTop + offsetHeight - box.clientHeight;
  box.scrollTop = Math.min(Math.max(box.scrollTop, minScroll), offsetTop);
}

/** A Dom looks up elements under one editor's root. A notebook may show several editors at once. */
export class Dom {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** The editor's focused element, or null. Unlike `:focus`, this also works in an inactive window. */
  get focused() {
    const { activeElement } = /** @type {Document | ShadowRoot} */ (this.root.getRootNode());
    return this.root.contains(activeElement) ? activeElement : null;
  }

  /** Give each button the icon that its `data-icon` names. */
  addIcons() {
    for (const button of this.getAll("[data-icon]")) setIcon(button, button.dataset.icon ?? "");
  }

  /** @param {string} selector */
  get(selector) {
    return /** @type {HTMLElement} */ (this.root.querySelector(selector));
  }

  /** @param {string} selector */
  getAll(selector) {
    return /** @type {HTMLElement[]} */ ([...this.root.querySelectorAll(selector)]);
  }

  /** @param {string} selector */
  getInput(selector) {
    return /** @type {HTMLInputElement} */ (this.get(selector));
  }

  /**
   * Set an element's text. Unchanged text is left alone, so that it stays selected while frames arrive.
   * @param {string} selector @param {string} text
   */
  setText(selector, text) {
    const target = this.get(selector);
    if (target.textContent !== text) target.textContent = text;
  }
}
