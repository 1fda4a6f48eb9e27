/* Picking layers and targets. The server saves each edit before it is drawn. */

import { label } from "/viewer/canvas.js";
import { ask } from "/viewer/requests.js";
import { clamp } from "/viewer/scales.js";
import { byId, choice, element, latest, query, reasonOf, shown, tell, words } from "./page.js";
import { spacingOf } from "./plots.js";

/** As in gpr/plot/bscan.py. */
const COLOURS = ["#ffd400", "#00e0ff", "#ff5ad0", "#5dff6a", "#ff8a3d", "#b98cff"];
const NONE = { layers: [], targets: [], start: 0, stride: 1 };
const colourOf = (index) => COLOURS[index % COLOURS.length];

export class Picks {
  constructor(viewer, onTool) {
    Object.assign(this, { viewer, picks: NONE, active: null, stroke: null, range: "", edits: Promise.resolve() });
    this.choose = choice(byId("tools"), (tool) => ((this.tool = byId("stage").dataset.tool = tool), onTool(tool)));
    this.fetch = latest(() => this.send());
    viewer.layers.push((context) => this.draw(context));
    viewer.addEventListener("view", () => {
      if (this.picks.layers.length && this.range !== JSON.stringify(this.wanted())) this.fetch();
    });
    viewer.addEventListener("pick", ({ detail: { place, time } }) => {
      if (this.tool === "track") this.edit({ action: "track", name: this.layerName(), points: [[place, time]] });
      if (this.tool === "target") this.edit({ action: "target", name: this.freeName("target"), points: [[place, time]] });
    });
    viewer.claimsDrag = (point, event) => point.isInside && ["draw", "erase"].includes(this.tool) && this.drag(event);
    byId("new-layer").onclick = () => {
      this.edit({ action: "add", name: (this.active = this.freeName("layer")) });
      this.choose("track");
    };
    byId("undo").onclick = () => this.edit({ action: "undo" });
  }

  /** For another line or chain. */
  refresh(isSameLine) {
    for (const button of [...byId("tools").children].slice(1).concat(byId("new-layer"))) button.disabled = !shown.canPick;
    byId("cannot-pick").hidden = shown.canPick;
    if (!shown.canPick) this.choose("pan");
    if (!isSameLine || !shown.canPick) this.show(NONE);
    return this.fetch();
  }

  /** The traces in sight and round it, rounded so that a small pan needs no others. */
  wanted() {
    const spacing = spacingOf(this.viewer), size = 2 ** Math.max(Math.ceil(Math.log2(this.viewer.length / spacing)), 11);
    const start = Math.floor(this.viewer.from / spacing / size) * size;
    return { start: start - size, stop: start + 2 * size };
  }

  async send(edit, about = { ...shown }) {
    if (!about.canPick) return;
    const wanted = this.wanted();
    this.range = JSON.stringify(wanted);
    try {
      const picks = await ask(`/api/picks?${query(about.line, about.steps, wanted)}`, edit);
      if (about.line === shown.line && about.steps === shown.steps) this.show(picks);
      tell("picks");
    } catch (error) {
      tell("picks", [reasonOf(error)], "error");
      this.listed = null;
      this.list();
    }
  }

  /** In the order that they were made, each on the line that it was made on. */
  edit(edit) {
    const about = { ...shown };
    return (this.edits = this.edits.then(() => this.send(edit, about)));
  }

  freeName(kind) {
    const taken = new Set(this.picks[`${kind}s`].map(({ name }) => name));
    for (let number = 1; ; number++) if (!taken.has(words(`view_${kind}_name`, { number }))) return words(`view_${kind}_name`, { number });
  }

  layerName() {
    return (this.active ??= this.freeName("layer"));
  }

  drag(event) {
    const { viewer } = this, { canvas } = viewer, stop = new AbortController(), half = spacingOf(viewer) * 0.51;
    const add = (event) => {
      const { place, time } = viewer.pointAt(event), [low, high] = viewer.scene.extent, [top, bottom] = viewer.timeExtent;
      const margin = (bottom - top) / 200;
      this.stroke.push([clamp(place, low + half, high - half), clamp(time, top + margin, bottom - margin)]);
      viewer.redraw();
    };
    const end = async (event) => {
      stop.abort();
      const { stroke } = this, points = this.tool === "erase" ? [stroke[0], stroke.at(-1)] : stroke;
      if (event.type === "pointerup") await this.edit({ action: this.tool, name: this.layerName(), points });
      if (this.stroke === stroke) this.stroke = null;
      viewer.redraw();
    };
    this.stroke = [];
    add(event);
    canvas.setPointerCapture(event.pointerId);
    for (const [name, listener] of [["pointermove", add], ["pointerup", end], ["pointercancel", end]]) canvas.addEventListener(name, listener, stop);
    return true;
  }

