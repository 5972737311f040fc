// The overview

const rows = range(topics.length).map((j) => find(`#row-${j}`));
const themeRows = [...document.querySelectorAll("#topics .theme")];
const listed = themes.length ? themes.flatMap((theme) => theme.topics) : range(topics.length);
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

function drawMap() {
  const places = topics.map((topic) => topic.place.map((value) => 1000 * value));
  const links = topics.flatMap((topic, j) => topic.near.slice(0, 1).map(([other]) =>
    svg("line", { x1: places[j][0], y1: places[j][1], x2: places[other][0], y2: places[other][1] })));
  circles.push(...places.map(([x, y, r], j) =>
    svg("a", { href: `#topic-${j}`, class: topics[j].trust ?? null, style: colour(j), tabindex: -1, ...lighting(j) },
      svg("title", {}, topics[j].label), svg("circle", { cx: x, cy: y, r }),
      svg("text", { x, y, "font-size": Math.min(30, (j < 100 ? 1.35 : 1) * r), "font-weight": 600 }, j))));
  const map = svg("svg", { viewBox: "0 0 1000 1000", role: "img", "aria-label": "Map of related topics. Each topic’s page lists its neighbours." }, links, circles);
  if (topics.length <= 150) nameCircles(places);
  find("#map").append(map, mapReadout);
}

function drawOverview() {
  drawMap();
  const trend = trends.find((candidate) => candidate.at) ?? trends[0];
  if (trend) find("#topics thead tr").append(html("th", { scope: "col", class: "spark" }, trend.at ? "By " : "Peak by ", own(trend.name)));
  function summary(members) {
    const values = trend.groups.map((_, g) => members.reduce((sum, j) => sum + trend.share[j][g], 0));
    const clear = trend.differences.some((found) => members.includes(found.topic));
    return html("td", { class: clear ? "spark" : "spark faint" }, trend.at ? sparkline(trend, values) : own(trend.groups[peak(trend, values)]));
  }
  const unlessSelecting = (act) => (event) => { if (!event.target.closest("a") && (getSelection().isCollapsed || !event.detail)) act(); };
  rows.forEach((row, j) => fill(row, { ...lighting(j), onclick: unlessSelecting(() => go(`topic-${j}`)) }, trend ? [summary([j])] : []));
  themeRows.forEach((row, t) => fill(row, { onclick: unlessSelecting(() => openThemes([t], !state.opened.includes(t))) }, trend ? [summary(themes[t].topics)] : []));
  if (find(".spark.faint")) find("#topics").after(html("p", { class: "note spark" }, `A grey ${trend.at ? "line" : "peak"} does not stand out from chance.`));
}

/** List the topics that match a query, or else the themes, with the topics of those that are `opened`. */
function listTopics(query, opened) {
  const { found, status } = search(query) ?? {};
  const outline = themes.length ? themes.flatMap((theme, t) => [themeRows[t], ...(opened.includes(t) ? theme.topics.map((j) => rows[j]) : [])]) : rows;
  const shown = found?.map(({ j }) => rows[j]) ?? outline;
  for (const row of [...themeRows, ...rows]) row.hidden = !shown.includes(row);
  for (const old of document.querySelectorAll(".match")) old.remove();
  for (const { j, matches } of found ?? []) rows[j].cells[0].append(evidence(matches));
  const visible = [...document.querySelectorAll("#topics tbody tr:not([hidden])")];
  if (visible.some((row, i) => row !== shown[i])) { // moving a row would cost it the focus
    find("#topics tbody").append(...(found ? shown : themes.length ? themes.flatMap((theme, t) => [themeRows[t], ...theme.topics.map((j) => rows[j])]) : rows));
  }
  themeRows.forEach((row, t) => row.querySelector("button").setAttribute("aria-expanded", opened.includes(t)));
  circles.forEach((circle, j) => circle.classList.toggle("dim", Boolean(found) && rows[j].hidden));
  find("#topics").classList.toggle("searched", Boolean(found));
  find("#found").textContent = status ?? "";
  if (themes.length) find("#open-all").textContent = opened.length === themes.length ? "Close all" : "Open all";
}

// One topic

let ranking = "relevant";
let allWords = false;

