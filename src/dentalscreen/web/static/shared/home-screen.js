import { fileButton } from "./file-button.js";
import { outlinedPhoto, resultVerdict, verdict } from "./findings.js";
import { $, element, personLabel, urgencyBadge } from "./page.js";
import { triageOf } from "./result-screen.js";

export function homeScreen(backend) {
  const answer = $("#try-answer");
  let latest;

  fileButton($("#try"), $("#try-file"), async (file) => {
    latest = file;
    answer.replaceChildren(verdict("waiting", "Checking the photo…"));
    let shown = [];
    try {
      const { result, picture } = await backend.screen(file);
      shown = [picture && outlinedPhoto(picture, result), resultVerdict(result)].filter(Boolean);
    } finally {
      if (latest === file) answer.replaceChildren(...shown);
    }
    answer.scrollIntoView({ block: "nearest" });
  });

  function row(visit) {
    const state = element("span", { className: "hint" }, backend.state(visit));
    const who = element("span", {}, personLabel(visit.person), state);
    const link = element(
      "a",
      { href: `#result/${visit.uid}` },
      who,
      urgencyBadge(triageOf(visit).urgency),
    );
    return element("li", {}, link);
  }

  return async (_visit, _step, arriving) => {
    if (arriving) answer.replaceChildren();
    const visits = await backend.visits.all();
    $("#stored").hidden = !visits.length;
    $("#people").replaceChildren(...visits.map(row));
  };
}
