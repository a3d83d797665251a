/**
 * Moves the world through time: playing, stepping and going back.
 *
 * Every move sets a `goal`, and `tick` works towards it for part of each animation frame. To go back, it steps
 * forward from an earlier keyframe, and the cells on the screen stay as they are until it arrives.
 */

import { clamp } from "./geometry.js";

/** @import {Engine} from "./engine.js" */
/** @import {Pattern} from "./pattern.js" */
/** @import {Timeline} from "./timeline.js" */

/** @typedef {{rate: number, stride: number}} Speed `rate` steps a second, each of `stride` generations */

const FRAME_RATE = 60;
/** @type {Speed[]} */
export const SPEEDS = [
  ...[1, 2, 5, 10, 20, 30, FRAME_RATE].map((rate) => ({ rate, stride: 1 })),
  ...[1, 2, 3, 4, 6, 8, 10, 13, 16].map((power) => ({ rate: FRAME_RATE, stride: 2 ** power })),
];
const DEFAULT_SPEED = SPEEDS[4];
const TICK_MILLISECONDS = 12;
const EARLY_MILLISECONDS = 4; // A step may come this early, so that a frame's jitter does not delay it.
const KEYFRAME_MILLISECONDS = 100; // A keyframe is cached after this much stepping.

/** @param {Speed} speed */
const generationsPerSecond = ({ rate, stride }) => rate * stride;

/** This class is the part of the page's player that deals with time. */
export class Playback {
  /** This is how many generations the cells on the screen are after the timeline's first. */
  time = 0;
  isPlaying = false;
  /** @type {number | null} */
  goal = null;
  /**
   * This is how far a step back has come from its keyframe.
   * @type {{time: number, cells: Pattern} | null}
   */
  replay = null;
  nextStepTime = 0;
  millisecondsSinceKeyframe = 0;

  /** @param {Engine} engine @param {Timeline} published */
  constructor(engine, published) {
    this.engine = engine;
    this.settings = engine.settings;
    this.timeline = this.published = published;
    this.cells = published.origin;
    const { gps, step } = this.settings.script;
    this.speed = gps || step ? { rate: gps ?? FRAME_RATE, stride: step ?? 1 } : DEFAULT_SPEED;
  }

  get generation() {
    return this.timeline.generationAt(this.time);
  }

  get isRunning() {
    return this.isPlaying || this.goal !== null;
  }

  get isRewinding() {
    return this.goal !== null && this.goal < this.time;
  }

  /** Whether the timeline is just as its author published it. */
  get isAsPublished() {
    return this.timeline.latestEdit(Infinity).cells === this.published.origin;
  }

  /** The index of the first of SPEEDS that is at least as fast as the current speed. */
  get speedLevel() {
    return SPEEDS.findIndex((speed) => generationsPerSecond(speed) >= generationsPerSecond(this.speed));
  }

  get speedLabel() {
    const { rate, stride } = this.speed;
    return stride > 1 ? `${stride.toLocaleString("en")} gen/frame` : `${rate} gen/s`;
  }

  /** @param {number} level an index of SPEEDS */
  setSpeed(level) {
    this.speed = SPEEDS[clamp(level, 0, SPEEDS.length - 1)];
    if (this.isPlaying && !this.isRewinding) this.goal = null;
    this.nextStepTime = Math.min(this.nextStepTime, performance.now() + 1000 / this.speed.rate);
  }

  faster() {
    const isListed = generationsPerSecond(SPEEDS[this.speedLevel]) === generationsPerSecond(this.speed);
    this.setSpeed(this.speedLevel + (isListed ? 1 : 0));
  }

  play() {
    this.isPlaying = true;
    this.nextStepTime = 0;
  }

  /** Play if the script says AUTOSTART, after showing this generation for one step's time. */
  autostart() {
    if (!this.settings.script.autostart) return;
    this.play();
    this.nextStepTime = performance.now() + 1000 / this.speed.rate;
  }

  /** Stop playing, and abandon any goal. */
  pause() {
    this.isPlaying = false;
    this.goal = this.replay = null;
  }

  /**
   * Pause, and go forward, or back if `generations` is negative. This counts from the end of an unfinished move.
   * @param {number} generations
   */
  stepBy(generations) {
    const from = this.isPlaying ? this.time : (this.goal ?? this.time);
    this.isPlaying = false;
    this.goal = Math.max(from + generations, this.timeline.keyframes[0].time);
    this.tick(performance.now());
  }

  /**
   * If a step is due, work on it for part of a frame. Return whether anything has changed.
   * @param {number} now in milliseconds
   */
  tick(now) {
    if (this.goal === null) {
      if (!this.isPlaying || now < this.nextStepTime - EARLY_MILLISECONDS) return false;
      const interval = 1000 / this.speed.rate;
      // Counting from when this step was due keeps the rate steady. A long stall is not made up.
      this.nextStepTime = (now - this.nextStepTime < interval ? this.nextStepTime : now) + interval;
      this.goal = this.nextGoal();
    }
    try {
      this.stepTowards(this.goal);
    } catch (error) {
      this.pause();
      throw error;
    }
    if (this.time === this.goal) {
      this.goal = this.replay = null;
      if (this.isPlaying && this.time === this.stopTime) this.pause();
    }
    return true;
  }

  /** The time at which the script pauses playing, if it does. */
  get stopTime() {
    return this.timeline.hasScript ? this.settings.script.stop : null;
  }

  /** Return the time that the next step of playing goes to, which the script's STOP and LOOP may change. */
  nextGoal() {
    const { time, stopTime } = this;
    const loopTime = this.isAsPublished ? this.settings.script.loop : null;
    const goal = time + this.speed.stride;
    const loops = loopTime !== null && time <= loopTime && loopTime <= goal;
    if (stopTime !== null && time < stopTime && stopTime <= (loops ? loopTime : goal)) return stopTime;
    return loops ? 0 : goal;
  }

  /** @param {number} goal */
  stepTowards(goal) {
    const keyframe = this.timeline.latestKeyframe(goal);
    // Go on from the cells on the screen or from a replay, if either lies between that keyframe and the goal.
    const usable = [this, this.replay].find((start) => start && keyframe.time <= start.time && start.time <= goal);
    let { time, cells } = usable ?? keyframe;
    if (time < goal) {
      const start = performance.now();
      const parity = Number(this.timeline.generationAt(time) & 1n);
      const result = this.engine.step(cells, parity, goal - time, TICK_MILLISECONDS);
      [time, cells] = [time + result.done, result.cells];
      this.millisecondsSinceKeyframe += performance.now() - start;
    }
    if (this.millisecondsSinceKeyframe > KEYFRAME_MILLISECONDS) {
      this.timeline = this.timeline.withCached(time, cells);
      this.millisecondsSinceKeyframe = 0;
    }
    if (time < goal && goal < this.time) this.replay = { time, cells };
    else Object.assign(this, { time, cells, replay: null });
  }
}
