// Runs the models. Every decision is in the graph: see docs/model-format.md.

import * as ort from "../../vendor/onnxruntime.js";
import { settings } from "../shared/page.js";

const UNREADABLE = {
  status: "unreadable",
  reason:
    "This browser cannot read the file: it is damaged, or not a JPEG or PNG photo. Use the camera.",
  label: null,
  conditions: {},
};

// The model gains nothing from more pixels than this, and a phone is slow to copy them.
const LARGEST_INPUT = 1024;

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
  // The first run compiles the WebAssembly. Better now than while someone holds their mouth open.
  for (const model of models)
    await run(model, { rgb: new Uint8Array(64 * 64 * 3), shape: [64, 64, 3] });
  const decoder = new Worker(new URL("decoder.js", import.meta.url));
  await nextAnswer(decoder);

  async function screen(file) {
    const sides = models.map((model) => Math.min(model.input_size, LARGEST_INPUT));
    decoder.postMessage({ file, sides });
    const { size, inputs } = await nextAnswer(decoder);
    if (!inputs) return { result: UNREADABLE, picture: null };
    const picture = nextAnswer(decoder);
    // Wait even if the model fails, or the next photo would take this picture for its answer.
    const result = await resultOf(models, inputs, size).finally(() => picture);
    return { result, picture: await picture };
  }
  return (file) => navigator.locks.request("dentalscreen one photo at a time", () => screen(file));
}

const nextAnswer = (decoder) =>
  new Promise((resolve, reject) => {
    decoder.onmessage = ({ data }) => resolve(data);
    decoder.onerror = ({ message = "the decoder did not start" }) =>
      reject(new Error(`Photos cannot be prepared (${message}). Close other apps and try again.`));
  });

const run = ({ session }, { rgb, shape }) =>
  session.run({ photo: new ort.Tensor("uint8", rgb, shape) });

async function resultOf(models, inputs, size) {
  const [check, model] = [models[0], models.at(-1)];
  let outputs = await run(check, inputs[0]);
  const cause = Number(outputs.retake.data[0]);
  if (cause)
    return { status: "retake", reason: check.advice[cause - 1], label: null, conditions: {}, size };
  if (model !== check) outputs = await run(model, inputs.at(-1));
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
