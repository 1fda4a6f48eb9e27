/* The report's tiles, from inside the page or from the folder beside it.
 * A pack is the tiles of one piece of a file at one level, as base64 JPEGs. */

import { packedTiles } from "../../web/viewer/tiles.js";

const embedded = (pack) => document.getElementById(`pack-${pack}`);
const arriving = new Map();
window.gprPack = (pack, jpegs) => arriving.get(pack)?.resolve(jpegs);

function fetchPack(folder, pack) {
  if (!arriving.has(pack)) {
    const script = Object.assign(document.createElement("script"), { src: `${folder}/${pack}.js` });
    const entry = {};
    entry.jpegs = new Promise((resolve, reject) => {
      entry.resolve = resolve;
      script.onload = script.onerror = () => {
        reject(new Error(`${script.src} is missing`));
        arriving.delete(pack);
        script.remove();
      };
    });
    arriving.set(pack, entry);
    document.head.append(script);
  }
  return arriving.get(pack).jpegs;
}

export const packSource = ({ folder, pieces }) => ({
  // Under a level from the folder lies the finest in the page, in case the folder did not come along.
  tiles: (run, first, last, tracesPerPixel) => packedTiles(pieces[run.index], first, last, tracesPerPixel, embedded),

  async load({ pack, index }) {
    const jpegs = embedded(pack) ? JSON.parse(embedded(pack).textContent) : await fetchPack(folder, pack);
    return new Promise((resolve, reject) => {
      const image = Object.assign(new Image(), { onload: () => resolve(image), onerror: reject });
      image.src = `data:image/jpeg;base64,${jpegs[index]}`;
    });
  },
});
