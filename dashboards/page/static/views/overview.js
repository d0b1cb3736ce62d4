import { get } from "../api.js";
import { band, bars, chart, colour, line } from "../chart.js";
import { h } from "../dom.js";
import { count, percent, plural, points, short, signed, signedPercent } from "../format.js";
import { alertMarks, answer, card, change, dot, figure, legend, postsLink, sentimentBar, table, toned } from "../parts.js";
import { feed } from "../post.js";
import { intervalFor, loadSeries } from "../range.js";
import { href } from "../state.js";

export const title = "Overview";

const MAX_LINES = 6;
// With fewer posts behind a point, the line shows mostly chance.
const POSTS_PER_POINT = 150;

export async function draw(context) {
  const { query, overview, own, brand } = context;
  const rivals = overview.filter((row) => row !== own && row.mentions).sort((a, b) => b.mentions - a.mentions);
  const charted = [own, ...rivals.slice(0, MAX_LINES - 1)];
  const typical = charted.reduce((sum, row) => sum + row.mentions, 0) / charted.length;
  const intervals = [intervalFor(context, Math.min(60, Math.max(16, typical / POSTS_PER_POINT))), intervalFor(context, 64)];
  const ids = charted.map((row) => row.brand).join();
  const [campaigns, posts, everyMood, volume] = await Promise.all([
    get("campaigns", { from: query.from, to: query.to, brand: brand.id }),
    get("posts", { ...query, brand: brand.id, limit: 8 }),
    ...intervals.map((interval) => loadSeries(context, ids, interval)),
  ]);
  const mood = withoutThinPoints(everyMood);
  const marks = [
    ...campaigns.map(({ start, end, name }) => ({ start, end, text: name, color: colour("accent") })),
    ...alertMarks(context.alerts, brand.id),
  ];
  const key = legend(charted.map((row) => [row.name, context.colourOf(row.brand)]));
  const series = (rows, draw, style) => charted.map((row) => draw(rows.filter((point) => point.brand === row.brand), {
    name: row.name, color: colour(context.colourOf(row.brand)), posts: { brand: row.brand }, ...style(row),
  }));
  return [
    answer("How are we doing against our rivals?", headline(own, rivals)),
    h(".figures", null, figures(own)),
    card({ title: "Net sentiment", hint: `per ${intervals[0].name}`, aside: key, area: "mood" },
      chart("Net sentiment of each brand over time", [
        band(mood.filter((point) => point.brand === brand.id), colour(context.colourOf(brand.id))),
        ...series(mood, line, (row) => ({
          bold: row === own,
          value: (point) => point.net_sentiment,
          describe: (point) => `${signed(point.net_sentiment)} from ${plural(point.mentions, "mention")}`,
        })).reverse(),
      ], { ...context, marks, signed: true })),
    card({ title: "Mentions", hint: `per ${intervals[1].name}`, area: "volume" },
      chart("Mentions of each brand over time",
        series(volume, bars, () => ({ value: (point) => point.mentions, describe: (point) => plural(point.mentions, "mention") })),
        { ...context, marks: alertMarks(context.alerts) })),
    card({ title: "Ranking", hint: "by net sentiment", area: "ranking" }, ranking(context)),
    card({ title: "Latest posts", aside: postsLink({ brand: brand.id }, "See all"), area: "latest" }, feed(posts)),
  ];
}

/** Among a brand's busy points, one with a handful of posts would swing from edge to edge and hide the rest. */
function withoutThinPoints(rows) {
  return [...Map.groupBy(rows, (row) => row.brand).values()].flatMap((own) => {
    const fewest = Math.min(10, Math.max(...own.map((row) => row.mentions)) / 20);
    return own.map((row) => (row.mentions < fewest ? { ...row, net_sentiment: null } : row));
  });
}

function headline(own, rivals) {
  if (!own.mentions) return `Nothing mentions ${own.name} in this range.`;
  if (own.net_sentiment == null) return `${own.name} has ${plural(own.mentions, "mention")}, in languages with no model.`;
  const [best] = rivals.filter((row) => row.net_sentiment != null).sort((a, b) => b.net_sentiment - a.net_sentiment);
  const level = `a net sentiment of ${signed(own.net_sentiment)}`;
  if (!best) return `${own.name} has ${level} from ${plural(own.mentions, "mention")}.`;
  const voice = `with ${percent(own.share_of_voice)} of the conversation`;
  const against = `${signed(own.net_sentiment)} against ${signed(best.net_sentiment)}`;
  if (own.net_sentiment_low > best.net_sentiment_high) return `${own.name} leads ${best.name} on sentiment, ${against}, ${voice}.`;
  if (own.net_sentiment_high < best.net_sentiment_low) return `${own.name} trails ${best.name} on sentiment, ${against}, ${voice}.`;
  return `${own.name} and ${best.name} are too close to call on sentiment, ${against}.`;
}

function figures(own) {
  const posts = { brand: own.brand };
  const moved = (field, format) => change(own[`${field}_change`], format);
  const before = (field, format) =>
    (own[`previous_${field}`] == null ? "no full period to compare" : `${format(own[`previous_${field}`])} before`);
  const total = (title, field, help, order) => figure({
    title, help, value: short(own[field]), change: moved(field, signedPercent), posts: { ...posts, order },
    detail: own[field] == null ? "not in the data" : before(field, short),
  });
  return [
    figure({
      title: "Net sentiment", posts, value: signed(own.net_sentiment), change: moved("net_sentiment", points),
      detail: own.net_sentiment == null ? "no scored posts" : `95% interval ${signed(own.net_sentiment_low)} to ${signed(own.net_sentiment_high)}`,
      help: "Positive less negative, per 100 scored mentions",
    }),
    total("Mentions", "mentions", `${count(own.originals)} originals, ${count(own.reposts)} reposts, ${count(own.copies)} pasted copies`),
    figure({
      title: "Share of voice", posts, value: percent(own.share_of_voice), change: moved("share_of_voice", points),
      detail: before("share_of_voice", percent), help: "The brand's share of all tracked brands' mentions",
    }),
    total("Authors", "authors", "Distinct accounts"),
    total("Reach", "reach", "The authors' followers", "followers"),
    total("Engagement", "engagement", "Likes, reposts and replies", "engagement"),
  ];
}

function ranking({ overview, own, colourOf }) {
  const rows = overview.toSorted((a, b) => (b.net_sentiment ?? -101) - (a.net_sentiment ?? -101));
  const interval = (row, field) => `95% interval: ${signed(row[`${field}_low`])} to ${signed(row[`${field}_high`])}`;
  return table([
    { title: "Brand", text: true, cell: (row) => h("a.name", { href: href({ brand: row.brand }) }, dot(colourOf(row.brand)), row.name) },
    { title: "Net", help: "Net sentiment", cell: (row) => h("b", { title: interval(row, "net_sentiment") }, toned(row.net_sentiment, signed)) },
    { title: "Mix", text: true, help: "Positive, neutral and negative", cell: sentimentBar },
    { title: "Polarity", minor: true, help: "Net sentiment without the neutral posts", cell: (row) => h("span", { title: interval(row, "polarity") }, signed(row.polarity)) },
    { title: "Originals", minor: true, help: "Net sentiment without reposts and pasted copies", cell: (row) => signed(row.original_net_sentiment) },
    { title: "Mentions", cell: (row) => postsLink({ brand: row.brand }, count(row.mentions)) },
    { title: "Voice", minor: true, help: "Share of voice", cell: (row) => percent(row.share_of_voice) },
  ], rows, (row) => row === own);
}
