/* Colours for amplitudes, from the most negative to the most positive. The names are Matplotlib's. */

import { interpolate } from "./scales.js";

/** 256 times red, green and blue, through evenly spaced colours. */
function through(...colours) {
  const levels = colours.map((_, i) => (255 * i) / (colours.length - 1));
  const channels = [16, 8, 0].map((shift) => colours.map((colour) => (colour >> shift) & 255));
  return Uint8Array.from({ length: 768 }, (_, i) => Math.round(interpolate(Math.floor(i / 3), levels, channels[i % 3])));
}

export const PALETTES = {
  gray: through(0x000000, 0xffffff),
  gray_r: through(0xffffff, 0x000000),
  seismic: through(0x00004c, 0x0000ff, 0xffffff, 0xff0000, 0x800000),
  copper: through(0x000000, 0x3f2819, 0x7e5033, 0xbd784c, 0xfc9f65, 0xffc77f),
};
