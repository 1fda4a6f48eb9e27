/* What is drawn over the radargram: unassessed stretches, the lining's back, steel, and findings. */

import { label } from "./canvas.js";
import { search } from "./scales.js";

const inSight = (items, { from, to }) => items.filter(({ span }) => span[1] > from && span[0] < to);

/** The indices of the picks in sight, with one more on each side. */
const picksInSight = ({ places }, { from, to }) =>
  [Math.max(search(places, from) - 1, 0), Math.min(search(places, to) + 1, places.length)];

/** The unassessed stretches of one kind that are in sight, in pixels. */
const stretchesInSight = (viewer, isDoubtful) =>
  inSight(viewer.scene.unassessed, viewer).filter((one) => one.isDoubtful === isDoubtful).map(({ span, text }) => {
    const { plot } = viewer, left = Math.max(viewer.x(span[0]), plot.left);
    return { text, left, width: Math.max(Math.min(viewer.x(span[1]), plot.left + plot.width) - left, 1) };
  });

export const SAND = "#f3dfae";

/** A band along the foot. The echoes stay clear, since this is where a person must look hardest. */
export function drawDoubtful(context, viewer) {
  const { plot, words } = viewer, foot = plot.top + plot.height, stretches = stretchesInSight(viewer, true);
  const room = (text) => context.measureText(text).width + 8;
  let isNamed = false;
  for (const { text, left, width } of stretches) {
    context.fillStyle = SAND;
    context.fillRect(left, foot - 22, width, 22);
    if (width > 8) for (const x of [left, left + width - 1]) context.fillRect(x, plot.top, 1, plot.height);
    const name = [text, words.doubtful].find((one) => room(one) <= width);
    context.fillStyle = "#111";
    if (name) context.fillText(name, left + 4, foot - 9);
    isNamed ||= Boolean(name);
  }
  if (isNamed || !stretches.length) return;
  const [{ text, left }] = stretches;
  label(context, text, Math.min(left + 4, plot.left + plot.width - 1.1 * room(text)), foot - 28, SAND);
}

export function drawBlind(context, viewer) {
  const { plot } = viewer;
  for (const { text, left, width } of stretchesInSight(viewer, false)) {
    context.save();
    context.beginPath();
    context.rect(left, plot.top, width, plot.height);
    context.clip();
    context.fillStyle = "#ffffff50";
    context.fill();
    context.beginPath();
    for (let x = left - plot.height; x < left + width; x += 12) {
      context.moveTo(x, plot.top + plot.height);
      context.lineTo(x + plot.height, plot.top);
    }
    context.strokeStyle = "#3b465470";
    context.stroke();
    context.restore();
    if (width < 16) continue;
    context.save();
    context.textAlign = "center";
    context.translate(left + width / 2, plot.top + plot.height / 2);
    if (context.measureText(text).width + 24 > width) context.rotate(-Math.PI / 2);
    label(context, text, 0, 4, "#fff");
    context.restore();
  }
}

export function drawBack(context, viewer) {
  const { back } = viewer.picks, [first, last] = picksInSight(back, viewer);
  const stride = Math.ceil((last - first) / viewer.plot.width), step = back.places[1] - back.places[0];
  context.beginPath();
  for (let i = first; i < last; i += stride) {
    if (back.times[i] < 0) continue;
    const follows = i > first && back.times[i - stride] >= 0 && back.places[i] - back.places[i - stride] < 2 * stride * step;
    context[follows ? "lineTo" : "moveTo"](viewer.x(back.places[i]), viewer.y(back.times[i] / 100));
  }
  Object.assign(context, { strokeStyle: "#22dd88", lineWidth: 1.6, lineJoin: "round" });
  context.stroke();
}

const STEEL = { rebar: { colour: "#ff8a3d", radius: 2.6 }, arches: { colour: "#b98cff", radius: 5 } };

/** The indices of the bars or the arches in sight, or null where they would run together. */
export function steelInSight(viewer, kind) {
  const [from, to] = picksInSight(viewer.picks[kind], viewer);
  return (to - from) * STEEL[kind].radius > 0.8 * viewer.plot.width ? null : [from, to];
}

export function drawSteel(context, viewer) {
  for (const [kind, { colour, radius }] of Object.entries(STEEL)) {
    const picks = viewer.picks[kind], [from, to] = steelInSight(viewer, kind) ?? [0, 0];
    context.beginPath();
    for (let i = from; i < to; i++) {
      const x = viewer.x(picks.places[i]), y = viewer.y(picks.times[i] / 100);
      context.moveTo(x + radius, y);
      if (kind === "rebar") context.arc(x, y, radius, 0, 2 * Math.PI);
      else for (const [dx, dy] of [[0, 1], [-1, 0], [0, -1], [1, 0]]) context.lineTo(x + dx * radius, y + dy * radius);
    }
    Object.assign(context, { fillStyle: colour, strokeStyle: "#000a", lineWidth: 1.5 });
    context.stroke();
    context.fill();
  }
}

/** The last time that was assessed, where the B-scan goes deeper. */
export function drawLimits(context, viewer) {
  let isNamed = false;
  for (const { run, from, to } of viewer.runsInSight()) {
    const y = viewer.y(run.limit), left = viewer.x(from), right = viewer.x(to);
    if (run.limit === undefined || y > viewer.plot.top + viewer.plot.height - 16) continue;
    context.fillStyle = "#fff";
    for (let x = left; x < right; x += 14) context.fillRect(x, y, Math.min(8, right - x), 1);
    if (!isNamed && right - left > 220) label(context, viewer.words.below_limit, left + 6, y + 14, "#fff");
    isNamed ||= right - left > 220;
  }
}

export function drawFindings(context, viewer) {
  let labelledTo = -Infinity;
  for (const { number, colour, span, times, tag, dashes } of inSight(viewer.scene.findings, viewer)) {
    const left = viewer.x(span[0]), top = viewer.y(times[0]), width = Math.max(viewer.x(span[1]) - left, 1);
    const height = viewer.y(times[1]) - top, x = Math.max(left, viewer.plot.left + 2);
    Object.assign(context, { strokeStyle: colour, lineWidth: number === viewer.selected ? 4 : 2 });
    context.setLineDash(dashes ?? []);
    context.strokeRect(left, top, width, height);
    context.setLineDash([]);
    const isFree = x > labelledTo && top > viewer.plot.top + 17, room = context.measureText(tag).width + 8;
    if (isFree) labelledTo = x + room + 2;
    if (!isFree && width <= 12) continue;
    const y = isFree ? top - 17 : top + height;
    context.fillStyle = colour;
    context.fillRect(x - 1, y, room, 17);
    context.fillStyle = "#111";
    context.fillText(tag, x + 3, y + 13);
  }
}
