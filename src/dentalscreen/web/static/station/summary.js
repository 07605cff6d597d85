import {
  $,
  capitalised,
  counted,
  element,
  personLabel,
  saveFile,
  settings,
  showProblem,
  urgencyBadge,
} from "../shared/page.js";
import { api, signIn } from "./api.js";

const percent = (fraction) => Math.round(100 * fraction);

function share({ count, total, value, low, high }) {
  if (!total) return "None to count";
  const detail = ` (${percent(low)}–${percent(high)}%), ${count} of ${total}`;
  return element("span", { className: "share" }, element("b", {}, `${percent(value)}%`), detail);
}

function addRow(table, heading, ...cells) {
  const row = $(`${table} tbody`).insertRow();
  row.append(element("th", { scope: "row" }, heading));
  for (const content of cells) {
    const cell = row.insertCell();
    cell.dataset.column = $(`${table} thead tr`).cells[cell.cellIndex].textContent; // For narrow screens.
    cell.append(content);
  }
}

function fillByCondition(table, cells) {
  for (const name of settings.conditions) addRow(table, capitalised(name), ...cells(name));
}

function drawFigures(summary) {
  const { people, photos, reviewed, waiting, flagged, estimate, agreement } = summary;
  $("#progress").textContent =
    `${counted(people, "person", "people")}, ${counted(photos, "photo")}. ` +
    `A dentist has reviewed ${reviewed}, and ${waiting} ${waiting === 1 ? "is" : "are"} waiting.`;
  Object.assign($("#reviewed"), { max: reviewed + waiting || 1, value: reviewed });
  const tile = ([urgency, { title }]) =>
    element(
      "li",
      { className: `verdict ${urgency}` },
      element("b", {}, summary.urgencies[urgency]),
      title,
    );
  $("#urgencies").replaceChildren(...Object.entries(settings.triage.urgencies).map(tile));

  fillByCondition("#prevalence", (name) => [
    share(flagged[name]),
    estimate ? share(estimate[name]) : "Not known yet",
  ]);
  $("#estimate-note").textContent = estimate
    ? "The prevalence is of what a dentist can see in photos, which is less than an examination finds."
    : `An estimate needs a random sample of ${settings.minSample} people, or everyone, including some in whom nothing was seen.`;

  $("#sample").textContent = summary.sampled_photos
    ? `${counted(summary.sampled_photos, "photo")} of ${counted(summary.sampled_people, "person", "people")}.`
    : "No sample yet. On the review page, choose the order “Random sample”. A person counts once all their photos are reviewed.";
  $("#agreement").hidden = !summary.sampled_photos;
  fillByCondition("#agreement", (name) =>
    ["agreement", "sensitivity", "specificity"].map((of) => share(agreement[name][of])),
  );
}

function addPerson({ details, triage, photos }) {
  const link = ({ key, view, result, review }, index) => {
    const reviewed = review?.usable ? " (reviewed)" : " (cannot judge)";
    const state = review ? reviewed : result.status === "retake" ? " (refused)" : "";
    return element("a", { href: `review#photo=${key}` }, `${view ?? `photo ${index + 1}`}${state}`);
  };
  const links = photos.filter(({ result }) => result.status !== "unreadable").map(link);
  const why = capitalised(triage.reasons.join("; "));
  addRow(
    "#people",
    personLabel(details),
    urgencyBadge(triage.urgency),
    why,
    element("span", {}, ...links),
  );
}

async function morePeople() {
  const rows = $("#people tbody");
  const { total, people } = await api("GET", `people?offset=${rows.children.length}`);
  people.forEach(addPerson);
  $("#more").hidden = rows.children.length >= total;
}

function whileDisabled(button, action) {
  button.onclick = () => {
    showProblem(null);
    button.disabled = true;
    return action()
      .catch(showProblem)
      .finally(() => (button.disabled = false));
  };
}

whileDisabled($("#more"), morePeople);
for (const button of document.querySelectorAll("[data-download]")) {
  const name = button.dataset.download;
  whileDisabled(button, async () => {
    const file = await api("GET", `downloads/${name}`, { as: "blob", seconds: 1800 });
    saveFile(file, file.type.includes("zip") ? `${name.split(".")[0]}.zip` : name);
  });
}

Promise.all([api("GET", "summary"), signIn(), morePeople()]).then(([summary]) => {
  drawFigures(summary);
  $("#figures").hidden = false;
}, showProblem);
