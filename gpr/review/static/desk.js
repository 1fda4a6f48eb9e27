/* The state of the page, and each thing that the reviewer can do. An edit is drawn at once, and then saved. */

import { Link } from "./link.js";
import { button, element, make, say, settings, toast } from "./page.js";
import { classOf, showCard, showFindings, showLines, showStatus } from "./panels.js";
import { Source } from "./tiles.js";
import { MODES, Tools } from "./tools.js";
import { TracePanel } from "./trace.js";

/** A view longer than this many usual ones shows too little to be called checked by one key. */
const WIDEST_SWEEP = 3;
const SWEEP_OVERLAP = 0.08;
const isOpen = ({ verdict }) => verdict === "unreviewed";
const middle = ([from, to]) => (from + to) / 2;

export class Desk {
  /** `line` and `range` say where to begin, if that is known. */
  constructor(line, range) {
    Object.assign(this, { line, view: null, finding: null, isSweeping: false, missing: "" });
    this.arrival = () => (range ? this.viewer.show(...range) : this.toUnchecked(true));
    const source = new Source((problem) => (this.missing = problem));
    this.viewer = new GprViewer.Viewer(element("viewer"), new GprViewer.TileCache(source), settings.words);
    this.viewer.layers.push((context) => this.paintStretches(context));
    this.viewer.addEventListener("pick", ({ detail: { finding } }) => this.select(this.view.findings[finding?.number]));
    this.tools = new Tools(this, this.viewer);
    this.trace = new TracePanel(element("trace"), this.viewer);
    this.link = new Link(this);
  }

  get isBusy() {
    return this.tools.isBusy;
  }

  show(view) {
    const { viewer, finding: before, arrival } = this, isSameLine = view.line === this.view?.line;
    Object.assign(this, { view, line: view.line, arrival: null });
    if (view.scene) viewer.setScene(view.scene);
    const same = isSameLine && before ? view.findings.filter(({ keys }) => keys.includes(before.keys[0])) : [];
    [this.finding] = same.sort((a, b) => Math.abs(a.span[0] - before.span[0]) - Math.abs(b.span[0] - before.span[0]));
    this.render();
    if (view.touched) this.reveal(view.touched);
    else arrival?.();
    element("lines").children[view.line].scrollIntoView({ block: "nearest" });
  }

  render() {
    const { view, viewer } = this;
    viewer.scene.checked = view.checked;
    viewer.scene.findings = view.findings.flatMap(({ no, label, span, times, verdict, isPlaced }, number) => {
      const sign = { unreviewed: "?", eye: "✓", drilling: "✓✓", rejected: "✕" }[verdict];
      const colour = verdict === "rejected" ? "#b4bcc6" : classOf(view, label).colour;
      const dashes = { unreviewed: [7, 4], rejected: [2, 4] }[verdict];
      return isPlaced ? [{ number, span, times, colour, dashes, tag: `${no ?? ""} ${label} ${sign}`.trim() }] : [];
    });
    viewer.selected = view.findings.indexOf(this.finding);
    viewer.redraw();
    showLines(this);
    showFindings(this);
    showCard(this);
  }

  showStatus() {
    if (this.wasLost && !this.link.isLost) {
      this.viewer.cache.clear(); // of the tiles that failed meanwhile
      this.viewer.redraw();
    }
    this.wasLost = this.link.isLost;
    showStatus(this);
  }

  showTool() {
    const { tool, mode } = this.tools;
    for (const name of Object.keys(MODES)) button(name).ariaPressed = name === tool;
    const choice = (name) => make("button", { ariaPressed: name === mode, onclick: () => this.tools.choose(tool, name) }, say(`page_${name}`));
    element("modes").replaceChildren(...MODES[tool].map(choice));
    element("hint").textContent = element("hint").title = say(`page_hint_${mode ?? tool}`);
  }

  paintStretches(context) {
    const { viewer, view } = this, { top, height } = viewer.plot;
    for (const [spans, colour, y] of [[view.checked, "#36c46e", top + height - 7], [view.corrected, "#4ff0f0", top + height - 12]]) {
      context.fillStyle = colour;
      for (const [from, to] of spans) context.fillRect(viewer.x(from), y, viewer.x(to) - viewer.x(from), spans === view.checked ? 7 : 4);
    }
  }

  refused(refusal, edit) {
    toast(refusal.isConflict ? say("page_conflict") : say("page_refused", { problem: refusal.message }), true);
    if (edit.action !== "note") return;
    // Nothing that was typed is lost: it comes back under the other tab's note, to be saved or not.
    this.arrival = () => {
      const finding = this.view.findings.find(({ keys }) => keys.includes(edit.key)) ?? this.finding;
      if (!finding) return toast(edit.text, true);
      this.select(finding);
      element("note").focus();
      element("note").value = [finding.note, edit.text].filter(Boolean).join("\n");
    };
  }

