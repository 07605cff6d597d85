import { fileButton } from "./file-button.js";
import { gist, outlinedPhoto, resultVerdict, verdict } from "./findings.js";
import { $, capitalised, element, settings, showProblem } from "./page.js";

const { views } = settings.triage;

// A photo is held here until it is saved, so that a failure can be tried again.
const unsaved = new Map();
const place = (visit, view) => `${view}/${visit.uid}`;

export const unsavedViews = (visit) => views.filter((view) => unsaved.has(place(visit, view)));

export function photoScreen(backend) {
  let shown = {};
  let checking = 0;

  async function add(file) {
    const { visit, view } = shown;
    unsaved.set(place(visit, view), file);
    checking += 1;
    shown.photo = "checking";
    $("#answer").replaceChildren(verdict("waiting", "Checking the photo…"));
    $("#photo-actions").hidden = true;
    try {
      await backend.addPhoto(visit, view, file);
      unsaved.delete(place(visit, view));
    } catch (error) {
      showProblem(error);
    } finally {
      checking -= 1;
      backend.visits.dispatchEvent(new Event("change"));
    }
  }

  fileButton($("#take"), $("#camera-file"), add);
  fileButton($("#choose"), $("#chosen-file"), add);
  $("#save-again").onclick = () => {
    showProblem(null);
    add(unsaved.get(place(shown.visit, shown.view)));
  };

  async function answerTo(photo) {
    if (!photo) return [];
    const picture = await backend.visits.picture(photo);
    const waiting = () =>
      verdict(
        "waiting",
        "Saved here, not checked yet",
        "It is being sent to the laptop. You can go on.",
      );
    const text = photo.result ? resultVerdict(photo.result) : waiting();
    return picture ? [outlinedPhoto(picture, photo.result), text] : [text];
  }

  function drawActions(visit, view, photo) {
    const following = views[views.indexOf(view) + 1] ?? "result";
    const failed = unsaved.has(place(visit, view));
    const done = Boolean(photo) && gist(photo.result).tone !== "again" && !failed;
    $("#next").href = $("#skip").href = `#${place(visit, following)}`;
    $("#next").textContent = following === "result" ? "See the result" : "Next view";
    $("#next").hidden = !done;
    $("#skip").hidden = done;
    $("#save-again").hidden = !failed;
    $("#take").textContent = done ? "Add another photo" : photo ? "Take again" : "Take photo";
    $("#take").classList.toggle("primary", !done && !failed);
    $("#photo-actions").hidden = false;
  }

  return async (visit, view, arriving) => {
    if (checking && !arriving) return;
    const photo = visit.photos.findLast((photo) => photo.view === view);
    const wasChecking = shown.photo === "checking";
    const state = JSON.stringify(photo);
    if (arriving || state !== shown.photo) $("#answer").replaceChildren(...(await answerTo(photo)));
    shown = { visit, view, photo: state };
    for (const guide of document.querySelectorAll("[data-view]"))
      guide.hidden = guide.dataset.view !== view;
    $("#steps").replaceChildren(...[...views, "result"].map((step) => stepLink(visit, step, view)));
    drawActions(visit, view, photo);
    if (wasChecking && !arriving) {
      const nextStep = $("#photo-actions .primary:not([hidden])");
      nextStep.focus({ preventScroll: true });
      if ($("#problem").hidden) nextStep.scrollIntoView({ block: "nearest" });
    }
  };
}

function stepLink(visit, step, current) {
  const state = viewGist(visit, step);
  const mark = state?.mark ?? (step === "result" ? "→" : String(views.indexOf(step) + 1));
  const link = element(
    "a",
    { href: `#${step}/${visit.uid}` },
    element("b", {}, mark),
    capitalised(step),
  );
  link.ariaLabel = [capitalised(step), state?.text].filter(Boolean).join(": ");
  if (step === current) link.ariaCurrent = "step";
  return element("li", {}, link);
}

/** The gist of a view's most telling photo: a clear second photo does not cancel a finding. */
export function viewGist(visit, view) {
  const gists = visit.photos
    .filter((photo) => photo.view === view)
    .map((photo) => gist(photo.result));
  const order = ["seen", "unsure", "waiting", "clear", "again"];
  return gists.sort((a, b) => order.indexOf(a.tone) - order.indexOf(b.tone))[0];
}
