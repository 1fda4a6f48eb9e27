/* Which tiles a view needs, and those that have arrived.
 *
 * A tile source has two methods:
 *   tiles(run, firstTrace, lastTrace, tracesPerPixel)  [{key, start, stop}], coarse ones first. Each holds the
 *       traces from start up to stop over run.times. Finer ones are drawn over them as they arrive.
 *   load(tile)  a promise of anything that a canvas can draw, or of {width, height, levels, white}, whose levels
 *       are rows of amplitudes about zero. It is rejected if there is none.
 */

const MOST_TILES = 600, WHITE_LEVEL = 1024;

/** What `load` gives for an answer of `amplitude_tile` (gpr/web/tiles.py) that has `width` columns. */
export async function fetchAmplitudes(path, width, options) {
  const response = await fetch(path, options);
  if (!response.ok) throw new Error((await response.json()).error);
  const levels = new Int16Array(await response.arrayBuffer());
  return { levels, white: WHITE_LEVEL, width, height: levels.length / width };
}

/** The tiles of a run's pieces (gpr/report/tile_packs.py) at the fitting level, over the finest whose pack `isAtHand`. */
export function packedTiles(pieces, first, last, tracesPerPixel, isAtHand) {
  return pieces.flatMap((levels) => {
    const { edges } = levels[0], traces = edges.at(-1) - edges[0];
    if (edges.at(-1) < first || edges[0] > last + 1) return [];
    const wanted = Math.max(levels.findLastIndex(({ columns }) => traces / columns <= 1.5 * tracesPerPixel), 0);
    const under = levels.findIndex(({ pack }, level) => level >= wanted && isAtHand(pack));
    return (under > wanted ? [under, wanted] : [wanted]).flatMap((level) => {
      const { pack, edges } = levels[level];
      return edges
        .slice(1)
        .map((stop, index) => ({ key: `${pack}/${index}`, pack, index, start: edges[index], stop }))
        .filter(({ start, stop }) => stop - 0.5 > first && start - 0.5 < last);
    });
  });
}

/** The tiles that were last asked for. */
export class TileCache {
  constructor(source) {
    Object.assign(this, { source, entries: new Map() });
  }

  /** {image, ready, isSettled} of each: no image until `ready` resolves, nor after it if the source has none. */
  get(tiles) {
    const found = tiles.map((tile) => {
      const entry = this.entries.get(tile.key) ?? this.load(tile);
      this.entries.delete(tile.key);
      this.entries.set(tile.key, entry);
      return entry;
    });
    // A line of many short files has more in one view. They all stay, or it would never be whole.
    for (const key of this.entries.keys()) {
      if (this.entries.size <= Math.max(MOST_TILES, tiles.length)) break;
      this.entries.delete(key);
    }
    return found;
  }

  load(tile) {
    const entry = { image: null, isSettled: false };
    entry.ready = this.source.load(tile).then((image) => (entry.image = image), () => {});
    entry.ready.then(() => (entry.isSettled = true));
    return entry;
  }

  /** So that they are asked for again. */
  forgetFailed() {
    for (const [key, { image, isSettled }] of this.entries) if (isSettled && !image) this.entries.delete(key);
  }

  clear() {
    this.entries.clear();
  }
}
