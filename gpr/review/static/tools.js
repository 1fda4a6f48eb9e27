/* The tools: which gesture the pointer and the arrow keys begin on the radargram, and which edit it becomes. */

import { steelInSight } from "/viewer/annotations.js";
import { clamp } from "/viewer/scales.js";
import { askClass } from "./dialogs.js";
import { BackGesture, BoxGesture, paintBox, SteelGesture, StretchGesture } from "./gestures.js";
import { button, classButton, element, make, say, toast } from "./page.js";

const MODES = {
  select: [],
  draw: [],
  back: ["correct_back", "hide_back", "restore_back"],
  steel: ["add_steel", "delete_steel", "fill_steel", "restore_steel"],
  mark: ["check", "uncheck"],
};
const GRIP_PX = 7, LEAST_PX = 4, NUDGE_PX = 3, NUDGE_PAUSE_MS = 500;
const CURSORS = { "0,": "ew", "1,": "ew", ",0": "ns", ",1": "ns", "0,0": "nwse", "1,1": "nwse", "0,1": "nesw", "1,0": "nesw" };

export class Tools {
  constructor(workspace, viewer) {
    /** `label` is the class of the next box, and `unlabelled` a box that waits for one. `steel` is the kind to edit. */
    Object.assign(this, { workspace, viewer, tool: "select", mode: null, label: null, steel: "rebar", gesture: null, drag: null, unlabelled: null });
    viewer.claimsDrag = (point, event) => this.begin(point, event);
    viewer.layers.push((context) => this.paint(context));
    viewer.addEventListener("point", ({ detail }) => this.move(detail));
    viewer.canvas.addEventListener("pointerup", () => this.end());
    viewer.canvas.addEventListener("pointercancel", () => this.cancel());
    viewer.canvas.addEventListener("dblclick", () => this.finish());
  }

  get isBusy() {
    return Boolean(this.gesture || this.unlabelled);
  }

  get isDrawing() {
    return this.tool === "draw" || (this.gesture instanceof BoxGesture && !this.gesture.finding);
  }

  /** Choosing a tool again goes on to its next mode. */
  choose(tool, mode = null) {
    const modes = MODES[tool];
    if (tool === "back" && !this.viewer.scene.hasBack) return toast(say("page_no_thickness"), true);
    this.finish();
    this.mode = mode ?? modes[tool === this.tool ? (modes.indexOf(this.mode) + 1) % modes.length : 0];
    Object.assign(this, { tool, label: null });
    this.viewer.canvas.style.cursor = tool === "select" ? "grab" : "crosshair";
    this.show();
  }

  chooseLabel(label) {
    this.label = label;
    this.show();
  }

  /** On another line. */
  arrive() {
    button("back").disabled = !this.viewer.scene.hasBack;
    if (this.tool === "back" && button("back").disabled) this.choose("select");
    else this.show();
  }

  show() {
    const { tool, mode, steel } = this;
    const choice = (name, chosen, onclick) => make("button", { ariaPressed: name === chosen, onclick }, say(`page_${name}`));
    const kinds = tool === "steel" ? ["rebar", "arches"].map((kind) => choice(kind, steel, () => ((this.steel = kind), this.show())))
      : tool === "draw" ? this.workspace.view.classes.map((one, index) => classButton(one, index, { ariaPressed: one.label === this.label, onclick: () => this.chooseLabel(one.label) }))
      : [];
    for (const name of Object.keys(MODES)) button(name).ariaPressed = name === tool;
    element("kinds").replaceChildren(...kinds);
    element("modes").replaceChildren(...MODES[tool].map((name) => choice(name, mode, () => this.choose(tool, name))));
    element("row").hidden = mode !== "fill_steel";
    element("row").firstChild.textContent = say(this.viewer.scene?.hasMetres ? "page_spacing_m" : "page_spacing_traces");
    element("hint").textContent = element("hint").title = say(`page_hint_${mode ?? tool}`);
  }

  /** Which end and which edge of the selected box lie under a point, as indices or "". */
  gripAt({ place, time }) {
    const { viewer, workspace: { finding } } = this;
    if (!finding?.isPlaced || !viewer.showsOverlay) return null;
    const near = (at, edges) => {
      const [low, high] = edges.map((edge) => Math.abs(edge - at));
      if (at < edges[0] - GRIP_PX || at > edges[1] + GRIP_PX) return null;
      return Math.min(low, high) > GRIP_PX ? "" : +(high < low);
    };
    const grip = [near(viewer.x(place), finding.span.map((p) => viewer.x(p))), near(viewer.y(time), finding.times.map((t) => viewer.y(t)))];
    return CURSORS[grip] && !grip.includes(null) ? grip : null;
  }

  /** The place and the time of the nearest bar or arch under a point. */
  pieceAt({ place, time }) {
    const { viewer } = this, { places, times } = viewer.picks[this.steel], [from, to] = steelInSight(viewer, this.steel);
    const distance = ([at, when]) => Math.hypot(viewer.x(at) - viewer.x(place), viewer.y(when) - viewer.y(time));
    const pieces = Array.from({ length: to - from }, (_, i) => [places[from + i], times[from + i] / 100]);
    return pieces.filter((piece) => distance(piece) <= GRIP_PX).sort((a, b) => distance(a) - distance(b))[0];
  }

