/* What the review alone draws over the radargram. */

import { label } from "/viewer/canvas.js";
import { say } from "./page.js";

/** Bands along the foot, for what a person has checked or corrected. */
export function drawStretches(context, viewer, { checked, corrected, editedSteel }) {
  const bottom = viewer.plot.top + viewer.plot.height;
  for (const [spans, colour, above, height] of [[checked, "#36c46e", 7, 7], [corrected, "#4ff0f0", 12, 4], [editedSteel, "#ff8a3d", 17, 4]]) {
    context.fillStyle = colour;
    for (const [from, to] of spans) context.fillRect(viewer.x(from), bottom - above, viewer.x(to) - viewer.x(from), height);
  }
}

/** Each as a hole from the face down to the echo that it calibrates. */
export function drawCores(context, viewer, { cores }) {
  if (!viewer.showsOverlay) return;
  const { top, height } = viewer.plot;
  let labelledTo = -Infinity;
  context.save();
  for (const { place, time, cm } of cores.toSorted((a, b) => a.place - b.place)) {
    const x = viewer.x(place), bottom = time === null ? top + height / 4 : viewer.y(time), text = say("page_core", { cm });
    Object.assign(context, { fillStyle: "#ffffff70", strokeStyle: "#16324f", lineWidth: 1.5, textAlign: "center" });
    context.fillRect(x - 3, top, 6, bottom - top);
    context.strokeRect(x - 3, top, 6, bottom - top);
    const half = context.measureText(text).width / 2 + 6;
    if (x - half < labelledTo) continue;
    label(context, text, x, bottom + 18, "#fff");
    labelledTo = x + half;
  }
  context.restore();
}
