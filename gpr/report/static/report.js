/* Puts the viewer on the report's page. gpr/web/pages.py joins these modules into one, so their names must differ. */

import { defectTable } from "./sorting.js";
import { packSource } from "./packs.js";
import { printInto } from "./printing.js";
import { tellPointer } from "../../web/viewer/pointer.js";
import { Viewer } from "../../web/viewer/viewer.js";

const element = (id) => document.getElementById(id);
const stored = (id) => JSON.parse(element(id).textContent);
const settings = stored("viewer-settings"), source = packSource(settings), lines = element("line");
const viewer = (window.viewer = new Viewer(element("viewer"), source, settings.words));

function showLine(index) {
  lines.selectedIndex = index;
  viewer.setScene(stored(`scene-${index}`));
}

function showFinding(number) {
  const [start, end] = viewer.scene.findings.find((finding) => finding.number === number)?.span ?? [];
  if (start === undefined) return; // it has no place on the line
  viewer.selected = number;
  viewer.centre((start + end) / 2, 2 * Math.max(end - start, viewer.scene.view / 3));
}

function adjust() {
  viewer.contrast = 2 ** element("contrast").value;
  viewer.showsOverlay = element("overlay").checked;
  viewer.redraw();
}

const KEYS = {
  ArrowLeft: () => viewer.pan(-viewer.length / 4),
  ArrowRight: () => viewer.pan(viewer.length / 4),
  Home: () => viewer.pan(-Infinity),
  End: () => viewer.pan(Infinity),
  "+": () => viewer.zoom(2),
  "=": () => viewer.zoom(2),
  "-": () => viewer.zoom(0.5),
};
viewer.canvas.onkeydown = (event) => {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  KEYS[event.key]();
};
lines.onchange = () => showLine(lines.selectedIndex);
element("zoom-in").onclick = () => viewer.zoom(2);
element("zoom-out").onclick = () => viewer.zoom(0.5);
element("whole").onclick = () => viewer.show(...viewer.scene.extent);
element("contrast").oninput = element("overlay").onchange = adjust;
tellPointer(viewer, element("cursor"));
const table = defectTable(element("defects"), stored("sort-keys"));

/** The address says what is shown, so that Back and Forward go through the report. */
function follow() {
  const [, place, number] = location.hash.match(/^#(finding|radargram)-(\d+)$/) ?? [];
  if (!(number in settings.lineOf)) return;
  if (place === "finding") return table.reveal(+number);
  showLine(settings.lineOf[number]);
  showFinding(+number);
  element("radargrams").scrollIntoView();
}

function go(hash) {
  if (location.hash === hash) follow();
  else location.hash = hash;
}

viewer.addEventListener("pick", ({ detail: { finding } }) => finding && go(`#finding-${finding.number}`));
addEventListener("click", ({ target }) => target.closest("a")?.getAttribute("href") === location.hash && follow());
addEventListener("hashchange", follow);
showLine(0);
follow();
const printed = Array.from({ length: settings.printedLines }, (_, index) => stored(`scene-${index}`));
printInto(element("printed"), printed, source, settings.words);
