"use strict";
const { topics, trends, read, excerpts } = JSON.parse(document.getElementById("contents").textContent);
const find = (selector) => document.querySelector(selector);
const rows = [...document.querySelectorAll("#topics tbody tr")];
const range = (n) => [...Array(n).keys()];

// Building blocks. Children that are strings become text nodes, so nothing is ever read as markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null && child !== false));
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
const chip = (j) =>
  html("a", { class: "chip", href: `#topic-${j}`, style: colour(j), title: topics[j].label },
    badge(j), html("bdi", {}, topics[j].label));
const figure = (text) => html("td", { class: "figure" }, text);
const rowHeading = (text) => html("th", { scope: "row", class: "clip", title: text }, html("bdi", {}, text));

function meter(value, most, low, high) {
  const part = (number) => percent(Math.min(1, number / most));
  const interval = high !== undefined && html("b", { style: `left:${part(low)};right:calc(100% - ${part(high)})` });
  return html("div", { class: "meter" }, html("i", { style: `width:${part(value)}` }), interval);
}

function table(headings, body) {
  const cells = headings.map((text, c) => html("th", { scope: "col", class: c > 1 ? "figure" : null }, text));
  return html("table", { class: "bars" }, html("thead", {}, html("tr", {}, cells)), html("tbody", {}, body));
}

// Charts. A trend holds shares as ten-thousandths.

const share = (value) => percent(value / 1e4);
const interval = (trend, j, g) => `${share(trend.low[j][g])} to ${share(trend.high[j][g])}`;
const reading = (trend, j, g) =>
  `${trend.groups[g]}: ${share(trend.share[j][g])} (${interval(trend, j, g)}), ${counted(trend.documents[g], "document")}`;
const across = (trend, at) => (at - trend.at[0]) / (trend.at.at(-1) - trend.at[0]);
const peak = (trend, j) => trend.share[j].indexOf(Math.max(...trend.share[j]));
const ceiling = (trend, j) => Math.max(10, Math.min(1.02 * Math.max(...trend.high[j]), 1.4 * Math.max(...trend.share[j])));

function roundTicks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (power * factor) <= most);
  const first = Math.ceil(low / step);
  return range(Math.floor(high / step) - first + 1).map((i) => Number(((first + i) * step).toPrecision(12)));
}

function xTicks(trend, most) {
  const [first, last] = [trend.at[0], trend.at.at(-1)];
  const label = (at, text, side = "") => html("span", { class: `x ${side}`, style: `left:${percent(across(trend, at))}` }, text);
  if (trend.dates ? last - first >= most : trend.at.length > most) {
    return roundTicks(first, last, most).map((at) => label(at, trend.time ? at : whole(at)));
  }
  if (!trend.dates) return trend.at.map((at, g) => label(at, trend.groups[g]));
  const date = (g, side) => label(trend.at[g], trend.groups[g].replace("week of ", ""), side);
  const middle = trend.at.findIndex((at) => Math.abs(across(trend, at) - 0.5) < 0.07);
  return [date(0, "first"), most > 5 && middle > 0 && date(middle), date(trend.at.length - 1, "last")];
}

/** Runs of neighbouring groups: a line must not bridge a long stretch without documents. */
function runs(trend) {
  const gaps = trend.at.slice(1).map((at, g) => at - trend.at[g]);
  const usual = [...gaps].sort((a, b) => a - b)[gaps.length >> 1];
  const found = [[0]];
  gaps.forEach((gap, g) => (gap > 4 * usual ? found.push([g + 1]) : found.at(-1).push(g + 1)));
  return found;
}

function curve(trend, j, detailed) {
  const top = detailed ? ceiling(trend, j) : 1.05 * Math.max(10, ...trend.share[j]);
  const point = (key) => (g) =>
    `${(100 * across(trend, trend.at[g])).toFixed(2)},${(100 - 100 * Math.min(1, (trend[key]?.[j][g] ?? 0) / top)).toFixed(2)}`;
  const [above, below] = detailed ? ["high", "low"] : ["share", "zero"];
  const parts = runs(trend);
  const dotted = detailed && trend.at.length <= 15 ? parts.flat() : parts.filter((run) => run.length === 1).flat();
  const path = (name, pieces) => svg("path", { class: name, d: pieces.join("") });
  return svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", overflow: "visible", role: "img",
    "aria-label": `Share by ${trend.name}. Highest at ${reading(trend, j, peak(trend, j))}` },
    path("band", parts.map((run) => `M${[...run.map(point(above)), ...run.map(point(below)).reverse()].join("L")}Z`)),
    path("line", parts.map((run) => `M${run.map(point("share")).join("L")}`)),
    path("line dots", dotted.map((g) => `M${point("share")(g)}h0`)));
}

