// Zooms and moves the photo under review, by wheel, drag or key.

import { $ } from "../shared/page.js";

const MOST_ZOOM = 12;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const viewer = $("#viewer");
let zoom = 1;

/** Keeps the point under (x, y) in the window where it is. The default is the viewer's centre. */
function zoomTo(wanted, x, y) {
  const figure = viewer.firstElementChild;
  if (!figure) return;
  const frame = viewer.getBoundingClientRect();
  x ??= frame.left + frame.width / 2;
  y ??= frame.top + frame.height / 2;
  const before = figure.getBoundingClientRect();
  zoom = Math.min(MOST_ZOOM, Math.max(1, wanted));
  viewer.style.setProperty("--zoom", zoom);
  const after = figure.getBoundingClientRect();
  const growth = after.width / before.width;
  viewer.scrollBy(
    after.left + (x - before.left) * growth - x,
    after.top + (y - before.top) * growth - y,
  );
}

export function showInViewer(figure) {
  zoom = 1;
  viewer.style.removeProperty("--zoom");
  viewer.replaceChildren(figure);
}

$("#zoom-in").onclick = () => zoomTo(zoom * 1.5);
$("#zoom-out").onclick = () => zoomTo(zoom / 1.5);
$("#zoom-fit").onclick = () => zoomTo(1);
viewer.ondblclick = (event) => zoomTo(zoom > 1 ? 1 : 3, event.clientX, event.clientY);
viewer.onwheel = (event) => {
  event.preventDefault();
  zoomTo(zoom * 2 ** (-event.deltaY / 300), event.clientX, event.clientY);
};
viewer.onpointermove = (event) => {
  if (event.buttons && event.pointerType === "mouse")
    viewer.scrollBy(-event.movementX, -event.movementY);
};
addEventListener("keydown", (event) => {
  if (zoom === 1 || !(event.key in ARROWS) || event.target.matches("input, select")) return;
  event.preventDefault();
  viewer.scrollBy(...ARROWS[event.key].map((direction) => 80 * direction));
});
