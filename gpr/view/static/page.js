/* What the page's parts share: its settings, words, notices, and the line and steps on show. */

import { Silence } from "/viewer/requests.js";

export const settings = JSON.parse(document.getElementById("settings").textContent);
export const byId = (id) => document.getElementById(id);
export const words = (key, values = {}) => settings.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);

/** Strings among the children stay text. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function query(line, steps, more = {}) {
  return new URLSearchParams([["line", line], ...steps.map((step) => ["step", step]), ...Object.entries(more)]).toString();
}

/** `steps` are texts, as far as they ran. */
export const shown = { line: 0, steps: [], canPick: false };

const notices = new Map();

/** Replaces the notices of one topic. The kind is "warning", "error" or "done". */
export function tell(topic, texts = [], kind = "warning") {
  notices.set(topic, texts.map((text) => element("p", { className: kind }, text)));
  byId("notices").replaceChildren(...[...notices.values()].flat());
}

export const reasonOf = (error) => (error instanceof Silence ? words("view_silence") : error.message);

/** A function that runs `job`, one run at a time. Calls during a run make one more. */
export function latest(job) {
  let running = null, isStale = false;
  return () => {
    isStale = true;
    return (running ??= (async () => {
      try {
        while (isStale) {
          isStale = false;
          await job();
        }
      } finally {
        running = null;
      }
    })());
  };
}

/** Makes a group of buttons a choice of one, and gives a function that chooses. */
export function choice(group, onChoice) {
  const choose = (value) => {
    for (const button of group.children) button.setAttribute("aria-pressed", button.value === value);
    onChoice(value);
  };
  for (const button of group.children) button.onclick = () => choose(button.value);
  choose(group.children[0].value);
  return choose;
}
