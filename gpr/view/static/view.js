/* The page of `gpr view`: it shows the chosen line under the chain, and ties the other parts to that. */

import { label } from "/viewer/canvas.js";
import { PALETTES } from "/viewer/palettes.js";
import { tellPointer } from "/viewer/pointer.js";
import { ask } from "/viewer/requests.js";
import { Viewer } from "/viewer/viewer.js";
import { byId, choice, element, latest, query, reasonOf, settings, shown, tell, words } from "./page.js";
import { Picks } from "./picks.js";
import { Plots, spacingOf } from "./plots.js";
import { addSaving } from "./saving.js";
import { Slices } from "./slices.js";
import { Source } from "./source.js";
import { Chain } from "./steps.js";

const STORED = `gpr view ${document.documentElement.dataset.project}`;
const source = new Source(), rawSource = new Source(), lines = byId("line");
const viewer = new Viewer(byId("bscan"), source, settings.words), raw = new Viewer(byId("raw"), rawSource, settings.words);
const chain = new Chain(() => refresh()), plots = new Plots(viewer), picks = new Picks(viewer, hint);
/** A trace of the file to go to, and the place that is marked for it. */
let readTrace = null, marked = null, fit = null, axes = "";

function hint(tool = byId("stage").dataset.tool) {
  const isOverview = source.stride > viewer.scene?.runs[0].exactStride;
  byId("hint").textContent = isOverview ? words("view_overview", source) : words(`view_hint_${tool}`);
}

const refresh = latest(async () => {
  const line = lines.selectedIndex, goal = readTrace === null ? {} : { readTrace };
  readTrace = null;
  document.body.ariaBusy = true;
  byId("previous").disabled = line === 0;
  byId("next").disabled = line === lines.length - 1;
  try {
    if (!chain.isEdited) chain.set((await ask(`/api/steps?line=${line}`)).steps);
    const { running } = chain, steps = chain.texts();
    sessionStorage.setItem(STORED, JSON.stringify({ line, steps: chain.isEdited && chain.saved() }));
    const answer = await ask(`/api/scene?${query(line, steps, { language: settings.language, ...goal })}`);
    chain.showResult(running, answer.chosen, answer.error);
    await show(line, steps.slice(0, answer.chosen.length), answer);
  } catch (error) {
    tell("line", [`${lines.options[line].text}: ${reasonOf(error)}`], "error");
    byId("stage").style.visibility = byId("plots").style.visibility = "hidden";
    Object.assign(shown, { line, canPick: false });
    picks.refresh(false);
  }
  document.body.ariaBusy = false;
});

async function show(line, steps, answer) {
  const { scene, trace } = answer, isSameLine = line === shown.line, before = axes, times = [viewer.top, viewer.bottom];
  axes = JSON.stringify([line, scene.name, scene.runs[0].times]);
  Object.assign(shown, { line, steps, canPick: answer.canPick });
  byId("stage").style.visibility = byId("plots").style.visibility = "";
  if (!isSameLine) [plots.trace, marked] = [null, null];
  tell("line", answer.warnings);
  byId("fit").textContent = (fit = answer.fit)?.text ?? "";
  source.set(query(line, steps), axes === before);
  rawSource.set(query(line, answer.rawSteps), axes === before);
  raw.setScene({ ...scene, runs: [{ ...scene.runs[0], file: words("view_raw") }] });
  viewer.setScene(scene);
  if (axes === before) viewer.showTimes(...times);
  if (trace !== null) viewer.centre((marked = (plots.trace = trace) * spacingOf(viewer)));
  // A slider's next value waits for these tiles, so requests never pile up.
  await viewer.preload();
  viewer.draw();
  slices?.draw();
  plots.refresh();
  picks.refresh(isSameLine);
}

