// Hands people and photos over as one ZIP for `dentalscreen screen`. See docs/phone-app.md.

import { downloadZip } from "../../vendor/client-zip.js";
import { $, counted, saveFile, showProblem } from "../shared/page.js";

// The exported revision of each visit. Not in IndexedDB, which takes no write once it is full.
const KEY = "dentalscreen exported";
let exported = JSON.parse(localStorage.getItem(KEY)) ?? {};

export const isExported = (visit) => exported[visit.uid] === visit.revision;
export const everExported = (visit) => visit.uid in exported;

const fileName = (photo) => `photos/${photo.uid}.jpg`;
const readable = (visit) => visit.photos.filter((photo) => photo.result.status !== "unreadable");

// An unreadable file has no picture. Listed without one, it keeps the person incomplete in the survey too.
const listed = (visit) =>
  visit.photos.filter(
    (photo) =>
      readable(visit).includes(photo) || !readable(visit).some(({ view }) => view === photo.view),
  );

async function* entries(visits, chosen) {
  const people = chosen.map((visit) => ({
    uid: visit.uid,
    ...visit.person,
    photos: listed(visit).map((photo) => ({ view: photo.view, file: fileName(photo) })),
  }));
  yield { name: "dentalscreen-phone.json", input: JSON.stringify({ format_version: 1, people }) };
  for (const photo of chosen.flatMap(readable))
    yield { name: fileName(photo), input: await visits.picture(photo) };
}

export function offerExport(visits) {
  async function draw() {
    const all = await visits.all();
    const waiting = all.filter((visit) => !isExported(visit)).length;
    $("#export-state").textContent = waiting
      ? `${counted(waiting, "person", "people")} not exported yet. Until then this phone has the only copy.`
      : "Everyone is exported. Copy the ZIP file from Downloads to the laptop.";
    $("#remove-exported").hidden = waiting === all.length;
  }

  $("#export").onclick = async () => {
    showProblem(null);
    $("#export").disabled = true;
    $("#export-state").textContent = "Making the ZIP file…";
    try {
      const chosen = (await visits.all()).reverse();
      const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
      saveFile(await downloadZip(entries(visits, chosen)).blob(), `dentalscreen-${time}.zip`);
      exported = Object.fromEntries(chosen.map((visit) => [visit.uid, visit.revision]));
      localStorage.setItem(KEY, JSON.stringify(exported));
    } catch (error) {
      throw new Error(
        `The export failed (${error.message}). Nothing is lost. Free some space and try again.`,
      );
    } finally {
      $("#export").disabled = false;
      visits.dispatchEvent(new Event("change"));
    }
  };

  // Never automatic: a page cannot know that a download was saved.
  $("#remove-exported").onclick = async () => {
    const chosen = (await visits.all()).filter(isExported);
    const question = `Remove ${counted(chosen.length, "person", "people")} from this phone? First check that the ZIP file has reached the laptop.`;
    if (confirm(question)) await visits.remove(...chosen);
  };

  visits.addEventListener("change", draw);
  draw();
}
