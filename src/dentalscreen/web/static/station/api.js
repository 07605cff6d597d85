// Calls the station. A link brings its token after the "#"; it is kept and taken off the address.

import { $ } from "../shared/page.js";

const KEY = "dentalscreen token";

function takeToken() {
  const token = location.hash.match(/^#token=(.+)/)?.[1];
  if (!token) return false;
  localStorage.setItem(KEY, token);
  history.replaceState(null, "", location.pathname);
  return true;
}
takeToken();
addEventListener("hashchange", () => takeToken() && location.reload());

/** `status` is 0 when the station could not be reached. */
export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const SIGNED_OUT = "Scan the QR code on the laptop again, or open the link that it printed.";

/** Resolves to the answer's JSON, or to a blob with `as: "blob"`. */
export async function api(method, path, { json, form, as = "json", seconds = 120 } = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(KEY)}` };
  if (json) headers["Content-Type"] = "application/json";
  const request = {
    method,
    headers,
    body: form ?? JSON.stringify(json),
    signal: AbortSignal.timeout(seconds * 1000),
  };
  let response;
  try {
    response = await fetch(`api/${path}`, request);
    if (response.ok) return await response[as]();
  } catch {
    throw new ApiError(0, "No connection to the laptop.");
  }
  const { detail } = await response
    .json()
    .catch(() => ({ detail: `The laptop answered: ${response.statusText}.` }));
  throw new ApiError(response.status, response.status === 401 ? SIGNED_OUT : detail);
}

/** Checks the token, and shows the links to the other pages if it opens them. */
export async function signIn() {
  const { role } = await api("GET", "session");
  $("#pages").hidden = role !== "full";
}
