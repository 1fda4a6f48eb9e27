/* A radargram that pans and zooms along a line of any length. It loads nothing by itself.
 *
 * A scene (gpr/report/scene.py) is one line. Places are in its unit; times are ns after time zero, or an image's rows.
 *   name, axis, extent [from, to], view (a good length to show), isImage, stretches (of chainage, or null)
 *   runs      {index, file, traces and places (knots), spans (where it is drawn), times [top, bottom] of its tiles,
 *              limit (the last time assessed), depth {speed, offset, isCalibrated} or null, marks}
 *   findings  {number, label, colour, verdict, span, times}, and optionally a tag to write and dashes to draw
 *   checked   [from, to] of each stretch that a person has checked
 *   back, rebar, arches  {steps, times}, in hundredths; a negative time is a gap
 *   blind     {span, text}
 *
 * A tile source has two methods:
 *   tiles(run, firstTrace, lastTrace, tracesPerPixel)  [{key, start, stop}], coarse ones first. Each holds the
 *       traces from start up to stop over run.times. Finer ones are drawn over them as they arrive.
 *   load(tile)  a promise of anything that a canvas can draw, or of {width, height, levels, white}, whose levels
 *       are rows of amplitudes about zero. It is rejected if there is none.
 */
"use strict";

const GprViewer = (() => {
  const MOST_TILES = 600;
  const INK = "#3b4654";

  const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

  /** Multiples of 1, 2 or 5 times a power of ten, with at most `most` steps from `low` to `high`. */
  function ticks(low, high, most) {
    if (!(high > low)) return [];
    const decade = 10 ** Math.floor(Math.log10((high - low) / most));
    const step = decade * ([1, 2, 5].find((size) => (high - low) / (decade * size) <= most) ?? 10);
    const values = [];
    for (let n = Math.ceil(low / step); n <= high / step + 1e-9; n++) values.push(+(n * step).toFixed(9));
    return values;
  }

  function chainage(metres, prefix, digits) {
    const units = Math.round(Math.abs(metres) * 10 ** digits), perKm = 1000 * 10 ** digits;
    const rest = ((units % perKm) / 10 ** digits).toFixed(digits).padStart(digits ? 4 + digits : 3, "0");
    return `${prefix}${metres < 0 && units ? "-" : ""}${Math.floor(units / perKm)}+${rest}`;
  }

  /** The first index whose value is not before `value`, in values that all rise or all fall. */
  function search(values, value) {
    const way = values[0] > values.at(-1) ? -1 : 1;
    let low = 0, high = values.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (way * values[middle] < way * value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  function interpolate(value, from, to) {
    const i = clamp(search(from, value), 1, from.length - 1);
    return to[i - 1] + ((value - from[i - 1]) * (to[i] - to[i - 1])) / (from[i] - from[i - 1]);
  }

  function unpack({ steps, times }) {
    let sum = 0;
    return { places: Float64Array.from(steps, (step) => (sum += step) / 100), times };
  }

  const depthAt = ({ speed, offset }, time) =>
    Math.sqrt(Math.max(((Math.max(time, 0) * speed) / 2) ** 2 - (offset / 2) ** 2, 0));
  const timeAt = ({ speed, offset }, depth) => (2 * Math.hypot(depth, offset / 2)) / speed;

  /** The tiles of a run's pieces (gpr/report/tile_packs.py) at the fitting level, over those of the level `under` it. */
  function packedTiles(pieces, first, last, tracesPerPixel, under) {
    return pieces.flatMap((levels) => {
      const { edges } = levels[0], traces = edges.at(-1) - edges[0];
      if (edges.at(-1) < first || edges[0] > last + 1) return [];
      const wanted = Math.max(levels.findLastIndex(({ columns }) => traces / columns <= 1.5 * tracesPerPixel), 0);
      return [...new Set([under(levels, wanted), wanted])].flatMap((level) => {
        const { pack, edges } = levels[level];
        return edges
          .slice(1)
          .map((stop, index) => ({ key: `${pack}/${index}`, pack, index, start: edges[index], stop }))
          .filter(({ start, stop }) => stop - 0.5 > first && start - 0.5 < last);
      });
    });
  }

  function isCovered({ run, first, last }, parts) {
    const over = parts.filter((part) => part.run === run && part.last > first && part.first < last);
    return over.sort((a, b) => a.first - b.first).reduce((to, part) => (part.first <= to ? Math.max(to, part.last) : to), first) >= last;
  }

  /** Without those that later ones hide. */
  const uncovered = (parts) => parts.filter((part, index) => !isCovered(part, parts.slice(index + 1)));

  /** A white canvas of this size in CSS pixels. */
  function cleared(canvas, width, height, ratio) {
    const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) }, context = canvas.getContext("2d");
    if (canvas.width === size.width && canvas.height === size.height && context.reset) context.reset();
    else Object.assign(canvas, size);
    context.scale(ratio, ratio);
    context.fillStyle = "#fff";
    context.fillRect(0, 0, width, height);
    context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    return context;
  }

  const blank = (width, height) =>
    Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });

  /** A tile's amplitudes, and its picture at a gain. Tiles are small, so this is quicker than shading the view. */
  class Shade {
    constructor(image) {
      const { width, height } = image;
      Object.assign(this, { width, height, levels: image.levels, white: image.white, context: blank(width, height) });
      if (this.levels) return;
      this.context.drawImage(image, 0, 0);
      const { data } = this.context.getImageData(0, 0, width, height);
      Object.assign(this, { levels: new Int8Array(width * height), white: 128 });
      for (let i = 0; i < this.levels.length; i++) this.levels[i] = data[4 * i] - 128;
    }

    /** What makes a level of this row 1 where it is white. `gain` is reached at the bottom. */
    factor(row, { contrast, gain }) {
      return (contrast * gain ** ((row + 0.5) / this.height)) / this.white;
    }

    picture(viewer) {
      const { width, height, levels, context } = this, setting = `${viewer.contrast} ${viewer.gain}`;
      if (setting === this.setting) return context.canvas;
      const picture = context.createImageData(width, height), { data } = picture;
      for (let row = 0, i = 0; row < height; row++) {
        const factor = 128 * this.factor(row, viewer);
        for (const end = i + width; i < end; i++) {
          data[4 * i] = data[4 * i + 1] = data[4 * i + 2] = 128 + factor * levels[i];
          data[4 * i + 3] = 255;
        }
      }
      context.putImageData(picture, 0, 0);
      this.setting = setting;
      return context.canvas;
    }
  }

  /** Tiles as they arrive. Viewers may share one. */
  class TileCache {
    constructor(source) {
      this.source = source;
      this.entries = new Map();
    }

    /** {image, ready}: no image until `ready` resolves, nor after it if the source has none. */
    get(tile) {
      let entry = this.entries.get(tile.key);
      if (!entry) {
        entry = { image: null, isSettled: false };
        entry.ready = this.source.load(tile).then((image) => (entry.image = image), () => {});
        entry.ready.then(() => (entry.isSettled = true));
      }
      this.entries.delete(tile.key);
      this.entries.set(tile.key, entry);
      if (this.entries.size > MOST_TILES) this.entries.delete(this.entries.keys().next().value);
      return entry;
    }

    clear() {
      this.entries.clear();
    }
  }

  /** Fires "view" after each drawing, and "point" and "pick" (a click) with `pointAt`'s result as detail. */
  class Viewer extends EventTarget {
    /** With a `size` [width, height], it is a still picture for printing. */
    constructor(canvas, cache, words, size = null) {
      super();
      Object.assign(this, { canvas, cache, words, size, contrast: 1, gain: 1, showsOverlay: true, selected: null });
      /** The tiles of the last drawing, and the shades that were made of them. */
      Object.assign(this, { drawn: [], shades: new Map() });
      /** Functions of (context, viewer) that draw on top, clipped to the plot. */
      this.layers = [];
      /** A function of (point, event) that returns true to keep a drag for itself. */
      this.claimsDrag = null;
      if (!size) this.listen();
    }

    setScene(scene) {
      const isSameLine = this.scene?.name === scene.name;
      const view = isSameLine || (this.scene?.stretches && scene.stretches) ? [this.from, this.to] : null;
      this.scene = scene;
      this.picks = { back: unpack(scene.back), rebar: unpack(scene.rebar), arches: unpack(scene.arches) };
      this.top = Math.min(...scene.runs.map((run) => run.times[0]));
      this.bottom = Math.max(...scene.runs.map((run) => run.times[1]));
      const first = Math.min(...scene.runs.flatMap((run) => run.spans.map((span) => span[0])));
      this.layOut();
      this.show(...(view ?? [first, first + scene.view]));
    }

    show(from, to) {
      const [low, high] = this.scene.extent;
      const length = clamp(to - from, Math.min(this.scene.view / 30, high - low), high - low);
      this.from = clamp((from + to - length) / 2, low, high - length);
      if (to - from > high - low) this.from = low;
      this.to = this.from + length;
      this.isComplete = false;
      this.redraw();
    }

    zoom(factor, about = (this.from + this.to) / 2) {
      if (factor > 1 && this.to - this.from <= this.scene.view / 29) return;
      this.show(about - (about - this.from) / factor, about + (this.to - about) / factor);
    }

    pan(distance) {
      this.show(this.from + distance, this.to + distance);
    }

    showFinding(number) {
      const finding = this.scene.findings.find((f) => f.number === number);
      if (!finding) return;
      const [start, end] = finding.span, half = Math.max(end - start, this.scene.view / 3);
      this.selected = number;
      this.show((start + end) / 2 - half, (start + end) / 2 + half);
    }

    x(place) {
      return this.plot.left + ((place - this.from) / (this.to - this.from)) * this.plot.width;
    }

    y(time) {
      return this.plot.top + ((time - this.top) / (this.bottom - this.top)) * this.plot.height;
    }

    runAt(place) {
      return this.scene.runs.find((run) => run.spans.some(([from, to]) => from <= place && place <= to));
    }

    written(place, digits = 1) {
      const stretch = this.scene.stretches?.find((s) => place < s.to_m);
      return stretch ? chainage(place + stretch.shift_m, stretch.prefix, digits) : place.toFixed(digits);
    }

    /** What lies under a pointer event: place, time, and where there is data, run, trace, depth and finding. */
    pointAt(event) {
      const box = this.canvas.getBoundingClientRect(), { left, top, width, height } = this.plot;
      const across = (event.clientX - box.left - left) / width, down = (event.clientY - box.top - top) / height;
      const place = this.from + across * (this.to - this.from), time = this.top + down * (this.bottom - this.top);
      const run = this.runAt(place);
      return {
        place, time, across, run,
        isInside: across >= 0 && across <= 1 && down >= 0 && down <= 1,
        isAbove: down < 0,
        trace: run && interpolate(place, run.places, run.traces),
        depth: run?.depth ? depthAt(run.depth, time) : null,
        // The shortest, or one inside another could never be picked.
        finding: this.scene.findings
          .filter(({ span, times }) => span[0] <= place && place <= span[1] && times[0] <= time && time <= times[1])
          .sort((a, b) => a.span[1] - a.span[0] - (b.span[1] - b.span[0]))[0],
      };
    }

    described({ isInside, place, time, depth }) {
      const down = this.scene.isImage ? time.toFixed(0) : `${time.toFixed(1)} ns`;
      const parts = [this.written(place, this.to - this.from < 15 ? 2 : 1), down, depth === null ? "" : `${depth.toFixed(2)} m`];
      return isInside ? parts.filter(Boolean).join(" · ") : "";
    }

    /** A trace's levels from top to bottom as they were last drawn, with 1 as white. */
    shownTrace(run, trace) {
      const { tile, image } = this.drawn.findLast((d) => d.run === run && d.tile.start <= trace && trace < d.tile.stop) ?? {};
      if (!image) return null;
      const shade = this.shades.get(image) ?? this.shades.set(image, new Shade(image)).get(image);
      const column = Math.floor(((trace + 0.5 - tile.start) / (tile.stop - tile.start)) * shade.width);
      return Array.from({ length: shade.height }, (_, row) => shade.levels[row * shade.width + column] * shade.factor(row, this));
    }

    listen() {
      const { canvas } = this, tell = (name, detail) => this.dispatchEvent(new CustomEvent(name, { detail }));
      let drag = null;
      const jump = ({ across }) => {
        const [low, high] = this.scene.extent;
        this.pan(low + across * (high - low) - (this.from + this.to) / 2);
      };
      canvas.addEventListener("pointerdown", (event) => {
        if (!this.scene) return;
        const point = this.pointAt(event);
        // The middle button always pans.
        if (event.button > 1 || (!event.button && this.claimsDrag?.(point, event))) return;
        drag = { point, x: event.clientX };
        canvas.setPointerCapture(event.pointerId);
        if (point.isAbove) jump(point);
      });
      canvas.addEventListener("pointermove", (event) => {
        if (!this.plot) return;
        const point = this.pointAt(event);
        if (drag?.point.isAbove) jump(point);
        else if (drag) this.pan(drag.point.place - point.place);
        tell("point", point);
      });
      canvas.addEventListener("pointerup", (event) => {
        if (drag?.point.isInside && Math.abs(event.clientX - drag.x) < 4) tell("pick", drag.point);
        drag = null;
      });
      canvas.addEventListener("pointercancel", () => (drag = null));
      canvas.addEventListener("wheel", (event) => {
        // The bare wheel scrolls the page until the viewer has been clicked.
        const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
        if (!this.scene || !(isSideways || event.ctrlKey || document.activeElement === canvas)) return;
        event.preventDefault();
        const pixels = event.deltaMode ? 30 : 1;
        if (isSideways) this.pan(((pixels * event.deltaX) / this.plot.width) * (this.to - this.from));
        else this.zoom(Math.exp((-pixels * event.deltaY) / 400), this.pointAt(event).place);
      }, { passive: false });
      canvas.addEventListener("keydown", (event) => {
        const length = this.to - this.from;
        const action = {
          ArrowLeft: () => this.pan(-length / 4),
          ArrowRight: () => this.pan(length / 4),
          Home: () => this.pan(this.scene.extent[0] - this.from),
          End: () => this.pan(this.scene.extent[1] - this.to),
          "+": () => this.zoom(2),
          "=": () => this.zoom(2),
          "-": () => this.zoom(0.5),
        }[event.key];
        if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
        event.preventDefault();
        action();
      });
      new ResizeObserver(() => this.redraw()).observe(canvas);
    }

    redraw() {
      if (this.size || !this.scene) return;
      this.frame ||= requestAnimationFrame(() => {
        this.frame = 0;
        this.draw();
      });
    }

    layOut() {
      const [width, height] = this.size ?? [this.canvas.clientWidth, this.canvas.clientHeight];
      const top = this.size ? 24 : 46;
      this.plot = { left: 54, top, width: width - 108, height: height - top - 40 };
      return [width, height];
    }

    /** Each tile in sight or within `beyond` views of it, with its run and the traces of it that show. */
    *tilesInSight(beyond = 0) {
      const reach = beyond * (this.to - this.from);
      for (const run of this.scene.runs) {
        for (const span of run.spans) {
          const from = Math.max(span[0], this.from - reach), to = Math.min(span[1], this.to + reach);
          if (from >= to) continue;
          const [first, last] = [from, to].map((at) => interpolate(at, run.places, run.traces)).sort((a, b) => a - b);
          const tracesPerPixel = (last - first) / (this.x(to) - this.x(from));
          for (const tile of this.cache.source.tiles(run, first, last, tracesPerPixel)) {
            yield { run, tile, first: Math.max(first, tile.start - 0.5), last: Math.min(last, tile.stop - 0.5) };
          }
        }
      }
    }

    /** Resolves when `draw` would show all that there is. */
    preload(beyond = 0) {
      this.layOut();
      return Promise.all([...this.tilesInSight(beyond)].map(({ tile }) => this.cache.get(tile).ready));
    }

    draw() {
      const [width, height] = this.layOut(), ratio = this.size ? 1.5 : devicePixelRatio;
      if (this.plot.width <= 0) return;
      const context = cleared(this.canvas, width, height, ratio), { plot } = this;
      context.save();
      context.rect(plot.left, plot.top, plot.width, plot.height);
      context.clip();
      this.drawTiles(context, ratio);
      this.drawBlind(context);
      if (this.showsOverlay) {
        this.drawStructure(context);
        this.drawFindings(context);
      }
      for (const layer of this.layers) layer(context, this);
      context.restore();
      this.drawAxes(context);
      this.drawFiles(context);
      if (!this.size) this.drawOverview(context);
      this.dispatchEvent(new CustomEvent("view"));
    }

    drawTiles(context, ratio) {
      const inSight = [...this.tilesInSight()].map((part) => ({ ...part, ...this.cache.get(part.tile) }));
      for (const { ready, isSettled } of inSight) if (!isSettled) ready.then(() => this.redraw());
      const shades = this.shades, isPlain = this.contrast === 1 && this.gain === 1;
      Object.assign(this, { drawn: uncovered(inSight.filter(({ image }) => image)), shades: new Map() });
      /** Whether there was a picture everywhere, though a finer one may still come. */
      this.isComplete = inSight.every((part) => part.isSettled || isCovered(part, this.drawn));
      for (const { run, tile, first, last, image: loaded } of this.drawn) {
        const shade = shades.get(loaded) ?? (isPlain && !loaded.levels ? null : new Shade(loaded));
        if (shade) this.shades.set(loaded, shade);
        const image = shade?.picture(this) ?? loaded;
        // Straight between the knots, which bend the picture where the pace changed.
        const cuts = [first, ...run.traces.slice(search(run.traces, first), search(run.traces, last)), last];
        const xs = cuts.map((trace) => Math.round(ratio * this.x(interpolate(trace, run.traces, run.places))) / ratio);
        const columns = cuts.map((trace) => ((trace + 0.5 - tile.start) / (tile.stop - tile.start)) * image.width);
        const top = this.y(run.times[0]), height = this.y(run.times[1]) - top;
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
    }

    inSight(items) {
      return items.filter(({ span }) => span[1] > this.from && span[0] < this.to);
    }

    label(context, text, x, y, colour) {
      context.save();
      Object.assign(context, { strokeStyle: "#000c", lineWidth: 3, lineJoin: "round", fillStyle: colour });
      context.font = `bold ${context.font}`;
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
      context.restore();
    }

    drawBlind(context) {
      const { plot } = this;
      for (const { span, text } of this.inSight(this.scene.blind)) {
        const left = Math.max(this.x(span[0]), plot.left);
        const width = Math.max(Math.min(this.x(span[1]), plot.left + plot.width) - left, 1);
        context.save();
        context.beginPath();
        context.rect(left, plot.top, width, plot.height);
        context.clip();
        context.fillStyle = "#ffffff50";
        context.fill();
        context.beginPath();
        for (let x = left - plot.height; x < left + width; x += 12) {
          context.moveTo(x, plot.top + plot.height);
          context.lineTo(x + plot.height, plot.top);
        }
        context.strokeStyle = "#3b465470";
        context.stroke();
        context.restore();
        if (width < 16) continue;
        context.save();
        context.textAlign = "center";
        context.translate(left + width / 2, plot.top + plot.height / 2);
        if (context.measureText(text).width + 24 > width) context.rotate(-Math.PI / 2);
        this.label(context, text, 0, 4, "#fff");
        context.restore();
      }
    }

    drawStructure(context) {
      const inSight = ({ places }) => [
        Math.max(search(places, this.from) - 1, 0),
        Math.min(search(places, this.to) + 1, places.length),
      ];
      const { back, rebar, arches } = this.picks, [first, last] = inSight(back);
      const stride = Math.ceil((last - first) / this.plot.width), step = back.places[1] - back.places[0];
      context.beginPath();
      for (let i = first; i < last; i += stride) {
        if (back.times[i] < 0) continue;
        const follows = i > first && back.times[i - stride] >= 0 && back.places[i] - back.places[i - stride] < 2 * stride * step;
        context[follows ? "lineTo" : "moveTo"](this.x(back.places[i]), this.y(back.times[i] / 100));
      }
      Object.assign(context, { strokeStyle: "#22dd88", lineWidth: 1.6, lineJoin: "round" });
      context.stroke();
      for (const [picks, colour, radius] of [[rebar, "#ff8a3d", 2.6], [arches, "#b98cff", 5]]) {
        const [from, to] = inSight(picks);
        if ((to - from) * radius > 0.8 * this.plot.width) continue; // they would run together
        context.beginPath();
        for (let i = from; i < to; i++) {
          const x = this.x(picks.places[i]), y = this.y(picks.times[i] / 100);
          context.moveTo(x + radius, y);
          if (picks === rebar) context.arc(x, y, radius, 0, 2 * Math.PI);
          else for (const [dx, dy] of [[0, 1], [-1, 0], [0, -1], [1, 0]]) context.lineTo(x + dx * radius, y + dy * radius);
        }
        Object.assign(context, { fillStyle: colour, strokeStyle: "#000a", lineWidth: 1.5 });
        context.stroke();
        context.fill();
      }
      let isNamed = false;
      for (const run of this.scene.runs) {
        const y = this.y(run.limit);
        if (y > this.plot.top + this.plot.height - 16) continue;
        for (const { span } of this.inSight(run.spans.map((span) => ({ span })))) {
          const left = this.x(Math.max(span[0], this.from)), right = this.x(Math.min(span[1], this.to));
          context.fillStyle = "#fff";
          for (let x = left; x < right; x += 14) context.fillRect(x, y, Math.min(8, right - x), 1);
          if (!isNamed && right - left > 220) this.label(context, this.words.below_limit, left + 6, y + 14, "#fff");
          isNamed ||= right - left > 220;
        }
      }
    }

    drawFindings(context) {
      let labelledTo = -Infinity;
      for (const { number, label, colour, verdict, span, times, tag, dashes } of this.inSight(this.scene.findings)) {
        const left = this.x(span[0]), top = this.y(times[0]), width = Math.max(this.x(span[1]) - left, 1);
        const height = this.y(times[1]) - top, x = Math.max(left, this.plot.left + 2);
        const text = tag ?? `${number} ${label}${verdict === "unreviewed" ? "" : " ✓"}`;
        Object.assign(context, { strokeStyle: colour, lineWidth: number === this.selected ? 4 : 2 });
        context.setLineDash(dashes ?? []);
        context.strokeRect(left, top, width, height);
        context.setLineDash([]);
        const isFree = x > labelledTo && top > this.plot.top + 17, room = context.measureText(text).width + 8;
        if (isFree) labelledTo = x + room + 2;
        if (!isFree && width <= 12) continue;
        const y = isFree ? top - 17 : top + height;
        context.fillStyle = colour;
        context.fillRect(x - 1, y, room, 17);
        context.fillStyle = "#111";
        context.fillText(text, x + 3, y + 13);
      }
    }

    placeTicks() {
      const most = Math.max(Math.floor(this.plot.width / 95), 2);
      if (!this.scene.stretches) return ticks(this.from, this.to, most).map((value) => [value, String(value)]);
      return this.scene.stretches.flatMap(({ prefix, from_m, to_m, shift_m }) => {
        const values = ticks(this.from + shift_m, this.to + shift_m, most);
        const digits = Math.max(0, ...values.map((value) => (String(value).split(".")[1] ?? "").length));
        return values
          .filter((value) => from_m <= value - shift_m && value - shift_m <= to_m)
          .map((value) => [value - shift_m, chainage(value, prefix, digits)]);
      });
    }

    drawAxes(context) {
      const { left, top, width, height } = this.plot, right = left + width, bottom = top + height;
      const upright = (text, x) => {
        context.save();
        context.translate(x, top + height / 2);
        context.rotate(-Math.PI / 2);
        context.textAlign = "center";
        context.fillText(text, 0, 0);
        context.restore();
      };
      Object.assign(context, { fillStyle: INK, strokeStyle: INK, lineWidth: 1, textAlign: "center" });
      context.strokeRect(left, top, width, height);
      let writtenTo = -Infinity;
      for (const [place, text] of this.placeTicks()) {
        const x = this.x(place), half = context.measureText(text).width / 2;
        if (x - half < writtenTo + 6) continue;
        context.fillRect(x - 0.5, bottom, 1, 5);
        context.fillText(text, x, bottom + 18);
        writtenTo = x + half;
      }
      context.fillText(this.scene.axis, left + width / 2, bottom + 35);
      context.textAlign = "right";
      for (const time of ticks(this.top, this.bottom, height / 36)) {
        context.fillRect(left - 5, this.y(time) - 0.5, 5, 1);
        context.fillText(time, left - 8, this.y(time) + 4);
      }
      upright(this.words[this.scene.isImage ? "axis_rows" : "axis_time"], 13);
      // Files may differ in permittivity, so the axis is that of the one in the middle.
      const { depth } = this.runAt((this.from + this.to) / 2) ?? this.scene.runs[0];
      if (!depth) return;
      context.textAlign = "left";
      for (const metres of ticks(0, depthAt(depth, this.bottom), height / 28)) {
        const y = this.y(timeAt(depth, metres));
        context.fillRect(right, y - 0.5, 5, 1);
        context.fillText(metres, right + 8, y + 4);
      }
      upright(this.words[depth.isCalibrated ? "axis_depth" : "axis_uncalibrated"], right + 49);
    }

    /** Over the plot: where each file begins, its name, and its marks. */
    drawFiles(context) {
      const { top } = this.plot;
      context.textAlign = "left";
      for (const run of this.scene.runs) {
        for (const { span } of this.inSight(run.spans.map((span) => ({ span })))) {
          const from = Math.max(span[0], this.from), to = Math.min(span[1], this.to), room = this.x(to) - this.x(from);
          context.fillStyle = "#7a8696";
          if (span[0] > this.from) context.fillRect(this.x(from) - 0.5, top - 19, 1, 19);
          if (context.measureText(run.file).width + 8 < room) context.fillText(run.file, this.x(from) + 4, top - 10);
          const marks = run.marks.slice(search(run.marks, from - 1e-3), search(run.marks, to + 1e-3));
          context.fillStyle = "#d9730d";
          for (const mark of marks.length < room / 10 ? marks : []) {
            context.fill(new Path2D(`M${this.x(mark)} ${top}l-4 -7h8z`));
          }
        }
      }
    }

    drawOverview(context) {
      const { left, width } = this.plot, [low, high] = this.scene.extent;
      const bar = ([from, to], least) => [
        left + ((from - low) / (high - low)) * width, 4, Math.max(((to - from) / (high - low)) * width, least), 14,
      ];
      const checked = this.scene.checked.map((span) => ({ span, colour: "#9fdbb4" }));
      const bands = [{ span: [low, high], colour: "#dce8f1" }, ...checked, ...this.scene.blind, ...this.scene.findings];
      for (const { span, colour } of bands) {
        context.fillStyle = colour ?? "#9aa3b0";
        context.fillRect(...bar(span, 1.5));
      }
      Object.assign(context, { strokeStyle: "#16324f", lineWidth: 2 });
      context.strokeRect(...bar([this.from, this.to], 3));
    }
  }

  return { Viewer, TileCache, packedTiles, cleared, clamp, depthAt, ticks, chainage, interpolate };
})();
