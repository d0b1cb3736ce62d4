// All state is in the URL, so any screen can be bookmarked, shared or linked to from Grafana.
// The parameters that start with "posts." open the list of posts, and narrow it.

const POSTS = "posts.";

// Grafana's links give "All" as a lone comma.
export const state = () => Object.fromEntries([...new URLSearchParams(location.search)].filter(([, value]) => value !== ","));

export function postsState() {
  const entries = Object.entries(state()).filter(([name]) => name.startsWith(POSTS));
  return entries.length ? Object.fromEntries(entries.map(([name, value]) => [name.slice(POSTS.length), value])) : null;
}

/** The current URL with these changes. An empty value removes its parameter. */
export function href(changes) {
  const kept = Object.entries({ ...state(), ...changes }).filter(([, value]) => value != null && value !== "");
  return `?${new URLSearchParams(kept)}`;
}

/** The current URL with this list of posts open, or with none. */
export function postsHref(filter = {}) {
  const prefixed = (entries) => Object.fromEntries(entries.map(([name, value]) => [POSTS + name, value]));
  const cleared = Object.keys(postsState() ?? {}).map((name) => [name, null]);
  return href({ ...prefixed(cleared), ...prefixed(Object.entries(filter)) });
}

export function navigate(url) {
  history.pushState(null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}
