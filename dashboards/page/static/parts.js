// The pieces that the views are made of.

import { colour } from "./chart.js";
import { h } from "./dom.js";
import { capital, count, tone } from "./format.js";
import { postsHref } from "./state.js";

export const LABELS = ["positive", "neutral", "negative"];

export const postsLink = (filter, ...children) => h("a", { href: postsHref(filter) }, children);
export const note = (...children) => h("p.note", null, children);
export const dot = (colourName) => h("i.dot", { style: `color: var(--${colourName})` });
export const toned = (value, format) => h("span.toned", { class: tone(value) }, format(value));

export function answer(question, headline, detail) {
  return h(".answer", null, h("p.question", null, question), h("h1", null, headline), detail && h("p", null, detail));
}

export function card({ title, hint, aside, area }, ...children) {
  return h("section.card", { class: area },
    h("header", null, h("h2", null, title, hint && h("small", null, hint)), aside),
    children);
}

export function figure({ title, value, change, detail, help, posts }) {
  return h(posts ? "a.card.figure" : ".card.figure", { href: posts && postsHref(posts), title: help },
    h("span.title", null, title),
    h("span.value", null, h("strong", null, value), change),
    h("span.detail", null, detail));
}

export function change(value, format) {
  if (value == null) return null;
  return h("span.pill", { class: tone(value), title: "Against the previous period" }, format(value));
}

export function legend(entries) {
  return h("ul.legend", null, entries.map(([name, colourName]) => h("li", null, dot(colourName), name)));
}

export function sentimentBar(row) {
  const description = LABELS.map((label) => `${count(row[label])} ${label}`).join(", ");
  return h(".mix", { role: "img", "aria-label": description, title: description },
    LABELS.map((label) => row[label] > 0 && h("i", { class: label, style: `flex: ${row[label]}` })));
}

/**
 * A column is `{title, cell, help, text, minor, needs}`. Text is set left. A minor column is left out on a phone,
 * and any column is left out when no row knows the field that it needs.
 */
export function table(declared, rows, isCurrent = () => false) {
  const columns = declared.filter(({ needs }) => !needs || rows.some((row) => row[needs] != null));
  const cell = (tag, column, attributes, content) =>
    h(`${tag}${column.text ? ".text" : ""}${column.minor ? ".minor" : ""}`, attributes, content);
  return h(".scroll", null, h("table", null,
    h("thead", null, h("tr", null, columns.map((column) => cell("th", column, { scope: "col", title: column.help }, column.title)))),
    h("tbody", null, rows.map((row) =>
      h("tr", { class: isCurrent(row) && "current" }, columns.map((column) => cell("td", column, null, column.cell(row))))))));
}

/** `options` are `[value, name]`. Choosing one sets the URL's parameter `name`. */
export function picker(label, name, options, chosen) {
  // A link from Grafana can choose several values at once.
  const unlisted = chosen && !options.some(([value]) => value === chosen) ? [[chosen, chosen.replaceAll(",", ", ")]] : [];
  return h("select", { name, "aria-label": label, "data-navigates": true }, choices([...options, ...unlisted], chosen));
}

export function choices(options, chosen) {
  return options.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text));
}

export const labelOptions = () => LABELS.map((label) => [label, capital(label)]);

/** The surges of one brand, if it is named, and wherever a source missed posts. */
export function alertMarks(alerts, brand = null) {
  const [surge, missing] = ["negative", "warning-ink"].map(colour);
  return alerts.filter((alert) => alert.brand === brand || alert.brand == null)
    .map((alert) => ({ start: alert.start, end: alert.end, hover: alert.title, color: alert.brand ? surge : missing }));
}

export function guide(title, text, ...steps) {
  return h("section.card.guide", null, h("h1", null, title), h("p", null, text),
    steps.map(([purpose, command]) => [h("h2", null, purpose), h("pre", { tabindex: 0 }, command)]));
}
