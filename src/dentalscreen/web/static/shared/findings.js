// Draws one photo's result.

import { capitalised, element, settings } from "./page.js";

const PLAIN_WORDS = { caries: "tooth decay", calculus: "tartar", discoloration: "staining" };

export const explained = (name) => (name in PLAIN_WORDS ? `${name} (${PLAIN_WORDS[name]})` : name);

const found = (result) => Object.entries(result.conditions).filter(([, { present }]) => present);

/** A result in a word or two, with its tone and a mark for where there is no room for words. */
export function gist(result) {
  if (!result) return { tone: "waiting", mark: "…", text: "Not checked yet" };
  if (result.status !== "ok") return { tone: "again", mark: "↻", text: "Take again" };
  const names = found(result).map(([name, { strong }]) => (strong ? name : `possible ${name}`));
  if (names.length) return { tone: "seen", mark: "!", text: capitalised(names.join(", ")) };
  if (result.uncertain) return { tone: "unsure", mark: "?", text: "Uncertain" };
  return { tone: "clear", mark: "✓", text: "None seen" };
}

export function verdict(tone, headline, ...lines) {
  const paragraphs = lines.filter(Boolean).map((line) => element("p", {}, line));
  return element(
    "div",
    { className: `verdict ${tone}` },
    element("h2", {}, headline),
    ...paragraphs,
  );
}

export function resultVerdict(result) {
  const { tone } = gist(result);
  if (result.status !== "ok") return verdict(tone, "Take this photo again", result.reason);
  const notChecked = element("span", { className: "hint" }, settings.notChecked);
  if (tone === "unsure") return verdict(tone, settings.uncertain, notChecked);
  const signs = found(result).map(
    ([name, { strong }]) => `${strong ? "Signs of" : "Possible"} ${explained(name)}.`,
  );
  const headline = signs.join(" ") || settings.nothingSeen;
  return verdict(tone, headline, result.uncertain && settings.uncertain, notChecked);
}

/** `picture` is a blob of the upright photo at any size. */
export function outlinedPhoto(picture, result) {
  const image = element("img", { alt: "The photo", draggable: false });
  const figure = element("figure", { className: "outlined" }, image);
  const [width, height] = result?.size ?? [4, 3];
  figure.style.setProperty("--shape", width / height);
  image.onerror = () => figure.remove();
  showPicture(image, picture);

  for (const [name, { regions }] of result ? found(result) : []) {
    for (const [rank, { box }] of regions.entries()) {
      const [left, top, right, bottom] = box.map(
        (at, side) => (100 * at) / (side % 2 ? height : width),
      );
      const label = rank === 0 ? element("span", {}, name) : null;
      const outline = element("div", { className: `outline ${name}` }, label);
      outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
      outline.classList.toggle("high", top < 12);
      outline.classList.toggle("low", bottom > 88);
      outline.classList.toggle("far-right", left > 60);
      figure.append(outline);
    }
  }
  return figure;
}

export function showPicture(image, picture) {
  const address = URL.createObjectURL(picture);
  image.src = address;
  const release = () => URL.revokeObjectURL(address);
  image.decode().then(release, release);
}
