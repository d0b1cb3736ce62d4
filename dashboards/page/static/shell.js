// What stands around every view: the tabs, the filters and the notices.

import { hasToken } from "./api.js";
import { h } from "./dom.js";
import { exportMenu } from "./export.js";
import { capital, day, languageName, moment, period, sourceName, wallClock } from "./format.js";
import { picker } from "./parts.js";
import { RANGES } from "./range.js";
import { href } from "./state.js";

const KINDS = [["", "All posts"], ["original", "Originals only"], ["repost", "Reposts only"], ["copy", "Pasted copies only"]];

export function topBar(views, current, context, arriving) {
  const open = context?.alerts.filter((alert) => alert.ongoing).length;
  return h(".bar", null,
    h("a.logo", { href: "?", "aria-label": "brandpulse" }, h("img", { src: "static/icon.svg", alt: "", width: 26, height: 26 }), h("span", null, "brandpulse")),
    context && h("nav", { "aria-label": "Views" }, Object.entries(views).map(([id, view]) =>
      h("a", { href: href({ view: id }), "aria-current": view === current && "page" },
        view.title, id === "alerts" && open > 0 && h("span.badge", { "aria-label": `${open} open` }, String(open))))),
    h(".status", null,
      context?.status.synthetic && h("span.pill.synthetic", { title: "Every brand, person and post is invented. The labels come from the real model." }, "Synthetic demo"),
      context && freshness(context, arriving),
      h("button.quiet", { type: "button", "data-action": "theme", "aria-label": "Switch between light and dark", title: "Light or dark" }, "◐")));
}

function freshness({ status, sources }, arriving) {
  const latest = status.last != null && `Latest post: ${moment(status.last)}`;
  if (status.stale_sources) return h("span.pill.warning", { title: latest }, "Stale");
  if (arriving || sources.some((source) => source.state === "live")) return h("span.pill.positive.live", { title: latest }, "Live");
  return latest && h("span.pill.neutral", { title: latest }, `Data to ${day(status.last)}`);
}

export function sourceNotices({ sources, alerts }, view) {
  return [silences(sources), !view.ignoresFilters && gaps(alerts)];
}

function gaps(alerts) {
  return [...Map.groupBy(alerts.filter((alert) => alert.kind === "gap"), (gap) => gap.source)].map(([source, missed]) => {
    const latest = period(missed.at(-1).start, missed.at(-1).end);
    return notice("neutral",
      h("strong", null, `${sourceName(source)} has ${missed.length === 1 ? "a gap" : `${missed.length} gaps`} in this range. `),
      `Posts were missed${missed.length === 1 ? ":" : ", most recently"} ${latest}. The counts there are too low.`);
  });
}

function silences(sources) {
  return sources.filter((source) => source.state !== "live").map((source) => {
    const since = source.last_heard == null ? "Nothing has come from it" : `Nothing has come from it since ${moment(source.last_heard)}`;
    const consequence = source.state === "stale" ? ", so a quiet chart does not mean that all is calm" : "";
    return notice(source.state === "stale" ? "warning" : "neutral",
      h("strong", null, `${sourceName(source.source)} is ${source.state}. `), `${since}${consequence}. `, source.detail && `${capital(source.detail)}.`);
  });
}

export const notice = (kind, ...children) => h("p.notice", { class: kind }, children);

export function filters(context) {
  const { state, brands, brand, rangeId, start, end } = context;
  const ranges = [...Object.entries(RANGES).map(([id, { name }]) => [id, name]), ["custom", "Custom range"]];
  const moments = Object.entries({ from: start, to: end }).map(([name, time]) =>
    h("input", { type: "datetime-local", name, "aria-label": capital(name), value: wallClock(time).slice(0, 16), required: true }));
  return h(".filters", { role: "search" },
    picker("Brand", "brand", brands.map(({ id, name }) => [id, name]), brand.id),
    picker("Time range", "range", ranges, rangeId),
    valuePicker("source", context.sourceShares, state.source, sourceName),
    valuePicker("language", context.languageShares, state.language, languageName),
    picker("Kind of post", "kind", KINDS, state.kind),
    h(".period", null,
      rangeId === "custom"
        ? h("form.range", { "data-action": "range", "data-key": `${state.from} ${state.to}` }, moments, h("button", null, "Apply"))
        : h("span.meta", null, `${period(start, end)} · ${context.status.timezone.replaceAll("_", " ")}`),
      exportMenu()));
}

function valuePicker(name, shares, chosen, nameOf) {
  const values = [...new Set([...shares.map((share) => share.value), ...(chosen && !chosen.includes(",") ? [chosen] : [])])].sort();
  return picker(capital(name), name, [["", `All ${name}s`], ...values.map((value) => [value, nameOf(value)])], chosen);
}

export function signIn() {
  return h("form.card.guide", { "data-action": "token" },
    h("h1", null, "Sign in"),
    h("p", null, hasToken() ? "That token was not accepted. Try again." : "This server asks for its token: the value of BRANDPULSE_TOKEN where it runs."),
    h(".filters", null,
      h("input.grow", { type: "password", name: "token", "aria-label": "Token", autocomplete: "current-password", pattern: "[ -~]+", required: true }),
      h("button", null, "Open")));
}
