/* The viewer's tiles: the stored ones at once, and over them the raw file's own traces where it is at hand. */

import { fetchAmplitudes, packedTiles } from "/viewer/tiles.js";
import { ask, Refusal } from "/viewer/requests.js";
import { settings } from "./page.js";

const MOST_RAW_TRACES_PER_PIXEL = 6;

export class Source {
  constructor() {
    /** `lacking` has the files that were found to have no raw data. */
    Object.assign(this, { display: "processed", opened: new Map(), lacking: new Set(), packs: new Set() });
  }

  /** The server reads the whole file first. Only one request waits for that, which leaves the others free. */
  hasRaw({ fingerprint }) {
    if (!this.opened.has(fingerprint)) {
      const failed = (error) => {
        if (error instanceof Refusal) this.lacking.add(fingerprint);
        else this.opened.delete(fingerprint);
        return false;
      };
      this.opened.set(fingerprint, ask(`/raw/${fingerprint}/traces/0`).then(() => true, failed));
    }
    return this.opened.get(fingerprint);
  }

  /** The display that a file gets at this scale. The stored tiles are all processed. */
  displayOf(run, tracesPerPixel) {
    const isAtHand = this.display in run.displays && !this.lacking.has(run.fingerprint);
    return isAtHand && tracesPerPixel <= MOST_RAW_TRACES_PER_PIXEL ? this.display : "processed";
  }

  tiles(run, first, last, tracesPerPixel) {
    const display = this.displayOf(run, tracesPerPixel), [{ edges, columns }] = run.pieces[0], size = settings.tileTraces;
    // A coarser level that has been loaded fills the view while the right one comes.
    const tiles = display === "processed" ? packedTiles(run.pieces, first, last, tracesPerPixel, (pack) => this.packs.has(pack)) : [];
    if (display !== "processed" || tracesPerPixel <= Math.min((1.5 * (edges.at(-1) - edges[0])) / columns, MOST_RAW_TRACES_PER_PIXEL)) {
      for (let index = Math.max(Math.floor((first + 0.5) / size), 0); index * size < Math.min(last + 0.5, run.count); index++) {
        const start = index * size, key = `${run.fingerprint}/${display}/${run.displays[display]}/${index}`;
        tiles.push({ key, display, index, start, stop: Math.min(start + size, run.count) });
      }
    }
    return tiles.map((tile) => ({ ...tile, run }));
  }

  /** After a fault has passed. */
  retry() {
    this.opened.clear();
    this.lacking.clear();
  }

  async load({ run, pack, display, index, start, stop }) {
    if (!pack && !(await this.hasRaw(run))) throw new Error("there is no raw file");
    if (!pack) return fetchAmplitudes(`/raw/${run.fingerprint}/tiles/${index}?display=${display}`, stop - start);
    const response = await fetch(`/tiles/${run.fingerprint}/${pack}/${index}`);
    if (!response.ok) throw new Error(response.statusText);
    return createImageBitmap(await response.blob()).finally(() => this.packs.add(pack));
  }
}
