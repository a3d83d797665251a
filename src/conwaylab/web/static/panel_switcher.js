/** Opens and closes the sections of the side panel. */

/** @import {Dom} from "./dom.js" */

/** A PanelSwitcher shows one section at a time, and marks the button that opens it. */
export class PanelSwitcher {
  /** This is the id of the open section, or "" if the panel is closed. */
  current = "";

  /** @param {Dom} dom */
  constructor(dom) {
    this.dom = dom;
  }

  /** @param {string} name a section's id, or "" to close the panel */
  show(name) {
    const { dom } = this;
    this.current = name;
    dom.get("aside").hidden = !name;
    for (const section of dom.getAll("aside section")) section.hidden = section.id !== name;
    for (const button of dom.getAll("[data-panel]")) {
      button.setAttribute("aria-expanded", String(button.dataset.panel === name));
    }
  }

  /** @param {string} name */
  toggle(name) {
    this.show(name === this.current ? "" : name);
  }
}
