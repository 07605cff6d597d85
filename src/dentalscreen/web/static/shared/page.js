// What every page needs. Text only ever enters a page as text nodes, never as HTML.

export const $ = (selector) => document.querySelector(selector);

export const settings = JSON.parse($("#settings").textContent);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== null));
  return made;
}

/** Show `text` in `target`, or hide it when there is none. */
export function say(target, text) {
  if (target.textContent !== (text ?? "")) target.textContent = text ?? "";
  target.hidden = !text;
}

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export const personLabel = (person) =>
  [person.id, person.name, person.site].filter(Boolean).join(" · ");

export const badge = (tone, text) => element("span", { className: `badge ${tone}` }, text);

export const urgencyBadge = (urgency) => badge(urgency, settings.triage.urgencies[urgency].title);

export function saveFile(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 600_000);
}

export function showProblem(error) {
  say($("#problem"), error?.message);
  if (error) $("#problem").scrollIntoView({ block: "nearest" });
}

// No failure may pass in silence: someone could take it for a saved photo or review.
addEventListener("unhandledrejection", (event) => showProblem(event.reason));
