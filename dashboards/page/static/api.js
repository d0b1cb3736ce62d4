export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => Boolean(sessionStorage.getItem("token"));

const TIMEOUT_MS = 30_000;

export const get = (route, parameters = {}) => json(withQuery(route, parameters));
export const post = (route, body) => json(route, { method: "POST", body: JSON.stringify(body) }, { "Content-Type": "application/json" });
/** With no time limit, since a large workbook takes minutes. */
export const download = (route, parameters) => request(withQuery(route, parameters), "blob");

function withQuery(route, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return `${route}?${new URLSearchParams(given)}`;
}

const json = (path, options, headers) => request(path, "json", { ...options, signal: AbortSignal.timeout(TIMEOUT_MS) }, headers);

async function request(path, as, options = {}, headers = {}) {
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem("token")}`;
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
    if (response.ok) return await response[as]();
  } catch {
    throw new ApiError(0, "The server does not answer");
  }
  const body = await response.json().catch(() => null);
  throw new ApiError(response.status, body?.error ?? `The server answered ${response.status}`);
}
