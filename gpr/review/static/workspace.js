/* The state of the page: the line that is shown, as the server last sent it, and the finding that is selected. */

import { Viewer } from "/viewer/viewer.js";
import { DisplaySettings } from "./display.js";
import { Editor } from "./editor.js";
import { Guide } from "./guide.js";
import { drawCores, drawStretches } from "./layers.js";
import { Link } from "./link.js";
import { Notes } from "./notes.js";
import { element, isOpen, middle, say, settings, toast } from "./page.js";
import { classOf, showCard, showFindings, showLines, showStatus } from "./panels.js";
import { Source } from "./tiles.js";
import { Tools } from "./tools.js";
import { TracePanel } from "./trace.js";

export class Workspace {
  /** `line` and `range` say where to begin, if that is known. */
  constructor(line, range) {
    /** `wasOpen`: the finding had no verdict when it was selected. `refusal`: of an edit that had been waiting. */
    Object.assign(this, { line, view: null, finding: null, wasOpen: false, refusal: "" });
    this.arrival = () => (range ? this.viewer.show(...range) : this.guide.toUnchecked(true));
    this.source = new Source();
    this.viewer = new Viewer(element("viewer"), this.source, settings.words);
    this.viewer.layers.push(...[drawStretches, drawCores].map((draw) => (context, viewer) => draw(context, viewer, this.view)));
    this.viewer.addEventListener("pick", ({ detail: { finding } }) => this.select(this.view.findings[finding?.number]));
    this.display = new DisplaySettings(this.viewer, this.source);
    this.guide = new Guide(this, this.viewer);
    this.editor = new Editor(this);
    this.notes = new Notes(this);
    this.tools = new Tools(this, this.viewer);
    this.trace = new TracePanel(element("trace"), this.viewer);
    this.link = new Link(this);
  }

  get isBusy() {
    return this.tools.isBusy || element("recalibrating").open;
  }

  /** This line's raw files that cannot be shown. */
  get rawFaults() {
    return this.link.status?.rawFaults.filter(({ line }) => line === this.view?.line) ?? [];
  }

  /** `touched` is the place of what an undo or a redo has changed. */
  show(view, touched) {
    const { viewer, finding: before, arrival } = this, isSameLine = view.line === this.view?.line;
    Object.assign(this, { view, line: view.line, arrival: null });
    if (view.scene) viewer.setScene(view.scene);
    // One that another tab has deleted stays while its note is written, or the next letters would act as keys.
    const same = isSameLine && view.findings.find(({ key }) => key === before?.key);
    this.finding = same || (this.notes.isWriting ? before : null);
    if (!isSameLine) {
      this.tools.arrive();
      showLines(this);
      element("lines").children[view.line].scrollIntoView({ block: "nearest" });
      viewer.preload(); // before a long list of findings is laid out
    }
    this.render();
    if (touched) this.guide.reveal(touched);
    else arrival?.();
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
    const faults = [this.link.fault, ...this.rawFaults.map(({ fingerprint }) => fingerprint)].filter(Boolean);
    if (this.faults?.some((fault) => !faults.includes(fault))) {
      this.source.retry();
      this.viewer.mosaic.cache.forgetFailed();
      this.viewer.redraw();
    }
    this.faults = faults;
    showStatus(this);
  }

  refused(refusal, edit, hasWaited) {
    const text = refusal.isConflict ? say("page_conflict") : say("page_refused", { problem: refusal.message });
    if (edit.action === "note") this.notes.keep(edit);
    if (hasWaited) this.refusal = text; // nobody may be looking by now
    else toast(text, true);
  }

  select(finding) {
    this.tools.finishResizing();
    element("note").blur();
    if (finding?.key !== this.finding?.key) this.wasOpen = Boolean(finding && isOpen(finding));
    this.finding = finding ?? null;
    if (finding) this.trace.show({ place: middle(finding.span), time: finding.topTime });
    this.render();
  }

  /** `arrival` runs when it is shown. */
  openLine(index, arrival = null) {
    this.tools.finish();
    if (this.tools.isBusy) return; // a box waits for its class
    element("note").blur();
    Object.assign(this, { line: index, arrival });
    this.link.refresh();
  }
}
