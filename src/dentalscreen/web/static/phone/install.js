// Keeps the app on the phone, and says truthfully whether it will work offline.

import { $ } from "../shared/page.js";

const once = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

export async function install() {
  if (!isSecureContext) throw new Error("This app works only from an https:// address.");
  try {
    const registration = await navigator.serviceWorker.register("service-worker.js");
    watchForUpdate(registration);
    const worker = registration.active ?? registration.installing ?? registration.waiting;
    while (!["activated", "redundant"].includes(worker.state)) await once(worker, "statechange");
    if (worker.state === "redundant")
      throw new Error("the download broke off, or the storage is full");
    $("#installed").textContent = "✓ Ready to work offline. Photos stay on this phone.";
  } catch (error) {
    $("#installed").className = "notice";
    $("#installed").textContent =
      `Not ready to work offline (${error.message}). Open this page again while online.`;
  }
}

function watchForUpdate(registration) {
  const offer = () =>
    ($("#update").hidden = !(registration.waiting && navigator.serviceWorker.controller));
  const watch = () => registration.installing?.addEventListener("statechange", offer);
  registration.onupdatefound = watch;
  watch();
  offer();
  $("#update").onclick = async () => {
    registration.waiting.postMessage("activate");
    await once(navigator.serviceWorker, "controllerchange");
    location.reload();
  };
}
