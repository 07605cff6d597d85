// People and photos kept in the browser: the phone app's whole store, and the station's outbox.
//
// A visit is { uid, started, revision, person, photos: [{ uid, view, result }] }. A photo's bytes
// are kept apart under its uid. Visits must stay readable by every later version of the app.

const answered = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** Fires "change" after each write. */
export class Visits extends EventTarget {
  #name;
  #database = null;

  constructor(name) {
    super();
    this.#name = name;
  }

  async all() {
    const visits = await answered((await this.#reader("visits")).getAll());
    return visits.sort((a, b) => b.started - a.started);
  }

  async get(uid) {
    return answered((await this.#reader("visits")).get(uid));
  }

  async picture(photo) {
    const bytes = await answered((await this.#reader("pictures")).get(photo.uid));
    return bytes ? new Blob([bytes]) : null;
  }

  async add(person) {
    navigator.storage?.persist?.();
    const visit = {
      uid: crypto.randomUUID(),
      started: Date.now(),
      revision: 0,
      person,
      photos: [],
    };
    await this.#write((visits) => visits.add(visit));
    return visit;
  }

  /** `change(visit, pictures)` runs inside one transaction, so all of it is saved or none. */
  update(uid, change) {
    return this.#write((visits, pictures) => {
      visits.get(uid).onsuccess = ({ target: { result: visit } }) => {
        if (!visit) return;
        change(visit, pictures);
        visit.revision += 1;
        visits.put(visit);
      };
    });
  }

  async addPhoto(uid, view, picture, result = null) {
    // Bytes rather than the file itself, which the camera app may delete.
    const bytes = await picture?.arrayBuffer();
    const photo = { uid: crypto.randomUUID(), view, result };
    await this.update(uid, (visit, pictures) => {
      visit.photos.push(photo);
      if (bytes) pictures.add(bytes, photo.uid);
    });
  }

  /** Removes each visit unless it has changed since it was read. */
  remove(...chosen) {
    return this.#write((visits, pictures) => {
      for (const { uid, revision } of chosen) {
        visits.get(uid).onsuccess = ({ target: { result: visit } }) => {
          if (visit?.revision !== revision) return;
          for (const photo of visit.photos) pictures.delete(photo.uid);
          visits.delete(uid);
        };
      }
    });
  }

  async #open() {
    if (!this.#database) {
      const request = indexedDB.open(this.#name, 1);
      request.onupgradeneeded = () => {
        request.result.createObjectStore("visits", { keyPath: "uid" });
        request.result.createObjectStore("pictures");
      };
      this.#database = await answered(request);
      // Phones close the connection of a page in the background, as when the camera opens.
      this.#database.onclose = () => (this.#database = null);
    }
    return this.#database;
  }

  async #reader(store) {
    return (await this.#open()).transaction(store).objectStore(store);
  }

  async #write(work) {
    const stores = ["visits", "pictures"];
    const transaction = (await this.#open()).transaction(stores, "readwrite", {
      durability: "strict",
    });
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(failure(transaction.error));
      work(...stores.map((store) => transaction.objectStore(store)));
    });
    this.dispatchEvent(new Event("change"));
  }
}

function failure(error) {
  if (error?.name !== "QuotaExceededError") {
    return new Error(`This was not saved: the browser's storage failed (${error?.message}).`);
  }
  return new Error(
    "This was not saved, because the storage is full. Everything saved before is safe. " +
      "Make room by removing people who are exported or sent, or other files, then try again.",
  );
}
