// What stands out in a column, in sentences.

const rounded = (value) => (value < 50 ? "under 1%" : percent(value / 1e4, 0));
const among = (trend, where) => (trend.time
  ? [where.includes(" to ") ? "from " : "in ", html("b", {}, where.replaceAll("week of", "the week of"))]
  : ["where ", own(trend.name), " is ", html("b", {}, own(where))]);

function differenceText(trend, { where, inside, outside }) {
  const shown = rounded(inside) === rounded(outside) ? share : rounded;
  return [`${inside > outside ? "More" : "Less"} common `, ...among(trend, where),
    `: ${shown(inside)} of the text, against ${shown(outside)} ${trend.time ? "at other times" : "elsewhere"}.`];
}

const wordingText = (trend, { where, words }) => html("p", {}, "Said more ", among(trend, where), ": ",
  words.map((word, i) => [i > 0 && ", ", html("mark", {}, own(word))]), ".");

function differencesCard(trend) {
  const items = trend.differences.map((found) => html("li", {}, chip(found.topic), html("p", {}, differenceText(trend, found))));
  return card("Differences that stand out", items.length
    ? [note("Each topic’s clearest difference, if chance cannot explain it. The clearest come first."), shortList(items, 5)]
    : html("p", {}, "No difference by ", own(trend.name), " stands out from chance, so read little into the charts below."));
}

function wordingCard(trend) {
  const items = [...new Set((trend.wording ?? []).map((found) => found.topic))].map((j) => html("li", { style: colour(j) }, chip(j),
    trend.wording.filter((found) => found.topic === j).map((found) => wordingText(trend, found))));
  return card("How the wording differs", items.length
    ? [note("Inside one topic, the words that some documents use far more than the others do."), shortList(items, 5)]
    : html("p", {}, trend.wording ? "Inside each topic, no difference in wording stands out from chance."
      : ["There are too many topics and groups to compare here. ", html("code", {}, "momlit wording"), " does it."]));
}

/** One topic in one column: what stands out, then the chart. */
function trendCard(trend, j) {
  const found = trend.differences.find((difference) => difference.topic === j);
  return card(["Share by ", own(trend.name)],
    html("p", { class: "finding" }, found ? differenceText(trend, found) : "No difference here stands out from chance."),
    trend.at ? lineChart(trend, j, false) : barChart(trend, j), caveats(trend),
    (trend.wording ?? []).filter((entry) => entry.topic === j).map((entry) => wordingText(trend, entry)), allNumbers(trend, j));
}
