/* The buttons that write files. */

import { ask, Silence } from "/viewer/requests.js";
import { byId, query, reasonOf, shown, tell, words } from "./page.js";

export function addSaving(viewer, chain) {
  const style = () => ({ palette: byId("palette").value, contrast: viewer.contrast });
  const saves = (path, body = () => ({})) => async () => {
    try {
      const { saved, warnings } = await ask(`${path}?${query(shown.line, chain.texts())}`, body());
      tell("action", [words("view_saved", { path: saved })], "done");
      tell("remarks", warnings);
    } catch (error) {
      tell("action", [reasonOf(error)], "error");
    }
  };
  byId("save-recipe").onclick = saves("/api/recipe");
  byId("save-table").onclick = saves("/api/table");
  byId("save-figure").onclick = saves("/api/figure", () => (
    { ...style(), title: byId("title").value, places: [viewer.from, viewer.to], times: [viewer.top, viewer.bottom] }
  ));

  let batch = null;
  byId("apply").onclick = async ({ target: button }) => {
    if (batch) return batch.abort();
    batch = new AbortController();
    const steps = chain.texts(), body = { ...style(), to: byId("format").value }, lines = [...byId("line").options];
    const remarks = [], count = lines.length;
    let done = 0, path = "";
    button.textContent = words("view_stop");
    for (const { index, text } of lines) {
      if (batch.signal.aborted) break;
      tell("action", [words("view_applying", { number: index + 1, count })], "done");
      try {
        const answer = await ask(`/api/apply?${query(index, steps)}`, body);
        remarks.push(...answer.warnings.map((warning) => `${text}: ${warning}`));
        [done, path] = [done + 1, answer.saved];
      } catch (error) {
        remarks.unshift(`${text}: ${reasonOf(error)}`);
        if (error instanceof Silence) break;
      }
    }
    tell("action", done ? [words("view_applied", { done, count, path })] : [], done === count ? "done" : "error");
    tell("remarks", remarks);
    button.textContent = words("view_apply");
    batch = null;
  };
}
