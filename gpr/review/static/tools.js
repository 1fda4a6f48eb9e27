/* What the pointer and the arrow keys do on the radargram: boxes, stretches and the lining's back. */

import { label } from "/viewer/canvas.js";
import { clamp, depthAt } from "/viewer/scales.js";
import { say } from "./page.js";

export const MODES = { select: [], draw: [], back: ["correct_back", "hide_back", "restore_back"], mark: ["check", "uncheck"] };
const GRIP_PX = 7, LEAST_PX = 4, NUDGE_PX = 3, NUDGE_PAUSE_MS = 500;
const CURSORS = { "0,": "ew", "1,": "ew", ",0": "ns", ",1": "ns", "0,0": "nwse", "1,1": "nwse", "0,1": "nesw", "1,0": "nesw" };
const sorted = (pair) => pair.toSorted((a, b) => a - b);

export class Tools {
  /** `page` has the `finding` that is selected, an `editor`, and showTool(). */
  constructor(page, viewer) {
    Object.assign(this, { page, viewer, tool: "select", mode: null, box: null, stretch: null, points: [], drag: null });
    viewer.claimsDrag = (point, event) => this.begin(point, event);
    viewer.layers.push((context) => this.paint(context));
    viewer.addEventListener("point", ({ detail }) => this.move(detail));
    viewer.canvas.addEventListener("pointerup", () => this.end());
    viewer.canvas.addEventListener("pointercancel", () => this.cancel());
    viewer.canvas.addEventListener("dblclick", () => this.finish());
  }

  get isBusy() {
    return Boolean(this.drag || this.box || this.points.length);
  }

  /** Choosing a tool again goes on to its next mode. */
  choose(tool, mode = null) {
    const modes = MODES[tool];
    this.finish();
    this.mode = mode ?? modes[tool === this.tool ? (modes.indexOf(this.mode) + 1) % modes.length : 0];
    this.tool = tool;
    this.viewer.canvas.style.cursor = tool === "select" ? "grab" : "crosshair";
    this.page.showTool();
  }

  /** Which end and which edge of the selected box lie under a point, as indices or "". */
  gripAt({ place, time }) {
    const { viewer, page: { finding } } = this;
    if (!finding?.isPlaced || !viewer.showsOverlay) return null;
    const near = (at, edges) => {
      const [low, high] = edges.map((edge) => Math.abs(edge - at));
      if (at < edges[0] - GRIP_PX || at > edges[1] + GRIP_PX) return null;
      return Math.min(low, high) > GRIP_PX ? "" : +(high < low);
    };
    const grip = [near(viewer.x(place), finding.span.map((p) => viewer.x(p))), near(viewer.y(time), finding.times.map((t) => viewer.y(t)))];
    return CURSORS[grip] && !grip.includes(null) ? grip : null;
  }

  begin(point, event) {
    if (!point.isInside) return false;
    const { place, time } = point, { finding } = this.page, grip = this.tool === "select" && this.gripAt(point);
    if (this.box) this.finish();
    if (this.tool === "draw" || (this.tool === "select" && event.shiftKey)) {
      this.box = { span: [place, place], times: [time, time] };
      this.drag = { grip: [1, 1] };
    } else if (grip) {
      this.box = { finding, span: [...finding.span], times: [...finding.times] };
      this.drag = { grip };
    } else if (this.mode === "correct_back") {
      this.points.push([place, time]);
      this.drag = {};
    } else if (this.mode) {
      this.stretch = [place, place];
      this.drag = {};
    } else return false;
    this.drag.from = point;
    this.viewer.canvas.setPointerCapture(event.pointerId);
    this.viewer.redraw();
    return true;
  }

  move(point) {
    const { viewer, drag } = this;
    const place = clamp(point.place, viewer.from, viewer.to), time = clamp(point.time, viewer.top, viewer.bottom);
    this.hover = [place, time];
    if (!drag) {
      const grip = this.tool === "select" && point.isInside && this.gripAt(point);
      if (this.tool === "select") viewer.canvas.style.cursor = grip ? `${CURSORS[grip]}-resize` : point.finding || point.isAbove ? "pointer" : "grab";
      if (this.points.length) viewer.redraw();
      return;
    }
    drag.hasMoved ||= Math.hypot(viewer.x(place) - viewer.x(drag.from.place), viewer.y(time) - viewer.y(drag.from.time)) > LEAST_PX;
    if (!drag.hasMoved) return;
    if (this.box) {
      if (drag.grip[0] !== "") this.box.span[drag.grip[0]] = place;
      if (drag.grip[1] !== "") this.box.times[drag.grip[1]] = time;
    } else if (this.stretch) this.stretch[1] = place;
    else {
      // Going back over a stroke rubs it out.
      const way = Math.sign(place - drag.from.place);
      while (this.points.length > 1 && way * (this.points.at(-1)[0] - place) >= 0) this.points.pop();
      this.points.push([place, time]);
    }
    viewer.redraw();
  }

  /** A click adds a point to the lining's back, and otherwise does nothing. */
  end() {
    const { drag } = this;
    this.drag = null;
    if (drag?.hasMoved) this.finish();
    else if (drag && !this.points.length) this.cancel();
  }

