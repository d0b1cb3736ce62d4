export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);
export const hasToken = () => Boolean(sessionStorage.getItem("token"));

export function get(route, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  return request(`${route}?${new URLSearchParams(given)}`);
}

export function post(route, body) {
  return request(route, { method: "POST", body: JSON.stringify(body) }, { "Content-Type": "application/json" });
}

async function request(path, options = {}, headers = {}) {
  if (hasToken()) headers.Authorization = `Bearer ${sessionStorage.getItem("token")}`;
  let response;
  try {
    response = await fetch(`api/${path}`, { ...options, headers, signal: AbortSignal.timeout(30_000) });
  } catch {
    throw new ApiError(0, "The server does not answer");
  }
  const body = await response.json().catch(() => null);
  if (!response.ok) throw new ApiError(response.status, body?.error ?? `The server answered ${response.status}`);
  return body;
}
