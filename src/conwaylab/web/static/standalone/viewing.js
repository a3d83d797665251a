/** Moves the view: by the reader's hand, by following the cells, or as the LifeViewer script says. */

import { Editing } from "./editing.js";
import { boardExtent, overlap } from "./geometry.js";
import { PREFERRED_SCALE, Viewport, withMargin } from "./viewport.js";

/** @import {Point} from "../types.js" */

const SPECK_PIXELS = 8;
const ORIGIN_CELL = { x: 0, y: 0, width: 1, height: 1 };

/** This class is the part of the page's player that manages the viewport. */
export class Viewing extends Editing {
  viewport = new Viewport(this.settings.isHex);
  /** While this is true, the view moves and zooms by itself to keep every cell in sight. */
  isFollowing = false;
  maxFollowScale = PREFERRED_SCALE;
  /**
   * The script's TRACK moves the view by this many cells for each generation, until the reader takes over.
   * @type {number[] | null}
   */
  trackVelocity = null;
  /** This is the time that tracking has moved the view for. */
  trackedTime = 0;
  /** This is true while the player steps to the generation in a link, whose cells may have left the view. */
  fitsOnArrival = false;

  /** Show the published cells as their author asked, and follow or track them if the script says to. */
  showOpeningView() {
    const { viewport, cells } = this;
    const { window, script } = this.settings;
    this.fit();
    const fitCells = viewport.refit;
    const fitWindowOrCells = () => (window ? viewport.fit(window) : fitCells?.());
    viewport.keep(() => {
      fitWindowOrCells();
      if (script.centre) viewport.moveTo(...script.centre);
      if (script.zoom) viewport.scale = script.zoom;
      if (script.isPlaced && cells.bounds && !overlap(cells.bounds, viewport.area)) fitWindowOrCells();
    });
    this.isFollowing = script.autofit;
    this.trackVelocity = script.track;
    this.trackedTime = 0;
  }

  /** Show the whole of a finite board, or else every live cell. */
  fit() {
    const { viewport } = this;
    const { board } = this.settings;
    const area = boardExtent(board, this.cells.bounds ?? ORIGIN_CELL);
    const isFinite = board.width && board.height;
    viewport.keep(() => (isFinite ? viewport.fit(area) : viewport.fit(withMargin(area, 16), PREFERRED_SCALE)));
    this.maxFollowScale = Math.max(viewport.scale, PREFERRED_SCALE);
  }

  /** Fit the cells if they are out of view, or are only a speck, as they may be after Reset. */
  fitIfLost() {
    const { viewport } = this;
    const { bounds } = this.cells;
    if (!bounds || this.isFollowing || (this.trackVelocity && this.timeline.hasScript)) return;
    const isSpeck = viewport.zoom && Math.max(bounds.width, bounds.height) * viewport.scale < SPECK_PIXELS;
    if (isSpeck || !overlap(bounds, viewport.area)) this.fit();
  }

  /** Stop the view from moving by itself. */
  holdView() {
    this.isFollowing = false;
    this.trackVelocity = null;
  }

  /** @param {number} right @param {number} down in pixels */
  pan(right, down) {
    this.viewport.pan(right, down);
    this.holdView();
  }

  /**
   * Zoom about a pixel, and stop following if the cells no longer fit the canvas.
   * @param {number} steps @param {Point} around
   */
  zoom(steps, around) {
    const { viewport } = this;
    viewport.zoomBy(steps, around);
    this.maxFollowScale = viewport.scale;
    const bounds = this.isFollowing && this.cells.bounds;
    if (!bounds || viewport.shows(bounds)) return;
    if (viewport.scale <= viewport.scaleToFit(bounds)) viewport.centreOn(bounds);
    else this.isFollowing = false;
  }

  toggleFollowing() {
    this.isFollowing = !this.isFollowing;
    this.trackVelocity = null;
    this.maxFollowScale = Math.max(this.viewport.scale, PREFERRED_SCALE);
  }

  /** Follow or track the cells. Call this before drawing. */
  updateView() {
    const { viewport, trackVelocity } = this;
    const elapsed = this.time - this.trackedTime;
    if (trackVelocity && elapsed && this.timeline.hasScript) {
      this.trackedTime = this.time;
      viewport.moveTo(viewport.x + elapsed * trackVelocity[0], viewport.y + elapsed * trackVelocity[1]);
    }
    const bounds = this.isFollowing && this.cells.bounds;
    if (bounds) viewport.follow(bounds, this.maxFollowScale);
    if (this.fitsOnArrival && !this.isRunning) {
      this.fitsOnArrival = false;
      this.fitIfLost();
    }
  }
}
