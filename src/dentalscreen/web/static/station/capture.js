// The capture page's backend at a station. Each person and photo is stored in the browser first
// and sent from there, again and again until the laptop has answered.

import { startCapture } from "../shared/capture.js";
import { $, counted, say } from "../shared/page.js";
import { unchecked } from "../shared/result-screen.js";
import { Visits } from "../shared/visits.js";
import { api, signIn } from "./api.js";

const RETRY_MILLISECONDS = 3000;
// How long the health worker waits for an answer before being told to go on without it.
const PATIENCE_MILLISECONDS = 6000;
const visits = new Visits("dentalscreen outbox");

const unsent = (visit) => !visit.accepted || visit.amended || unchecked(visit).length > 0;

async function upload(path, file, view) {
  const form = new FormData();
  if (view) form.append("view", view);
  form.append("photo", file, `${view ?? "photo"}.jpg`);
  try {
    const { preview, ...result } = await api("POST", `${path}?preview=true`, { form });
    return { result, picture: await (await fetch(preview)).blob() };
  } catch (error) {
    if (![410, 413, 422].includes(error.status)) throw error;
    return {
      result: { status: "unreadable", reason: error.message, conditions: {} },
      picture: null,
    };
  }
}

/** The person's key in the survey, or null if the health worker must first settle a clash. */
async function sendPerson(visit) {
  const note = (fields) => visits.update(visit.uid, (stored) => Object.assign(stored, fields));
  const claimsNew = !visit.accepted && !visit.known;
  try {
    // Sent before every batch of photos, since the laptop may by now be serving another survey.
    const path = claimsNew ? `people?once=${visit.uid}` : "people";
    const { key, has_photos } = await api("POST", path, { json: visit.person, seconds: 5 });
    if (!visit.accepted) await note({ accepted: true, earlierPhotos: visit.known && has_photos });
    if (visit.amended) await note({ amended: false });
    return key;
  } catch (error) {
    if (![409, 410, 422].includes(error.status)) throw error;
    const taken = error.status === 409;
    const text = taken
      ? `${error.message} If this is someone else, give another id.`
      : error.message;
    await note({ accepted: false, clash: { text, mayBeSame: taken && claimsNew } });
    return null;
  }
}

async function sendVisit(visit) {
  const key = await sendPerson(visit);
  for (const photo of key === null ? [] : unchecked(visit)) {
    const file = await visits.picture(photo);
    if (!file) return; // The visit was deleted meanwhile.
    const { result, picture } = await upload(`people/${key}/photos`, file, photo.view);
    const preview = await picture?.arrayBuffer();
    await visits.update(visit.uid, (stored, pictures) => {
      stored.photos.find(({ uid }) => uid === photo.uid).result = result;
      if (preview) pictures.put(preview, photo.uid);
      else pictures.delete(photo.uid);
    });
  }
}

/** Sends one visit's part of the outbox, and says on the page if that fails. */
function send(uid) {
  return navigator.locks.request(`dentalscreen ${uid}`, async () => {
    const visit = await visits.get(uid);
    if (!visit || visit.clash || !unsent(visit)) return;
    try {
      await sendVisit(visit);
      say($("#connection"), null);
    } catch (error) {
      say($("#connection"), `${error.message} Photos are kept here and will be sent.`);
    }
  });
}

async function keepSending() {
  try {
    for (const visit of (await visits.all()).filter(unsent)) await send(visit.uid);
  } finally {
    setTimeout(keepSending, RETRY_MILLISECONDS);
  }
}

function state(visit) {
  if (visit.clash) return "Not sent: check the id";
  if (unchecked(visit).length) return `${counted(unchecked(visit).length, "photo")} not sent yet`;
  return unsent(visit) ? "Not sent yet" : "Sent to the laptop";
}

startCapture({
  visits,
  screen: (file) => upload("screen", file),
  async admit({ uid }, samePerson) {
    await visits.update(uid, (visit) => {
      Object.assign(visit, {
        clash: null,
        amended: true,
        known: samePerson || (visit.accepted && visit.known),
      });
    });
    await send(uid);
  },
  async addPhoto({ uid }, view, file) {
    await visits.addPhoto(uid, view, file);
    await Promise.race([
      send(uid),
      new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS)),
    ]);
  },
  state,
  isShared: (visit) => visit.accepted,
  async finish(visit) {
    if (!unsent(visit)) await visits.remove(visit);
  },
});
signIn().catch((error) => say($("#connection"), error.message));
keepSending();
