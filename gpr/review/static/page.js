/* The page's settings and words, and making elements. Text from users only ever becomes text nodes. */

export const element = (id) => document.getElementById(id);
export const settings = JSON.parse(element("settings").textContent);

export const say = (key, values = {}) => settings.words[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
export const fixed = (value, digits) => value?.toFixed(digits) ?? "–";
export const middle = ([from, to]) => (from + to) / 2;
export const isOpen = ({ verdict }) => verdict === "unreviewed";
export const button = (action) => document.querySelector(`[data-action="${action}"]`);

export function make(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function swatch(colour) {
  const node = make("i");
  node.style.background = colour;
  return node;
}

/** A class with its colour and its key. */
export const classButton = ({ label, name, colour }, index, properties, text = label) =>
  make("button", { title: name, ...properties }, swatch(colour), `${text} `, index < 9 ? make("kbd", {}, index + 1) : "");

let toastTimer;

export function hideToast() {
  element("toast").classList.remove("shown");
}

export function toast(text, isBad = false) {
  Object.assign(element("toast"), { value: text, className: isBad ? "shown bad" : "shown" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(hideToast, isBad ? 7000 : 2200);
}