viewer.layers.push((context) => {
  context.textAlign = "center";
  for (const [value, places, times] of fit?.curves ?? []) {
    context.beginPath();
    places.forEach((place, i) => context.lineTo(viewer.x(place), viewer.y(times[i])));
    Object.assign(context, { strokeStyle: "#ff3b30", lineWidth: 1.6 }).stroke();
    const apex = times.indexOf(Math.min(...times));
    label(context, value.toFixed(1), viewer.x(places[apex]), viewer.y(times[apex]) - 7, "#fff");
  }
  context.textAlign = "left";
  context.fillStyle = "#ff3b30";
  if (marked !== null) context.fillRect(viewer.x(marked) - 0.5, viewer.plot.top, 1, viewer.plot.height);
});

/** The two viewers show the same part, whichever of them was moved. */
let part = "";
for (const [one, other, own] of [[viewer, raw, source], [raw, viewer, rawSource]]) {
  let last = "";
  one.addEventListener("view", () => {
    own.settle();
    hint();
    const now = [one.from, one.to, one.top, one.bottom].map((value) => value.toPrecision(9)).join();
    if (now !== last && now !== part) {
      other.show(one.from, one.to);
      other.showTimes(one.top, one.bottom);
      part = now;
    }
    last = now;
  });
  one.canvas.addEventListener("wheel", (event) => {
    if (!one.plot) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const { place, time } = one.pointAt(event), pixels = event.deltaMode ? 30 : 1;
    const factor = Math.exp((pixels * (event.deltaY || event.deltaX)) / 400);
    if (event.shiftKey) one.showTimes(time - (time - one.top) * factor, time + (one.bottom - time) * factor);
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) one.pan(((pixels * event.deltaX) / one.plot.width) * one.length);
    else one.zoom(1 / factor, place);
  }, { capture: true, passive: false });
}

function wipe() {
  const isOver = byId("stage").dataset.mode === "against";
  raw.canvas.style.clipPath = isOver ? `inset(46px calc(54px + (100% - 108px) * ${1 - byId("wipe").value}) 40px 54px)` : "";
}
byId("wipe").oninput = wipe;
choice(byId("modes"), (mode) => ((byId("stage").dataset.mode = mode), wipe()));

function shade() {
  for (const one of [viewer, raw]) Object.assign(one, { palette: PALETTES[byId("palette").value], contrast: 2 ** byId("contrast").value }).redraw();
}
byId("palette").append(...Object.keys(PALETTES).map((name) => element("option", {}, name)));
byId("palette").onchange = byId("contrast").oninput = shade;
byId("zoom-in").onclick = () => viewer.zoom(2);
byId("zoom-out").onclick = () => viewer.zoom(0.5);
byId("whole").onclick = () => (viewer.show(...viewer.scene.extent), viewer.showTimes(...viewer.timeExtent));
byId("language").onclick = () => (location.search = `language=${settings.language === "en" ? "zh" : "en"}`);
viewer.canvas.onkeydown = ({ key }) => {
  const way = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (way) viewer.pan((way * viewer.length) / 4);
};

function open(line, trace = null) {
  [lines.selectedIndex, readTrace] = [line, trace];
  for (const topic of ["action", "remarks"]) tell(topic);
  return refresh();
}
lines.onchange = () => open(lines.selectedIndex);
byId("previous").onclick = () => open(Math.max(lines.selectedIndex - 1, 0));
byId("next").onclick = () => open(Math.min(lines.selectedIndex + 1, lines.length - 1));

const slices = settings.cube && new Slices(viewer, open);
tellPointer(viewer, byId("cursor"));
addSaving(viewer, chain);

// A reload, or the other language, keeps the line and a chain that was not saved.
const stored = JSON.parse(sessionStorage.getItem(STORED)) ?? {};
if (stored.steps) {
  chain.set(stored.steps);
  chain.isEdited = true;
}
open(Math.min(stored.line ?? 0, lines.length - 1));

/** For scripts that drive the page. */
Object.assign(window, { viewer, picks, refresh });
