/* Takes the reviewer to the next finding, line or unchecked stretch, or to a chainage. */

import { isOpen, middle, say, toast } from "./page.js";

/** A view longer than this many usual ones shows too little to be called checked by one key. */
export const WIDEST_SWEEP = 3;
export const SWEEP_OVERLAP = 0.08;

export class Guide {
  constructor(desk, viewer) {
    /** While the reviewer goes along the line a view at a time, a verdict does not move the view. */
    Object.assign(this, { desk, viewer, isSweeping: false });
  }

  /** Selects it, and moves the view only if it is not well in sight. */
  visit(finding) {
    this.isSweeping = false;
    if (finding.isPlaced) this.bringIntoView(finding.span);
    this.desk.select(finding);
  }

  bringIntoView(span) {
    const { viewer } = this, shown = viewer.length, edge = 0.04 * shown;
    const length = Math.max(shown > WIDEST_SWEEP * viewer.scene.view ? viewer.scene.view : shown, 1.3 * (span[1] - span[0]));
    if (length !== shown || span[0] < viewer.from + edge || span[1] > viewer.to - edge) viewer.centre(middle(span), length);
  }

  /** Shows what an undo or a redo has changed. */
  reveal({ line, span, isFinding }) {
    if (line !== this.desk.line) return this.desk.openLine(line, () => this.reveal({ line, span, isFinding }));
    const { viewer } = this, distance = (finding) => Math.abs(middle(finding.span) - middle(span));
    const [finding] = this.desk.view.findings.filter((one) => isFinding && one.span[0] < span[1] && one.span[1] > span[0]).sort((a, b) => distance(a) - distance(b));
    if (finding) this.visit(finding);
    else if (middle(span) < viewer.from || middle(span) > viewer.to) viewer.centre(middle(span));
  }

  /** The other lines with data, in turn from this one. */
  otherLines(way = 1) {
    const { lines, line } = this.desk.view, turn = (n) => (line + way * n + lines.length) % lines.length;
    return lines.map((_, n) => turn(n)).slice(1).filter((index) => lines[index].isShown);
  }

  stepLine(way) {
    const [index] = this.otherLines(way);
    if (index !== undefined) this.desk.openLine(index);
  }

  /** The findings after or before the selected one, or else from the view on. */
  findingsOnwards(way) {
    const { view: { findings }, viewer, finding } = this.desk, at = findings.indexOf(finding);
    if (way > 0) return at < 0 ? findings.filter(({ span }) => span[1] > viewer.from) : findings.slice(at + 1);
    return (at < 0 ? findings.filter(({ span }) => span[0] < viewer.to) : findings.slice(0, at)).reverse();
  }

  step(way) {
    const [next] = this.findingsOnwards(way), index = this.otherLines(way).find((i) => this.desk.view.lines[i].findings);
    if (next) this.visit(next);
    else if (index !== undefined && way * (index - this.desk.line) > 0) this.desk.openLine(index, () => this.visit(this.desk.view.findings.at(way > 0 ? 0 : -1)));
    else toast(say("page_no_more"));
  }

  toUnreviewed(candidates = this.findingsOnwards(1)) {
    const next = candidates.find(isOpen) ?? this.desk.view.findings.find(isOpen);
    const index = this.otherLines().find((i) => this.desk.view.lines[i].unreviewed);
    if (next) this.visit(next);
    else if (index !== undefined) this.desk.openLine(index, () => this.toUnreviewed(this.desk.view.findings));
    else toast(say("page_all_reviewed"));
  }

  toUnchecked(isArriving = false) {
    const { viewer, view } = this.desk, [first] = view.unchecked, length = Math.min(viewer.length, WIDEST_SWEEP * viewer.scene.view);
    const index = this.otherLines().find((i) => !view.lines[i].isDone);
    if (first) {
      viewer.show(first[0] - SWEEP_OVERLAP * length, first[0] + (1 - SWEEP_OVERLAP) * length);
      this.isSweeping ||= !isArriving;
      this.desk.select(this.toJudge()[0]);
    } else if (view.findings.some(isOpen)) this.toUnreviewed();
    else if (!isArriving && index !== undefined) this.desk.openLine(index, () => this.toUnchecked(true));
    else if (!isArriving) toast(say("page_all_checked"));
  }

  openInView() {
    const { from, to } = this.viewer;
    return this.desk.view.findings.filter((one) => isOpen(one) && one.isPlaced && one.span[1] > from && one.span[0] < to);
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
    viewer.centre(place, Math.min(viewer.length, viewer.scene.view));
    this.desk.trace.show({ place });
    return true;
  }
}
