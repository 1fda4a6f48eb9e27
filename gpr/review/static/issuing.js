/* The dialog that freezes the report as a revision. */

import { ask } from "/viewer/requests.js";
import { element, make, say, toast } from "./page.js";

function list({ issued, next }) {
  element("issue-title").textContent = element("issue-now").textContent = say("page_issue_now", { number: next });
  const item = ({ number, path, link }) =>
    make("li", {}, make("a", { href: link, target: "_blank" }, say("page_revision", { number })), ` · ${path}`);
  element("revisions").replaceChildren(...issued.map(item));
}

export async function offerIssue({ name, lines }) {
  const unreviewed = lines.reduce((sum, line) => sum + line.unreviewed, 0);
  const unchecked = lines.filter((line) => line.isShown && line.checked < 1).length;
  const consent = element("issue-unreviewed"), [box, words] = consent.children, now = element("issue-now");
  try {
    list(await ask("/api/revisions"));
  } catch (error) {
    return toast(error.message, true);
  }
  element("issue-problem").textContent = "";
  element("issue-unchecked").textContent = unchecked ? say("page_issue_unchecked", { count: unchecked }) : "";
  words.textContent = say("page_issue_unreviewed", { count: unreviewed });
  consent.hidden = !unreviewed;
  box.checked = now.hidden = false;
  (box.onchange = () => (now.disabled = unreviewed > 0 && !box.checked))();
  now.onclick = async () => {
    now.disabled = true;
    try {
      const revisions = await ask("/api/revisions", { name, withUnreviewed: box.checked });
      list(revisions);
      element("issue-title").textContent = say("page_issued", revisions.issued.at(-1));
      now.hidden = consent.hidden = true;
    } catch (error) {
      element("issue-problem").textContent = error.isConflict ? say("page_issue_changed") : error.message;
      now.disabled = false;
    }
  };
  element("issuing").showModal();
}