function lineChart(trend, j, small) {
  const top = ceiling(trend, j);
  const rest = `Highest at ${small ? trend.groups[peak(trend, j)] : reading(trend, j, peak(trend, j))}`;
  const readout = html("p", { class: `note readout ${small ? "clip" : ""}` }, rest);
  const cursor = html("span", { class: "cursor", hidden: "" });
  const yTicks = roundTicks(0, top / 100, small ? 3 : 5).flatMap((tick) =>
    ["rule", "y"].map((kind) => html("span", { class: kind, style: `bottom:${percent((100 * tick) / top)}` }, kind === "y" && `${tick}%`)));
  function point(event) {
    const box = event.currentTarget.getBoundingClientRect();
    const away = trend.at.map((at) => Math.abs(across(trend, at) - (event.clientX - box.left) / box.width));
    const g = away.indexOf(Math.min(...away));
    cursor.style.left = percent(across(trend, trend.at[g]));
    cursor.hidden = false;
    readout.textContent = reading(trend, j, g);
  }
  function leave(event) {
    if (event.pointerType === "touch") return;
    cursor.hidden = true;
    readout.textContent = rest;
  }
  const handlers = { onpointermove: point, onpointerdown: point, onpointerleave: leave };
  return [html("div", { class: "plot", ...handlers }, yTicks, curve(trend, j, true), xTicks(trend, small ? 5 : 7), cursor), readout];
}

function barChart(trend, j) {
  let shown = range(trend.groups.length);
  const many = shown.length > 14;
  if (many) shown = shown.sort((a, b) => trend.low[j][b] - trend.low[j][a]).slice(0, 6);
  const top = ceiling(trend, j);
  const bars = shown.map((g) => html("tr", { title: reading(trend, j, g) }, rowHeading(trend.groups[g]),
    html("td", {}, meter(trend.share[j][g], top, trend.low[j][g], trend.high[j][g])), figure(share(trend.share[j][g]))));
  return [note(many ? `The ${shown.length} of ${trend.groups.length} groups where it is most clearly high, with 90% intervals.` : "With 90% intervals."),
    html("table", { class: "bars groups" }, html("tbody", {}, bars))];
}

function trendCard(trend, j) {
  const numbers = table([trend.name, "Share", "From", "To", "Documents"], trend.groups.map((name, g) =>
    html("tr", {}, rowHeading(name), html("td", {}, share(trend.share[j][g])),
      [share(trend.low[j][g]), share(trend.high[j][g]), whole(trend.documents[g])].map(figure))));
  return card(`Share by ${trend.name}`, trend.at ? lineChart(trend, j, false) : barChart(trend, j),
    html("details", {}, html("summary", {}, "All the numbers"), numbers));
}

// Overview

const circles = [];
const mapReadout = html("p", { class: "note readout clip" });

function light(j, on) {
  for (const element of [rows[j], circles[j]]) element.classList.toggle("lit", on);
  mapReadout.textContent = on ? `${j}  ${topics[j].label} (${percent(topics[j].weight)})` : "";
}
const lighting = (j) => ({
  onpointerenter: () => light(j, true), onpointerleave: () => light(j, false),
  onfocusin: () => light(j, true), onfocusout: () => light(j, false),
});

/** Write a word by each circle where there is room, the largest topics first. */
function nameCircles(places) {
  const size = topics.length > 60 ? 20 : topics.length > 30 ? 23 : 27;
  const taken = places.map(([x, y, r]) => [x - 0.8 * r, y - 0.8 * r, x + 0.8 * r, y + 0.8 * r]);
  const free = (box) => box[0] > -25 && box[2] < 1025 && box[1] > -10 && box[3] < 1015 &&
    taken.every((other) => box[0] > other[2] || box[2] < other[0] || box[1] > other[3] || box[3] < other[1]);
  const ruler = html("canvas").getContext("2d");
  ruler.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  places.forEach(([x, y, r], j) => {
    const letters = [...topics[j].label.split(", ")[0]];
    const name = letters.length > 16 ? `${letters.slice(0, 15).join("")}…` : letters.join("");
    const [w, h] = [ruler.measureText(name).width / 2 + 5, 0.55 * size];
    const boxAt = ([cx, cy]) => [cx - w, cy - h, cx + w, cy + h];
    const spot = [[x, y + r + h], [x, y - r - h], [x + r + w, y], [x - r - w, y]].find((at) => free(boxAt(at)));
    if (!spot) return;
    taken.push(boxAt(spot));
    circles[j].append(svg("text", { class: "name", x: spot[0], y: spot[1], "font-size": size }, name));
  });
}

