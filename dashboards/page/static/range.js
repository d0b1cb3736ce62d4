// Which stretch of time the page shows.

import { get } from "./api.js";
import { DAY, HOUR, MINUTE } from "./format.js";

export const RANGES = {
  "1h": { name: "Latest hour", length: HOUR },
  "24h": { name: "Latest 24 hours", length: DAY },
  "7d": { name: "Latest 7 days", length: 7 * DAY },
  "14d": { name: "Latest 14 days", length: 14 * DAY },
  "30d": { name: "Latest 30 days", length: 30 * DAY },
  "90d": { name: "Latest 90 days", length: 90 * DAY },
  all: { name: "All time" },
};
const OPENING = "14d";
const MAX_STRAYS = 20;

const INTERVALS = [
  ["1m", MINUTE, "minute"], ["5m", 5 * MINUTE, "5 minutes"], ["15m", 15 * MINUTE, "15 minutes"],
  ["30m", 30 * MINUTE, "30 minutes"], ["1h", HOUR, "hour"], ["3h", 3 * HOUR, "3 hours"], ["6h", 6 * HOUR, "6 hours"],
  ["12h", 12 * HOUR, "12 hours"], ["1d", DAY, "day"], ["1w", 7 * DAY, "week"], ["1mo", 30 * DAY, "month"],
].map(([id, length, name]) => ({ id, length, name }));

export function intervalFor({ start, end }, buckets) {
  return INTERVALS.find(({ length }) => end - start <= length * buckets) ?? INTERVALS.at(-1);
}

/** The first and last buckets are cut to the range, as their counts are, so that a click opens just their posts. */
export async function loadSeries({ query, start, end }, brand, interval) {
  const points = await get("series", { ...query, brand, interval: interval.id });
  return points.map((point) => ({ ...point, time: Math.max(point.time, start), end: Math.min(point.end, end) }));
}

/** `{id, from, to}`. "Latest" ends now while a source is being watched, and otherwise with the data. */
export async function resolveRange({ range, from, to }, status, watching) {
  if (from || to) return { id: "custom", from, to };
  if (range === "all") return { id: range };
  const latest = endAfter(watching ? status.now : status.last);
  if (Object.hasOwn(RANGES, range)) return { id: range, from: latest - RANGES[range].length, to: latest };

  const isCurrent = watching && status.now - status.last < RANGES[OPENING].length;
  const [first, last] = await Promise.all([edge("oldest", status), isCurrent ? status.now : edge("newest", status)]);
  const end = endAfter(last);
  const start = Math.max(first, end - RANGES[OPENING].length);
  if (start === status.first && end === latest) return { id: "all", from: Math.min(start, end - HOUR), to: end };
  return { id: end === latest && start > first ? OPENING : "custom", from: start, to: end };
}

const endAfter = (time) => (Math.floor(time / MINUTE) + 1) * MINUTE;

/** Where the data begins or ends, not counting a few strays, such as undated posts in an old recording. */
async function edge(order, status) {
  const posts = await get("posts", { order, limit: 1 + Math.min(MAX_STRAYS, Math.floor(status.mentions / 100)) });
  const inside = posts.at(-1)?.time;
  return posts.find(({ time }) => Math.abs(time - inside) < RANGES[OPENING].length)?.time ?? status.last;
}
