/* A radargram that pans and zooms along a line of any length. Its tiles come from a source (tiles.js).
 *
 * A scene (such as gpr/report/viewer_data.py makes) is one line. Places are in its unit; times are ns after time zero, or an image's rows.
 *   name, axis, extent [from, to], view (a good length to show)
 *   runs      {index, file, traces and places (knots), spans (where it is drawn), times [top, bottom] of its tiles},
 *             and optionally limit (the last time assessed), depth {speed, offset, isCalibrated} and marks
 * The rest is optional:
 *   isImage, imageRows (of an image with times), stretches (of chainage), closest (the shortest view),
 *   verticalAxis (its label), verticalUnit
 *   findings  {number, tag (to write on it), colour, span, times}, and optionally dashes to draw
 *   checked   [from, to] of each stretch that a person has checked
 *   back, rebar, arches  {steps, times}, in hundredths; a negative time is a gap
 *   unassessed  {span, text, isDoubtful (the record is sound, but a defect could be missed)}
 */

import { drawBack, drawBlind, drawDoubtful, drawFindings, drawLimits, drawSteel } from "./annotations.js";
import { cleared } from "./canvas.js";
import { drawAxes, drawFiles, drawOverview } from "./frame.js";
import { Mosaic } from "./mosaic.js";
import { PALETTES } from "./palettes.js";
import { followPointer } from "./pointer.js";
import { chainage, clamp, depthAt, interpolate } from "./scales.js";

/** The shortest view, as a part of the usual one. */
const CLOSEST = 1 / 30;

function unpack({ steps, times } = { steps: [], times: [] }) {
  let sum = 0;
  return { places: Float64Array.from(steps, (step) => (sum += step) / 100), times };
}