  // Moving about

  select(finding) {
    if (this.tools.box) this.tools.finish();
    element("note").blur();
    this.finding = finding ?? null;
    if (finding) this.trace.show({ place: middle(finding.span), time: finding.topTime });
    this.render();
  }

  /** Selects it, and moves the view only if it is not well in sight. */
  visit(finding) {
    this.isSweeping = false;
    if (finding.isPlaced) this.bringIntoView(finding.span);
    this.select(finding);
  }

  bringIntoView(span) {
    const { viewer } = this, shown = viewer.to - viewer.from, edge = 0.04 * shown;
    const length = Math.max(shown > WIDEST_SWEEP * viewer.scene.view ? viewer.scene.view : shown, 1.3 * (span[1] - span[0]));
    if (length !== shown || span[0] < viewer.from + edge || span[1] > viewer.to - edge) viewer.show(middle(span) - length / 2, middle(span) + length / 2);
  }

  /** Shows what an undo or a redo has changed. */
  reveal({ line, span, isFinding }) {
    if (line !== this.line) return this.openLine(line, () => this.reveal({ line, span, isFinding }));
    const { viewer } = this, distance = (finding) => Math.abs(middle(finding.span) - middle(span));
    const [finding] = this.view.findings.filter((one) => isFinding && one.span[0] < span[1] && one.span[1] > span[0]).sort((a, b) => distance(a) - distance(b));
    if (finding) this.visit(finding);
    else if (middle(span) < viewer.from || middle(span) > viewer.to) viewer.pan(middle(span) - middle([viewer.from, viewer.to]));
  }

  openLine(index, arrival = null) {
    this.tools.finish();
    element("note").blur();
    Object.assign(this, { line: index, arrival });
    this.link.refresh();
  }

  /** The other lines with data, in turn from this one. */
  otherLines(way = 1) {
    const { lines, line } = this.view, turn = (n) => (line + way * n + lines.length) % lines.length;
    return lines.map((_, n) => turn(n)).slice(1).filter((index) => lines[index].isShown);
  }

  stepLine(way) {
    const [index] = this.otherLines(way);
    if (index !== undefined) this.openLine(index);
  }

  /** The findings after or before the selected one, or else from the view on. */
  findingsOnwards(way) {
    const { view: { findings }, viewer } = this, at = findings.indexOf(this.finding);
    if (way > 0) return at < 0 ? findings.filter(({ span }) => span[1] > viewer.from) : findings.slice(at + 1);
    return (at < 0 ? findings.filter(({ span }) => span[0] < viewer.to) : findings.slice(0, at)).reverse();
  }

  step(way) {
    const [next] = this.findingsOnwards(way), index = this.otherLines(way).find((i) => this.view.lines[i].findings);
    if (next) this.visit(next);
    else if (index !== undefined && way * (index - this.line) > 0) this.openLine(index, () => this.visit(this.view.findings.at(way > 0 ? 0 : -1)));
    else toast(say("page_no_more"));
  }

  toUnreviewed(candidates = this.findingsOnwards(1)) {
    const next = candidates.find(isOpen) ?? this.view.findings.find(isOpen);
    const index = this.otherLines().find((i) => this.view.lines[i].unreviewed);
    if (next) this.visit(next);
    else if (index !== undefined) this.openLine(index, () => this.toUnreviewed(this.view.findings));
    else toast(say("page_all_reviewed"));
  }

  toUnchecked(isArriving = false) {
    const { viewer, view } = this, [first] = view.unchecked, length = Math.min(viewer.to - viewer.from, WIDEST_SWEEP * viewer.scene.view);
    const index = this.otherLines().find((i) => !view.lines[i].isDone);
    if (first) {
      viewer.show(first[0] - SWEEP_OVERLAP * length, first[0] + (1 - SWEEP_OVERLAP) * length);
      this.isSweeping = !isArriving || this.isSweeping;
      this.select(this.toJudge()[0]);
    } else if (view.findings.some(isOpen)) this.toUnreviewed();
    else if (!isArriving && index !== undefined) this.openLine(index, () => this.toUnchecked(true));
    else if (!isArriving) toast(say("page_all_checked"));
  }

  openInView() {
    const { from, to } = this.viewer;
    return this.view.findings.filter((one) => isOpen(one) && one.isPlaced && one.span[1] > from && one.span[0] < to);
  }

  /** One that runs out of the view waits for the next, which shows more of it. */
  toJudge() {
    const { from, to } = this.viewer;
    return this.openInView().filter(({ span }) => span[1] <= to + 1e-6 || span[0] < from + (to - from) / 4);
  }

