// Applies survey/triage.json. This and triage.py are both held to tests/survey/triage_cases.json.

export function triage(table, photos, symptoms, requiredViews) {
  const usable = photos.filter((photo) => photo.status === "ok");
  const seenViews = new Set(usable.map((photo) => photo.view).filter(Boolean));
  const missingViews = requiredViews.filter((view) => !seenViews.has(view));

  const facts = new Set(symptoms);
  const findings = usable.flatMap((photo) => Object.entries(photo.conditions));
  for (const [name, { present }] of findings) {
    const strong = findings.some(([other, finding]) => other === name && finding.strong);
    if (present) facts.add(`${strong ? "strong" : "weak"} ${name}`);
  }
  for (const { status, uncertain, view } of photos) {
    if (status === "ok" && uncertain) facts.add("uncertain photo");
    if (status !== "ok" && !seenViews.has(view)) facts.add(`${status} photo`);
  }
  if (!usable.length) facts.add("no usable photo");
  if (missingViews.length) facts.add("missing view");

  const matched = table.rules.filter((rule) => facts.has(rule.fact));
  const rules = matched.length ? matched : [table.otherwise];
  return {
    urgency: rules[0].urgency,
    reasons: rules.map((rule) => rule.reason),
    facts: matched.map((rule) => rule.fact),
    photos: usable.length,
  };
}
