/* The questions that the page asks: a box's class, a recalibration, and issuing a revision. */

import { ask } from "/viewer/requests.js";
import { classButton, element, make, say, settings, toast } from "./page.js";

/** Calls `answer` with the label, or with nothing if the box is discarded. */
export function askClass(classes, answer) {
  const dialog = element("choosing");
  const end = (label) => {
    dialog.onclose = null;
    dialog.close();
    answer(label);
  };
  element("choices").replaceChildren(...classes.map((one, index) => classButton(one, index, { onclick: () => end(one.label) }, one.name)));
  dialog.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") end();
    else if (/^[1-9]$/.test(event.key) && classes[event.key - 1]) end(classes[event.key - 1].label);
  };
  dialog.onclose = () => end();
  dialog.showModal();
  dialog.focus(); // and not its first class, which a stray Space or Enter would choose
}

/** Resolves to whether the reviewer agrees. */
export function askToRecalibrate(rows) {
  const dialog = element("recalibrating");
  element("recalibrated").replaceChildren(...rows.map((row) => make("tr", {}, ...row.map((cell) => make("td", {}, cell)))));
  element("recalibrate").onclick = () => dialog.close("agreed");
  dialog.returnValue = "";
  dialog.showModal();
  dialog.focus();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "agreed")));
}

function list({ issued, next, cautions }) {
  element("issue-cautions").replaceChildren(...cautions.map((text) => make("li", {}, text)));
  element("issue-title").textContent = element("issue-now").textContent = say("page_issue_now", { number: next });
  const item = ({ number, path, link }) =>
    make("li", {}, make("a", { href: link, target: "_blank" }, say("page_revision", { number })), ` · ${path}`);
  element("revisions").replaceChildren(...issued.map(item));
}

export async function offerIssue({ name, lines }) {
  const unreviewed = lines.reduce((sum, line) => sum + line.unreviewed, 0);
  const path = `/api/revisions?language=${settings.language}`;
  const consent = element("issue-unreviewed"), [box, words] = consent.children, now = element("issue-now");
  let offered;
  try {
    list((offered = await ask(path)));
  } catch (error) {
    return toast(error.message, true);
  }
  element("issue-problem").textContent = "";
  words.textContent = say("page_issue_unreviewed", { count: unreviewed });
  consent.hidden = !unreviewed;
  box.checked = now.hidden = false;
  (box.onchange = () => (now.disabled = unreviewed > 0 && !box.checked))();
  now.onclick = async () => {
    now.disabled = true;
    try {
      const revisions = await ask(path, { name, number: offered.next, withUnreviewed: box.checked });
      list(revisions);
      element("issue-title").textContent = say("page_issued", revisions.issued.at(-1));
      now.hidden = consent.hidden = true;
    } catch (error) {
      element("issue-problem").textContent = error.isConflict ? say("page_issue_changed") : error.message;
      now.disabled = error.isConflict;
    }
  };
  element("issuing").showModal();
}
