// Serves the app from a cache. A new version is fetched whole, beside the old one, before it is
// used. People and photos are in IndexedDB, which nothing here touches.

const FILES = {{ files | tojson }};
const PREFIX = `dentalscreen ${registration.scope} `;
const CACHE = PREFIX + {{ version | tojson }};

async function fill() {
  // The hashes refuse a file of another version, as a host serves them while it is being updated.
  const requests = Object.entries(FILES).map(([file, integrity]) => new Request(file, { integrity, cache: "no-cache" }));
  await (await caches.open(CACHE)).addAll(requests);
}

async function dropOldVersions() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}

async function answer(request) {
  const address = request.url.replace(/\/index\.html\b/, "/");
  return (await caches.match(address, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? fetch(request);
}

addEventListener("install", (event) => event.waitUntil(fill()));
addEventListener("activate", (event) => event.waitUntil(dropOldVersions()));
addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
addEventListener("message", () => skipWaiting());
