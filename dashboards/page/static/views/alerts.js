import { get } from "../api.js";
import { bars, chart, colour } from "../chart.js";
import { h } from "../dom.js";
import { capital, count, moment, percent, period, plural, sourceName } from "../format.js";
import { alertMarks, answer, card, LABELS, legend, note, postsLink } from "../parts.js";
import { feed } from "../post.js";
import { intervalFor, loadSeries } from "../range.js";
import { postsHref } from "../state.js";

export const title = "Alerts";

const KINDS = { negativity: "Negativity", volume: "Volume", stale: "Stale source", gap: "Gap" };

export async function draw(context) {
  const { query, brand, own } = context;
  const worst = { brand: brand.id, label: "negative", order: own.engagement == null ? "followers" : "engagement" };
  const interval = intervalFor(context, 120);
  const [loudest, series, complaints, praise] = await Promise.all([
    get("posts", { ...query, ...worst, limit: 6 }),
    loadSeries(context, brand.id, interval),
    ...["negative", "positive"].map((label) => get("drivers", { ...query, brand: brand.id, label, limit: 5 })),
  ]);
  const outcomes = [...LABELS.toReversed(), ...(own.unscored ? ["unscored"] : [])];
  const alerts = context.alerts.toReversed();
  return [
    answer("Is something going wrong, and why?", headline(context, alerts)),
    card({ title: `${brand.name}'s mentions`, hint: `per ${interval.name}`, area: "timeline", aside: legend(outcomes.map((label) => [capital(label), label])) },
      chart(`Mentions of ${brand.name} over time, by sentiment`, outcomes.map((label) => bars(series, {
        name: capital(label), color: colour(label), posts: { brand: brand.id, label },
        value: (point) => point[label], describe: (point) => `${count(point[label])} of ${plural(point.mentions, "mention")}`,
      })), { ...context, marks: alertMarks(alerts, brand.id) })),
    card({ title: "Alerts", hint: "all brands" },
      alerts.length ? h(".feed", null, alerts.map(alertItem)) : note("None in this range. An alert is raised when mentions or negative posts run far above the brand's usual for that hour.")),
    card({ title: "Behind the complaints", hint: "share of negative posts" }, drivers(complaints, "negative")),
    card({ title: "Behind the praise", hint: "share of positive posts" }, drivers(praise, "positive")),
    card({ title: "Loudest complaints", aside: postsLink(worst, "See all") }, feed(loudest)),
  ];
}

function headline({ brand, sources }, alerts) {
  const own = alerts.filter((alert) => alert.brand === brand.id);
  const about = (alert) => (alert.drivers ? `, about “${items(alert.drivers)[0]}”` : "");
  const open = own.find((alert) => alert.ongoing);
  if (open) return `Yes. ${brand.name} has had a surge in ${open.kind} since ${moment(open.start)}${about(open)}.`;
  const stale = sources.filter((source) => source.state === "stale").map((source) => sourceName(source.source));
  const last = own.length ? ` The last surge began on ${moment(own[0].start)}${about(own[0])}.` : "";
  if (stale.length) return `There is no telling: nothing is coming from ${stale.join(" or ")}.${last}`;
  return last ? `No open alert for ${brand.name}.${last}` : `No surge for ${brand.name} in this range.`;
}

const items = (list) => list.split(",").map((item) => item.trim()).filter(Boolean);

function alertItem(alert) {
  const posts = { brand: alert.brand, from: alert.start, to: alert.end };
  const chips = (heading, list, filter) => list && h(".chips", null, h("span.meta", null, heading),
    items(list).map((item) => postsLink({ ...posts, [filter]: item }, item)));
  return h("article.alert", { "data-key": alert.id },
    h("header", null,
      h("span.pill", { class: alert.kind === "negativity" ? "negative" : "warning" }, KINDS[alert.kind]),
      alert.ongoing && h("span.pill.negative.live", null, "Open"),
      h("span.meta", null, period(alert.start, alert.end))),
    h("h3", null, alert.title),
    h("p", null, alert.text),
    chips("About", alert.drivers, "term"),
    chips("Spread by", alert.authors, "author"),
    alert.brand && postsLink({ ...posts, label: alert.kind === "negativity" ? "negative" : null, order: "engagement" }, "Read the posts"));
}

function drivers(rows, label) {
  if (!rows.length) return note(`Nothing sets the ${label} posts apart in this range.`);
  const widest = Math.max(...rows.map((row) => row.share));
  return h(".drivers", null, rows.map((row) =>
    h("a.driver", { href: postsHref({ brand: row.brand, label, term: row.term }) },
      h("strong", null, row.term),
      h(".mix", null, h("i", { class: label, style: `width: ${(100 * row.share) / widest}%` })),
      h("span", { title: `In ${percent(row.share)} of ${label} posts, and ${percent(row.usual_share)} of the usual talk` }, percent(row.share)),
      h("q.meta", null, row.example))));
}
