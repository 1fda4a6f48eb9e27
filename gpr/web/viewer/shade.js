/* Gain and contrast. */

const blank = (width, height) =>
  Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true });

/** A tile's amplitudes, and its picture at a gain. Tiles are small, so this is quicker than shading the view. */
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