function drawOverview() {
  const places = topics.map((topic) => topic.place.map((value) => 1000 * value));
  const links = topics.flatMap((topic, j) => topic.near.slice(0, 1).map(([other]) =>
    svg("line", { x1: places[j][0], y1: places[j][1], x2: places[other][0], y2: places[other][1] })));
  circles.push(...places.map(([x, y, r], j) =>
    svg("a", { href: `#topic-${j}`, style: colour(j), tabindex: -1, ...lighting(j) },
      svg("title", {}, topics[j].label), svg("circle", { cx: x, cy: y, r }),
      svg("text", { x, y, "font-size": Math.min(30, (j < 100 ? 1.35 : 1) * r), "font-weight": 600 }, j))));
  const map = svg("svg", { viewBox: "0 0 1000 1000", role: "img", "aria-label": "Map of related topics. Each topic’s page lists its neighbours." }, links, circles);
  if (topics.length <= 150) nameCircles(places);
  find("#map").append(map, mapReadout);

  const trend = trends.find((candidate) => candidate.at) ?? trends[0];
  if (trend) find("#topics thead tr").append(html("th", { scope: "col", class: "spark clip" }, trend.at ? `By ${trend.name}` : `Peak by ${trend.name}`));
  const summary = (j) => trend.at ? html("td", { class: "spark" }, curve(trend, j, false))
    : html("td", { class: "spark clip", title: reading(trend, j, peak(trend, j)) }, html("bdi", {}, trend.groups[peak(trend, j)]));
  rows.forEach((row, j) => {
    const open = () => { if (getSelection().isCollapsed) location.hash = `topic-${j}`; };
    fill(row, { ...lighting(j), onclick: open }, trend ? [summary(j)] : []);
  });
}

// Search

