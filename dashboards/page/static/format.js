export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNKNOWN = "–";
const known = (format) => (value) => (value == null ? UNKNOWN : format(value));
const number = (options) => {
  const { format } = new Intl.NumberFormat("en", options);
  return known((value) => format(value).replace("-", "−"));
};

export const count = number({ maximumFractionDigits: 0 });
export const decimal = number({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const signed = number({ maximumFractionDigits: 0, signDisplay: "exceptZero" });
const compact = number({ notation: "compact", maximumSignificantDigits: 3 });
export const short = known((value) => (value >= 10 && value < 100_000 ? count(value) : compact(value)));
export const percent = known((value) => (value > 0 && value < 0.5 ? "<1%" : `${count(value)}%`));
export const signedPercent = known((value) => `${signed(value)}%`);
export const points = known((value) => `${signed(value)} ${Math.round(Math.abs(value)) === 1 ? "pt" : "pts"}`);
export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const tone = (value) => (value >= 0.5 ? "positive" : value <= -0.5 ? "negative" : "neutral");

const languages = new Intl.DisplayNames("en", { type: "language" });
export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) && code !== "und" ? languages.of(code) : "Other");

const SOURCE_NAMES = { youtube: "YouTube", tiktok: "TikTok" };
export const sourceName = known((source) => (Object.hasOwn(SOURCE_NAMES, source) ? SOURCE_NAMES[source] : capital(source)));
// Rows of a plain file have the source "other", which says nothing beside a name.
export const networkName = (source) => (source && source !== "other" ? sourceName(source) : null);

// Times are shown in the zone of the settings, wherever the reader is, so that days match the reports.
let zone, formats;

export function useZone(timeZone) {
  if (timeZone === zone) return;
  zone = timeZone;
  const day = { timeZone, day: "numeric", month: "short" };
  formats = {
    day: new Intl.DateTimeFormat("en-GB", { ...day, year: "numeric" }),
    moment: new Intl.DateTimeFormat("en-GB", { ...day, hour: "2-digit", minute: "2-digit" }),
    // Swedish writes dates as ISO 8601 does.
    wall: new Intl.DateTimeFormat("sv", { timeZone, dateStyle: "short", timeStyle: "medium" }),
  };
}

export const day = (time) => formats.day.format(time);
export const moment = (time) => formats.moment.format(time);
export const wallClock = (time) => formats.wall.format(time).replace(" ", "T");

/** `end` is excluded. */
export function period(start, end) {
  const wholeDays = [start, end].every((time) => wallClock(time).endsWith("00:00:00"));
  if (end > start && (wholeDays || end - start > 3 * DAY)) return formats.day.formatRange(start, end - 1);
  return formats.moment.formatRange(start, end);
}
