import { get } from "../api.js";
import { chart, colour, line } from "../chart.js";
import { h } from "../dom.js";
import { capital, count, decimal, period, plural, points, short, signed, signedPercent } from "../format.js";
import { alertMarks, answer, card, figure, guide, legend, note, picker, table } from "../parts.js";
import { authorColumn, COLUMNS } from "./authors.js";

export const title = "Campaigns";
// A campaign has its own brand and dates.
export const ignoresFilters = true;

const VERDICTS = { up: ["positive", "Clear rise"], down: ["negative", "Clear fall"], unclear: ["neutral", "Unclear"], unknown: ["neutral", "Cannot tell"] };

export async function draw(context) {
  const campaigns = (await get("campaigns")).sort((a, b) => b.start - a.start);
  if (!campaigns.length) return howToDeclare(context.brand);
  const result = campaigns.find((each) => each.campaign === context.state.campaign)
    ?? campaigns.find((each) => each.state !== "planned") ?? campaigns[0];
  const [days, creators] = await Promise.all(["campaign-days", "creators"].map((route) => get(route, { campaign: result.campaign })));
  const alerts = days.length ? await get("alerts", { brand: result.brand, from: days[0].time, to: days.at(-1).end }) : [];
  const during = { brand: result.brand, from: result.start, to: result.end };
  const { posts, net, mix, reach, engagement, amplification } = COLUMNS;
  const tagged = { title: "Tagged", minor: true, help: "Posts with one of the campaign's hashtags", cell: (row) => count(row.tagged_posts) };
  return [
    h(".filters", null,
      picker("Campaign", "campaign", campaigns.map((each) => [each.campaign, each.name]), result.campaign),
      h("span.meta.period", null, `${context.nameOf(result.brand)} · ${period(result.start, result.end)} · ${capital(result.state)}`)),
    answer("Did the campaign work?", headline(result), result.conclusion),
    h(".figures", null, figures(result, during)),
    days.length > 0 && charts(result, days, alerts, context),
    card({ title: "Creators", hint: "during the campaign", area: "scorecard" }, creators.length
      ? table([authorColumn(during), posts, tagged, net, mix, reach, engagement, amplification], creators)
      : note("This campaign names no creators.")),
  ];
}

function headline({ name, state, volume_verdict: volume, sentiment_verdict: sentiment, volume_lift, sentiment_lift }) {
  if (state === "planned") return `${name} has not started.`;
  const verbs = { up: "lifted ", down: "lowered " };
  const effects = [
    verbs[volume] && `${verbs[volume]}mentions by ${count(Math.abs(volume_lift))}%`,
    verbs[sentiment] && `${sentiment === volume ? "" : verbs[sentiment]}net sentiment by ${count(Math.abs(sentiment_lift))} points`,
  ].filter(Boolean);
  if (!effects.length) return `The data cannot tell whether ${name} worked.`;
  return `${name} ${effects.join(" and ")}${state === "running" ? " so far" : ""}.`;
}

function figures(result, during) {
  const lift = (title, measure, format) => {
    const [tone, verdict] = VERDICTS[result[`${measure}_verdict`]];
    const [low, high] = [result[`${measure}_lift_low`], result[`${measure}_lift_high`]];
    return figure({
      title, posts: during, value: format(result[`${measure}_lift`]), change: h("span.pill", { class: tone }, verdict),
      detail: low == null ? "no interval" : `95% interval ${format(low)} to ${format(high)}`,
    });
  };
  const own = { ...during, campaign: result.campaign };
  const price = (amount) => (amount == null ? "–" : `${amount < 1000 ? decimal(amount) : count(amount)} ${result.currency}`);
  const extra = result.cost_per_extra_positive == null ? "" : `, ${price(result.cost_per_extra_positive)} per extra one`;
  const reactions = result.campaign_engagement == null ? "no reactions in the data" : `${short(result.campaign_engagement)} reactions`;
  return [
    lift("Lift in mentions", "volume", signedPercent),
    lift("Lift in net sentiment", "sentiment", points),
    figure({ title: "Campaign posts", posts: own, value: count(result.campaign_mentions), detail: `${count(result.campaign_positive)} positive, ${count(result.campaign_copies)} pasted` }),
    figure({ title: "Reach", posts: { ...own, order: "followers" }, value: short(result.campaign_reach), detail: reactions }),
    figure({
      title: "Cost per positive mention", posts: { ...during, label: "positive" }, value: price(result.cost_per_positive),
      detail: result.cost == null ? "no cost given" : `${price(result.cost)} over all ${count(result.positive)} in its dates${extra}`,
    }),
  ];
}

function charts(result, days, alerts, { nameOf, colourOf }) {
  const name = nameOf(result.brand);
  const color = colour(colourOf(result.brand));
  const frame = {
    start: days[0].time, end: days.at(-1).end, zoom: false,
    marks: [{ start: result.start, end: result.end, text: "Campaign", color: colour("accent") }, ...alertMarks(alerts, result.brand)],
  };
  const own = { name, color, bold: true, posts: { brand: result.brand } };
  const rivals = (field, describe) => (result.rivals ? [line(days, {
    name: "Rivals", color: colour("muted"), dash: "dot", posts: { brand: result.rivals },
    value: (row) => row[field], describe: (row) => describe(row[field]),
  })] : []);
  const aside = () => legend([[name, colourOf(result.brand)], ...(result.rivals ? [["Rivals, the control", "muted"]] : [])]);
  const mentions = (amount) => plural(amount, "mention");
  return [
    card({ title: "Mentions", hint: "per day", aside: aside() }, chart("Daily mentions before and during the campaign", [
      ...rivals("rival_mentions", mentions),
      line(days, { ...own, value: (row) => row.mentions, describe: (row) => mentions(row.mentions) }),
    ], frame)),
    card({ title: "Net sentiment", hint: "per day", aside: aside() }, chart("Daily net sentiment before and during the campaign", [
      ...rivals("rival_net_sentiment", signed),
      line(days, { ...own, value: (row) => row.net_sentiment, describe: (row) => signed(row.net_sentiment) }),
    ], { ...frame, signed: true })),
  ];
}

function howToDeclare(brand) {
  const example = [
    "[campaigns.spring]", `brand = ${JSON.stringify(brand.id)}`, "start = 2027-03-01", "end = 2027-03-14",
    'hashtags = ["#SpringLaunch"]', 'creators = ["a_creator"]', "cost = 5000",
  ];
  return guide("No campaign is declared",
    "Declare one, past or planned, to see its lift over the period before, with your rivals as the control.",
    ["Add this to brandpulse.toml, and restart brandpulse serve", example.join("\n")]);
}
