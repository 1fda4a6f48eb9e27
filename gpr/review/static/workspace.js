/* The state of the page: the line that is shown, as the server last sent it, and the finding that is selected. */

import { Viewer } from "/viewer/viewer.js";
import { Editor } from "./editor.js";
import { Guide } from "./guide.js";
import { Link } from "./link.js";
import { button, element, make, middle, say, settings, toast } from "./page.js";
import { classOf, showCard, showFindings, showLines, showStatus } from "./panels.js";
import { Source } from "./tiles.js";
import { MODES, Tools } from "./tools.js";
import { TracePanel } from "./trace.js";

export class Desk {
  /** `line` and `range` say where to begin, if that is known. */
  constructor(line, range) {
    Object.assign(this, { line, view: null, finding: null, missing: "" });
    this.arrival = () => (range ? this.viewer.show(...range) : this.guide.toUnchecked(true));
    const source = new Source((problem) => (this.missing = problem));
    this.viewer = new Viewer(element("viewer"), source, settings.words);
    this.viewer.layers.push((context) => this.paintStretches(context));
    this.viewer.addEventListener("pick", ({ detail: { finding } }) => this.select(this.view.findings[finding?.number]));
    this.guide = new Guide(this, this.viewer);
    this.editor = new Editor(this);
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
    if (view.touched) this.guide.reveal(view.touched);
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
      this.viewer.mosaic.cache.clear(); // of the tiles that failed meanwhile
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
    const { viewer, view } = this, bottom = viewer.plot.top + viewer.plot.height;
    for (const [spans, colour, above, height] of [[view.checked, "#36c46e", 7, 7], [view.corrected, "#4ff0f0", 12, 4]]) {
      context.fillStyle = colour;
      for (const [from, to] of spans) context.fillRect(viewer.x(from), bottom - above, viewer.x(to) - viewer.x(from), height);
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

  select(finding) {
    if (this.tools.box) this.tools.finish();
    element("note").blur();
    this.finding = finding ?? null;
    if (finding) this.trace.show({ place: middle(finding.span), time: finding.topTime });
    this.render();
  }

  /** `arrival` runs when it is shown. */
  openLine(index, arrival = null) {
    this.tools.finish();
    element("note").blur();
    Object.assign(this, { line: index, arrival });
    this.link.refresh();
  }
}
