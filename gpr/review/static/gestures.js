/* What can be under way on the radargram: a box, a stretch, the lining's back, a piece of steel or a row of them.
 *
 * Each has move([place, time]) for a drag, save(hasMoved) and paint(context, hover). One that `goesOn` outlasts a click.
 */

import { label } from "/viewer/canvas.js";
import { depthAt } from "/viewer/scales.js";
import { say } from "./page.js";

const sorted = (pair) => pair.toSorted((a, b) => a - b);

export class BoxGesture {
  /** `grip` says which end and which edge follow the pointer, as indices or "". `done` is given the box. */
  constructor(viewer, { span, times }, grip, done, finding = null) {
    Object.assign(this, { viewer, span: [...span], times: [...times], grip, done, finding });
  }

  move([place, time]) {
    if (this.grip[0] !== "") this.span[this.grip[0]] = place;
    if (this.grip[1] !== "") this.times[this.grip[1]] = time;
  }

  save(hasMoved) {
    const { viewer } = this, span = sorted(this.span), times = sorted(this.times);
    const isTiny = viewer.x(span[1]) - viewer.x(span[0]) < 1 || viewer.y(times[1]) - viewer.y(times[0]) < 1;
    if (hasMoved && !isTiny) this.done({ span, times });
  }

  paint(context) {
    paintBox(context, this.viewer, this);
  }
}

/** With its grips, and with the top that the report gives: a little under the box's upper edge. */
export function paintBox(context, viewer, box, saved = null) {
  const span = sorted(box.span), times = sorted(box.times);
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

export class StretchGesture {
  constructor(viewer, span, colour, done) {
    Object.assign(this, { viewer, span, colour, done });
  }

  move([place]) {
    this.span[1] = place;
  }

  save(hasMoved) {
    this.done(hasMoved ? sorted(this.span) : null);
  }

  paint(context) {
    const { viewer, span } = this;
    context.fillStyle = this.colour;
    context.fillRect(viewer.x(span[0]), viewer.plot.top, viewer.x(span[1]) - viewer.x(span[0]), viewer.plot.height);
  }
}

export class BackGesture {
  goesOn = true;

  constructor(viewer, done) {
    Object.assign(this, { viewer, done, points: [] });
  }

  press(point) {
    this.points.push((this.pressed = point));
  }

  /** Going back over a stroke rubs it out. */
  move(point) {
    const { points, pressed } = this, way = Math.sign(point[0] - pressed[0]);
    while (points.at(-1) !== pressed && way * (points.at(-1)[0] - point[0]) >= 0) points.pop();
    points.push(point);
  }

  save() {
    if (new Set(this.points.map(([place]) => place)).size > 1) this.done(this.points);
  }

  paint(context, hover) {
    const { viewer, points } = this;
    context.beginPath();
    for (const [place, time] of [...points, hover ?? points[0]].sort((a, b) => a[0] - b[0])) context.lineTo(viewer.x(place), viewer.y(time));
    Object.assign(context, { strokeStyle: "#4ff0f0", lineWidth: 2.5, lineJoin: "round" });
    context.stroke();
  }
}

export class SteelGesture {
  /** With a `spacing` it is a row from where it began, and otherwise one piece. `done` is given both ends. */
  constructor(viewer, from, spacing, done) {
    Object.assign(this, { viewer, from, to: from, spacing, done });
  }

  move(point) {
    this.to = point;
  }

  save(hasMoved) {
    const { from, to } = this;
    this.done({ span: [from[0], to[0]], times: [from[1], to[1]] }, hasMoved);
  }

  paint(context) {
    const { viewer, from, to, spacing } = this;
    const steps = spacing ? Math.min(Math.round(Math.abs(to[0] - from[0]) / spacing), viewer.plot.width) : 0;
    Object.assign(context, { strokeStyle: "#4ff0f0", lineWidth: 2 });
    for (let i = 0; i <= steps; i++) {
      const [place, time] = to.map((end, axis) => end + ((from[axis] - end) * i) / (steps || 1));
      context.beginPath();
      context.arc(viewer.x(place), viewer.y(time), 4, 0, 2 * Math.PI);
      context.stroke();
    }
  }
}
