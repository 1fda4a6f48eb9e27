/* Each edit that the reviewer can make. It is drawn at once, and then saved. */

import { SWEEP_OVERLAP, WIDEST_SWEEP } from "./guide.js";
import { isOpen, say, toast } from "./page.js";
import { classOf } from "./panels.js";

const confirmed = ({ verdict }) => ({ verdict: verdict === "drilling" ? verdict : "eye" });

export class Editor {
  constructor(desk) {
    Object.assign(this, { desk, lastLabel: null });
  }

  /** Gives the request's name. While another line is on its way, or the server is gone, nothing can be acted on. */
  edit(edit) {
    const { link, line, view } = this.desk;
    if (link.isLost) toast(say("page_lost"), true);
    return !link.isLost && line === view.line && link.send(edit);
  }

  change(finding, edit, changes) {
    if (!finding || !this.edit({ key: finding.keys[0], ...edit })) return false;
    Object.assign(finding, changes);
    this.desk.render();
    return true;
  }

  judge(action, verdict) {
    const { finding, guide } = this.desk, wasOpen = finding && isOpen(finding);
    if (!finding) return toast(say("page_select_first"));
    if (!this.change(finding, { action }, { verdict })) return;
    toast(`${finding.label} ${finding.ends[0]} · ${say(`verdict_${verdict}`)}`);
    if (wasOpen && guide.isSweeping) this.desk.select(guide.toJudge()[0] ?? finding);
    else if (wasOpen) guide.toUnreviewed();
  }

  relabel(index) {
    const { label } = this.desk.view.classes[index] ?? {}, { finding } = this.desk;
    if (!label) return;
    this.lastLabel = label;
    if (finding && this.desk.tools.tool !== "draw") this.change(finding, { action: "relabel", text: label }, { label, ...confirmed(finding) });
    else toast(say("page_next_class", classOf(this.desk.view, label)));
  }

  resize(finding, box) {
    const { margin } = this.desk.viewer.runFor(box.span);
    this.change(finding, { action: "resize", ...box }, { ...box, topTime: box.times[0] + margin, ...confirmed(finding) });
  }

  draw(box) {
    const { view, viewer } = this.desk, { label } = classOf(view, this.lastLabel) ?? view.classes[0];
    const key = this.edit({ action: "draw", text: label, ...box });
    this.desk.tools.choose("select");
    if (!key) return;
    const ends = box.span.map((place) => viewer.written(place));
    const finding = { keys: [key], label, ends, top: null, note: "", verdict: "eye", origin: "drawn", isPlaced: true, ...box };
    view.findings.splice(view.findings.findLastIndex(({ span }) => span[0] < box.span[0]) + 1, 0, finding);
    this.desk.select(finding);
    toast(say("page_drawn_as", { name: classOf(view, label).name, last: Math.min(view.classes.length, 9) }));
  }

  /** Marks the view as checked and turns the page, unless something in it still needs a verdict. */
  sweep() {
    const { viewer, guide } = this.desk, { from, to, scene } = viewer, [open] = guide.toJudge();
    if (to - from > WIDEST_SWEEP * scene.view) return toast(say("page_zoom_first"), true);
    guide.isSweeping = true;
    if (open) return this.desk.select(open), toast(say("page_judge_first"));
    if (!viewer.isComplete) return;
    const until = guide.openInView()[0]?.span[0] ?? to;
    const hasData = scene.runs.some(({ spans }) => spans.some((span) => span[0] < until && span[1] > from));
    if (hasData && !this.edit({ action: "check", span: [from, until] })) return;
    if (to >= scene.extent[1] - 1e-6) return toast(say("page_line_end"));
    viewer.pan(until - from - SWEEP_OVERLAP * (to - from));
    this.desk.select(guide.toJudge()[0]);
  }

  revert(action) {
    const { link, view } = this.desk;
    if (!link.queue.length && !view[action === "undo" ? "canUndo" : "canRedo"]) return toast(say("page_nothing"));
    if (this.edit({ action })) toast(say(action === "undo" ? "page_undone" : "page_redone"));
  }
}
