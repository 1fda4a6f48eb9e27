/* What every drawing begins with, and text that can be read on a radargram. */

/** A white canvas of this size in CSS pixels. */
export function cleared(canvas, width, height, ratio) {
  const size = { width: Math.round(width * ratio), height: Math.round(height * ratio) }, context = canvas.getContext("2d");
  if (canvas.width === size.width && canvas.height === size.height && context.reset) context.reset();
  else Object.assign(canvas, size);
  context.scale(ratio, ratio);
  context.fillStyle = "#fff";
  context.fillRect(0, 0, width, height);
  context.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return context;
}

export function label(context, text, x, y, colour) {
  context.save();
  Object.assign(context, { strokeStyle: "#000c", lineWidth: 3, lineJoin: "round", fillStyle: colour });
  context.font = `bold ${context.font}`;
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
  context.restore();
}
