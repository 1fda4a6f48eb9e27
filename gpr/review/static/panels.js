/* The panels under the radargram: the lines, their findings, and the one that is selected. */

import { button, element, fixed, isOpen, make, say } from "./page.js";

const percent = (share) => Math.floor(100 * share + 1e-4);

function swatch(colour) {
  const node = make("i");
  node.style.background = colour;
  return node;
}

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
      make("span", {}, name), make("small", { className: unreviewed ? "unreviewed" : "" }, left), make("progress", { value: checked }),
    );
  });
}

export function showFindings(page) {
  const { view, finding } = page, body = element("findings");
  const cellsOf = ({ no, ends, length, label, score, verdict, note }) => [no, ends[0], length, label, score, verdict, note];
  update(body, view.findings, cellsOf, ({ no, ends, length, label, score, verdict, note }, index) => {
    const { name, colour } = classOf(view, label);
    const cells = [[no ?? ""], [ends[0]], [fixed(length, 2)], [swatch(colour), name], [fixed(score, 2)], [say(`verdict_${verdict}`), make("small", {}, note)]];
    return make("tr", { className: verdict, onclick: () => page.guide.visit(page.view.findings[index]) }, ...cells.map((cell) => make("td", {}, ...cell)));
  });
  element("none").hidden = view.findings.length > 0;
  const row = body.children[view.findings.indexOf(finding)], before = body.querySelector(".selected");
  if (row === before) return;
  before?.classList.remove("selected");
  row?.classList.add("selected");
  row?.scrollIntoView({ block: "nearest" });
}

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
    grade: finding.grade ?? "–",
  };
  for (const [name, text] of Object.entries(facts)) element(`fact-${name}`).textContent = text;
  for (const [action, verdict] of [["accept", "eye"], ["drill", "drilling"], ["reject", "rejected"]]) button(action).ariaPressed = finding.verdict === verdict;
  button("reset").disabled = isOpen(finding) && !finding.note;
  update(element("classes"), view.classes, (one) => [one, one.label === finding.label], ({ label, name, colour }, index) =>
    make("button", { title: name, ariaPressed: label === finding.label, onclick: () => page.editor.relabel(index) },
      swatch(colour), `${label} `, index < 9 ? make("kbd", {}, index + 1) : ""));
  if (document.activeElement !== element("note")) element("note").value = finding.note;
  element("unplaced").hidden = finding.isPlaced;
  if (!finding.isPlaced) element("unplaced").firstChild.src = `/pictures/${finding.keys[0]}`;
}

/** Whether all is saved, and what is amiss. */
export function showStatus(page) {
  const { queue, isLost, status, problem } = page.link, { view } = page;
  const state = isLost ? "page_offline" : queue.length ? "page_saving" : status?.isWritten ? "page_written" : "page_saved";
  Object.assign(element("saved"), { value: view || isLost ? say(state) : "", className: isLost ? "lost" : "" });
  const notices = [
    isLost && { text: say(queue.length ? "page_lost_edits" : "page_lost", { count: queue.length }), isBad: true },
    problem && { text: problem, isBad: true },
    status?.problem && { text: say("page_unwritten", status) },
    page.missing && { text: say("page_no_raw", { problem: page.missing }) },
    ...(view?.notices ?? []),
  ];
  update(element("notices"), notices.filter(Boolean), (notice) => notice, ({ text, file, isBad }) =>
    make("p", { className: isBad ? "lost" : "" }, text,
      file ? make("button", { onclick: () => page.editor.edit({ action: "carry_over", text: file }) }, say("page_carry_over")) : ""));
  button("undo").disabled = !view?.canUndo && !queue.length;
  button("redo").disabled = !view?.canRedo;
}