  show(picks) {
    this.picks = picks;
    if (!picks.layers.some(({ name }) => name === this.active)) this.active = picks.layers.at(-1)?.name ?? null;
    byId("undo").disabled = !picks.canUndo;
    byId("save-table").disabled = !picks.layers.length && !picks.targets.length;
    this.list();
    this.viewer.redraw();
  }

  list() {
    const { layers, targets } = this.picks, all = [...layers, ...targets];
    // Rows are made anew only when they change, or a pan would take the cursor out of a field.
    const listed = JSON.stringify([this.active, all.map(({ times, ...rest }) => rest)]);
    if (listed === this.listed) return;
    this.listed = listed;
    const focused = [...byId("picks").querySelectorAll("input")].indexOf(document.activeElement);
    byId("picks").replaceChildren(...all.map((one, index) => this.row(one, colourOf(index))));
    byId("picks").querySelectorAll("input")[focused]?.focus();
  }

  row({ name, target, permittivity, thickness, depth }, colour) {
    const isLayer = target === undefined, metres = isLayer ? thickness : depth;
    const called = element("input", { value: name, className: "gap", title: words("view_name"), maxLength: 100 });
    const value = element("input", { type: "number", min: 1, max: 100, step: "any", value: permittivity ?? "", className: "value", placeholder: "εr", title: words("view_permittivity") });
    called.onchange = value.onchange = () => {
      if (isLayer && this.active === name && called.value) this.active = called.value;
      this.edit({ action: "change", name, target, new_name: called.value, permittivity: value.value ? Number(value.value) : null });
    };
    const swatch = element("i"), use = element("input", { type: "radio", name: "layer", checked: isLayer && name === this.active, ariaLabel: name });
    swatch.style.background = colour;
    use.style.visibility = isLayer ? "" : "hidden";
    use.onchange = () => (this.active = name);
    return element(
      "div", { className: "row" }, use, swatch, called, value,
      element("span", { className: "measure", title: words(isLayer ? "view_thickness" : "view_depth") }, metres === null ? "" : `${metres.toFixed(3)} m`),
      element("button", { title: words("view_remove"), ariaLabel: words("view_remove"), onclick: () => this.edit({ action: "remove", name, target }) }, "✕"),
    );
  }

  draw(context) {
    const { viewer, stroke, picks: { layers, targets, start, stride } } = this, spacing = spacingOf(viewer);
    const paint = (colour) => {
      for (const [strokeStyle, lineWidth] of [["#000a", 3.6], [colour, 1.8]]) Object.assign(context, { strokeStyle, lineWidth, lineJoin: "round", lineCap: "round" }).stroke();
    };
    layers.forEach(({ times }, index) => {
      context.beginPath();
      times.forEach((time, i) => {
        if (time === null) return;
        const point = [viewer.x((start + i * stride) * spacing), viewer.y(time)];
        if ((times[i - 1] ?? null) === null) context.moveTo(...point);
        context.lineTo(...point);
      });
      paint(colourOf(index));
    });
    targets.forEach(({ name, trace, time }, index) => {
      context.beginPath();
      context.arc(viewer.x(trace * spacing), viewer.y(time), 5, 0, 2 * Math.PI);
      paint(colourOf(layers.length + index));
      label(context, name, viewer.x(trace * spacing) + 8, viewer.y(time) - 6, "#fff");
    });
    if (!stroke) return;
    const [from, to] = [stroke[0], stroke.at(-1)].map(([place]) => viewer.x(place));
    context.fillStyle = "#b3281e40";
    if (this.tool === "erase") return context.fillRect(from, viewer.plot.top, to - from, viewer.plot.height);
    context.beginPath();
    for (const [place, time] of stroke) context.lineTo(viewer.x(place), viewer.y(time));
    paint("#fff");
  }
}
