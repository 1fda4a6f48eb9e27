/* Puts the viewer on the report's page, with tiles from inside the page or from the folder beside it. */
"use strict";

(() => {
  const MOST_PRINTED = 40;
  const element = (id) => document.getElementById(id);
  const stored = (id) => JSON.parse(element(id).textContent);
  const settings = stored("viewer-settings");

  /** A pack is the tiles of one piece of a file at one level, as base64 JPEGs. */
  const arriving = new Map();
  window.gprPack = (key, jpegs) => arriving.get(key)?.resolve(jpegs);

  function fetchPack(key) {
    if (!arriving.has(key)) {
      const script = Object.assign(document.createElement("script"), { src: `${settings.folder}/${key}.js` });
      const entry = {};
      entry.jpegs = new Promise((resolve, reject) => {
        entry.resolve = resolve;
        script.onload = script.onerror = () => {
          reject(new Error(`${script.src} is missing`));
          arriving.delete(key);
          script.remove();
        };
      });
      arriving.set(key, entry);
      document.head.append(script);
    }
    return arriving.get(key).jpegs;
  }

  const source = {
    tiles(run, first, last, tracesPerPixel) {
      // Under a level from the folder lies the finest in the page, in case the folder did not come along.
      const under = (levels, wanted) =>
        Math.max(levels.findIndex(({ pack }, level) => level >= wanted && element(`pack-${pack}`)), wanted);
      return GprViewer.packedTiles(settings.tiles[run.index], first, last, tracesPerPixel, under);
    },

    async load({ pack, index }) {
      const jpegs = element(`pack-${pack}`) ? stored(`pack-${pack}`) : await fetchPack(pack);
      return new Promise((resolve, reject) => {
        const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject });
        image.src = `data:image/jpeg;base64,${jpegs[index]}`;
      });
    },
  };

  const { Viewer, TileCache } = GprViewer;
  const viewer = (window.viewer = new Viewer(element("viewer"), new TileCache(source), settings.words));
  const lines = element("line");

  function showLine(index) {
    lines.selectedIndex = index;
    viewer.setScene(stored(`scene-${index}`));
  }

  function adjust() {
    viewer.contrast = 2 ** element("contrast").value;
    viewer.showsOverlay = element("overlay").checked;
    viewer.redraw();
  }

  lines.onchange = () => showLine(lines.selectedIndex);
  element("zoom-in").onclick = () => viewer.zoom(2);
  element("zoom-out").onclick = () => viewer.zoom(0.5);
  element("whole").onclick = () => viewer.show(...viewer.scene.extent);
  element("contrast").oninput = element("overlay").onchange = adjust;
  viewer.addEventListener("point", ({ detail }) => (element("cursor").value = viewer.described(detail)));
  viewer.addEventListener("pick", ({ detail: { finding } }) => {
    if (finding) location.hash = `finding-${finding.number}`;
  });
  element("defects").addEventListener("click", (event) => {
    const number = +event.target.dataset.finding;
    if (!number) return;
    event.preventDefault();
    showLine(settings.lineOf[number]);
    viewer.showFinding(number);
    element("radargrams").scrollIntoView();
  });
  showLine(0);

  // Paper cannot pan, so each line is cut into strips. Printing does not wait, so their tiles load now.
  const cache = new TileCache(source), strips = [];
  for (let index = 0; index < Math.min(lines.length, 5 * MOST_PRINTED); index++) {
    const scene = stored(`scene-${index}`), [low, high] = scene.extent;
    const count = Math.max(Math.min(Math.ceil((high - low) / scene.view), Math.floor(MOST_PRINTED / lines.length)), 1);
    for (let part = 0; part < count; part++) {
      const strip = new Viewer(document.createElement("canvas"), cache, settings.words, [1000, 290]);
      if (part) Object.assign(strip, strips.at(-1), { canvas: strip.canvas });
      else strip.setScene(scene);
      strip.show(low + (part * (high - low)) / count, low + ((part + 1) * (high - low)) / count);
      strip.preload();
      strips.push(strip);
    }
  }
  addEventListener("beforeprint", () => {
    const figures = strips.map((strip) => {
      const figure = document.createElement("figure");
      figure.append(Object.assign(document.createElement("figcaption"), { textContent: strip.scene.name }), strip.canvas);
      strip.draw();
      return figure;
    });
    element("printed").replaceChildren(...figures);
  });
})();