/** Lower case, without Latin accents, and with punctuation as spaces. */
const folded = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase().replace(/[^\p{L}\p{M}\p{N}#+]+/gu, " ");

/** What in topic j matches the term, and how strongly. */
function match(j, term) {
  const topic = topics[j];
  const begins = (text) => ` ${folded(text)}`.includes(/^[a-z\d]/.test(term) ? ` ${term}` : term);
  const words = [...new Map([...topic.relevant, ...topic.distinctive].filter(([word]) => begins(word)))];
  const more = begins(topic.more) ? topic.more.split(" ").filter(begins) : [];
  const quoted = topic.documents.filter((entry) => begins(`${entry.id} ${entry.pieces.join("")}`)).length;
  const named = begins(topic.label) || term === String(j);
  const strength = named + Math.max(0, ...words.map(([, p]) => p)) + (more.length > 0) / 1e6 + quoted / 1e7;
  return { words: [...words.map(([word]) => word), ...more], quoted, strength };
}

function search() {
  const terms = folded(find("#search").value).split(" ").filter(Boolean);
  const results = topics.map((_, j) => {
    const matches = terms.map((term) => match(j, term));
    const found = matches.every((one) => one.strength > 0);
    rows[j].hidden = !found;
    circles[j].classList.toggle("dim", !found);
    rows[j].querySelector(".match")?.remove();
    if (found && terms.length) {
      const words = [...new Set(matches.flatMap((one) => one.words))].slice(0, 8);
      const quoted = Math.max(...matches.map((one) => one.quoted));
      rows[j].cells[0].append(html("div", { class: "match" },
        words.flatMap((word) => [html("mark", {}, word), " "]), quoted > 0 && html("span", { class: "note" }, `${words.length ? "and " : ""}in ${quoted} of its typical documents`)));
    }
    return { j, found, strength: matches.reduce((sum, one) => sum + one.strength, 0) };
  });
  find("#topics tbody").append(...results.sort((a, b) => b.strength - a.strength).map(({ j }) => rows[j]));
  const n = results.filter((result) => result.found).length;
  find("#found").textContent = !terms.length ? "" : n ? `Found in ${n} of ${counted(topics.length, "topic")}, the best first.`
    : `No topic matches. The search covers each topic’s label and top words${excerpts ? ", its typical documents, and the 10,000 commonest words" : ""}.`;
  if (terms.length && find("#overview-view").hidden) location.hash = "overview";
}

// One topic

let ranking = "relevant";
let allWords = false;

function wordHeading(word) {
  function seek() {
    find("#search").value = word;
    search();
  }
  return html("th", { scope: "row", class: "clip" },
    html("button", { type: "button", class: "word", dir: "auto", title: `Find “${word}” in other topics`, onclick: seek }, word));
}

function wordsCard(j) {
  const body = html("div");
  const buttons = [["relevant", "Relevant"], ["distinctive", "Distinctive"]].map(([key, text]) =>
    html("button", { type: "button", value: key, onclick: () => draw(key) }, text));
  const more = html("button", { type: "button", class: "more", onclick: () => { allWords = !allWords; draw(ranking); } });
  function draw(key) {
    ranking = key;
    for (const button of buttons) button.setAttribute("aria-pressed", button.value === key);
    const words = topics[j][key].slice(0, allWords ? undefined : 20);
    more.textContent = allWords ? "Fewer words" : "More words";
    more.hidden = topics[j][key].length <= 20;
    const most = Math.max(...words.map(([, p]) => p));
    body.replaceChildren(table(["Word", "", "Of topic", "Of uses"], words.map(([word, p, owned]) =>
      html("tr", {}, wordHeading(word), html("td", {}, meter(p, most)), figure(percent(p, p < 0.001 ? 2 : 1)), figure(percent(owned, 0))))),
    note("“Of topic” is how much of this topic the word makes up. “Of uses” is how many of the word’s uses belong to this topic."));
  }
  draw(ranking);
  return html("section", { class: "card" }, html("div", { class: "heading" }, html("h2", {}, "Words"),
    html("div", { class: "choices", role: "group", "aria-label": "Order of the words" }, buttons)), body, more);
}

function documentsCard(j) {
  const entries = topics[j].documents.map((entry) => html("div", { class: "document" },
    note(html("b", {}, `${percent(entry.share, 0)} this topic`), " · ",
      [/^\d+$/.test(entry.id) ? `id ${entry.id}` : entry.id, ...entry.facts].filter(Boolean)
        .flatMap((fact, i) => [i > 0 && " · ", html("bdi", {}, fact)])),
    entry.pieces.length > 0 && html("blockquote", { dir: "auto" }, entry.pieces.map((piece, i) => (i % 2 ? html("mark", {}, piece) : piece)))));
  return card("Typical documents", entries.length ? entries : note("No document has much of this topic."));
}

function showTopic(j) {
  const topic = topics[j];
  const facts = [
    `Size ${percent(topic.weight)}${"weight_low" in topic ? ` (${percent(topic.weight_low)} to ${percent(topic.weight_high)})` : ""}`,
    ...("here" in topic ? [`${percent(topic.here)} of these documents`] : []),
    `leading topic in ${whole(topic.leads)} of ${counted(read, "document")}`,
    "stability" in topic && `stability ${topic.stability.toFixed(2)}`,
  ].filter(Boolean).join(" · ");
  const step = (by, text) => topics[j + by] ? html("a", { href: `#topic-${j + by}` }, text) : null;
  const related = topic.near.map(([other, words]) => html("div", { class: "related" }, chip(other), note("Both use: ", html("bdi", {}, words))));
  const charts = trends.map((trend) => trendCard(trend, j));
  const left = [wordsCard(j), related.length > 0 && card("Related topics", related)];
  const right = excerpts ? [...charts.slice(0, 1), documentsCard(j)] : charts.slice(0, 2);
  find("#topic").style.cssText = colour(j);
  find("#topic").replaceChildren(
    html("div", { class: "heading" },
      html("div", {}, html("h2", {}, badge(j), " ", html("bdi", {}, topic.label)),
        html("p", { class: "facts" }, facts, topic.stable === false && html("span", { class: "notice" }, " (unstable: it may be an accident of this sample)"))),
      html("div", { class: "choices" }, step(-1, "← Previous"), step(1, "Next →"))),
    html("div", { class: "columns" }, [left, right].map((cards) => html("div", { class: "stack" }, cards))),
    html("div", { class: "pairs" }, charts.slice(excerpts ? 1 : 2)));
  const list = find("#topic-list");
  [...list.children].forEach((link, other) => (link.ariaCurrent = other === j ? "true" : null));
  const offset = list.children[j].offsetTop - list.scrollTop;
  if (offset < 0 || offset > list.clientHeight - 160) list.scrollTop += offset - list.clientHeight / 2;
  find('.bar a[href^="#topic"]').href = `#topic-${j}`;
}

// Trends

/** The topics, in the order of the groups where each is strongest. */
function inOrderOfPeaks(trend) {
  const centre = (values) => values.reduce((sum, v, g) => sum + g * v ** 4, 0) / (values.reduce((sum, v) => sum + v ** 4, 0) || 1);
  const keys = trend.share.map((values, j) => (trend.at ? centre(values) : peak(trend, j)));
  return range(topics.length).sort((a, b) => keys[a] - keys[b]);
}

function heatTable(trend) {
  const most = Math.max(1, ...trend.share.map((values) => Math.max(...values)));
  const headings = trend.groups.map((name, g) => html("th", { scope: "col", title: `${name}: ${counted(trend.documents[g], "document")}` }, html("div", { class: "clip" }, name)));
  const body = inOrderOfPeaks(trend).map((j) => html("tr", {}, html("th", { scope: "row" }, chip(j)), trend.share[j].map((value, g) =>
    html("td", { style: `--heat:${percent((value / most) ** 0.7)}`, title: reading(trend, j, g) }, value >= 50 && Math.round(value / 100)))));
  return html("div", { class: "card scroll", tabindex: 0, role: "region", "aria-label": `Shares by ${trend.name}` },
    html("table", { class: `heat ${trend.groups.length > 10 ? "wide" : ""}` }, html("thead", {}, html("tr", {}, html("th"), headings)), html("tbody", {}, body)));
}

function showTrend(t) {
  const trend = trends[t];
  const choices = trends.map((other, i) => html("a", { href: `#trends-${i}`, "aria-current": i === t ? "true" : null }, other.name));
  const explanation = trend.at
    ? "Mean share with a 90% interval. Topics are in the order of their peaks, and each has its own scale."
    : "Mean share in percent, so each column adds up to 100. Blank is under 0.5. Each topic’s page has the intervals.";
  find("#trends-view").replaceChildren(
    html("div", { class: "heading" },
      html("div", {}, html("h2", {}, `Every topic by ${trend.name}`),
        note(explanation, trend.missing > 0 && ` Left out: ${counted(trend.missing, "document")} with no readable value.`)),
      trends.length > 1 && html("nav", { class: "choices", "aria-label": "Columns" }, choices)),
    trend.at ? html("div", { class: "multiples" }, inOrderOfPeaks(trend).map((j) =>
      html("div", { class: "card", style: colour(j) }, chip(j), lineChart(trend, j, true)))) : heatTable(trend));
}

// The address says what is shown, so links and the back button work.

function route() {
  const [name, digits] = location.hash.slice(1).split("-");
  const number = Number(digits);
  const exists = { topic: topics[number], trends: trends[number], about: true }[name];
  const view = exists && find(`main > [id="${name}-view"]`) ? name : "overview";
  const focused = document.activeElement;
  for (const section of find("main").children) section.hidden = section.id !== `${view}-view`;
  for (const link of find(".bar nav").children) link.ariaCurrent = link.hash.startsWith(`#${view}`) ? "page" : null;
  if (view === "topic") showTopic(number);
  if (view === "trends") showTrend(number);
  if (!focused.isConnected || focused.closest("[hidden]")) {
    find(view === "topic" ? "#topic" : `#${view}-view`).focus({ preventScroll: true });
  }
  if (find("main").getBoundingClientRect().top < 0) scrollTo(0, 0);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const box = find("#search");
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "Escape") {
    box.value = "";
    search();
  } else if (event.target === box) {
    if (event.key === "Enter" && box.value) find("#topics tbody tr:not([hidden]) a")?.click();
  } else if (event.key === "/") {
    event.preventDefault();
    box.focus();
  } else if (by && !find("#topic-view").hidden) {
    const next = Number(location.hash.split("-")[1]) + by;
    if (topics[next]) location.hash = `topic-${next}`;
  }
}

document.documentElement.classList.add("live");
drawOverview();
find("#topic-list").append(...range(topics.length).map(chip));
find("#search").addEventListener("input", search);
addEventListener("keydown", onKey);
addEventListener("hashchange", route);
route();
