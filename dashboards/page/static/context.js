// What every view needs: the brands, the range and filters from the URL, and the figures for them.

import { get } from "./api.js";
import { useZone } from "./format.js";
import { resolveRange } from "./range.js";

const BRAND_COLOURS = 8;

let busiest;

/** The first configured, or else the most mentioned. That is settled once, so that a rival cannot take over an open page. */
function openingBrand(brands) {
  const mentioned = brands.filter((brand) => brand.mentions);
  if (brands[0].configured) return mentioned[0] ?? brands[0];
  busiest ??= mentioned.toSorted((a, b) => b.mentions - a.mentions)[0]?.id;
  return brands.find((brand) => brand.id === busiest) ?? brands[0];
}

export async function loadContext(state, view, status, sources) {
  useZone(status.timezone);
  const context = { state, status, sources, brands: await get("brands"), alerts: [], query: {} };
  const place = (id) => context.brands.findIndex((brand) => brand.id === id);
  context.nameOf = (id) => context.brands[place(id)]?.name ?? id;
  context.colourOf = (id) => `brand-${place(id) % BRAND_COLOURS}`;
  context.isEmpty = status.last == null || !context.brands.length;
  if (context.isEmpty) return context;

  context.brand = context.brands[place(state.brand)] ?? openingBrand(context.brands);
  context.watching = sources.some((source) => source.state !== "stopped");
  const { id, from, to } = await resolveRange(state, status, context.watching);
  context.rangeId = id;
  if (!view.ignoresFilters) context.query = { from, to, source: state.source, language: state.language, kind: state.kind };
  [context.overview, context.alerts, context.sourceShares, context.languageShares] = await Promise.all([
    get("overview", context.query),
    get("alerts", { from, to }),
    get("breakdown", { by: "source", from, to }),
    get("breakdown", { by: "language", from, to }),
  ]);
  context.own = context.overview.find((row) => row.brand === context.brand.id);
  return { ...context, start: context.own.start, end: context.own.end };
}
