import { get } from "../api.js";
import { count, plural, short } from "../format.js";
import { answer, card, note, table } from "../parts.js";
import { authorColumn, COLUMNS } from "./authors.js";

export const title = "Creators";

export async function draw({ query, brand }) {
  const rows = await get("influencers", { ...query, brand: brand.id, limit: 10 });
  const [advocates, detractors] = ["advocate", "detractor"].map((role) => rows.filter((row) => row.role === role));
  const { posts, net, reach, amplification, passion } = COLUMNS;
  const columns = [{ title: "#", minor: true, cell: (row) => count(row.rank) }, authorColumn(), posts, net, reach, amplification, passion];
  const ranking = (ranked, leaning) =>
    (ranked.length ? table(columns, ranked, (row) => row.rank === 1) : note(`No named author leans ${leaning} in this range.`));
  return [
    answer("Which creators should we work with?", headline(brand, advocates[0]),
      "The ranking rewards a steady voice with an audience, so one lucky post does not top it."),
    card({ title: "Advocates", hint: "to work with" }, ranking(advocates, "positive")),
    card({ title: "Detractors", hint: "to win back" }, ranking(detractors, "negative")),
  ];
}

function headline(brand, top) {
  if (!top) return `${brand.name} has no advocate in this range.`;
  const audience = top.reach == null ? "" : `, to ${short(top.reach)} followers`;
  return `Start with ${top.author}: ${plural(top.positive, "positive post")} on ${plural(top.active_days, "day")}${audience}.`;
}
