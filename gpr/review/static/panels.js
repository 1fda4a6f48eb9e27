/* The panels under the radargram: the lines, their findings, and the one that is selected. */

import { button, classButton, element, fixed, isOpen, make, say, swatch } from "./page.js";

const percent = (share) => Math.floor(100 * share + 1e-4);

export const classOf = (view, label) => view.classes.find((one) => one.label === label);

/** Makes only the children whose facts have changed, since a long line has thousands. */
function update(parent, items, factsOf, nodeOf) {
  items.forEach((item, index) => {
    const facts = JSON.stringify(factsOf(item, index)), old = parent.children[index];
    if (old?.facts === facts) return;
    const node = Object.assign(nodeOf(item, index), { facts });
    old ? old.replaceWith(node) : parent.append(node);
  });
  while (parent.children.length > items.length) parent.lastChild.remove();
}

export function showLines(page) {
  const { view } = page;
  update(element("lines"), view.lines, (line, index) => [line, index === view.line], (line, index) => {
    const { name, isShown, unreviewed, checked } = line;
    const left = !isShown ? say("page_no_data") : unreviewed ? say("page_left", { count: unreviewed }) : say("page_checked", { share: percent(checked) });
    return make(
      "button",
      { ariaPressed: index === view.line, disabled: !isShown, title: `${name}: ${say("page_checked", { share: percent(checked) })}`, onclick: () => page.openLine(index) },
      make("span", {}, make("bdi", {}, name)), make("small", { className: unreviewed ? "unreviewed" : "" }, left), make("progress", { value: checked }),
    );
  });
}

export function showFindings(page) {
  const { view, finding } = page, body = element("findings");
  const cellsOf = ({ no, ends, length, label, score, verdict, note }) => [no, ends[0], length, label, score, verdict, note];
  update(body, view.findings, cellsOf, ({ no, ends, length, label, score, verdict, note }, index) => {
    const { name, colour } = classOf(view, label);
    const cells = [[no ?? ""], [ends[0]], [fixed(length, 2)], [swatch(colour), name], [fixed(score, 2)], [say(`page_verdict_${verdict}`)], [note]];
    return make("tr", { className: verdict, onclick: () => page.guide.visit(page.view.findings[index]) }, ...cells.map((cell) => make("td", {}, ...cell)));
  });
  element("none").hidden = view.findings.length > 0;
  const row = body.children[view.findings.indexOf(finding)], before = body.querySelector(".selected");
  if (row === before) return;
  before?.classList.remove("selected");
  row?.classList.add("selected");
  row?.scrollIntoView({ block: "nearest" });
}

/** A box that was just drawn has no range until the server has measured it. */
const range = (ends) => (ends?.every(Number.isFinite) ? ends.map((end) => fixed(end, 2)).join("–") : "");

export function showCard(page) {
  const { view, finding } = page;
  element("selected").hidden = !finding;
  element("unselected").hidden = Boolean(finding);
  if (!finding) return;
  const facts = {
    name: classOf(view, finding.label).name + (finding.origin === "model" ? "" : ` · ${say(`page_${finding.origin}`)}`),
    ends: finding.ends.join(" – "),
    length: fixed(finding.length, 2),
    top: fixed(finding.top, 2),
    "top-range": range(finding.topRange),
    height: fixed(finding.height, 2),
    "height-range": range(finding.heightRange),
    grade: finding.grade ?? "–",
  };
  for (const [name, text] of Object.entries(facts)) element(`fact-${name}`).textContent = text;
  for (const [action, verdict] of [["accept", "eye"], ["drill", "drilling"], ["reject", "rejected"]]) button(action).ariaPressed = finding.verdict === verdict;
  button("reset").disabled = isOpen(finding) && !finding.note;
  element("joined").textContent = finding.joined ? say("page_joined", { no: finding.no, ends: finding.joined.join(" – ") }) : "";
  update(element("classes"), view.classes, (one) => [one, one.label === finding.label], (one, index) => {
    const node = classButton(one, index, { ariaPressed: one.label === finding.label });
    Object.assign(node.dataset, { action: "relabel", index });
    return node;
  });
  if (!page.notes.isWriting) element("note").value = finding.note;
  element("unplaced").hidden = finding.isPlaced;
  if (!finding.isPlaced) element("unplaced").firstChild.src = `/thumbnails/${finding.key}`;
}

/** Whether all is saved, and what is amiss. A notice's `buttons` are [phrase, function]. */
export function showStatus(page) {
  const { queue, fault, status } = page.link, { view, notes } = page;
  const isPending = (fault && queue.length) || page.isBusy || notes.isChanged || notes.refused.length;
  const state = isPending ? "page_unsaved" : fault ? "page_offline" : queue.length ? "page_saving" : status?.isWritten ? "page_written" : "page_saved";
  Object.assign(element("saved"), { value: view || fault ? say(state) : "", className: fault ? "lost" : isPending ? "pending" : "" });
  const raw = ["missing", "changed"].map((kind) => {
    const paths = page.rawFaults.filter((one) => one.fault === kind).map(({ path }) => path);
    return paths.length && { text: say(`page_raw_${kind}`, { paths: paths.join(", ") }) };
  });
  const onFile = (action, text) => [`page_${action}`, () => page.editor.edit({ action, text })];
  const notices = [
    fault && { text: `${fault} ${queue.length ? say("page_waiting", { count: queue.length }) : ""}`, isBad: true },
    page.refusal && { text: page.refusal, isBad: true, buttons: [["page_dismiss", () => ((page.refusal = ""), showStatus(page))]] },
    ...notes.refused.map((note) => ({
      id: note.request, text: say("page_note_refused", { finding: note.finding, note: note.text }), isBad: true,
      buttons: [["page_take_note", () => notes.takeBack(note)], ["page_discard", () => notes.forget(note)]],
    })),
    !fault && status?.problem && { text: say("page_unwritten", status) },
    ...raw,
    ...(view?.notices ?? []).map(({ text, unused, canCarry }) =>
      ({ text, buttons: unused && [...(canCarry ? [onFile("carry_over", unused)] : []), onFile("discard_unused", unused)] })),
  ];
  update(element("notices"), notices.filter(Boolean), (notice) => notice, ({ text, buttons, isBad }) =>
    make("p", { className: isBad ? "lost" : "" }, text, ...(buttons || []).map(([phrase, onclick]) => make("button", { onclick }, say(phrase)))));
  button("undo").disabled = !view?.canUndo && !queue.length;
  button("redo").disabled = !view?.canRedo;
}