/** Fires "view" after each drawing. */
export class Viewer extends EventTarget {
  /** With a `size` [width, height], it is a still image for printing. */
  constructor(canvas, source, words, size = null) {
    super();
    Object.assign(this, { canvas, words, size, contrast: 1, gain: 1, showsOverlay: true, selected: null });
    /** 256 times red, green and blue. Set it, `contrast` or `gain`, then call `redraw`. */
    this.palette = PALETTES.gray;
    this.mosaic = new Mosaic(this, source);
    /** Whether the present view has been drawn with tiles everywhere. */
    this.isComplete = false;
    /** Functions of (context, viewer) that draw on top, clipped to the plot. */
    this.layers = [];
    /** A function of (point, event) that returns true to keep a drag for itself. */
    this.claimsDrag = null;
    if (size) return;
    followPointer(this);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** The length of line in view. */
  get length() {
    return this.to - this.from;
  }

  get closest() {
    return this.scene.closest ?? CLOSEST * this.scene.view;
  }

  setScene(scene) {
    const isSameLine = this.scene?.name === scene.name;
    const view = isSameLine || (this.scene?.stretches && scene.stretches) ? [this.from, this.to] : null;
    for (const name of ["findings", "unassessed", "checked"]) scene[name] ??= [];
    this.scene = scene;
    // Kept on the scene, which a long line's printed strips share.
    this.picks = scene.picks ??= { back: unpack(scene.back), rebar: unpack(scene.rebar), arches: unpack(scene.arches) };
    this.timeExtent = [Math.min(...scene.runs.map((run) => run.times[0])), Math.max(...scene.runs.map((run) => run.times[1]))];
    [this.top, this.bottom] = this.timeExtent;
    const first = Math.min(...scene.runs.flatMap((run) => run.spans.map((span) => span[0])));
    this.imageRows = scene.imageRows || (scene.isImage ? this.bottom - this.top : 0);
    this.columns = scene.runs.reduce((sum, { traces }) => sum + Math.abs(traces.at(-1) - traces[0]), 0);
    this.layOut();
    if (this.imageRows && !this.size && this.plot.width > 0) {
      const length = scene.runs.reduce((sum, { places }) => sum + Math.abs(places.at(-1) - places[0]), 0);
      scene.view = (length / this.columns) * this.imageRows * (this.plot.width / this.plot.height);
    }
    this.show(...(view ?? [first, first + scene.view]));
  }

  show(from, to) {
    const [low, high] = this.scene.extent;
    const length = clamp(to - from, this.closest, high - low);
    this.from = clamp((from + to - length) / 2, low, high - length);
    this.to = this.from + length;
    this.isComplete = false;
    this.redraw();
  }

  /** Zooms down the traces. A new scene shows all its times again. */
  showTimes(top, bottom) {
    const [low, high] = this.timeExtent, height = clamp(bottom - top, CLOSEST * (high - low), high - low);
    this.top = clamp((top + bottom - height) / 2, low, high - height);
    this.bottom = this.top + height;
    this.redraw();
  }

  centre(place, length = this.length) {
    this.show(place - length / 2, place + length / 2);
  }

  zoom(factor, about = (this.from + this.to) / 2) {
    factor = Math.min(factor, Math.max(this.length / this.closest, 1));
    this.show(about - (about - this.from) / factor, about + (this.to - about) / factor);
  }

  /** An infinite distance goes to the line's end. */
  pan(distance) {
    const [low, high] = this.scene.extent, moved = clamp(distance, low - this.from, high - this.to);
    this.show(this.from + moved, this.to + moved);
  }

  x(place) {
    return this.plot.left + ((place - this.from) / this.length) * this.plot.width;
  }

  y(time) {
    return this.plot.top + ((time - this.top) / (this.bottom - this.top)) * this.plot.height;
  }

  runAt(place) {
    return this.scene.runs.find((run) => run.spans.some(([from, to]) => from <= place && place <= to));
  }

  /** The run in the middle of a stretch, or failing that one in sight, or any. */
  runFor([from, to]) {
    return this.runAt((from + to) / 2) ?? this.runsInSight()[0]?.run ?? this.scene.runs[0];
  }

  /** {run, from, to} of each stretch of a file that is in sight, or within `beyond` views of it. */
  runsInSight(beyond = 0) {
    const low = this.from - beyond * this.length, high = this.to + beyond * this.length;
    return this.scene.runs
      .flatMap((run) => run.spans.map(([from, to]) => ({ run, from: Math.max(from, low), to: Math.min(to, high) })))
      .filter(({ from, to }) => from < to);
  }

  /** A chainage that occurs twice, on both sides of a break, says which side it is on. */
  written(place, digits = 1) {
    const { stretches } = this.scene, stretch = stretches?.find((s) => place < s.to_m);
    if (!stretch) return place.toFixed(digits);
    const value = place + stretch.shift_m, text = chainage(value, stretch.prefix, digits);
    const twin = stretches.find((s) => s !== stretch && s.prefix === stretch.prefix && s.from_m < value - s.shift_m && value - s.shift_m < s.to_m);
    const side = twin && this.words[twin.from_m > stretch.from_m ? "side_back" : "side_ahead"];
    return side ? side.replace("{chainage}", text) : text;
  }

  /** What lies under a pointer event: place, time, and where there is data, run, trace, depth and finding. */
  pointAt(event) {
    const box = this.canvas.getBoundingClientRect(), { left, top, width, height } = this.plot;
    const across = (event.clientX - box.left - left) / width, down = (event.clientY - box.top - top) / height;
    const place = this.from + across * this.length, time = this.top + down * (this.bottom - this.top);
    const run = this.runAt(place);
    return {
      place, time, across, run,
      isInside: across >= 0 && across <= 1 && down >= 0 && down <= 1,
      isAbove: down < 0,
      trace: run && interpolate(place, run.places, run.traces),
      depth: run?.depth ? depthAt(run.depth, time) : null,
      // The shortest, or one inside another could never be picked.
      finding: this.scene.findings
        .filter(({ span, times }) => span[0] <= place && place <= span[1] && times[0] <= time && time <= times[1])
        .sort((a, b) => a.span[1] - a.span[0] - (b.span[1] - b.span[0]))[0],
    };
  }

  described({ isInside, place, time, depth }) {
    const down = this.scene.isImage ? time.toFixed(0) : `${time.toFixed(this.scene.verticalUnit === "m" ? 2 : 1)} ${this.scene.verticalUnit ?? "ns"}`;
    const parts = [this.written(place, this.length < 15 ? 2 : 1), down, depth === null ? "" : `${depth.toFixed(2)} m`];
    return isInside ? parts.filter(Boolean).join(" · ") : "";
  }

  redraw() {
    if (this.size || !this.scene) return;
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  layOut() {
    const [width, height] = this.size ?? [this.canvas.clientWidth, this.canvas.clientHeight];
    const top = this.size ? 24 : 46;
    this.plot = { left: 54, top, width: width - 108, height: height - top - 40 };
    // A short image keeps its proportions, since its hyperbolas are judged by their shape.
    if (this.imageRows) this.plot.width = Math.min(this.plot.width, (this.plot.height * this.columns) / this.imageRows);
    return [width, height];
  }

  /** Resolves when `draw` would show all that there is. */
  preload(beyond = 0) {
    this.layOut();
    return Promise.all(this.mosaic.parts(beyond).map(({ ready }) => ready));
  }

  preloadWholeLine() {
    const [from, to] = this.scene.extent;
    this.mosaic.parts(0, Object.create(this, { from: { value: from }, to: { value: to } }));
  }

  draw() {
    const [width, height] = this.layOut(), ratio = this.size ? 1.5 : devicePixelRatio;
    if (this.plot.width <= 0) return;
    const context = cleared(this.canvas, width, height, ratio), { plot } = this;
    const annotations = this.showsOverlay ? [drawBack, drawSteel, drawLimits, drawFindings] : [];
    context.save();
    context.rect(plot.left, plot.top, plot.width, plot.height);
    context.clip();
    this.isComplete = this.mosaic.draw(context, ratio);
    for (const layer of [drawBlind, drawDoubtful, ...annotations, ...this.layers]) layer(context, this);
    context.restore();
    drawAxes(context, this);
    drawFiles(context, this);
    if (!this.size) drawOverview(context, this);
    this.dispatchEvent(new CustomEvent("view"));
  }
}
