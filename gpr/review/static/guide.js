/* Takes the reviewer to the next finding, line or unchecked stretch, or to a chainage. */

import { isOpen, middle, say, toast } from "./page.js";

/** A view longer than this many usual ones shows too little to be called checked by one key. */
export const WIDEST_SWEEP = 3;
export const SWEEP_OVERLAP = 0.08;

export class Guide {
  constructor(workspace, viewer) {
    /** While the reviewer goes along the line a view at a time, a verdict does not move the view. */
    Object.assign(this, { workspace, viewer, isSweeping: false });
  }

  /** Selects it, and moves the view only if it is not well in sight. */
  visit(finding) {
    this.isSweeping = false;
    if (finding.isPlaced) this.bringIntoView(finding.span);
    this.workspace.select(finding);
  }

  bringIntoView(span) {
    const { viewer } = this, shown = viewer.length, edge = 0.04 * shown;
    const length = Math.max(shown > WIDEST_SWEEP * viewer.scene.view ? viewer.scene.view : shown, 1.3 * (span[1] - span[0]));
    if (length !== shown || span[0] < viewer.from + edge || span[1] > viewer.to - edge) viewer.centre(middle(span), length);
  }

  /** Shows what an undo or a redo has changed. */
  reveal({ line, span, isFinding }) {
    if (line !== this.workspace.line) return this.workspace.openLine(line, () => this.reveal({ line, span, isFinding }));
    const { viewer } = this, distance = (finding) => Math.abs(middle(finding.span) - middle(span));
    const [finding] = this.workspace.view.findings.filter((one) => isFinding && one.span[0] < span[1] && one.span[1] > span[0]).sort((a, b) => distance(a) - distance(b));
    if (finding) this.visit(finding);
    else if (middle(span) < viewer.from || middle(span) > viewer.to) viewer.centre(middle(span));
  }

  /** The other lines with data, in turn from this one. */
  otherLines(way = 1) {
    const { lines, line } = this.workspace.view, turn = (n) => (line + way * n + lines.length) % lines.length;
    return lines.map((_, n) => turn(n)).slice(1).filter((index) => lines[index].isShown);
  }

  stepLine(way) {
    const [index] = this.otherLines(way);
    if (index !== undefined) this.workspace.openLine(index);
  }

  /** The findings after or before the selected one, or else from the view on. */
  findingsOnwards(way) {
    const { view: { findings }, viewer, finding } = this.workspace, at = findings.indexOf(finding);
    if (way > 0) return at < 0 ? findings.filter(({ span }) => span[1] > viewer.from) : findings.slice(at + 1);
    return (at < 0 ? findings.filter(({ span }) => span[0] < viewer.to) : findings.slice(0, at)).reverse();
  }

  step(way) {
    const [next] = this.findingsOnwards(way), index = this.otherLines(way).find((i) => this.workspace.view.lines[i].hasFindings);
    if (next) this.visit(next);
    else if (index !== undefined && way * (index - this.workspace.line) > 0) this.workspace.openLine(index, () => this.visit(this.workspace.view.findings.at(way > 0 ? 0 : -1)));
    else toast(say("page_no_more"));
  }

  toUnreviewed(candidates = this.findingsOnwards(1)) {
    const next = candidates.find(isOpen) ?? this.workspace.view.findings.find(isOpen);
    const index = this.otherLines().find((i) => this.workspace.view.lines[i].unreviewed);
    if (next) this.visit(next);
    else if (index !== undefined) this.workspace.openLine(index, () => this.toUnreviewed(this.workspace.view.findings));
    else toast(say("page_all_reviewed"));
  }

  toUnchecked(isArriving = false) {
    const { viewer, view } = this.workspace, [first] = view.unchecked, length = Math.min(viewer.length, WIDEST_SWEEP * viewer.scene.view);
    const index = this.otherLines().find((i) => !view.lines[i].isDone);
    if (first) {
      viewer.show(first[0] - SWEEP_OVERLAP * length, first[0] + (1 - SWEEP_OVERLAP) * length);
      this.isSweeping ||= !isArriving;
      this.workspace.select(this.toJudge()[0]);
    } else if (view.findings.some(isOpen)) this.toUnreviewed();
    else if (!isArriving && index !== undefined) this.workspace.openLine(index, () => this.toUnchecked(true));
    else if (!isArriving) toast(say("page_all_checked"));
  }

  openInView() {
    const { from, to } = this.viewer;
    return this.workspace.view.findings.filter((one) => isOpen(one) && one.isPlaced && one.span[1] > from && one.span[0] < to);
  }

  /** One that runs out of the view waits for the next, which shows more of it. */
  toJudge() {
    const { from, to } = this.viewer;
    return this.openInView().filter(({ span }) => span[1] <= to + 1e-6 || span[0] < from + (to - from) / 4);
  }

  /** By chainage as it is written, by its metres alone, or by a number on the axis. */
  goTo(text) {
    const { viewer } = this, { stretches, extent } = viewer.scene, here = middle([viewer.from, viewer.to]);
    const [, prefix = "", km, rest] = text.normalize("NFKC").match(/^\s*(?:(?:(\S*?[^\d\s])?\s*(\d+)\s*)?\+\s*)?(\d+(?:[.,]\d*)?)\s*m?\s*$/) ?? [];
    const metres = parseFloat(rest?.replace(",", ".")), isNamed = (stretch) => stretch.prefix.toUpperCase() === prefix.toUpperCase();
    // Metres alone mean the nearest kilometre that has them.
    const kilometres = ({ shift_m }) => (km || metres >= 1000 ? [km ?? 0] : [-1, 0, 1].map((step) => Math.floor((here + shift_m) / 1000) + step));
    const places = stretches?.flatMap((stretch) => kilometres(stretch)
      .map((whole) => ({ at: 1000 * whole + metres - stretch.shift_m, isNamed: isNamed(stretch) }))
      .filter(({ at }) => stretch.from_m <= at && at <= stretch.to_m)) ?? [{ at: 1000 * (km ?? 0) + metres }];
    const [{ at: place } = {}] = places
      .filter(({ at }) => extent[0] <= at && at <= extent[1])
      .sort((a, b) => b.isNamed - a.isNamed || Math.abs(a.at - here) - Math.abs(b.at - here));
    if (place === undefined) return toast(say("page_nowhere", { text }), true);
    viewer.centre(place, Math.min(viewer.length, viewer.scene.view));
    this.workspace.trace.show({ place });
    return true;
  }
}
