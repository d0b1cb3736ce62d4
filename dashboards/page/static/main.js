import { ApiError, get, setToken } from "./api.js";
import { loadContext } from "./context.js";
import { h, render } from "./dom.js";
import { showPosts } from "./drawer.js";
import { saveExport } from "./export.js";
import { MINUTE, wallClock } from "./format.js";
import { filters, notice, signIn, sourceNotices, topBar } from "./shell.js";
import { href, navigate, postsHref, state } from "./state.js";
import * as alerts from "./views/alerts.js";
import * as campaigns from "./views/campaigns.js";
import * as creators from "./views/creators.js";
import { nothingStored } from "./views/empty.js";
import * as overview from "./views/overview.js";

const VIEWS = { overview, alerts, creators, campaigns };
const POLL_MS = 2000;

const [top, notices, progress, main] = ["top", "notices", "progress", "view"].map((id) => document.getElementById(id));
let context;
let drawn;
let newest = { time: undefined, seenAt: -Infinity };
let turn = 0;
let timer;

async function refresh() {
  const mine = ++turn;
  const began = performance.now();
  clearTimeout(timer);
  try {
    await update(() => mine === turn);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    if (mine === turn) showFailure(error);
  } finally {
    if (mine === turn) {
      main.ariaBusy = "false";
      // A slow server gets a rest in proportion.
      timer = setTimeout(() => document.hidden || refresh(), POLL_MS + 2 * (performance.now() - began));
    }
  }
}

async function update(isWanted) {
  const now = state();
  const id = Object.hasOwn(VIEWS, now.view) ? now.view : "overview";
  const [[status], sources] = await Promise.all([get("status"), get("sources")]);
  if (newest.time !== status.last) newest = { time: status.last, seenAt: newest.time === undefined ? -Infinity : status.now };
  const signature = JSON.stringify([postsHref(), status.version, Math.floor(status.now / MINUTE), sources.map((source) => source.state)]);
  if (signature !== drawn) {
    const loaded = await loadContext(now, VIEWS[id], status, sources);
    const content = loaded.isEmpty ? nothingStored(loaded) : await VIEWS[id].draw(loaded);
    if (!isWanted()) return;
    [context, drawn] = [loaded, signature];
    const key = loaded.isEmpty ? "empty" : id;
    render(main, !loaded.isEmpty && !VIEWS[id].ignoresFilters && filters(loaded), h(".view", { class: key, "data-key": key }, content));
    document.title = `${VIEWS[id].title} · brandpulse`;
  }
  if (!isWanted()) return;
  render(top, topBar(VIEWS, VIEWS[id], context, status.now - newest.seenAt < MINUTE));
  render(notices, sourceNotices(context, VIEWS[id]));
  await showPosts(context);
}

function showFailure(error) {
  drawn = undefined;
  render(top, topBar(VIEWS));
  if (error.status === 401) {
    render(notices);
    render(main, signIn());
  } else if (error.status === 400) {
    render(notices, notice("warning", `This address has a mistake. ${error.message}. `, h("a", { href: "?" }, "Start again")));
  } else {
    render(notices, notice("warning", h("strong", null, "Not updating. "), `${error.message}. Trying again.`));
  }
}

function redraw() {
  drawn = undefined;
  refresh();
}

async function exportAs(format) {
  render(progress, "Preparing the file…");
  try {
    await saveExport(format, context.query);
    render(progress);
  } catch (error) {
    render(progress, `Not exported: ${error.message}.`);
  }
}

function rangeChange(range) {
  if (range !== "custom") return { range, from: null, to: null };
  return { range: null, from: wallClock(context.start).slice(0, 16), to: wallClock(context.end).slice(0, 16) };
}

addEventListener("change", ({ target }) => {
  if (!target.matches("[data-navigates]")) return;
  navigate(href(target.name === "range" ? rangeChange(target.value) : { [target.name]: target.value }));
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='?']");
  const format = event.target.closest("[data-export]")?.dataset.export;
  if (!event.target.closest("summary")) document.querySelector("details[open]")?.removeAttribute("open");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    navigate(link.href);
  } else if (format) {
    exportAs(format);
  } else if (event.target.dataset.action === "theme") {
    const isDark = (localStorage.theme ?? (systemDark.matches ? "dark" : "light")) === "dark";
    document.documentElement.style.colorScheme = localStorage.theme = isDark ? "light" : "dark";
    redraw();
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(event.target));
  if (event.target.dataset.action === "range") return navigate(href({ ...fields, range: null }));
  setToken(fields.token.trim());
  refresh();
});

const systemDark = matchMedia("(prefers-color-scheme: dark)");
systemDark.addEventListener("change", redraw);
addEventListener("popstate", refresh);
addEventListener("corrected", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
document.documentElement.style.colorScheme = localStorage.theme ?? "";
refresh();
