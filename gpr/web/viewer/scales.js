/* The arithmetic of the axes: round values, chainage, knots and depth. */

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Multiples of 1, 2 or 5 times a power of ten, with at most `most` steps from `low` to `high`. */
export function ticks(low, high, most) {
  if (!(high > low)) return [];
  const decade = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = decade * ([1, 2, 5].find((size) => (high - low) / (decade * size) <= most) ?? 10);
  const values = [];
  for (let n = Math.ceil(low / step); n <= high / step + 1e-9; n++) values.push(+(n * step).toFixed(9));
  return values;
}

export function chainage(metres, prefix, digits) {
  const units = Math.round(Math.abs(metres) * 10 ** digits), perKm = 1000 * 10 ** digits;
  const rest = ((units % perKm) / 10 ** digits).toFixed(digits).padStart(digits ? 4 + digits : 3, "0");
  return `${prefix}${metres < 0 && units ? "-" : ""}${Math.floor(units / perKm)}+${rest}`;
}

/** The first index whose value is not before `value`, in values that all rise or all fall. */
export function search(values, value) {
  const way = values[0] > values.at(-1) ? -1 : 1;
  let low = 0, high = values.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (way * values[middle] < way * value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function interpolate(value, from, to) {
  const i = clamp(search(from, value), 1, from.length - 1);
  return to[i - 1] + ((value - from[i - 1]) * (to[i] - to[i - 1])) / (from[i] - from[i - 1]);
}

export const depthAt = ({ speed, offset }, time) =>
  Math.sqrt(Math.max(((Math.max(time, 0) * speed) / 2) ** 2 - (offset / 2) ** 2, 0));
export const timeAt = ({ speed, offset }, depth) => (2 * Math.hypot(depth, offset / 2)) / speed;
