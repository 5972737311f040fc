// Search. A query, the topics' words and the excerpts are all cut and spelt by the same rules.

const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}\p{N}])`;
const TOKEN = new RegExp(String.raw`${UNSPACED}+|\p{L}(?:\.\p{L}(?!${LETTER}))+|${LETTER}+(?:[&'’]${LETTER}+)*[+#]*`, "gu");
const unspaced = RegExp.prototype.test.bind(new RegExp(UNSPACED, "u"));
const ALIKE = { "ß": "ss", "ς": "σ", "ı": "i", "’": "'", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه" };

const folded = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f\u064b-\u0655\u0670\u0640]/g, "")
  .normalize("NFC").replace(/[ßςı’ىیکة]/g, (letter) => ALIKE[letter]);
const stopWords = new Set(folded(contents.search.stopped).split(" "));

/** A token as it is compared. Capitals tell IT and US from the stop words. */
function spelt(token) {
  const word = folded(token);
  if (token.length > 1 && /^[A-Z]+$/.test(token) && stopWords.has(word)) return token;
  return word.replace(/^\w+n't$|^cannot$/, "not").replace(/^(?:[cdjlmnst]|\w*qu)'|'s$/g, "");
}
const tokensOf = (text) => [...text.matchAll(TOKEN)].map((found) => ({ key: spelt(found[0]), start: found.index, end: found.index + found[0].length }));
const keyOf = (text) => tokensOf(text).map((token) => token.key).join(" ");

let lexicon;

/** Each topic's words with their strengths, its excerpts as tokens, and the forms of the words. */
function readLexicon() {
  const words = topics.map((topic) => [...new Map([...topic.more.split(" ").map((word) => [word, 1e-6]), ...topic.relevant, ...topic.distinctive])]
    .map(([word, strength]) => ({ word, strength, key: keyOf(word) })));
  const quotes = topics.map((topic) => topic.documents.map((entry) => entry.pieces.join("")).map((text) => ({ text, tokens: tokensOf(text) })));
  const forms = new Map(words.flat().map(({ key }) => [key, [key]]));
  for (const [form, word] of contents.search.forms.map((pair) => pair.map(keyOf))) {
    if (!forms.has(form) && forms.has(word)) forms.set(form, forms.get(word)).get(word).push(form);
  }
  return { words, quotes, forms, labels: topics.map((topic) => keyOf(topic.label)) };
}

/** Text without spaces as the longest known words in it, unless it is itself one word. */
function segmented(run) {
  const parts = [];
  for (let start = 0; start < run.length;) {
    const part = range(Math.min(12, run.length - 2)).map((n) => run.slice(start, start + n + 2)).findLast((key) => lexicon.forms.has(key));
    if (part) parts.push(part);
    start += part?.length ?? 1;
  }
  const isWord = parts.join("") !== run && [...lexicon.forms.keys()].some((key) => key.includes(run));
  return isWord || !parts.length ? [run] : parts;
}

/** The forms that count as one word with `key`. An unseen form is completed, or loses its ending, until it is known. */
function formsOf(key) {
  if (lexicon.forms.has(key) || !contents.search.stemmed) return lexicon.forms.get(key) ?? [];
  const shortest = Math.max(key.length - 4, /\p{sc=Hangul}/u.test(key) ? 2 : 4);
  const longer = key.length < 4 ? [] : [...lexicon.forms.keys()].filter((form) => form.startsWith(key)).sort((a, b) => a.length - b.length);
  const shorter = range(key.length - shortest).map((n) => key.slice(0, -n - 1));
  return lexicon.forms.get([...longer, ...shorter].find((form) => lexicon.forms.has(form))) ?? [];
}

/** The terms of a query: known phrases are joined, and stop words go unless they are all there is. */
function termsOf(query) {
  const keys = tokensOf(query).flatMap(({ key }) => (unspaced(key) ? segmented(key) : key));
  const stopped = (key) => stopWords.has(key.toLowerCase()) && !lexicon.forms.has(key);
  const terms = [];
  for (let at = 0; at < keys.length;) {
    const phrase = (n) => [keys.slice(at, at + n), [keys[at], ...keys.slice(at + 1, at + n).filter((key) => !stopped(key))]]
      .find((parts) => parts.length > 1 && lexicon.forms.has(parts.join(" ")))?.join(" ");
    const length = [4, 3, 2].find((n) => at + n <= keys.length && phrase(n)) ?? 1;
    terms.push(phrase(length) ?? keys[at]);
    at += length;
  }
  const telling = [...new Set(terms)].filter((key) => !stopped(key));
  return telling.length ? telling.map((key) => ({ key, forms: formsOf(key) }))
    : terms.map((key) => ({ key, forms: [key.toUpperCase()], stopped: true }));
}

/** 1 if `key` holds the term or one of its forms, less if one of its words only begins with the term. */
function fit(key, term) {
  if ([term.key, ...term.forms].some((form) => ` ${key} `.includes(` ${form} `))) return 1;
  const begins = unspaced(term.key) ? key.includes(term.key) : !/^\w\w?$|^\d+$|\./.test(term.key) && ` ${key}`.includes(` ${term.key}`);
  return begins ? 0.3 : 0;
}

/** The place of a term in an excerpt, as the text before it, the term itself and the text after it. */
function inContext({ text, tokens }, term) {
  const n = term.key.split(" ").length;
  const at = tokens.findIndex((_, i) => fit(tokens.slice(i, i + n).map((token) => token.key).join(" "), term));
  if (at < 0) return null;
  let [start, end] = [tokens[at].start, tokens.slice(at, at + n).at(-1).end];
  const inside = unspaced(term.key) ? text.indexOf(term.key, start) : -1;
  if (inside >= 0) [start, end] = [inside, inside + term.key.length];
  return [text.slice(0, start).replace(/^.+?(?=\s.{20,40}$|\S{20}$)\s?/u, "… "), text.slice(start, end),
    text.slice(end).replace(/^(.{20,40}(?=\s)|\S{20}).+$/u, "$1 …")];
}

/** What in topic j matches the term, and how strongly. */
function match(j, term) {
  const words = lexicon.words[j].map(({ word, strength, key }) => ({ word, strength: strength * fit(key, term) }))
    .filter(({ strength }) => strength > 0).sort((a, b) => b.strength - a.strength);
  const quotes = term.stopped ? [] : lexicon.quotes[j].map((quote) => inContext(quote, term)).filter(Boolean);
  const named = term.key === String(j) ? 2 : fit(lexicon.labels[j], term);
  return { words: words.map(({ word }) => word), quotes, strength: named + (words[0]?.strength ?? 0) + quotes.length / 1e8 };
}

/** The topics with the most of the query's terms, the best first, and a sentence about them. Null for no query. */
function search(query) {
  if (!query.trim()) return null;
  lexicon ??= readLexicon();
  const terms = termsOf(query);
  const all = topics.map((_, j) => ({ j, matches: terms.map((term) => match(j, term)).filter((one) => one.strength > 0) }));
  const most = Math.max(1, ...all.map(({ matches }) => matches.length));
  const strength = ({ matches }) => matches.reduce((sum, one) => sum + one.strength, 0);
  const found = all.filter(({ matches }) => matches.length === most).sort((a, b) => strength(b) - strength(a));
  const count = `${found.length} of ${counted(topics.length, "topic")}, the best first.`;
  const covered = terms.length && terms[0].stopped ? "Words as common as this were left out of the analysis."
    : `The search covers each topic’s label and top words${excerpts ? ", its excerpts, and the 10,000 commonest words" : ""}.`;
  const status = !found.length ? `No topic matches. ${covered}`
    : most < terms.length ? `No topic has all these words. Some are in ${count}` : `Found in ${count}`;
  return { found, status };
}

/** The matching words, and an excerpt for a term that is no word of the topic. */
function evidence(matches) {
  const words = [...new Set(matches.flatMap((one) => one.words.slice(0, 6)))];
  const quoted = matches.filter((one) => !one.words.length && one.quotes.length).map((one) => one.quotes[0]);
  const quotes = quoted.filter(([, term], i) => !quoted.slice(0, i).some((earlier) => earlier.join("").includes(term)));
  return html("div", { class: "match" }, words.map((word) => [html("mark", {}, word), " "]),
    quotes.map(([before, term, after]) => note("In a typical document: ", html("q", { dir: "auto" }, before, html("mark", {}, term), after))));
}
