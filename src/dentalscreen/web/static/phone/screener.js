// Decodes, scales and runs. Every decision is in the graph: see docs/model-format.md.

import * as ort from "../../vendor/onnxruntime.js";
import { settings } from "../shared/page.js";

// Twice what the default model reads, for a dentist to zoom in on, at a fifth of a camera file's size.
const KEPT_SIDE = 2048;

// Reused, because phones are slow to give the memory of a dropped canvas back.
const [kept, input] = [0, 1].map(() =>
  document.createElement("canvas").getContext("2d", { willReadFrequently: true }),
);

async function download(file) {
  const response = await fetch(file);
  if (!response.ok) throw new Error(`${file} is missing from this site (${response.status}).`);
  return response.arrayBuffer();
}

/** Resolves to `screen(file)`, which gives a result and an upright JPEG without metadata. */
export async function loadScreener() {
  ort.env.wasm.numThreads = 1;
  ort.env.wasm.wasmBinary = await download("vendor/onnxruntime.wasm");
  // The first model checks the photo and the last gives the findings. Mostly they are one.
  const models = [];
  for (const model of settings.models) {
    const bytes = await download(model.file);
    models.push({
      ...model,
      session: await ort.InferenceSession.create(bytes, { executionProviders: ["wasm"] }),
    });
  }
  ort.env.wasm.wasmBinary = undefined;
  return (file) => navigator.locks.request("dentalscreen canvases", () => screen(file, models));
}

async function screen(file, models) {
  let bitmap;
  try {
    bitmap = await createImageBitmap(file);
  } catch {
    const reason =
      "This browser cannot read the file: it is damaged, or not a JPEG or PNG photo. Use the camera.";
    return { result: { status: "unreadable", reason, label: null, conditions: {} }, picture: null };
  }
  const size = [bitmap.width, bitmap.height];
  drawWithin(kept, bitmap, KEPT_SIDE);
  bitmap.close();
  const result = await resultOf(models, size);
  const picture = await new Promise((resolve) => kept.canvas.toBlob(resolve, "image/jpeg", 0.92));
  if (!picture) throw new Error("The phone is short of memory. Close other apps and try again.");
  return { result, picture };
}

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

async function run({ session, input_size }) {
  drawWithin(input, kept.canvas, input_size);
  const { data, width, height } = input.getImageData(0, 0, input.canvas.width, input.canvas.height);
  const rgb = new Uint8Array(width * height * 3);
  for (let from = 0, to = 0; to < rgb.length; from += 4, to += 3) {
    rgb[to] = data[from];
    rgb[to + 1] = data[from + 1];
    rgb[to + 2] = data[from + 2];
  }
  return session.run({ photo: new ort.Tensor("uint8", rgb, [height, width, 3]) });
}

async function resultOf(models, size) {
  const [check, model] = [models[0], models.at(-1)];
  let outputs = await run(check);
  const cause = Number(outputs.retake.data[0]);
  if (cause)
    return { status: "retake", reason: check.advice[cause - 1], label: null, conditions: {}, size };
  if (model !== check) outputs = await run(model);
  if (!outputs.probabilities.data.every(Number.isFinite))
    throw new Error("The model gives no valid probabilities.");
  return {
    status: "ok",
    reason: null,
    label: model.classes[Number(outputs.label.data[0])],
    uncertain: Boolean(outputs.uncertain.data[0]),
    conditions: Object.fromEntries(
      model.conditions.map((name, index) => [name, condition(outputs, index, size)]),
    ),
    size,
  };
}

function condition({ probabilities, present, strong, boxes, box_scores: scores }, index, size) {
  const most = scores.dims[1];
  const regions = [];
  for (let row = index * most; row < (index + 1) * most; row++) {
    const box = Array.from(boxes.data.subarray(4 * row, 4 * row + 4), (at, side) =>
      Math.round(at * size[side % 2]),
    );
    if (scores.data[row] > 0) regions.push({ box, score: scores.data[row] });
  }
  return {
    probability: probabilities.data[index],
    present: Boolean(present.data[index]),
    strong: Boolean(strong.data[index]),
    regions,
  };
}
