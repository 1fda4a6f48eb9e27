/* The note field. Leaving it in any way saves it, and a note that the server refuses is kept until it is settled. */

import { element, say, toast } from "./page.js";

/** An input method sends this for every key that it takes, also the one that ends a composition. */
const INPUT_METHOD_KEY = 229;

export class Notes {
  constructor(workspace) {
    const field = element("note");
    /** `names` has what to call the finding of each note that was sent. */
    Object.assign(this, { workspace, field, writing: null, names: new Map(), store: `notes-${document.documentElement.dataset.project}` });
    this.refused = JSON.parse(sessionStorage[this.store] ?? "[]");
    field.onfocus = () => {
      const { finding, view: { step, line } } = workspace;
      this.writing = { finding, line, seen: step, before: finding.note };
    };
    field.oninput = () => workspace.showStatus();
    field.onblur = () => this.save();
    field.onkeydown = (event) => {
      if (event.isComposing || event.keyCode === INPUT_METHOD_KEY || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      workspace.viewer.canvas.focus();
    };
  }

  /** It stays so while another window is in front. */
  get isWriting() {
    return document.activeElement === this.field;
  }

  get isChanged() {
    return Boolean(this.writing) && this.field.value.trim() !== this.writing.before;
  }

  save() {
    const { workspace, writing, isChanged } = this, text = this.field.value.trim();
    this.writing = null;
    if (!writing) return;
    const { finding, line, seen } = writing;
    if (isChanged) {
      this.names.set(workspace.link.send({ action: "note", key: finding.key, line, seen, text }), `${finding.label} ${finding.ends[0]}`);
      if (workspace.finding?.key === finding.key) workspace.finding.note = text;
    } else if (!workspace.view.findings.includes(workspace.finding)) workspace.link.refresh();
  }

  keep({ request, key, line, text }) {
    if (text) this.remember([...this.refused, { request, key, line, text, finding: this.names.get(request) }]);
  }

  forget(note) {
    this.remember(this.refused.filter((other) => other !== note));
  }

  /** Under the note of its finding, or if that has gone, of the selected one. */
  takeBack(note) {
    const { workspace, field } = this, selected = workspace.finding, from = workspace.line;
    const put = (finding) => {
      if (!finding) return toast(say("page_select_first"), true);
      workspace.guide.visit(finding);
      field.focus();
      field.value = [finding.note, note.text].filter(Boolean).join("\n");
      this.forget(note);
    };
    const own = () => workspace.view.findings.find(({ key }) => key === note.key);
    if (note.line === from || note.isOrphan) return put(own() ?? selected);
    workspace.openLine(note.line, () => ((note.isOrphan = !own()), put(own())));
  }

  remember(refused) {
    sessionStorage[this.store] = JSON.stringify((this.refused = refused));
    this.workspace.showStatus();
  }
}
