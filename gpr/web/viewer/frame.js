/* What is drawn round the radargram: its axes, its files, and the strip of the whole line. */

import { SAND } from "./annotations.js";
import { depthAt, search, ticks, timeAt } from "./scales.js";

const INK = "#3b4654";

function placeTicks(viewer) {
  const most = Math.max(Math.floor(viewer.plot.width / 95), 2);
  if (!viewer.scene.stretches) return ticks(viewer.from, viewer.to, most).map((value) => [value, String(value)]);
  return viewer.scene.stretches.flatMap(({ from_m, to_m, shift_m }) => {
    const values = ticks(viewer.from + shift_m, viewer.to + shift_m, most);
    const digits = Math.max(0, ...values.map((value) => (String(value).split(".")[1] ?? "").length));
    return values
      .filter((value) => from_m <= value - shift_m && value - shift_m < to_m)
      .map((value) => [value - shift_m, viewer.written(value - shift_m, digits)]);
  });
}

export function drawAxes(context, viewer) {
  const { left, top, width, height } = viewer.plot, right = left + width, bottom = top + height;
  const upright = (text, x) => {
    context.save();
    context.translate(x, top + height / 2);
    context.rotate(-Math.PI / 2);
    context.textAlign = "center";
    context.fillText(text, 0, 0);
    context.restore();
  };
  Object.assign(context, { fillStyle: INK, strokeStyle: INK, lineWidth: 1, textAlign: "center" });
  context.strokeRect(left, top, width, height);
  let writtenTo = -Infinity;
  for (const [place, text] of placeTicks(viewer)) {
    const x = viewer.x(place), half = context.measureText(text).width / 2;
    if (x - half < writtenTo + 6) continue;
    context.fillRect(x - 0.5, bottom, 1, 5);
    context.fillText(text, x, bottom + 18);
    writtenTo = x + half;
  }
  context.fillText(viewer.scene.axis, left + width / 2, bottom + 35);
  context.textAlign = "right";
  for (const time of ticks(viewer.top, viewer.bottom, height / 36)) {
    context.fillRect(left - 5, viewer.y(time) - 0.5, 5, 1);
    context.fillText(time, left - 8, viewer.y(time) + 4);
  }
  upright(viewer.scene.verticalAxis ?? viewer.words[viewer.scene.isImage ? "axis_rows" : "axis_time"], 13);
  // Files may differ in permittivity, so the axis is that of the one in the middle.
  const { depth } = viewer.runFor([viewer.from, viewer.to]);
  if (!depth) return;
  context.textAlign = "left";
  for (const metres of ticks(depthAt(depth, viewer.top), depthAt(depth, viewer.bottom), height / 28)) {
    const y = viewer.y(timeAt(depth, metres));
    if (y < top) continue;
    context.fillRect(right, y - 0.5, 5, 1);
    context.fillText(metres, right + 8, y + 4);
  }
  upright(viewer.words[depth.isCalibrated ? "axis_depth" : "axis_uncalibrated"], right + 49);
}

/** Over the plot: where each file begins, its name, and its marks. */
export function drawFiles(context, viewer) {
  const { top } = viewer.plot;
  context.textAlign = "left";
  for (const { run, from, to } of viewer.runsInSight()) {
    const left = viewer.x(from), room = viewer.x(to) - left;
    context.fillStyle = "#7a8696";
    if (from > viewer.from) context.fillRect(left - 0.5, top - 19, 1, 19);
    if (context.measureText(run.file).width + 8 < room) context.fillText(run.file, left + 4, top - 10);
    const marks = run.marks?.slice(search(run.marks, from - 1e-3), search(run.marks, to + 1e-3)) ?? [];
    context.fillStyle = "#d9730d";
    for (const mark of marks.length < room / 10 ? marks : []) context.fill(new Path2D(`M${viewer.x(mark)} ${top}l-4 -7h8z`));
  }
}

export function drawOverview(context, viewer) {
  const { left, width } = viewer.plot, [low, high] = viewer.scene.extent;
  const bar = ([from, to], least) => [
    left + ((from - low) / (high - low)) * width, 4, Math.max(((to - from) / (high - low)) * width, least), 14,
  ];
  const checked = viewer.scene.checked.map((span) => ({ span, colour: "#9fdbb4" }));
  const unassessed = viewer.scene.unassessed.map(({ span, isDoubtful }) => ({ span, colour: isDoubtful ? SAND : "#9aa3b0" }));
  const bands = [{ span: [low, high], colour: "#dce8f1" }, ...checked, ...unassessed, ...viewer.scene.findings];
  for (const { span, colour } of bands) {
    context.fillStyle = colour;
    context.fillRect(...bar(span, 1.5));
  }
  Object.assign(context, { strokeStyle: "#16324f", lineWidth: 2 });
  context.strokeRect(...bar([viewer.from, viewer.to], 3));
}