  /** Moves the selected box's start and top (side 0) or its end and bottom (side 1). A pause saves it. */
  nudge(side, across, down) {
    const { viewer, page: { finding } } = this;
    if (!finding?.isPlaced || this.drag) return;
    const { span, times } = (this.box ??= { finding, span: [...finding.span], times: [...finding.times] });
    const step = (pair, delta, low, high) => {
      const moved = pair.with(side, clamp(pair[side] + delta, low, high));
      if (delta && moved[1] - moved[0] > Math.abs(delta)) pair[side] = moved[side];
    };
    step(span, (across * NUDGE_PX * viewer.length) / viewer.plot.width, ...viewer.scene.extent);
    step(times, (down * NUDGE_PX * (viewer.bottom - viewer.top)) / viewer.plot.height, viewer.top, viewer.bottom);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.finish(), NUDGE_PAUSE_MS);
    viewer.redraw();
  }

  /** Enter: ends what is under way, or with no pointer makes a box in the middle, or takes all that is in view. */
  enter() {
    const { from, to, top, bottom } = this.viewer, part = (low, high, ...shares) => shares.map((s) => low + s * (high - low));
    if (!this.isBusy && this.tool === "draw") this.box = { span: part(from, to, 0.47, 0.53), times: part(top, bottom, 0.2, 0.4) };
    else if (!this.isBusy && this.mode && this.mode !== "correct_back") this.stretch = [from, to];
    this.finish();
  }

  finish() {
    const { box, stretch, points, viewer, page: { editor } } = this;
    this.cancel();
    if (box) {
      const span = sorted(box.span), times = sorted(box.times);
      const isTiny = viewer.x(span[1]) - viewer.x(span[0]) < 1 || viewer.y(times[1]) - viewer.y(times[0]) < 1;
      if (!isTiny) box.finding ? editor.resize(box.finding, { span, times }) : editor.draw({ span, times });
    } else if (stretch) editor.edit({ action: this.mode, span: sorted(stretch) });
    else if (new Set(points.map(([place]) => place)).size > 1) editor.edit({ action: "correct_back", points });
  }

  cancel() {
    clearTimeout(this.timer);
    Object.assign(this, { box: null, stretch: null, points: [], drag: null });
    this.viewer.redraw();
  }

  paint(context) {
    const { viewer, stretch, points } = this, { plot } = viewer, { finding } = this.page;
    context.save();
    if (stretch) {
      context.fillStyle = this.mode === "check" ? "#36a56355" : "#ffd45e55";
      context.fillRect(viewer.x(stretch[0]), plot.top, viewer.x(stretch[1]) - viewer.x(stretch[0]), plot.height);
    }
    if (points.length) {
      context.beginPath();
      for (const [place, time] of [...points, this.hover ?? points[0]].sort((a, b) => a[0] - b[0])) context.lineTo(viewer.x(place), viewer.y(time));
      Object.assign(context, { strokeStyle: "#4ff0f0", lineWidth: 2.5, lineJoin: "round" });
      context.stroke();
    }
    if (this.box) this.paintBox(context, this.box);
    else if (finding?.isPlaced && viewer.showsOverlay) this.paintBox(context, finding, finding);
    context.restore();
  }

  /** With its grips, and with the top that the report gives: a little under the box's upper edge. */
  paintBox(context, box, saved = null) {
    const { viewer } = this, span = sorted(box.span), times = sorted(box.times);
    const [left, right] = span.map((place) => viewer.x(place)), [upper, lower] = times.map((time) => viewer.y(time));
    const run = viewer.runFor(span);
    const topTime = saved?.topTime ?? Math.min(times[0] + run.margin, times[1]), y = viewer.y(topTime);
    const depth = saved ? saved.top : run.depth && depthAt(run.depth, topTime);
    Object.assign(context, { strokeStyle: "#fff", lineWidth: 1.5 });
    if (!saved) context.strokeRect(left, upper, right - left, lower - upper);
    Object.assign(context, { fillStyle: "#fff", strokeStyle: "#000", lineWidth: 1 });
    for (const x of [left, right]) {
      const way = x === left ? -1 : 1, arrow = new Path2D(`M${x + way * 3} ${y}l${way * 9} -5v10z`);
      context.fill(arrow);
      context.stroke(arrow);
      for (const edge of [upper, lower]) {
        context.fillRect(x - 3.5, edge - 3.5, 7, 7);
        context.strokeRect(x - 3.5, edge - 3.5, 7, 7);
      }
    }
    context.fillStyle = "#ffe95c";
    for (let x = Math.max(left, viewer.plot.left); x < Math.min(right, viewer.plot.left + viewer.plot.width); x += 6) context.fillRect(x, y - 0.5, 2, 1.5);
    const top = depth !== null ? `${depth.toFixed(2)} m` : viewer.scene.isImage ? topTime.toFixed(0) : `${topTime.toFixed(1)} ns`;
    const hasRoom = right + 110 < viewer.plot.left + viewer.plot.width;
    context.textAlign = hasRoom ? "left" : "right";
    label(context, say("page_top", { top }), hasRoom ? right + 16 : Math.max(left - 16, viewer.plot.left + 90), y + 4, "#fff");
  }
}
