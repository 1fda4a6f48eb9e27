/* The trace under the pointer, and its spectrum: raw in grey under the result. */

import { cleared } from "/viewer/canvas.js";
import { ask } from "/viewer/requests.js";
import { ticks } from "/viewer/scales.js";
import { byId, latest, query, shown, words } from "./page.js";

const COLOURS = { raw: "#aab3bf", processed: "#16324f" }, FLOOR_DB = -60;

function curves(canvas, answer, draw, pointOf) {
  const { clientWidth: width, clientHeight: height } = canvas, context = cleared(canvas, width, height, devicePixelRatio);
  Object.assign(context, { fillStyle: "#3b4654", strokeStyle: "#d5dce4", textAlign: "center" });
  const box = draw(context, width, height);
  context.strokeRect(...box);
  context.beginPath();
  context.rect(...box);
  context.clip();
  for (const [name, colour] of Object.entries(COLOURS)) {
    context.beginPath();
    for (const [across, down] of pointOf(answer[name])) context.lineTo(box[0] + across * box[2], box[1] + down * box[3]);
    context.strokeStyle = colour;
    context.stroke();
  }
}

export class Plots {
  constructor(viewer) {
    Object.assign(this, { viewer, trace: null, answer: null });
    this.refresh = latest(async () => {
      const trace = Math.round(this.trace ?? (viewer.from + viewer.to) / 2 / spacingOf(viewer));
      const answer = await ask(`/api/traces/${Math.max(trace, 0)}?${query(shown.line, shown.steps)}`).catch(() => null);
      this.answer = answer && { ...answer, trace };
      this.draw();
    });
    viewer.addEventListener("point", ({ detail }) => {
      if (!detail.isInside || Math.round(detail.trace) === this.trace) return;
      this.trace = Math.round(detail.trace);
      this.refresh();
    });
    viewer.addEventListener("view", () => this.draw());
  }

  draw() {
    const { answer, viewer } = this;
    if (!answer) return;
    const [top, bottom] = viewer.timeExtent, { mostMhz } = answer.processed;
    curves(byId("trace"), answer, (context, width, height) => {
      context.fillText(words("view_trace", answer), width / 2, 16);
      for (const [index, name] of ["raw", "processed"].entries()) {
        context.fillStyle = index ? COLOURS[name] : "#7a8696";
        context.fillText(words(index ? "view_result" : "view_raw"), ((index + 0.5) * width) / 2, 36);
      }
      return [8, 46, width - 16, height - 52];
    }, ({ values }) => values.map((value, row) => {
      const time = top + ((row + 0.5) / values.length) * (bottom - top);
      return [0.5 + (value * viewer.contrast) / 4, (time - viewer.top) / (viewer.bottom - viewer.top)];
    }));
    curves(byId("spectrum"), answer, (context, width, height) => {
      if (mostMhz) {
        for (const mhz of ticks(0, 0.95 * mostMhz, 4)) context.fillText(mhz, 8 + (mhz / mostMhz) * (width - 16), height - 22);
        context.fillText(`MHz · 0 … ${FLOOR_DB} dB`, width / 2, height - 6);
      }
      return [8, 6, width - 16, height - 42];
    }, ({ decibels = [], mostMhz: own }) => decibels.map((level, i) => [((i / (decibels.length - 1)) * own) / mostMhz, level / FLOOR_DB]));
  }
}

/** From trace to trace, in the scene's unit. */
export const spacingOf = ({ scene }) => (scene.extent[1] - scene.extent[0]) / scene.runs[0].count;
