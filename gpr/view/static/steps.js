/* The chain of steps, with controls made from their signatures (gpr/view/controls.py). */

import { byId, element, settings, words } from "./page.js";

const CONTROLS = new Map(Object.entries(settings.controls));
/** A slider runs from a tenth of its value to ten times it. */
const SLIDER = { type: "range", min: -1, max: 1, step: 0.02, value: 0, tabIndex: -1 };
const rounded = (value) => Number(value.toPrecision(3));

export class Chain {
  constructor(onChange) {
    Object.assign(this, { onChange, steps: [], isEdited: false });
    byId("add").append(...[...CONTROLS].map(([name, { help }]) => element("option", { title: help }, name)));
    byId("add").onchange = ({ target }) => {
      for (const step of this.steps) step.isOpen = false;
      this.steps.push({ name: target.value, values: {}, isOn: true, isOpen: true });
      target.value = "";
      this.rearranged();
    };
    byId("default").onclick = () => (this.set(settings.defaultSteps), this.changed());
  }

  /** From the server's {step, arguments}, or from what `saved` gave. */
  set(steps) {
    this.steps = steps.map(({ step, arguments: values, isOn = true }) => ({ name: step, values: { ...values }, isOn }));
    this.draw();
  }

  saved() {
    return this.steps.map(({ name, values, isOn }) => ({ step: name, arguments: values, isOn }));
  }

  get running() {
    return this.steps.filter((step) => step.isOn);
  }

  /** As `--step` takes them. */
  texts() {
    return this.running.map(({ name, values }) => {
      const pairs = Object.entries(values).filter(([, value]) => value !== null && value !== "");
      return pairs.length ? `${name}:${pairs.map((pair) => pair.join("=")).join(",")}` : name;
    });
  }

  changed() {
    this.isEdited = true;
    this.onChange();
  }

  rearranged() {
    this.draw();
    this.changed();
  }

  /** Shows the values that the steps chose, and the error of the first that could not run. */
  showResult(running, chosen, error) {
    for (const step of this.steps) {
      const at = running.indexOf(step), hasFailed = Boolean(error) && at === chosen.length;
      step.item.className = hasFailed ? "failed" : at < 0 || at > chosen.length ? "idle" : "";
      step.problem.textContent = hasFailed ? error : "";
      step.chosen = chosen[at] ?? {};
      for (const show of step.showers) show();
    }
  }

  draw() {
    byId("steps").replaceChildren(...this.steps.map((step, index) => this.card(step, index)));
  }

  card(step, index) {
    const { help, arguments: controls } = CONTROLS.get(step.name), { steps } = this;
    const button = (text, key, onclick, disabled = false) => element("button", { title: words(key), ariaLabel: words(key), onclick, disabled }, text);
    const move = (by) => () => (steps.splice(index + by, 0, ...steps.splice(index, 1)), this.rearranged());
    step.showers = [];
    const rows = controls.map((control) => this.control(step, control));
    const details = element("div", { className: "arguments", hidden: !step.isOpen }, ...rows, element("p", {}, help));
    const name = element("button", { className: "name", ariaExpanded: Boolean(step.isOpen) }, step.name);
    name.onclick = () => (details.hidden = !(name.ariaExpanded = step.isOpen = !step.isOpen));
    const use = element("input", { type: "checkbox", checked: step.isOn, title: words("view_enabled") });
    use.onchange = () => ((step.isOn = use.checked), this.changed());
    step.problem = element("p", { className: "problem" });
    const head = element(
      "div", { className: "row" }, use, name,
      button("↑", "view_up", move(-1), index === 0),
      button("↓", "view_down", move(1), index === steps.length - 1),
      button("✕", "view_remove", () => (steps.splice(index, 1), this.rearranged())),
    );
    return (step.item = element("li", {}, head, step.problem, details));
  }

  control(step, { name, kind, choices, low, high, default: usual }) {
    const value = step.values[name] ?? usual, set = (value) => ((step.values[name] = value), this.changed());
    const row = (...inputs) => element("label", {}, element("span", {}, name), ...inputs);
    if (kind === "flag") return row(element("input", { type: "checkbox", name, checked: value, onchange: ({ target }) => set(target.checked) }));
    if (kind === "choice") {
      const options = choices.map((text) => element("option", { selected: text === value }, text));
      return row(element("select", { name, onchange: ({ target }) => set(target.value) }, ...options));
    }
    const field = element("input", { name, value: value ?? "", inputMode: "decimal", autocomplete: "off" }), slider = element("input", SLIDER);
    // A Chinese keyboard gives full-width digits and its own full stop.
    field.onchange = () => set(field.value.normalize("NFKC").replace(/[,。]/, ".").trim());
    const current = () => Number(step.values[name] || step.chosen?.[name] || usual);
    let middle = null;
    slider.oninput = () => {
      const moved = Math.min(Math.max((middle ??= current()) * 10 ** slider.value, low), high);
      set((field.value = kind === "int" ? Math.round(moved) : rounded(moved)));
    };
    slider.onchange = () => ((middle = null), (slider.value = 0));
    step.showers.push(() => {
      field.placeholder = typeof step.chosen[name] === "number" ? rounded(step.chosen[name]) : words("view_auto");
      slider.style.visibility = current() || middle ? "" : "hidden";
    });
    return row(slider, field);
  }
}
