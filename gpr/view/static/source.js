/* Tiles of a line under a chain, for the viewer. */

import { fetchAmplitudes } from "/viewer/tiles.js";
import { settings, tell } from "./page.js";

export class Source {
  constructor() {
    /** What names the line and its steps, and the tiles of this line that last filled the view. */
    Object.assign(this, { query: "", stride: 1, under: [], wanted: [], loaded: new Set() });
  }

  /** The old tiles stay under the new ones until those arrive, if their axes are the same. */
  set(query, hasSameAxes) {
    if (!hasSameAxes) this.under = [];
    this.query = query;
  }

  /** Call it when the view has been drawn whole. */
  settle() {
    if (this.isReady) this.under = this.wanted;
  }

  tiles(run, first, last, tracesPerPixel) {
    const stride = (this.stride = 2 ** Math.max(Math.round(Math.log2(tracesPerPixel)), 0)), size = stride * settings.tileColumns;
    this.wanted = [];
    for (let index = Math.max(Math.floor((first + 0.5) / size), 0); index * size < Math.min(last + 0.5, run.count); index++) {
      const start = index * size, columns = Math.ceil((Math.min(start + size, run.count) - start) / stride);
      this.wanted.push({ key: `/tiles/${stride}/${index}?${this.query}`, start, stop: start + columns * stride, columns });
    }
    const inSight = this.under.filter(({ key, start, stop }) => stop - 0.5 > first && start - 0.5 < last && !this.wanted.some((tile) => tile.key === key));
    return [...inSight, ...this.wanted];
  }

  /** Whether every tile that the view wants has arrived. */
  get isReady() {
    return this.wanted.every(({ key }) => this.loaded.has(key));
  }

  async load({ key, columns }) {
    this.loaded.delete(key);
    try {
      return await fetchAmplitudes(key, columns, { headers: { "GPR-Project": document.documentElement.dataset.project } });
    } catch (error) {
      tell("action", [error.message], "error");
      throw error;
    } finally {
      this.loaded.add(key);
    }
  }
}
