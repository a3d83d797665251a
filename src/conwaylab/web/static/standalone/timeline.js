/**
 * The timeline, from which any past generation can be reproduced, as in player/history/timeline.py.
 *
 * A keyframe holds all the cells at one generation. It is either an edit, or a cached result of stepping that
 * only saves time. A generation may be too large for a number, so a keyframe's `time` counts from the first.
 */

/** @import {Pattern} from "./pattern.js" */

/** @typedef {{time: number, cells: Pattern, isEdit: boolean}} Keyframe */

const MAX_KEYFRAMES = 1000;
const MAX_BYTES = 128 << 20;

/** A Timeline is immutable, so that undo has only to keep the old one. */
export class Timeline {
  /**
   * @param {bigint} firstGeneration
   * @param {Pattern} origin the cells of the first generation
   * @param {boolean} hasScript whether it began as the published world, so that the LifeViewer script applies
   */
  constructor(firstGeneration, origin, hasScript = false) {
    this.firstGeneration = firstGeneration;
    this.origin = origin;
    this.hasScript = hasScript;
    /**
     * These are in order of time. They start with the origin, unless a limit has dropped that.
     * @type {Keyframe[]}
     */
    this.keyframes = [{ time: 0, cells: origin, isEdit: true }];
  }

  /** Return a timeline that has only the origin. */
  reset() {
    return new Timeline(this.firstGeneration, this.origin, this.hasScript);
  }

  /** @param {Keyframe[]} keyframes */
  withKeyframes(keyframes) {
    const origin = keyframes[0].time ? this.origin : keyframes[0].cells;
    return Object.assign(this.reset(), { origin, keyframes: withinLimits(keyframes) });
  }

  /** @param {number} time */
  generationAt(time) {
    return this.firstGeneration + BigInt(time);
  }

  /**
   * Return the last keyframe at or before a time.
   * @param {number} time
   */
  latestKeyframe(time) {
    return this.keyframes.filter((keyframe) => keyframe.time <= time).pop() ?? this.keyframes[0];
  }

  /** @param {number} time */
  latestEdit(time) {
    return this.keyframes.filter((keyframe) => keyframe.isEdit && keyframe.time <= time).pop() ?? this.keyframes[0];
  }

  /**
   * Return the timeline with cells set at a time, and with nothing after that.
   * @param {number} time @param {Pattern} cells
   */
  withEdit(time, cells) {
    const earlier = this.keyframes.filter((keyframe) => keyframe.time < time);
    return this.withKeyframes([...earlier, { time, cells, isEdit: true }]);
  }

  /** @param {number} time @param {Pattern} cells @returns {Timeline} */
  withCached(time, cells) {
    if (this.latestKeyframe(time).time === time) return this;
    return this.withKeyframes([...this.keyframes, { time, cells, isEdit: false }].sort((a, b) => a.time - b.time));
  }

  withoutCached() {
    return this.withKeyframes(this.keyframes.filter((keyframe) => keyframe.isEdit));
  }
}

/**
 * Drop keyframes until they are few and small enough. Every other cached one goes, so that they grow sparser
 * towards the past. If none is left, the oldest edit goes.
 * @param {Keyframe[]} keyframes @returns {Keyframe[]}
 */
function withinLimits(keyframes) {
  const bytes = keyframes.reduce((sum, { cells }) => sum + cells.byteCount, 0);
  if (keyframes.length === 1 || (keyframes.length <= MAX_KEYFRAMES && bytes <= MAX_BYTES)) return keyframes;
  const cached = keyframes.filter((keyframe) => !keyframe.isEdit);
  const dropped = new Set(cached.length ? cached.filter((_, index) => index % 2 === 0) : [keyframes[0]]);
  return withinLimits(keyframes.filter((keyframe) => !dropped.has(keyframe)));
}
