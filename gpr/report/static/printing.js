/* Paper cannot pan, so each line is printed as strips. */

import { Viewer } from "../../web/viewer/viewer.js";

const MOST_STRIPS = 40, STRIP_SIZE = [1000, 290];

export function printInto(parent, scenes, source, words) {
  const strips = scenes.flatMap((scene) => {
    const [low, high] = scene.extent;
    const count = Math.max(Math.min(Math.ceil((high - low) / scene.view), Math.floor(MOST_STRIPS / scenes.length)), 1);
    return Array.from({ length: count }, (_, part) => {
      const strip = new Viewer(document.createElement("canvas"), source, words, STRIP_SIZE);
      strip.setScene(scene);
      strip.show(low + (part * (high - low)) / count, low + ((part + 1) * (high - low)) / count);
      strip.preload(); // now, since printing does not wait
      return strip;
    }).filter((strip) => strip.runsInSight().length);
  });
  addEventListener("beforeprint", () => {
    const figures = strips.map((strip) => {
      const figure = document.createElement("figure");
      figure.append(Object.assign(document.createElement("figcaption"), { textContent: strip.scene.name }), strip.canvas);
      strip.draw();
      return figure;
    });
    parent.replaceChildren(...figures);
  });
}
