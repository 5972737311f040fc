// Charts. A trend holds shares as ten-thousandths.

const share = (value) => percent(value / 1e4);
const interval = (trend, j, g) => `${share(trend.low[j][g])} to ${share(trend.high[j][g])}`;
const reading = (trend, j, g) =>
  `${trend.groups[g]}: ${share(trend.share[j][g])} (${interval(trend, j, g)}), ${trend.thin[g] ? "only " : ""}${counted(trend.documents[g], "document")}`;
const across = (trend, at) => (at - trend.at[0]) / (trend.at.at(-1) - trend.at[0]);
const groupName = (trend, g) => [own(trend.groups[g]),
  trend.thin[g] && html("span", { class: "note thin" }, ` only ${counted(trend.documents[g], "document")}`)];

/** Thin groups are marked, and set no line, peak or scale. */
const thick = (trend) => range(trend.groups.length).filter((g) => !trend.thin[g]);
const ranked = (trend, values) => thick(trend).sort((a, b) => values[b] - values[a]);
const peak = (trend, values) => ranked(trend, values)[0];
const highest = (trend, values) => values[peak(trend, values)];
const ceiling = (trend, j) => Math.max(10, Math.min(1.02 * highest(trend, trend.high[j]), 1.4 * highest(trend, trend.share[j])));

/** What a chart leaves out or marks. */
function caveats(trend) {
  const thin = trend.thin.filter(Boolean).length;
  const text = [
    thin > 0 && `${counted(thin, trend.time ? "period" : "group")} ${thin > 1 ? "have" : "has"} too few documents to judge${trend.at ? `, and ${thin > 1 ? "are drawn as hollow dots" : "is drawn as a hollow dot"}` : ""}.`,
    trend.strays > 0 && `Set aside: ${counted(trend.strays, "document")} dated far from all the others.`,
    trend.missing > 0 && `Left out: ${counted(trend.missing, "document")} with no readable value.`,
  ].filter(Boolean).join(" ");
  return text !== "" && html("p", { class: "note caveats" }, text);
}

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
  const groups = thick(trend);
  const gaps = groups.slice(1).map((g, i) => trend.at[g] - trend.at[groups[i]]);
  const usual = [...gaps].sort((a, b) => a - b)[gaps.length >> 1];
  const found = [[groups[0]]];
  gaps.forEach((gap, i) => (gap > 4 * usual ? found.push([groups[i + 1]]) : found.at(-1).push(groups[i + 1])));
  return found;
}

/** The line of some `values`. With `low` and `high` it is a full chart, and without them a sparkline. */
function curve(trend, values, top, low, high) {
  const point = (heights) => (g) =>
    `${(100 * across(trend, trend.at[g])).toFixed(2)},${(100 - 100 * Math.min(1, (heights?.[g] ?? 0) / top)).toFixed(2)}`;
  const parts = runs(trend);
  const dotted = high && trend.at.length <= 15 ? parts.flat() : parts.filter((run) => run.length === 1).flat();
  const hollow = high ? range(values.length).filter((g) => trend.thin[g]) : [];
  const path = (name, pieces) => svg("path", { class: name, d: pieces.join("") });
  const dots = (name, groups) => groups.length > 0 && path(`dots ${name}`, groups.map((g) => `M${point(values)(g)}h0`));
  return svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", overflow: "visible", role: "img",
    "aria-label": `Share by ${trend.name}. Highest at ${trend.groups[peak(trend, values)]}` },
    path("band", parts.map((run) => `M${[...run.map(point(high ?? values)), ...run.map(point(low)).reverse()].join("L")}Z`)),
    path("line", parts.map((run) => `M${run.map(point(values)).join("L")}`)),
    dots("full", dotted), dots("hollow", hollow), dots("hole", hollow));
}
const sparkline = (trend, values) => curve(trend, values, 1.05 * Math.max(10, highest(trend, values)));

function lineChart(trend, j, small) {
  const top = ceiling(trend, j);
  const best = peak(trend, trend.share[j]);
  const rest = `Highest at ${small ? trend.groups[best] : reading(trend, j, best)}`;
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
  const line = curve(trend, trend.share[j], top, trend.low[j], trend.high[j]);
  return [html("div", { class: "plot", ...handlers }, yTicks, line, xTicks(trend, small ? 5 : 7), cursor), readout];
}

function barChart(trend, j) {
  const many = trend.groups.length > 14;
  const shown = many ? ranked(trend, trend.share[j]).slice(0, 6) : range(trend.groups.length);
  const top = ceiling(trend, j);
  const bars = shown.map((g) => html("tr", { title: reading(trend, j, g), class: trend.thin[g] ? "thin" : null }, rowHeading(groupName(trend, g)),
    html("td", {}, meter(trend.share[j][g], top, trend.low[j][g], trend.high[j][g])), figure(share(trend.share[j][g]))));
  return [html("table", { class: "bars groups" }, html("tbody", {}, bars)),
    note(many && `The ${shown.length} of ${trend.groups.length} groups where it is highest. `, "The dark lines are 90% intervals.")];
}

function allNumbers(trend, j) {
  const body = trend.groups.map((_, g) => html("tr", {}, rowHeading(groupName(trend, g)),
    [...["share", "low", "high"].map((key) => share(trend[key][j][g])), whole(trend.documents[g])].map(figure)));
  return html("details", {}, html("summary", {}, "All the numbers"), table("numbers", [trend.name, "Share", "From", "To", "Documents"], body));
}

/** The topics, in the order of the groups where each is strongest. */
function inOrderOfPeaks(trend) {
  const moment = (values, power) => thick(trend).reduce((sum, g) => sum + g ** power * values[g] ** 4, 0);
  const keys = trend.share.map((values) => (trend.at ? moment(values, 1) / (moment(values, 0) || 1) : peak(trend, values)));
  return range(topics.length).sort((a, b) => keys[a] - keys[b]);
}

function heatTable(trend) {
  const most = Math.max(1, ...trend.share.map((values) => highest(trend, values)));
  const headings = trend.groups.map((name, g) =>
    html("th", { scope: "col", title: `${name}: ${counted(trend.documents[g], "document")}` }, html("div", {}, groupName(trend, g))));
  const cell = (j) => (value, g) => html("td", { class: trend.thin[g] ? "thin" : null, title: reading(trend, j, g),
    style: `--heat:${percent(trend.thin[g] ? 0 : (value / most) ** 0.7)}` }, value >= 50 && Math.round(value / 100));
  const body = inOrderOfPeaks(trend).map((j) => html("tr", {}, rowHeading(chip(j)), trend.share[j].map(cell(j))));
  return html("div", { class: "card scroll", tabindex: 0, role: "region", "aria-label": `Shares by ${trend.name}` },
    html("table", { class: `heat ${trend.groups.length > 10 ? "wide" : ""}` }, html("thead", {}, html("tr", {}, html("th"), headings)), html("tbody", {}, body)));
}

const multiples = (trend) => html("div", { class: "multiples" }, inOrderOfPeaks(trend).map((j) =>
  html("div", { class: "card", style: colour(j) }, chip(j), lineChart(trend, j, true))));
