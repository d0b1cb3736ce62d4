import { get } from "../api.js";
import { count, plural, short } from "../format.js";
import { answer, card, note, table } from "../parts.js";
import { feed } from "../post.js";
import { authorColumn, COLUMNS } from "./authors.js";

export const title = "Creators";

export async function draw({ query, brand }) {
  const rows = await get("influencers", { ...query, brand: brand.id, limit: 9 });
  const [advocates, detractors] = ["advocate", "detractor"].map((role) => rows.filter((row) => row.role === role));
  const { posts, net, reach, amplification, passion } = COLUMNS;
  const columns = [{ title: "#", minor: true, cell: (row) => count(row.rank) }, authorColumn(), posts, net, reach, amplification, passion];
  const ranking = async (ranked, label) => {
    if (!ranked.length) return note(`No named author leans ${label} in this range.`);
    const { author, source } = ranked[0];
    const sample = await get("posts", { ...query, brand: brand.id, author, source, label, order: "engagement", limit: 1 });
    return [feed(sample), table(columns, ranked, (row) => row.rank === 1)];
  };
  const [praise, blame] = await Promise.all([ranking(advocates, "positive"), ranking(detractors, "negative")]);
  return [
    answer("Which creators should we work with?", headline(brand, advocates[0]),
      "The ranking rewards a steady voice with an audience, so neither one lucky post nor one long thread tops it."),
    card({ title: "Advocates", hint: "to work with" }, praise),
    card({ title: "Detractors", hint: "to win back" }, blame),
  ];
}

function headline(brand, top) {
  if (!top) return `${brand.name} has no advocate in this range.`;
  if (top.positive < 2) return `No advocate has praised ${brand.name} more than once in this range.`;
  const audience = top.reach == null ? "" : `, and ${short(top.reach)} followers`;
  return `Start with ${top.author}: ${plural(top.posts, "post")} on ${plural(top.active_days, "day")}, ${count(top.positive)} of them positive${audience}.`;
}
