// The capture page's backend in the phone app: the model runs here and nothing is sent anywhere.

import { startCapture } from "../shared/capture.js";
import { Visits } from "../shared/visits.js";
import { everExported, isExported, offerExport } from "./export.js";
import { install } from "./install.js";
import { loadScreener } from "./screener.js";

const visits = new Visits("dentalscreen phone");
// After installing, so that the model comes from the cache and is downloaded only once.
const screener = install().then(loadScreener);
const screen = async (file) => (await screener)(file);

offerExport(visits);
startCapture({
  visits,
  screen,
  async admit() {},
  async addPhoto(visit, view, file) {
    const { result, picture } = await screen(file);
    await visits.addPhoto(visit.uid, view, picture, result);
  },
  state: (visit) => (isExported(visit) ? "Exported" : "Not exported yet"),
  isShared: everExported,
  async finish() {},
});
