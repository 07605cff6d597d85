import { $, personLabel, settings } from "./page.js";

// As in the survey: a blank agrees with anything, and case does not matter.
const disagree = (known, typed) =>
  ["name", "age", "sex"].some((detail) => {
    const [a, b] = [known, typed].map((person) => String(person[detail] ?? "").toLowerCase());
    return a && b && a !== b;
  });

export function detailsScreen(backend) {
  const form = $("#person");
  const fields = form.elements;
  let visit;

  function typedPerson() {
    const text = (name) => fields[name].value.trim();
    return {
      id: text("person"),
      site: text("site"),
      name: text("fullname"),
      age: text("age") ? Number(text("age")) : null,
      sex: text("sex"),
      consent: fields.consent.checked,
      symptoms: new FormData(form).getAll("symptoms"),
    };
  }

  function showClash(text, samePerson) {
    $("#clash").hidden = !text;
    $("#clash-text").textContent = text;
    $("#same-person").hidden = !samePerson;
    $("#same-person").onclick = samePerson;
    $("#clash").focus();
  }

  function showVisitClash() {
    showClash(visit?.clash?.text, visit?.clash?.mayBeSame && (() => admit(true)));
  }

  async function admit(samePerson) {
    await backend.admit(visit, samePerson);
    visit = await backend.visits.get(visit.uid);
    if (visit.clash) return showVisitClash();
    location.replace(`#${visit.photos.length ? "result" : settings.triage.views[0]}/${visit.uid}`);
  }

  async function save() {
    const person = typedPerson();
    const twin = (await backend.visits.all()).find(
      (other) =>
        other.uid !== visit?.uid &&
        other.person.id === person.id &&
        other.person.site === person.site,
    );
    if (twin) {
      const other = disagree(twin.person, person);
      const taken = `Person ${personLabel(twin.person)} is already on this device${other ? ", with another name, age or sex" : ""}.`;
      const text = `${taken} If this is someone else, give another id.`;
      return showClash(text, !visit && !other && (() => reopen(twin, person)));
    }
    if (visit) await backend.visits.update(visit.uid, (stored) => (stored.person = person));
    else visit = await backend.visits.add(person);
    localStorage.setItem("dentalscreen site", person.site);
    await admit(false);
  }

  async function reopen(twin, typed) {
    await backend.visits.update(twin.uid, ({ person }) => {
      person.symptoms = [...new Set([...person.symptoms, ...typed.symptoms])];
      person.name ||= typed.name;
      person.age ??= typed.age;
      person.sex ||= typed.sex;
    });
    visit = twin;
    await admit(false);
  }

  form.oninput = () => ($("#clash").hidden = true);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const button = form.querySelector(".primary");
    button.disabled = true;
    await save().finally(() => (button.disabled = false));
  };

  return (opened) => {
    visit = opened;
    if (visit && backend.isShared(visit) && !visit.clash)
      return location.replace(`#result/${visit.uid}`);
    const person = visit?.person ?? {
      site: localStorage.getItem("dentalscreen site"),
      symptoms: [],
    };
    const values = {
      person: person.id,
      site: person.site,
      fullname: person.name,
      age: person.age,
      sex: person.sex,
    };
    for (const [name, value] of Object.entries(values)) fields[name].value = value ?? "";
    for (const box of fields.symptoms) box.checked = person.symptoms.includes(box.value);
    fields.consent.checked = Boolean(person.consent);
    showVisitClash();
  };
}
