// The dentist's page: one photo at a time, each answer saved before the next photo shows.

import { outlinedPhoto, showPicture } from "../shared/findings.js";
import {
  $,
  capitalised,
  counted,
  personLabel,
  settings,
  showProblem,
  urgencyBadge,
} from "../shared/page.js";
import { api, signIn } from "./api.js";
import { showInViewer } from "./viewer.js";

const POLL_MILLISECONDS = 5000;
const { conditions } = settings;
const skipped = new Set();
const undoable = [];
let photo = null;
let answers = {};
let outlines = true;
let busy = false;

// The random sample measures the model, so its answer must not sway the dentist's.
const blind = () => $("#order").value === "random";

/** Keys pressed while a photo is loading are dropped, so that none answers a photo unseen. */
const exclusive = (action) => async () => {
  if (busy) return;
  busy = true;
  $("main").ariaBusy = "true";
  showProblem(null);
  try {
    await action();
  } catch (error) {
    showProblem(error);
  } finally {
    busy = false;
    $("main").ariaBusy = "false";
    $("#undo").disabled = !undoable.length;
  }
};

/** Shows the photo with `key`, or else the first of the queue. */
async function advance(key) {
  const queue = await api(
    "GET",
    `queue?order=${$("#order").value}&limit=${Math.min(500, skipped.size + 1)}`,
  );
  const next = key
    ? await api("GET", `photos/${key}`)
    : queue.photos.find((photo) => !skipped.has(photo.key));
  $("#progress").textContent = `${queue.reviewed} reviewed, ${queue.waiting} waiting`;
  $("#empty h2").textContent = queue.waiting
    ? `Only ${counted(queue.waiting, "skipped photo")} left. Reload the page to see ${queue.waiting > 1 ? "them" : "it"} again.`
    : "No photo is waiting for review.";
  if (next) await show(next);
  photo = next;
  $("#desk").hidden = !photo;
  $("#empty").hidden = Boolean(photo);
  if (photo) $("#viewer").focus({ preventScroll: true });
}

async function show(next) {
  const picture = (size) => api("GET", `photos/${next.key}/${size}`, { as: "blob" });
  const [preview, owner] = await Promise.all([
    picture("preview").catch((error) => (error.status === 404 ? null : Promise.reject(error))),
    next.person && api("GET", `people/${next.person}`),
  ]);
  const figure = preview ? outlinedPhoto(preview, next.result) : "";
  showInViewer(figure);
  if (preview)
    picture("image").then((full) => figure.isConnected && showPicture(figure.firstChild, full));
  else showProblem(new Error("This photo's picture is missing from the survey folder."));

  photo = next;
  const { result, review, view } = photo;
  const modelSays = (name) => !blind() && Boolean(result.conditions[name]?.present);
  answers = Object.fromEntries(
    conditions.map((name) => [name, review?.conditions[name] ?? modelSays(name)]),
  );
  const { age, symptoms } = owner?.details ?? {};
  const facts = [
    view && `${view} view`,
    age != null && `age ${age}`,
    symptoms?.length && `reports ${symptoms.join(", ")}`,
  ];
  $("#whose").textContent = owner ? personLabel(owner.details) : result.file;
  $("#about").replaceChildren(owner && !blind() ? urgencyBadge(owner.triage.urgency) : "", " ");
  $("#about").append(capitalised(facts.filter(Boolean).join(" · ")));
  $("#note").textContent = note();
  $("#skip").hidden = blind();
  draw();
}

function note() {
  const { result, review } = photo;
  if (review)
    return `Already reviewed${review.usable ? "" : " as “cannot judge”"}. Saving replaces that review.`;
  if (blind())
    return "Mark what you see. The model's answer is hidden, because this sample measures it.";
  if (result.status !== "ok") return `The model refused this photo: ${result.reason}`;
  return `${result.uncertain ? "The model is uncertain. " : ""}Press a number to change an answer.`;
}

/** Never 0% or 100%: the model is not that sure. */
function chance({ probability }) {
  const percent = Math.round(100 * probability);
  return percent < 1 ? "<1%" : percent > 99 ? ">99%" : `${percent}%`;
}

function draw() {
  for (const name of conditions) {
    const model = blind() ? null : photo.result.conditions[name];
    const said = model?.present ? (model.strong ? "present" : "possible") : "absent";
    $(`#${name}`).ariaPressed = String(answers[name]);
    $(`#${name} .answer`).textContent = answers[name] ? "✓ Present" : "Absent";
    $(`#${name} .model`).textContent = model ? `Model: ${said} (${chance(model)})` : "";
  }
  $("#viewer").classList.toggle("plain", !outlines || blind());
  $("#outlines").hidden = blind();
  $("#outlines span").textContent = outlines ? "Hide outlines" : "Show outlines";
}

async function save(review) {
  const reviewer = $("#reviewer").value;
  const saved = await api("PUT", `photos/${photo.key}/review`, {
    json: { ...review, reviewer },
  }).catch((error) => {
    throw new Error(`This review was not saved. ${error.message}`);
  });
  if (saved.review_key !== photo.review_key) undoable.push(saved);
  photo = saved;
  const seen = conditions.filter((name) => saved.review.conditions[name]).join(", ") || "none seen";
  $("#last").textContent =
    `Saved for ${$("#whose").textContent}: ${saved.review.usable ? seen : "cannot judge"}.`;
  history.replaceState(null, "", location.pathname);
  await advance();
}

for (const name of conditions) {
  $(`#${name}`).onclick = () => {
    if (busy) return;
    answers[name] = !answers[name];
    draw();
  };
}
$("#outlines").onclick = () => {
  outlines = !outlines;
  draw();
};
$("#confirm").onclick = exclusive(() => save({ conditions: answers }));
$("#unusable").onclick = exclusive(() => save({ usable: false }));
$("#skip").onclick = exclusive(() => {
  skipped.add(photo.key);
  return advance();
});
$("#undo").onclick = exclusive(async () => {
  const { key, review_key } = undoable.at(-1);
  await api("DELETE", `photos/${key}/review?review_key=${review_key}`);
  undoable.pop();
  $("#last").textContent = "The review was undone.";
  await advance(key);
});
// Kept across a reload, which would else show the model's answer on the sample's photos.
$("#order").value = sessionStorage.getItem("dentalscreen order") ?? "priority";
$("#order").onchange = exclusive(() => {
  sessionStorage.setItem("dentalscreen order", $("#order").value);
  skipped.clear();
  return advance();
});
$("#reviewer").value = localStorage.getItem("dentalscreen reviewer");
$("#reviewer").onchange = () => localStorage.setItem("dentalscreen reviewer", $("#reviewer").value);
$("#reviewer").onkeydown = (event) => event.key === "Enter" && $("#viewer").focus();

// After a click, Enter should save rather than press the same button again.
$("#desk").onclick = (event) => event.detail && $("#viewer").focus({ preventScroll: true });
addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const ownsKey = event.target.matches(
    key === "enter" ? "input, select, a, button" : "input, select",
  );
  if (ownsKey || event.ctrlKey || event.metaKey || event.altKey) return;
  const buttons = [...document.querySelectorAll("[data-keys]:not([hidden], [hidden] *)")];
  const button = buttons.find(({ dataset }) => dataset.keys.split(" ").includes(key));
  if (!button) return;
  event.preventDefault();
  if (!event.repeat) button.click();
});

await signIn()
  .then(exclusive(() => advance(new URLSearchParams(location.hash.slice(1)).get("photo"))))
  .catch(showProblem);
setInterval(() => photo === undefined && exclusive(advance)(), POLL_MILLISECONDS);
