/* Ties the keys, the buttons and the fields to the desk. */

import { tellPointer } from "/viewer/pointer.js";
import { Desk } from "./workspace.js";
import { offerIssue } from "./issuing.js";
import { button, element, middle, say, settings, toast } from "./page.js";

// The address remembers the place, so that a reload or a bookmark comes back to it.
const [line, ...range] = location.hash.slice(1).split(",").map(parseFloat);
const isKnown = [line, ...range].filter(Number.isFinite).length === 3 && range[0] < range[1];
const desk = (window.desk = new Desk(isKnown ? line : null, isKnown ? range : null));
const { viewer, guide, editor, tools, link } = desk;
const note = element("note"), gain = element("gain"), contrast = element("contrast");

function adjust() {
  Object.assign(viewer, { gain: 10 ** (gain.value / 20), contrast: 2 ** contrast.value });
  gain.title = `${gain.value} dB`;
  contrast.title = `× ${viewer.contrast.toFixed(2)}`;
  localStorage.display = `${gain.value},${contrast.value}`;
  viewer.redraw();
}

const slide = (slider, steps) => () => (slider.stepUp(steps), adjust());

/** Each with its keys. Those that only change the view may repeat, and leave a stroke under way alone. */
const VIEWING = {
  left: [["ArrowLeft"], () => viewer.pan(-viewer.length / 4)],
  right: [["ArrowRight"], () => viewer.pan(viewer.length / 4)],
  start: [["Home"], () => viewer.pan(-Infinity)],
  end: [["End"], () => viewer.pan(Infinity)],
  zoomIn: [["+", "="], () => viewer.zoom(1.6, zoomCentre())],
  zoomOut: [["-", "_"], () => viewer.zoom(1 / 1.6, zoomCentre())],
  usual: [["0"], () => viewer.zoom(viewer.length / viewer.scene.view, zoomCentre())],
  whole: [["w"], () => viewer.show(...viewer.scene.extent)],
  lessGain: [[","], slide(gain, -2)],
  moreGain: [["."], slide(gain, 2)],
  lessContrast: [["["], slide(contrast, -2)],
  moreContrast: [["]"], slide(contrast, 2)],
  plain: [["\\"], () => ((gain.value = contrast.value = 0), adjust())],
  overlay: [["h"], () => ((button("overlay").ariaPressed = viewer.showsOverlay = !viewer.showsOverlay), viewer.redraw())],
  next: [["j", "ArrowDown"], () => guide.step(1)],
  previous: [["k", "ArrowUp"], () => guide.step(-1)],
  select: [["Escape"], () => (tools.isBusy ? tools.cancel() : tools.tool === "select" ? desk.select(null) : tools.choose("select"))],
  enter: [["Enter"], () => tools.enter()],
};
const ACTING = {
  sweep: [[" "], () => editor.sweep()],
  unreviewed: [["u"], () => guide.toUnreviewed()],
  unchecked: [["g"], () => guide.toUnchecked()],
  nextLine: [["PageDown"], () => guide.stepLine(1)],
  previousLine: [["PageUp"], () => guide.stepLine(-1)],
  goTo: [["/"], () => element("goto").select()],
  accept: [["a"], () => editor.judge("accept", "eye")],
  drill: [["d"], () => editor.judge("drill", "drilling")],
  reject: [["r"], () => editor.judge("reject", "rejected")],
  reset: [["Delete", "Backspace"], () => editor.change(desk.finding, { action: "reset" }, {})],
  note: [["n"], startNote],
  draw: [["b"], () => tools.choose("draw")],
  back: [["t"], () => tools.choose("back")],
  mark: [["c"], () => tools.choose("mark")],
  undo: [["z"], () => editor.revert("undo")],
  redo: [["y"], () => editor.revert("redo")],
  help: [["?", "F1"], () => element("help").showModal()],
  close: [[], () => document.querySelector("dialog[open]").close()],
  report: [[], () => saved().then(() => open("/report/report.html", "report"))],
  issue: [[], () => saved().then(() => offerIssue(desk.view))],
  language: [[], () => saved().then(switchLanguage)],
  ...Object.fromEntries([..."123456789"].map((key) => [key, [[key], () => editor.relabel(key - 1)]])),
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function zoomCentre() {
  const place = desk.finding && middle(desk.finding.span);
  return place && place > viewer.from && place < viewer.to ? place : undefined;
}

/** By a reload, which keeps this tab's undo history. */
function switchLanguage() {
  history.replaceState(null, "", `?language=${settings.language === "en" ? "zh" : "en"}${location.hash}`);
  location.reload();
}

// With nothing selected, the words that follow N would be taken for verdicts. Keys rest until the typing stops.
const TYPING_PAUSE_MS = 2000;
let typingUntil = 0;

function startNote() {
  if (desk.finding) return note.focus();
  typingUntil = performance.now() + TYPING_PAUSE_MS;
  toast(say("page_note_nothing"), true);
}

async function saved() {
  while (link.queue.length && !link.isLost) await new Promise((resolve) => setTimeout(resolve, 30));
}

function act(name) {
  if (!desk.view) return;
  if (name in ACTING) tools.finish();
  (VIEWING[name] ?? ACTING[name])[1]();
}

addEventListener("keydown", (event) => {
  const { target, shiftKey } = event, isControl = event.ctrlKey || event.metaKey;
  const isAltGr = event.getModifierState("AltGraph"), key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Not by the target alone: a dialog loses the focus when its button is disabled.
  if (document.querySelector("dialog[open]") || target.matches("textarea, #goto")) return;
  if (!desk.view || (event.altKey && !isAltGr)) return;
  if (target.matches("button") && [" ", "Enter"].includes(key)) return;
  if (target.matches("input") && key in ARROWS) return;
  if (performance.now() < typingUntil && !isControl) typingUntil = ["Enter", "Escape"].includes(key) ? 0 : performance.now() + TYPING_PAUSE_MS;
  else if (key in ARROWS && (isControl || shiftKey)) tools.nudge(isControl ? 0 : 1, ...ARROWS[key]);
  else {
    let [name] = Object.entries({ ...VIEWING, ...ACTING }).find(([, [keys]]) => keys.includes(key)) ?? [];
    if (!name || (isControl && !isAltGr && !["undo", "redo"].includes(name))) return;
    if (name === "undo" && isControl && shiftKey) name = "redo";
    // A key that is held down must not pass a verdict on what nobody has seen.
    if (!event.repeat || name in VIEWING) act(name);
  }
  event.preventDefault();
});

addEventListener("click", ({ target, detail }) => {
  const action = target.closest("[data-action]")?.dataset.action;
  // After a click the keys go on working, and Space does not press that button again.
  if (detail && !target.closest("textarea, #goto, dialog, #card dl")) viewer.canvas.focus();
  if (action) act(action);
});
for (const dialog of document.querySelectorAll("dialog")) dialog.onclose = () => viewer.canvas.focus();

let writing = null;
note.onfocus = () => (writing = { finding: desk.finding, seen: desk.view.step, before: desk.finding.note });
note.onblur = () => {
  const { finding, seen, before } = writing ?? {}, text = note.value.trim();
  // A note is kept waiting even while the server is gone, since typing it again would be tedious.
  if (finding && text !== before) {
    link.send({ action: "note", key: finding.keys[0], text, seen });
    if (desk.finding?.keys.includes(finding.keys[0])) desk.finding.note = text;
  }
  writing = null;
};
note.onkeydown = (event) => {
  if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") (writing = null), (note.value = desk.finding.note);
  viewer.canvas.focus();
};
element("goto").onkeydown = ({ key, target, isComposing }) => {
  if (isComposing || !(key === "Escape" || (key === "Enter" && guide.goTo(target.value)))) return;
  target.value = "";
  viewer.canvas.focus();
};
addEventListener("beforeunload", (event) => {
  note.blur();
  if (tools.isBusy) tools.finish();
  if (link.queue.length) event.preventDefault();
});

tellPointer(viewer, element("cursor"));
viewer.addEventListener("point", ({ detail: point }) => point.isInside && desk.trace.show(point));
let resting;
viewer.addEventListener("view", () => {
  clearTimeout(resting);
  resting = setTimeout(() => {
    history.replaceState(null, "", `#${desk.view.line},${viewer.from.toFixed(2)},${viewer.to.toFixed(2)}`);
    viewer.preload(1); // so that the next page is there before it is asked for
  }, 120);
});

[gain.value, contrast.value] = (localStorage.display ?? "0,0").split(",");
gain.oninput = contrast.oninput = adjust;
gain.ondblclick = contrast.ondblclick = ({ target }) => ((target.value = 0), adjust());
button("overlay").ariaPressed = true;
adjust();
tools.choose("select");
viewer.canvas.focus();
link.refresh();
