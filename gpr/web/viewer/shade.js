/* Gain, contrast and palette. */

const blank = (width, height) =>
  Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });

/** A tile's amplitudes, and its image at a gain. Tiles are small, so this is quicker than shading the view. */
export class Shade {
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

  image(viewer) {
    const { width, height, levels, context } = this, { palette } = viewer, setting = `${viewer.contrast} ${viewer.gain}`;
    if (setting === this.setting && palette === this.palette) return context.canvas;
    const image = context.createImageData(width, height), pixels = new Uint32Array(image.data.buffer);
    const colours = Uint32Array.from({ length: 256 }, (_, i) => 0xff000000 | (palette[3 * i + 2] << 16) | (palette[3 * i + 1] << 8) | palette[3 * i]);
    for (let row = 0, i = 0; row < height; row++) {
      const factor = 128 * this.factor(row, viewer);
      for (const end = i + width; i < end; i++) pixels[i] = colours[Math.min(Math.max(128.5 + factor * levels[i], 0), 255) | 0];
    }
    context.putImageData(image, 0, 0);
    Object.assign(this, { setting, palette });
    return context.canvas;
  }
}