  /** By chainage as it is written, or by a number on the axis. */
  goTo(text) {
    const { viewer } = this, { stretches, extent } = viewer.scene;
    const [, prefix = "", km = 0, rest] = text.normalize("NFKC").match(/^\s*(?:(\S*?[^\d\s])?\s*(\d+)\s*\+\s*)?(\d+(?:[.,]\d*)?)\s*m?\s*$/) ?? [];
    const value = 1000 * km + parseFloat(rest?.replace(",", "."));
    const isNamed = (stretch) => stretch.prefix.toUpperCase() === prefix.toUpperCase();
    const places = stretches?.toSorted((a, b) => isNamed(b) - isNamed(a)).flatMap(({ from_m, to_m, shift_m }) =>
      from_m <= value - shift_m && value - shift_m <= to_m ? [value - shift_m] : []);
    const place = (places ?? [value]).find((at) => extent[0] <= at && at <= extent[1]);
    if (place === undefined) return toast(say("page_nowhere", { text }), true);
    const half = Math.min(viewer.to - viewer.from, viewer.scene.view) / 2;
    viewer.show(place - half, place + half);
    this.trace.show({ place });
    return true;
  }

  // Edits

  /** While another line is on its way, or the server is gone, what is on the screen cannot be acted on. */
  get canEdit() {
    if (this.link.isLost) toast(say("page_lost"), true);
    return !this.link.isLost && this.line === this.view.line;
  }

  edit(edit) {
    return this.canEdit && this.link.send(edit);
  }

  change(finding, edit, changes) {
    if (!finding || !this.edit({ key: finding.keys[0], start: finding.span[0], ...edit })) return false;
    Object.assign(finding, changes);
    this.render();
    return true;
  }

  judge(action, verdict) {
    const { finding } = this, wasOpen = finding && isOpen(finding);
    if (!finding) return toast(say("page_select_first"));
    if (!this.change(finding, { action }, { verdict })) return;
    toast(`${finding.label} ${finding.ends[0]} · ${say(`verdict_${verdict}`)}`);
    if (wasOpen && this.isSweeping) this.select(this.toJudge()[0] ?? finding);
    else if (wasOpen) this.toUnreviewed();
  }

  confirmed({ verdict }) {
    return { verdict: verdict === "drilling" ? verdict : "eye" };
  }

  relabel(index) {
    const { label } = this.view.classes[index] ?? {}, { finding } = this;
    if (!label) return;
    this.lastLabel = label;
    if (finding && this.tools.tool !== "draw") this.change(finding, { action: "relabel", text: label }, { label, ...this.confirmed(finding) });
    else toast(say("page_next_class", classOf(this.view, label)));
  }

  resize(finding, box) {
    const { margin } = this.viewer.runAt(middle(box.span)) ?? this.viewer.scene.runs[0];
    this.change(finding, { action: "resize", ...box }, { ...box, topTime: box.times[0] + margin, ...this.confirmed(finding) });
  }

  draw(box) {
    const { view, viewer } = this, { label } = classOf(view, this.lastLabel) ?? view.classes[0];
    const key = this.edit({ action: "draw", text: label, ...box });
    this.tools.choose("select");
    if (!key) return;
    const ends = box.span.map((place) => viewer.written(place));
    const finding = { keys: [key], label, ends, top: null, note: "", verdict: "eye", origin: "drawn", isPlaced: true, ...box };
    view.findings.splice(view.findings.findLastIndex(({ span }) => span[0] < box.span[0]) + 1, 0, finding);
    this.select(finding);
    toast(say("page_drawn_as", { name: classOf(view, label).name, last: Math.min(view.classes.length, 9) }));
  }

  /** Marks the view as checked and turns the page, unless something in it still needs a verdict. */
  sweep() {
    const { viewer } = this, { from, to, scene } = viewer, [open] = this.toJudge();
    if (to - from > WIDEST_SWEEP * scene.view) return toast(say("page_zoom_first"), true);
    this.isSweeping = true;
    if (open) return this.select(open), toast(say("page_judge_first"));
    if (!viewer.isComplete) return;
    const until = this.openInView()[0]?.span[0] ?? to;
    const hasData = scene.runs.some(({ spans }) => spans.some((span) => span[0] < until && span[1] > from));
    if (hasData && !this.edit({ action: "check", span: [from, until] })) return;
    if (to >= scene.extent[1] - 1e-6) return toast(say("page_line_end"));
    viewer.pan(until - from - SWEEP_OVERLAP * (to - from));
    this.select(this.toJudge()[0]);
  }

  revert(action) {
    if (!this.link.queue.length && !this.view[action === "undo" ? "canUndo" : "canRedo"]) return toast(say("page_nothing"));
    if (this.edit({ action })) toast(say(`page_${action}ne`));
  }
}
