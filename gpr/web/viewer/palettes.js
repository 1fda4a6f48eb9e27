/* Colours for amplitudes, from the most negative to the most positive. The names are Matplotlib's. */

/** 256 times red, green and blue, through evenly spaced colours. */
function through(...colours) {
  const palette = new Uint8Array(768), last = colours.length - 1;
  for (let i = 0; i < 768; i++) {
    const at = (Math.floor(i / 3) / 255) * last, low = Math.min(Math.floor(at), last - 1), shift = 16 - 8 * (i % 3);
    const from = (colours[low] >> shift) & 255, to = (colours[low + 1] >> shift) & 255;
    palette[i] = Math.round(from + (to - from) * (at - low));
  }
  return palette;
}

export const PALETTES = {
  gray: through(0x000000, 0xffffff),
  gray_r: through(0xffffff, 0x000000),
  seismic: through(0x00004c, 0x0000ff, 0xffffff, 0xff0000, 0x800000),
  copper: through(0x000000, 0x3f2819, 0x7e5033, 0xbd784c, 0xfc9f65, 0xffc77f),
};
