/* How the radargram is shown: its processing, palette, gain and contrast. The browser remembers the last three. */

import { label } from "/viewer/canvas.js";
import { PALETTES } from "/viewer/palettes.js";
import { interpolate } from "/viewer/scales.js";
import { element, make, say } from "./page.js";

const REMEMBERED = ["gain", "contrast", "palette"];

export class DisplaySettings {
  constructor(viewer, source) {
    Object.assign(this, { viewer, source });
    element("palette").append(...Object.keys(PALETTES).map((value) => make("option", { value }, say(`page_palette_${value}`))));
    localStorage.display?.split(",").forEach((value, index) => (element(REMEMBERED[index]).value = value));
    for (const id of ["display", ...REMEMBERED]) element(id).oninput = () => this.apply();
    for (const id of ["display", "palette"]) element(id).onchange = () => viewer.canvas.focus();
    for (const id of ["gain", "contrast"]) element(id).ondblclick = () => ((element(id).value = 0), this.apply());
    viewer.layers.push((context) => this.paintName(context));
    this.apply();
  }

  apply() {
    const { viewer } = this, [gain, contrast, palette] = REMEMBERED.map(element);
    Object.assign(viewer, { gain: 10 ** (gain.value / 20), contrast: 2 ** contrast.value, palette: PALETTES[palette.value] });
    this.source.display = element("display").value;
    gain.title = `${gain.value} dB`;
    contrast.title = `× ${viewer.contrast.toFixed(2)}`;
    localStorage.display = [gain.value, contrast.value, palette.value].join();
    viewer.isComplete = false;
    viewer.redraw();
  }

  slide(id, steps) {
    element(id).stepUp(steps);
    this.apply();
  }

  plain() {
    element("gain").value = element("contrast").value = 0;
    this.apply();
  }

  next() {
    const menu = element("display");
    menu.selectedIndex = (menu.selectedIndex + 1) % menu.length;
    this.apply();
  }

  /** Any but the usual display is named on the radargram, and so is one that cannot be had. */
  paintName(context) {
    const { viewer, source } = this, { left, top, height } = viewer.plot;
    if (source.display === "processed" || viewer.imageRows) return;
    const isShown = viewer.runsInSight().every(({ run, from, to }) => {
      const [first, last] = [from, to].map((place) => interpolate(place, run.places, run.traces));
      return source.displayOf(run, Math.abs(last - first) / (viewer.x(to) - viewer.x(from))) === source.display;
    });
    label(context, say(isShown ? `page_display_${source.display}` : "page_other_display"), left + 8, top + height - 24, "#ffe95c");
  }
}
