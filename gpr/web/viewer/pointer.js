/* Dragging, clicking and the wheel. Keys are each page's own. */

/** Makes the viewer fire "point", and "pick" for a click, with `pointAt`'s result as detail. */
export function followPointer(viewer) {
  const { canvas } = viewer, tell = (name, detail) => viewer.dispatchEvent(new CustomEvent(name, { detail }));
  let drag = null;
  const jump = ({ across }) => {
    const [low, high] = viewer.scene.extent;
    viewer.centre(low + across * (high - low));
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (!viewer.scene) return;
    const point = viewer.pointAt(event);
    // The middle button always pans.
    if (event.button > 1 || (!event.button && viewer.claimsDrag?.(point, event))) return;
    drag = { point, x: event.clientX };
    canvas.setPointerCapture(event.pointerId);
    if (point.isAbove) jump(point);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!viewer.plot) return;
    const point = viewer.pointAt(event);
    if (drag?.point.isAbove) jump(point);
    else if (drag) viewer.pan(drag.point.place - point.place);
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
    if (!viewer.scene || !(isSideways || event.ctrlKey || document.activeElement === canvas)) return;
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1;
    if (isSideways) viewer.pan(((pixels * event.deltaX) / viewer.plot.width) * viewer.length);
    else viewer.zoom(Math.exp((-pixels * event.deltaY) / 400), viewer.pointAt(event).place);
  }, { passive: false });
}

/** Keeps an `output` element saying what lies under the pointer, also when the view moves under it. */
export function tellPointer(viewer, output) {
  let last = null;
  const tell = () => (output.value = last && viewer.plot ? viewer.described(viewer.pointAt(last)) : "");
  viewer.canvas.addEventListener("pointermove", (event) => ((last = event), tell()));
  viewer.canvas.addEventListener("pointerleave", () => ((last = null), tell()));
  viewer.addEventListener("view", tell);
}
