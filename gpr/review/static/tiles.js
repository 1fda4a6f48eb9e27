/* The viewer's tiles: the stored ones at once, and over them the raw file's own traces where it is at hand. */

import { fetchAmplitudes, packedTiles } from "/viewer/tiles.js";
import { ask, Refusal } from "/viewer/requests.js";
import { settings } from "./page.js";

const MOST_RAW_TRACES_PER_PIXEL = 6;

export class Source {
  /** `onMissing` hears why a raw file cannot be shown. */
  constructor(onMissing) {
    Object.assign(this, { onMissing, opened: new Map(), packs: new Set() });
  }

  /** The server reads the whole file first. Only one request waits for that, which leaves the others free. */
  hasRaw({ fingerprint }) {
    if (!this.opened.has(fingerprint)) {
      const failed = (error) => {
        if (error instanceof Refusal) this.onMissing(error.message);
        else this.opened.delete(fingerprint);
        return false;
      };
      this.opened.set(fingerprint, ask(`/raw/${fingerprint}/traces/0`).then(() => true, failed));
    }
    return this.opened.get(fingerprint);
  }

  tiles(run, first, last, tracesPerPixel) {
    // A coarser level that has been loaded fills the view while the right one comes.
    const tiles = packedTiles(run.pieces, first, last, tracesPerPixel, (pack) => this.packs.has(pack));
    const [{ edges, columns }] = run.pieces[0], size = settings.tileTraces;
    if (tracesPerPixel <= Math.min((1.5 * (edges.at(-1) - edges[0])) / columns, MOST_RAW_TRACES_PER_PIXEL)) {
      for (let index = Math.max(Math.floor((first + 0.5) / size), 0); index * size < Math.min(last + 0.5, run.count); index++) {
        const start = index * size;
        tiles.push({ key: `${run.fingerprint}/${index}`, index, start, stop: Math.min(start + size, run.count) });
      }
    }
    return tiles.map((tile) => ({ ...tile, run }));
  }

  async load({ run, pack, index, start, stop }) {
    if (!pack && !(await this.hasRaw(run))) throw new Error("there is no raw file");
    if (!pack) return fetchAmplitudes(`/raw/${run.fingerprint}/tiles/${index}`, stop - start);
    const response = await fetch(`/tiles/${run.fingerprint}/${pack}/${index}`);
    if (!response.ok) throw new Error(response.statusText);
    return createImageBitmap(await response.blob()).finally(() => this.packs.add(pack));
  }
}
