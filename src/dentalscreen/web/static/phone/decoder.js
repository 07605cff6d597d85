// A worker that decodes and scales, so that the page stays responsive meanwhile.
//
// Given { file, sides }, it answers { size, inputs }: the upright original's size, and RGB pixels
// within each of the sides. A JPEG copy without metadata follows, made while the model runs.
// An unreadable file gets only {}.

// Twice what the default model reads, for a dentist to zoom in on, at a fraction of the storage.
const KEPT_SIDE = 2048;

// Reused, because phones are slow to give the memory of a dropped canvas back.
const [kept, input] = [0, 1].map(() =>
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true }),
);

function drawWithin(context, source, side) {
  const scale = Math.min(1, side / Math.max(source.width, source.height));
  const [width, height] = [source.width, source.height].map((length) =>
    Math.max(1, Math.round(length * scale)),
  );
  Object.assign(context.canvas, { width, height });
  // Down to about half size, plain interpolation averages well enough and is three times as fast.
  context.imageSmoothingQuality = scale > 0.4 ? "low" : "high";
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.drawImage(source, 0, 0, width, height);
}

function pixelsWithin(side) {
  drawWithin(input, kept.canvas, side);
  const { data, width, height } = input.getImageData(0, 0, input.canvas.width, input.canvas.height);
  const rgb = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = data[from];
    rgb[to + 1] = data[from + 1];
    rgb[to + 2] = data[from + 2];
  }
  return { rgb, shape: [height, width, 3] };
}

async function decode({ file, sides }) {
  const bitmap = await createImageBitmap(file).catch(() => null);
  if (!bitmap) return postMessage({});
  const size = [bitmap.width, bitmap.height];
  drawWithin(kept, bitmap, KEPT_SIDE);
  bitmap.close();
  const inputs = sides.map(pixelsWithin);
  const buffers = inputs.map(({ rgb }) => rgb.buffer);
  postMessage({ size, inputs }, buffers);
  postMessage(await kept.canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 }));
}

onmessage = ({ data }) => decode(data).catch(reportError);
postMessage("ready");
