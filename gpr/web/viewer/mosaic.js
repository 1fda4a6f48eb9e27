/* The radargram itself: the tiles in sight, each stretched to its place on the line. */

import { PALETTES } from "./palettes.js";
import { interpolate, search } from "./scales.js";
import { Shade } from "./shade.js";
import { TileCache } from "./tiles.js";

function isCovered({ run, first, last }, parts) {
  const over = parts.filter((part) => part.run === run && part.last > first && part.first < last);
  return over.sort((a, b) => a.first - b.first).reduce((to, part) => (part.first <= to ? Math.max(to, part.last) : to), first) >= last;
}

/** Without those that later ones hide. */
const uncovered = (parts) => parts.filter((part, index) => !isCovered(part, parts.slice(index + 1)));

export class Mosaic {
  constructor(viewer, source) {
    Object.assign(this, { viewer, source, cache: new TileCache(source) });
    /** The tiles of the last drawing, and the shades that were made of them. */
    Object.assign(this, { drawn: [], shades: new Map() });
  }

  /** Each tile in sight or within `beyond` views of it, with its run, the traces of it that show, and its entry. */
  parts(beyond = 0, viewer = this.viewer) {
    const parts = viewer.runsInSight(beyond).flatMap(({ run, from, to }) => {
      const [first, last] = [from, to].map((at) => interpolate(at, run.places, run.traces)).sort((a, b) => a - b);
      const tiles = this.source.tiles(run, first, last, (last - first) / (viewer.x(to) - viewer.x(from)));
      return tiles.map((tile) => ({ run, tile, first: Math.max(first, tile.start - 0.5), last: Math.min(last, tile.stop - 0.5) }));
    });
    return this.cache.get(parts.map(({ tile }) => tile)).map((entry, i) => ({ ...parts[i], ...entry }));
  }

  /** Gives whether there were tiles everywhere, though a finer one may still come. */
  draw(context, ratio) {
    const { viewer, shades } = this, parts = this.parts(), isPlain = viewer.contrast === 1 && viewer.gain === 1 && viewer.palette === PALETTES.gray;
    for (const { ready, isSettled } of parts) if (!isSettled) ready.then(() => viewer.redraw());
    Object.assign(this, { drawn: uncovered(parts.filter(({ image }) => image)), shades: new Map() });
    for (const part of this.drawn) {
      const { image } = part, shade = shades.get(image) ?? (isPlain && !image.levels ? null : new Shade(image));
      if (shade) this.shades.set(image, shade);
      this.stretch(context, ratio, part, shade?.image(viewer) ?? image);
    }
    return parts.every((part) => part.isSettled || isCovered(part, this.drawn));
  }

  /** Straight between the knots, which bend the B-scan where the pace changed. */
  stretch(context, ratio, { run, tile, first, last }, image) {
    const { viewer } = this;
    const cuts = [first, ...run.traces.slice(search(run.traces, first), search(run.traces, last)), last];
    const xs = cuts.map((trace) => Math.round(ratio * viewer.x(interpolate(trace, run.traces, run.places))) / ratio);
    const columns = cuts.map((trace) => ((trace + 0.5 - tile.start) / (tile.stop - tile.start)) * image.width);
    const top = viewer.y(run.times[0]), height = viewer.y(run.times[1]) - top;
    for (let i = 1, from = 0; i < cuts.length; i++) {
      if (xs[i] === xs[from]) continue;
      context.save();
      context.translate(xs[from], top);
      context.scale(xs[i] - xs[from], height);
      context.drawImage(image, columns[from], 0, columns[i] - columns[from], image.height, 0, 0, 1, 1);
      context.restore();
      from = i;
    }
  }

  /** A trace's levels from top to bottom as they were last drawn, with 1 as white. */
  shownTrace(run, trace) {
    const { tile, image } = this.drawn.findLast((d) => d.run === run && d.tile.start <= trace && trace < d.tile.stop) ?? {};
    if (!image) return null;
    const shade = this.shades.get(image) ?? this.shades.set(image, new Shade(image)).get(image);
    const column = Math.floor(((trace + 0.5 - tile.start) / (tile.stop - tile.start)) * shade.width);
    return Array.from({ length: shade.height }, (_, row) => shade.levels[row * shade.width + column] * shade.factor(row, this.viewer));
  }
}
