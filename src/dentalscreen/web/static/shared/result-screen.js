import { $, badge, capitalised, counted, element, say, settings } from "./page.js";
import { unsavedViews, viewGist } from "./photo-screen.js";
import { triage } from "./triage.js";

export const unchecked = (visit) => visit.photos.filter((photo) => !photo.result);

export function triageOf(visit) {
  // A photo that is not checked yet could show anything, so no other photo of its view settles it.
  const photos = visit.photos.map(({ view, result }) =>
    result ? { view, ...result } : { status: "missing" },
  );
  // Nor can "none seen" rest on a part of the person's photos.
  if (visit.earlierPhotos || unsavedViews(visit).length) photos.push({ status: "missing" });
  return triage(settings.triage, photos, visit.person.symptoms, settings.requiredViews);
}

export function resultScreen(backend) {
  let visit;

  $("#finish").onclick = async () => {
    await backend.finish(visit);
    location.hash = "";
  };
  $("#delete").onclick = async () => {
    if (
      !confirm(
        `Delete ${visit.person.id} and their photos from this device? (${backend.state(visit)}.)`,
      )
    )
      return;
    await backend.visits.remove(visit);
    location.hash = "";
  };

  function row(view) {
    const state = viewGist(visit, view);
    const absent = settings.requiredViews.includes(view) ? badge("again", "Required") : "Skipped";
    const cells = [
      element("span", {}, capitalised(view)),
      state ? badge(state.tone, state.text) : absent,
    ];
    return element("li", {}, element("a", { href: `#${view}/${visit.uid}` }, ...cells));
  }

  function caveat() {
    if (visit.clash) return `Not in the survey yet. ${visit.clash.text} Choose “Change details”.`;
    if (unsavedViews(visit).length)
      return `A photo is not saved yet: open the ${unsavedViews(visit)[0]} view.`;
    const waiting = unchecked(visit).length;
    if (waiting) return `${counted(waiting, "photo")} not checked yet, so this result may change.`;
    return (
      visit.known &&
      "This leaves out what the survey already has on them. See the list on the laptop."
    );
  }

  return (opened) => {
    visit = opened;
    const { urgency, reasons, facts, photos } = triageOf(visit);
    const { title, action } = settings.triage.urgencies[urgency];
    // The note says why a photo does not count yet, which is not that it is missing.
    const note = caveat();
    const explainsUrgency = note && urgency === "incomplete" && facts.includes("missing photo");
    const shownReasons = reasons.filter((_, at) => facts[at] !== "missing photo");
    $("#urgency").className = `verdict ${urgency}`;
    $("#urgency h1").textContent = title;
    $("#action").textContent = explainsUrgency ? note : action;
    $("#reasons").replaceChildren(
      ...shownReasons.map((reason) => element("li", {}, capitalised(reason))),
    );
    say($("#caveat"), explainsUrgency || !note ? null : note);
    const limits = action.includes(settings.notChecked) ? "" : settings.notChecked;
    $("#basis").textContent = `Based on ${counted(photos, "usable photo")}. ${limits}`;
    $("#views").replaceChildren(...settings.triage.views.map(row));
    $("#edit").href = `#details/${visit.uid}`;
    $("#edit").hidden = backend.isShared(visit) && !visit.clash;
  };
}
