/* Paging through a cube's slices. A click opens the line there. */

import { cleared } from "/viewer/canvas.js";
import { ask } from "/viewer/requests.js";
import { ticks } from "/viewer/scales.js";
import { byId, latest, reasonOf, settings, shown, tell } from "./page.js";

const MARGIN = { left: 44, right: 8, top: 8, bottom: 38 };

export class Slices {
  /** `open(line, trace)` shows a line about a trace of its file. */
  constructor(viewer, open) {
    const { slices } = settings.cube, slider = byId("slice-index"), canvas = byId("slice");
    Object.assign(this, { canvas, image: null, clicked: null });
    byId("slices").hidden = false;
    Object.assign(slider, { max: slices.length - 1, value: Math.round(slices.length / 5) });
    slider.oninput = latest(async () => {
      const index = Number(slider.value), image = Object.assign(new Image(), { src: `/slices/${index}` });
      await image.decode().catch(() => {});
      Object.assign(this, { image, slice: slices[index] });
      byId("slice-label").value = this.slice.label;
      this.draw();
      viewer.redraw();
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      slider.value = Number(slider.value) + Math.sign(event.deltaY);
      slider.oninput();
    }, { passive: false });
    canvas.onclick = async ({ offsetX, offsetY }) => {
      const { left, bottom, scale } = this.plot, [x, y] = [settings.cube.x[0] + (offsetX - left) / scale, settings.cube.y[0] + (bottom - offsetY) / scale];
      this.clicked = [x, y];
      try {
        const { line, trace } = await ask(`/api/nearest?x=${x}&y=${y}`);
        await open(line, trace);
      } catch (error) {
        tell("action", [reasonOf(error)], "error");
      }
    };
    viewer.layers.push((context) => {
      if (!this.slice || !shown.canPick) return;
      context.fillStyle = "#5dff6a";
      for (const time of this.slice.times) context.fillRect(viewer.plot.left, viewer.y(time) - 0.5, viewer.plot.width, 1);
    });
    new ResizeObserver(() => this.draw()).observe(canvas);
    slider.oninput();
  }

  draw() {
    const { canvas, image } = this, { x, y, tracks } = settings.cube, { clientWidth, clientHeight } = canvas;
    const scale = Math.min((clientWidth - MARGIN.left - MARGIN.right) / (x[1] - x[0]), (clientHeight - MARGIN.top - MARGIN.bottom) / (y[1] - y[0]));
    const width = scale * (x[1] - x[0]), height = scale * (y[1] - y[0]), { left } = MARGIN;
    const top = (clientHeight - MARGIN.bottom + MARGIN.top - height) / 2, bottom = top + height;
    const at = ([across, up]) => [left + (across - x[0]) * scale, bottom - (up - y[0]) * scale];
    const context = cleared(canvas, clientWidth, clientHeight, devicePixelRatio);
    this.plot = { left, bottom, scale };
    if (image?.naturalWidth) context.drawImage(image, left, top, width, height);
    Object.assign(context, { fillStyle: "#3b4654", strokeStyle: "#3b4654", textAlign: "center" });
    context.strokeRect(left, top, width, height);
    for (const value of ticks(...x, Math.max(width / 60, 1))) context.fillText(value, at([value, 0])[0], bottom + 16);
    context.fillText("x (m)", left + width / 2, bottom + 33);
    context.textAlign = "right";
    for (const value of ticks(...y, Math.max(height / 40, 1))) context.fillText(value, left - 5, at([0, value])[1] + 4);
    context.fillText("y (m)", left - 5, Math.max(top - 10, 10));
    context.beginPath();
    for (const point of tracks[shown.line]) context.lineTo(...at(point));
    if (this.clicked) {
      const [across, down] = at(this.clicked);
      context.moveTo(across + 6, down);
      context.arc(across, down, 6, 0, 2 * Math.PI);
    }
    Object.assign(context, { strokeStyle: "#ff3b30", lineWidth: 1.5 }).stroke();
  }
}
