"use strict";
// Building blocks. Children that are strings become text nodes, so nothing is ever read as markup.

const contents = JSON.parse(document.getElementById("contents").textContent);
const { topics, themes, trends, excerpts } = contents;
const find = (selector) => document.querySelector(selector);
const range = (n) => [...Array(Math.max(0, n)).keys()];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter((child) => child !== null && child !== false));
  return element;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const whole = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const colour = (j) => `--hue:${topics[j].hue}`;
const badge = (j) => html("span", { class: "badge" }, j);
const note = (...text) => html("p", { class: "note" }, ...text);
const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), ...children);
const own = (text) => html("bdi", {}, text);
const figure = (text) => html("td", { class: "figure" }, text);
const rowHeading = (...text) => html("th", { scope: "row" }, ...text);

const TRUST = {
  solid: "It came back when the analysis was repeated on parts of the documents.",
  borderline: "It came back only in part when the analysis was repeated, so check it against its documents.",
  unstable: "It did not come back when the analysis was repeated, and may be an accident of these documents.",
};
const trust = (j) => "trust" in topics[j] &&
  html("span", { class: `trust ${topics[j].trust}`, title: TRUST[topics[j].trust] }, topics[j].trust);
const chip = (j) =>
  html("a", { class: "chip", href: `#topic-${j}`, style: colour(j), title: topics[j].label }, badge(j), own(topics[j].label), trust(j));

function meter(value, most, low, high) {
  const part = (number) => percent(Math.min(1, number / most));
  const interval = high !== undefined && html("b", { style: `left:${part(low)};right:calc(100% - ${part(high)})` });
  return html("div", { class: "meter" }, html("i", { style: `width:${part(value)}` }), interval);
}

function table(kind, headings, body) {
  const cells = headings.map((text, c) => html("th", { scope: "col", class: c > 0 && text ? "figure" : null }, text));
  return html("table", { class: kind }, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, body));
}

/** A list whose items after the first few are folded away. */
function shortList(items, shown) {
  const cut = items.length > shown + 1 ? shown : items.length;
  return [html("ul", { class: "findings" }, items.slice(0, cut)), cut < items.length &&
    html("details", {}, html("summary", {}, `${items.length - cut} more`), html("ul", { class: "findings" }, items.slice(cut)))];
}
