/* Each edit that the reviewer can make. It is drawn at once, and then saved. */

import { SWEEP_OVERLAP, WIDEST_SWEEP } from "./guide.js";
import { isOpen, say, toast } from "./page.js";

const confirmed = ({ verdict }) => ({ verdict: verdict === "drilling" ? verdict : "eye" });

export class Editor {
  constructor(workspace) {
    this.workspace = workspace;
  }

  /** Gives the request's name. Nothing can be acted on while another line is on its way, and while nothing can be
   * saved, only what `mayWait` since it would be tedious to do again. */
  edit(edit, mayWait = false) {
    const { link, line, view } = this.workspace;
    if (link.fault && !mayWait) return toast(link.fault, true);
    return line === view.line && link.send(edit);
  }

  change(finding, edit, changes) {
    if (!finding || !this.edit({ key: finding.key, ...edit })) return false;
    Object.assign(finding, changes);
    this.workspace.render();
    return true;
  }

  /** A first verdict moves on, also after a change of class or box. One that is revised stays in sight. */
  judge(action, verdict) {
    const { finding, guide, wasOpen } = this.workspace;
    if (!finding) return toast(say("page_select_first"));
    const isFirst = wasOpen || isOpen(finding);
    if (!this.change(finding, { action }, { verdict })) return;
    this.workspace.wasOpen = false;
    toast(`${finding.label} ${finding.ends[0]} · ${say(`verdict_${verdict}`)}`);
    if (isFirst && guide.isSweeping) this.workspace.select(guide.toJudge()[0] ?? finding);
    else if (isFirst) guide.toUnreviewed();
  }

  relabel(label) {
    const { finding } = this.workspace;
    if (finding) this.change(finding, { action: "relabel", text: label }, { label, ...confirmed(finding) });
    else toast(say("page_select_first"));
  }

  resize(finding, box) {
    const { margin } = this.workspace.viewer.runFor(box.span);
    this.change(finding, { action: "resize", ...box }, { ...box, topTime: box.times[0] + margin, ...confirmed(finding) });
  }

  draw(box, label) {
    const { view, viewer } = this.workspace, key = this.edit({ action: "draw", text: label, ...box }, true);
    if (!key) return;
    const ends = box.span.map((place) => viewer.written(place));
    const finding = { key, label, ends, top: null, note: "", verdict: "eye", origin: "drawn", isPlaced: true, ...box };
    view.findings.splice(view.findings.findLastIndex(({ span }) => span[0] < box.span[0]) + 1, 0, finding);
    this.workspace.select(finding);
  }

  correctBack(points) {
    const places = points.map(([place]) => place), from = Math.min(...places), to = Math.max(...places);
    const isOver = ({ isCavity, verdict, span }) => isCavity && verdict !== "rejected" && span[0] < to && span[1] > from;
    if (this.edit({ action: "correct_back", points }, true) && this.workspace.view.findings.some(isOver)) toast(say("page_over_cavity"), true);
  }

  /** Marks the view as checked and turns the page, unless something in it still needs a verdict. */
  sweep() {
    const { viewer, guide } = this.workspace, { from, to, scene } = viewer, [open] = guide.toJudge();
    if (to - from > WIDEST_SWEEP * scene.view) return toast(say("page_zoom_first"), true);
    guide.isSweeping = true;
    if (open) return this.workspace.select(open), toast(say("page_judge_first"));
    if (!viewer.isComplete) return;
    const until = guide.openInView()[0]?.span[0] ?? to;
    const hasData = scene.runs.some(({ spans }) => spans.some((span) => span[0] < until && span[1] > from));
    if (hasData && !this.edit({ action: "check", span: [from, until] })) return;
    if (to >= scene.extent[1] - 1e-6) return toast(say("page_line_end"));
    viewer.pan(until - from - SWEEP_OVERLAP * (to - from));
    this.workspace.select(guide.toJudge()[0]);
  }

  revert(action) {
    const { link, view } = this.workspace;
    if (!link.queue.length && !view[action === "undo" ? "canUndo" : "canRedo"]) return toast(say("page_nothing"));
    if (this.edit({ action })) toast(say(action === "undo" ? "page_undone" : "page_redone"));
  }
}
