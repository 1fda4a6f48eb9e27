/* The trace under the cursor, beside the radargram and on its time axis: as shown, and as recorded. */

import { cleared } from "/viewer/canvas.js";
import { clamp, interpolate } from "/viewer/scales.js";
import { ask } from "/viewer/requests.js";
import { say } from "./page.js";

const SHOWN = "#16324f", RECORDED = "#d9730d";

export class TracePanel {
  constructor(canvas, viewer) {
    Object.assign(this, { canvas, viewer, point: null, recorded: null, isAsking: false });
    viewer.addEventListener("view", () => this.draw());
  }

  /** `point` has a place, and may have a time. */
  show(point) {
    this.point = point;
    this.draw();
  }

  async fetchRecorded(run, path) {
    if (this.isAsking) return;
    this.isAsking = true;
    const trace = (await this.viewer.mosaic.source.hasRaw(run)) && (await ask(path).catch(() => null));
    Object.assign(this, { isAsking: false, recorded: { path, ...trace } });
    this.draw();
  }

  draw() {
    const { viewer, canvas, point } = this, { plot } = viewer, width = canvas.clientWidth - 12;
    if (!plot || width <= 0) return;
    const context = cleared(canvas, canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
    const x = (value) => width / 2 + (clamp(value, -1, 1) * (width - 4)) / 2;
    const { from, to } = viewer, place = point && point.place >= from && point.place <= to ? point.place : (from + to) / 2;
    context.fillStyle = "#f3f6f9";
    context.fillRect(0, plot.top, width, plot.height);
    context.fillStyle = "#b9c3cf";
    context.fillRect(x(0) - 0.5, plot.top, 1, plot.height);
    if (point?.time !== undefined) context.fillRect(0, viewer.y(point.time) - 0.5, width, 1);
    const run = viewer.runAt(place);
    if (!run) return;
    const trace = clamp(Math.round(interpolate(place, run.places, run.traces)), 0, run.count - 1);
    const y = (part) => viewer.y(run.times[0] + part * (run.times[1] - run.times[0]));
    const curve = (values, [first, last], colour, name, row) => {
      const points = values.map((value, i) => [x(value), y(first + ((last - first) * i) / (values.length - 1))]);
      context.beginPath();
      points.forEach(([px, py], i) => {
        const [nx, ny] = points[i + 1] ?? [px, py];
        context.quadraticCurveTo(px, py, (px + nx) / 2, (py + ny) / 2);
      });
      Object.assign(context, { strokeStyle: colour, fillStyle: colour, lineWidth: 1.2 });
      context.stroke();
      context.fillText(name, width / 2, plot.top + plot.height + 18 + 16 * row);
    };
    Object.assign(context, { textAlign: "center", fillStyle: "#5a6675" });
    context.fillText(say(viewer.scene.isImage ? "page_column_no" : "page_trace_no", { trace }), width / 2, plot.top - 10);
    const path = `/raw/${run.fingerprint}/traces/${trace}`;
    if (!viewer.imageRows && this.recorded?.path !== path) this.fetchRecorded(run, path);
    // While the cursor moves, the one that came last stands in, so that the curve does not flicker.
    if (!viewer.imageRows && this.recorded?.values) curve(this.recorded.values, this.recorded.span, RECORDED, say("page_recorded"), 1);
    const shown = viewer.mosaic.shownTrace(run, trace), half = 0.5 / shown?.length;
    if (shown) curve(shown.map((level) => level / 2.5), [half, 1 - half], SHOWN, say("page_shown"), 0);
  }
}