  newBox(box) {
    return new BoxGesture(this.viewer, box, [1, 1], (drawn) => {
      const draw = (label) => {
        this.unlabelled = null;
        this.choose("select");
        if (label) this.workspace.editor.draw(drawn, label);
      };
      if (this.label) return draw(this.label);
      this.unlabelled = drawn;
      askClass(this.workspace.view.classes, draw);
    });
  }

  resizing(finding, grip) {
    return new BoxGesture(this.viewer, finding, grip, (box) => this.workspace.editor.resize(finding, box), finding);
  }

  /** A click is no stretch, but may name a `piece` of steel. */
  stretching(span, piece = null) {
    const { mode: action, steel } = this;
    return new StretchGesture(this.viewer, span, action === "check" ? "#36a56355" : "#ffd45e55", (dragged) => {
      if (dragged || piece) this.workspace.editor.edit({ action, steel, span: dragged ?? [piece[0], piece[0]] });
    });
  }

  steelGesture(point) {
    const { viewer, mode, steel, workspace: { editor } } = this, here = [point.place, point.time];
    if (!viewer.showsOverlay || !steelInSight(viewer, steel)) return toast(say("page_zoom_steel"), true);
    const piece = this.pieceAt(point);
    if (mode === "add_steel") {
      const action = piece ? "move_steel" : mode;
      return new SteelGesture(viewer, piece ?? here, 0, (ends, hasMoved) => (hasMoved || !piece) && editor.edit({ action, steel, ...ends }));
    }
    if (mode !== "fill_steel") return this.stretching([point.place, point.place], mode === "delete_steel" && piece);
    const spacing = Number(element("spacing").value.normalize("NFKC").replace(/[,。]/, "."));
    if (!(spacing > 0)) return toast(say("page_spacing_first"), true);
    return new SteelGesture(viewer, piece ?? here, spacing, (ends, hasMoved) => hasMoved && editor.edit({ action: mode, steel, spacing, ...ends }));
  }

  gestureAt(point, event) {
    const { tool, mode, viewer, workspace: { finding, editor } } = this, { place, time } = point;
    if (tool === "draw" || (tool === "select" && event.shiftKey)) return this.newBox({ span: [place, place], times: [time, time] });
    if (tool === "select") return this.gripAt(point) && this.resizing(finding, this.gripAt(point));
    if (tool === "steel") return this.steelGesture(point);
    if (mode === "correct_back") return new BackGesture(viewer, (points) => editor.correctBack(points));
    return this.stretching([place, place]);
  }

  begin(point, event) {
    if (!point.isInside) return false;
    if (!this.gesture?.goesOn) {
      this.finish();
      this.gesture = this.gestureAt(point, event);
    }
    if (!this.gesture) return false;
    this.gesture.press?.([point.place, point.time]);
    this.drag = { from: point, hasMoved: false };
    this.viewer.canvas.setPointerCapture(event.pointerId);
    this.viewer.redraw();
    return true;
  }

  move(point) {
    const { viewer, drag } = this;
    const [place, time] = (this.hover = [clamp(point.place, viewer.from, viewer.to), clamp(point.time, viewer.top, viewer.bottom)]);
    if (drag) {
      drag.hasMoved ||= Math.hypot(viewer.x(place) - viewer.x(drag.from.place), viewer.y(time) - viewer.y(drag.from.time)) > LEAST_PX;
      if (drag.hasMoved) this.gesture.move(this.hover);
    } else if (this.tool === "select") {
      const grip = point.isInside && this.gripAt(point);
      viewer.canvas.style.cursor = grip ? `${CURSORS[grip]}-resize` : point.finding || point.isAbove ? "pointer" : "grab";
    }
    if (this.gesture) viewer.redraw();
  }

  end() {
    if (this.drag && (this.drag.hasMoved || !this.gesture.goesOn)) this.finish();
    this.drag = null;
    this.workspace.showStatus();
  }

  /** Moves the selected box's start and top (side 0) or its end and bottom (side 1). A pause saves it. */
  nudge(side, across, down) {
    const { viewer, workspace: { finding } } = this;
    if (!finding?.isPlaced || this.drag || this.gesture?.goesOn) return;
    const { span, times } = (this.gesture ??= this.resizing(finding, null));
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
    if (this.tool === "draw") this.gesture ??= this.newBox({ span: part(from, to, 0.47, 0.53), times: part(top, bottom, 0.2, 0.4) });
    else if (this.tool === "mark" || (this.tool === "back" && this.mode !== "correct_back")) this.gesture ??= this.stretching([from, to]);
    this.finish();
  }

  finish() {
    const { gesture, drag } = this;
    if (!gesture) return;
    this.cancel();
    gesture.save(drag?.hasMoved ?? true);
  }

  /** Before another finding is selected. */
  finishResizing() {
    if (this.gesture?.finding) this.finish();
  }

  cancel() {
    clearTimeout(this.timer);
    Object.assign(this, { gesture: null, drag: null });
    this.viewer.redraw();
    this.workspace.showStatus();
  }

  paint(context) {
    const { viewer, gesture, unlabelled, workspace: { finding } } = this;
    context.save();
    gesture?.paint(context, this.hover);
    if (unlabelled) paintBox(context, viewer, unlabelled);
    else if (!(gesture instanceof BoxGesture) && finding?.isPlaced && viewer.showsOverlay) paintBox(context, viewer, finding, finding);
    context.restore();
  }
}
