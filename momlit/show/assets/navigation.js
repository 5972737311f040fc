// The address says what is shown, and each entry of the history keeps the reader's place in it.

const reportTitle = document.title;
const state = { query: "", opened: [], scroll: {}, topic: null };
let address;

function remember() {
  state.scroll[address] = scrollY;
  try {
    history.replaceState(state, "");
  } catch { /* Browsers limit how often, and a mail preview may refuse. */ }
}

function go(next) {
  remember();
  if (next === address) focusOn(find("main > section:not([hidden])"));
  else location.hash = next;
}

function focusOn(section) {
  const row = section.id === "overview-view" && rows[state.topic];
  (row && !row.hidden ? row.querySelector("a") : section.querySelector("article") ?? section).focus({ preventScroll: true });
}

function seek(query) {
  remember();
  find("#search").value = state.query = query;
  if (query && address !== "overview") {
    delete state.scroll.overview;
    history.pushState(state, "", "#overview");
    route();
  } else {
    listTopics(state.query, state.opened);
    remember();
  }
}

function openThemes(some, open) {
  state.opened = [...state.opened.filter((t) => !some.includes(t)), ...(open ? some : [])];
  listTopics(state.query, state.opened);
  remember();
}

function route() {
  const [name, digits] = location.hash.slice(1).split("-");
  const number = Number(digits);
  const exists = { topic: topics[number], trends: trends[number], about: true }[name];
  const view = exists && find(`main > [id="${name}-view"]`) ? name : "overview";
  const [focused, first, returning] = [document.activeElement, address === undefined, history.state];
  address = view === "topic" || view === "trends" ? `${view}-${number}` : view;
  if (returning) Object.assign(state, returning, { topic: state.topic ?? returning.topic });
  if (find("#search").value !== state.query) find("#search").value = state.query;

  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== `${view}-view`;
  for (const link of find(".bar nav").children) link.ariaCurrent = link.hash.startsWith(`#${view}`) ? "page" : null;
  if (view === "overview") listTopics(state.query, state.opened);
  if (view === "topic") showTopic((state.topic = number));
  if (view === "trends") showTrend(number);
  const part = { topic: `${number} ${topics[number]?.label}`, trends: `By ${trends[number]?.name}`, about: "About" }[view];
  document.title = part ? `${part} · ${reportTitle}` : reportTitle;

  const again = focused.id && document.getElementById(focused.id);
  if (again && !again.closest("[hidden]")) again.focus({ preventScroll: true });
  else if (!first) focusOn(find(`#${view}-view`));
  const kept = returning || view === "overview" ? state.scroll[address] : undefined;
  scrollTo(0, kept ?? Math.min(scrollY, find(".bar").offsetTop));
  remember();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const box = find("#search");
  if (event.key === "Escape") {
    seek("");
  } else if (event.target === box) {
    if (event.key !== "Enter" || !box.value.trim()) return;
    const best = address === "overview" && find("#topics tbody tr:not([hidden]) a");
    if (!best) return seek(box.value);
    box.blur();
    go(best.hash.slice(1));
  } else if (event.key === "/") {
    event.preventDefault();
    box.select();
    box.focus();
  } else if (address.startsWith("topic")) {
    document.getElementById({ ArrowLeft: "previous", ArrowRight: "next" }[event.key])?.click();
  }
}

function onClick(event) {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(link.getAttribute("href").slice(1));
}

let resting;
function onScroll() {
  clearTimeout(resting);
  resting = setTimeout(remember, 100);
}

document.documentElement.classList.add("live");
history.scrollRestoration = "manual";
drawOverview();
drawTopicList();
find("#search").addEventListener("input", (event) => seek(event.target.value));
find("#open-all")?.addEventListener("click", () => openThemes(range(themes.length), state.opened.length < themes.length));
fill(document.body, { onclick: onClick }, []);
addEventListener("keydown", onKey);
addEventListener("scroll", onScroll);
addEventListener("popstate", route);
route();