const wordHeading = (word) => html("th", { scope: "row", class: "clip" },
  html("button", { type: "button", class: "word", dir: "auto", title: `Find “${word}” in other topics`, onclick: () => seek(word) }, word));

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
    body.replaceChildren(table("bars", ["Word", "", "Of topic", "Of uses"], words.map(([word, p, owned]) =>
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

function origin(j) {
  const keywords = contents.keywords[j];
  const text = { keywords: "The analyst started this topic from keywords", merged: "The analyst merged several topics into this one",
    split: "The analyst split this topic from a larger one" }[topics[j].origin];
  return Boolean(text) && html("p", { class: "facts" }, text, Boolean(keywords) && [topics[j].origin === "keywords" ? ": " : ". Its keywords: ", own(keywords)], ".");
}

function showTopic(j) {
  const topic = topics[j];
  const theme = themes.find((candidate) => candidate.topics.includes(j));
  const facts = [
    `Size ${percent(topic.weight)}${"weight_low" in topic ? ` (${percent(topic.weight_low)} to ${percent(topic.weight_high)})` : ""}`,
    "here" in topic && `${percent(topic.here)} of these documents`,
    `leading topic in ${whole(topic.leads)} of ${counted(contents.read, "document")}`,
    theme && `theme: ${theme.label}`,
  ].filter(Boolean).join(" · ");
  const step = (by, id, text) => (listed[listed.indexOf(j) + by] ?? -1) >= 0 && html("a", { id, href: `#topic-${listed[listed.indexOf(j) + by]}` }, text);
  const related = topic.near.map(([other, words]) => html("div", { class: "related" }, chip(other), note("Both use: ", own(words))));
  const charts = trends.map((trend) => trendCard(trend, j));
  const left = [wordsCard(j), related.length > 0 && card("Related topics", related)];
  const right = excerpts ? [...charts.slice(0, 1), documentsCard(j)] : charts.slice(0, 2);
  find("#topic").style.cssText = colour(j);
  find("#topic").replaceChildren(
    html("div", { class: "heading" },
      html("div", {}, html("h2", {}, badge(j), " ", own(topic.label)), html("p", { class: "facts" }, facts), origin(j),
        "trust" in topic && html("p", { class: "facts verdict" }, trust(j), `. ${TRUST[topic.trust]} Stability ${topic.stability.toFixed(2)}.`)),
      html("div", { class: "choices" }, step(-1, "previous", "← Previous"), step(1, "next", "Next →"))),
    html("div", { class: "columns" }, [left, right].map((cards) => html("div", { class: "stack" }, cards))),
    html("div", { class: "pairs" }, charts.slice(excerpts ? 1 : 2)));
  const list = find("#topic-list");
  const current = list.querySelector(`[href="#topic-${j}"]`);
  for (const link of list.querySelectorAll("a")) link.ariaCurrent = link === current ? "true" : null;
  const offset = current.offsetTop - list.scrollTop;
  if (offset < 0 || offset > list.clientHeight - 160) list.scrollTop += offset - list.clientHeight / 2;
  find('.bar a[href^="#topic"]').href = `#topic-${j}`;
}

function drawTopicList() {
  const entries = themes.length ? themes.map((theme) => [html("h3", { class: "clip" }, own(theme.label)), theme.topics.map(chip)]) : listed.map(chip);
  fill(find("#topic-list"), {}, entries);
}

// One column

function showTrend(t) {
  const trend = trends[t];
  const choices = trends.map((other, i) => html("a", { id: `column-${i}`, href: `#trends-${i}`, "aria-current": i === t ? "true" : null }, other.name));
  const explanation = trend.at
    ? "Each topic’s share of the text, with a 90% interval. Topics are in the order of their peaks, and each has its own scale."
    : "Each topic’s share of the group’s text, in percent. Blank is under 0.5. Each topic’s page has the intervals.";
  find("#trends-view").replaceChildren(
    html("div", { class: "heading" }, html("h2", {}, "Topics by ", own(trend.name)),
      trends.length > 1 && html("nav", { class: "choices", "aria-label": "Columns" }, choices)),
    html("div", { class: "pairs" }, differencesCard(trend), wordingCard(trend)),
    html("div", { class: "every" }, html("h2", {}, "Every topic"), note(explanation), caveats(trend)),
    trend.at ? multiples(trend) : heatTable(trend));
}
