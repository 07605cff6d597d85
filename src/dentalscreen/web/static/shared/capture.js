// The capture page. The address holds the screen, so Back works and a reload carries on.
//
// A backend is an object with:
//   visits                     where people and photos are kept
//   screen(file)               resolves to { result, picture } and stores nothing
//   admit(visit, samePerson)   tells the backend of a stored visit; may set visit.clash
//   addPhoto(visit, view, file)  stores a photo; its result is stored then or later
//   state(visit)               a few words on where the visit's data is
//   isShared(visit)            whether the details have gone into a survey, which fixes them
//   finish(visit)              the health worker has seen the result

import { detailsScreen } from "./details-screen.js";
import { homeScreen } from "./home-screen.js";
import { $, personLabel, settings, showProblem } from "./page.js";
import { photoScreen } from "./photo-screen.js";
import { resultScreen } from "./result-screen.js";

export function startCapture(backend) {
  const screens = {
    home: homeScreen(backend),
    details: detailsScreen(backend),
    photo: photoScreen(backend),
    result: resultScreen(backend),
  };

  async function draw(arriving) {
    const [step, uid] = location.hash.slice(1).split("/");
    const visit = uid ? await backend.visits.get(uid) : undefined;
    const name = screenName(step, visit);
    if (name === "details" && !arriving) return; // Keep what is being typed.
    await screens[name](visit, step, arriving);
    for (const id of Object.keys(screens)) $(`#${id}`).hidden = id !== name;
    const who = $(`#${name} .who`);
    if (who) who.textContent = `Person ${personLabel(visit.person)}`;
    if (arriving) {
      $(`#${name} h1:not([hidden] *)`).focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }

  // One at a time, so that a slow drawing never shows one person's photo under another's name.
  let drawing = Promise.resolve();
  const redraw = (arriving) => (drawing = drawing.then(() => draw(arriving)).catch(showProblem));

  addEventListener("hashchange", () => {
    showProblem(null);
    redraw(true);
  });
  backend.visits.addEventListener("change", () => redraw(false));
  acceptDrops();
  redraw(true);
}

function screenName(step, visit) {
  if (step === "details") return "details";
  if (!visit) return "home";
  return settings.triage.views.includes(step) ? "photo" : "result";
}

/** A file dropped anywhere goes to the screen's file input, as if it had been chosen. */
function acceptDrops() {
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    const input = $("section:not([hidden]) input[type=file]");
    if (!input || !event.dataTransfer.files.length) return;
    input.files = event.dataTransfer.files;
    input.dispatchEvent(new Event("change"));
  });
}
