/* Ties the keys, the buttons and the fields to the workspace. */

import { tellPointer } from "/viewer/pointer.js";
import { Workspace } from "./workspace.js";
import { offerIssue } from "./dialogs.js";
import { button, element, hideToast, middle, say, settings, toast } from "./page.js";

// The address remembers the place, so that a reload or a bookmark comes back to it.
const [line, ...range] = location.hash.slice(1).split(",").map(parseFloat);
const isKnown = [line, ...range].filter(Number.isFinite).length === 3 && range[0] < range[1];
const workspace = (window.workspace = new Workspace(isKnown ? line : null, isKnown ? range : null));
const { viewer, guide, editor, tools, link, notes, display } = workspace;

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
  lessGain: [[","], () => display.slide("gain", -2)],
  moreGain: [["."], () => display.slide("gain", 2)],
  lessContrast: [["["], () => display.slide("contrast", -2)],
  moreContrast: [["]"], () => display.slide("contrast", 2)],
  plain: [["\\"], () => display.plain()],
  display: [["m"], () => display.next()],
  overlay: [["h"], () => ((button("overlay").ariaPressed = viewer.showsOverlay = !viewer.showsOverlay), viewer.redraw())],
  next: [["j", "ArrowDown"], () => guide.step(1)],
  previous: [["k", "ArrowUp"], () => guide.step(-1)],
  escape: [["Escape"], () => (tools.isBusy ? tools.cancel() : tools.tool === "select" ? workspace.select(null) : tools.choose("select"))],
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
  reset: [["Delete", "Backspace"], () => editor.change(workspace.finding, { action: "reset" }, {})],
  note: [["n"], startNote],
  select: [["v"], () => tools.choose("select")],
  steel: [["s"], () => tools.choose("steel")],
  draw: [["b"], () => tools.choose("draw")],
  back: [["t"], () => tools.choose("back")],
  mark: [["c"], () => tools.choose("mark")],
  undo: [["z"], () => editor.revert("undo")],
  redo: [["y"], () => editor.revert("redo")],
  help: [["?", "F1"], () => element("help").showModal()],
  report: [[], () => whenSaved(() => open("/report/report.html", "report"))],
  issue: [[], () => whenSaved(() => offerIssue(workspace.view))],
  language: [[], () => whenSaved(switchLanguage)],
};
/** What a second click of a double click would do to something that nobody has seen yet. */
const ONCE = ["sweep", "accept", "drill", "reject", "reset", "relabel", "issue", "report", "back", "steel", "mark"];
const FIELDS = "textarea, select, #goto, #spacing";
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function zoomCentre() {
  const place = workspace.finding && middle(workspace.finding.span);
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
  if (workspace.finding) return element("note").focus();
  typingUntil = performance.now() + TYPING_PAUSE_MS;
  toast(say("page_note_nothing"), true);
}

async function whenSaved(go) {
  await link.work(true);
  while ((link.isStale || link.isWorking) && !link.fault) await new Promise((resolve) => setTimeout(resolve, 30));
  if (link.fault) toast(link.fault, true);
  else if (!document.querySelector("dialog[open]")) go();
}

/** It is for the box that is being drawn, if there is one, and otherwise for the selected finding. */
function chooseClass(index) {
  const { label } = workspace.view.classes[index] ?? {};
  if (!label) return;
  if (tools.isDrawing) return tools.chooseLabel(label);
  tools.finish();
  editor.relabel(label);
}

function act(name, index) {
  if (!workspace.view) return;
  hideToast();
  if (name === "relabel") return chooseClass(index);
  if (name === "close") return document.querySelector("dialog[open]").close();
  if (name in ACTING) tools.finish();
  // What was under way may have a question, which comes first.
  if (!document.querySelector("dialog[open]")) (VIEWING[name] ?? ACTING[name])[1]();
}

addEventListener("keydown", (event) => {
  const { target, shiftKey } = event, isControl = event.ctrlKey || event.metaKey;
  const isAltGr = event.getModifierState("AltGraph"), key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Not by the target alone: a dialog loses the focus when its button is disabled.
  if (document.querySelector("dialog[open]") || target.matches(FIELDS)) return;
  if (!workspace.view || (event.altKey && !isAltGr)) return;
  if (target.matches("button, summary") && [" ", "Enter"].includes(key)) return;
  if (target.matches("input") && key in ARROWS) return;
  if (performance.now() < typingUntil && !isControl) typingUntil = ["Enter", "Escape"].includes(key) ? 0 : performance.now() + TYPING_PAUSE_MS;
  else if (key in ARROWS && (isControl || shiftKey)) tools.nudge(isControl ? 0 : 1, ...ARROWS[key]);
  else if (/^[1-9]$/.test(key) && !isControl) act("relabel", key - 1);
  else {
    let [name] = Object.entries({ ...VIEWING, ...ACTING }).find(([, [keys]]) => keys.includes(key)) ?? [];
    if (!name || (isControl && !isAltGr && !["undo", "redo"].includes(name))) return;
    if (name === "undo" && isControl && shiftKey) name = "redo";
    // A key that is held down must not pass a verdict on what nobody has seen.
    if (!event.repeat || name in VIEWING) act(name);
  }
  event.preventDefault();
});

addEventListener("pointerdown", ({ target }) => {
  hideToast();
  if (!target.closest("details")) element("settings-menu").open = false;
}, true);
addEventListener("click", (event) => {
  const { target, detail } = event, { action, index } = target.closest("[data-action]")?.dataset ?? {};
  // The first click has moved on or opened a dialog, so other things now lie under the pointer.
  if (detail > 1 && (ONCE.includes(action) || target.closest("dialog button, #notices button"))) return event.stopPropagation();
  // After a click the keys go on working, and Space does not press that button again.
  if (detail && !target.closest(`${FIELDS}, dialog, #card dl, #notices`)) viewer.canvas.focus();
  if (action) act(action, index);
}, true);
for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("close", () => viewer.canvas.focus());

element("spacing").onkeydown = ({ key }) => {
  if (["Enter", "Escape"].includes(key)) viewer.canvas.focus();
};
element("goto").onkeydown = ({ key, target, isComposing }) => {
  if (isComposing || !(key === "Escape" || (key === "Enter" && guide.goTo(target.value)))) return;
  target.value = "";
  hideToast();
  viewer.canvas.focus();
};
addEventListener("beforeunload", (event) => {
  element("note").blur();
  tools.finish();
  if (link.queue.length || notes.refused.length || workspace.isBusy) event.preventDefault();
});

tellPointer(viewer, element("cursor"));
viewer.addEventListener("point", ({ detail: point }) => point.isInside && workspace.trace.show(point));
let resting;
viewer.addEventListener("view", () => {
  clearTimeout(resting);
  resting = setTimeout(() => {
    history.replaceState(null, "", `#${workspace.view.line},${viewer.from.toFixed(2)},${viewer.to.toFixed(2)}`);
    // So that the next page is there before it is asked for, and a coarse one for any zoom or jump.
    viewer.preload(1).then(() => viewer.preloadWholeLine());
  }, 120);
});

button("overlay").ariaPressed = true;
tools.choose("select");
viewer.canvas.focus();
link.refresh();
