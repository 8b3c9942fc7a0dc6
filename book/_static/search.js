// On the search page, searchindex.js calls search() with what _ext/passages.py has gathered.
"use strict";

const EXCERPT = 220; // characters
const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

// The start that a word shares with its stem: "qualit" finds quality and qualities.
function rootOf(word) {
  const stem = new Stemmer().stemWord(word);
  let length = 0;
  while (length < word.length && word[length] === stem[length]) length++;
  return word.slice(0, Math.max(length, 3));
}

function scoreOf(passage, query) {
  const { title, text, code } = passage;
  const everything = `${title} ${text} ${code}`;
  if (!query.words.every((word) => word.test(everything))) return 0;
  const heading = wordsOf(title).filter((word) => !stopwords.includes(word));
  const inTitle = query.words.filter((word) => word.test(title)).length;
  const isWholeTitle = inTitle === query.words.length && inTitle === heading.length;
  const isDefinition = passage.url.includes("#term-");
  return (
    1 +
    (isWholeTitle ? 100 + 50 * isDefinition + 20 * (heading.join(" ") === query.text) : 0) +
    (20 * inTitle) / query.words.length +
    5 * query.phrase.test(text) +
    2 * Math.log1p(text.match(query.any)?.length ?? 0)
  );
}

function excerptOf({ title, text, code }, query) {
  const isInCodeAlone = `${title} ${text}`.search(query.any) < 0;
  const source = isInCodeAlone ? code : text;
  const at = [query.phrase, query.any].map((one) => source.search(one)).find((n) => n >= 0) ?? 0;
  const start = at < EXCERPT / 2 ? 0 : source.indexOf(" ", at - EXCERPT / 3) + 1;
  const end = source.indexOf(" ", start + EXCERPT);
  const quoted = (start ? "…" : "") + (end < 0 ? source.slice(start) : `${source.slice(start, end)}…`);
  const parts = quoted.split(query.any);
  return parts.map((part, n) => (n % 2 ? element("span", { className: "highlighted" }, part) : part));
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function parse(typed) {
  const all = wordsOf(typed);
  const telling = all.filter((word) => !stopwords.includes(word));
  const words = telling.length ? telling : all;
  const patterns = words.map((word) => `(?<![\\p{L}\\p{N}])${rootOf(word)}[\\p{L}\\p{N}]*`);
  return {
    text: words.join(" "),
    words: patterns.map((pattern) => new RegExp(pattern, "iu")),
    phrase: new RegExp(patterns.join("[ -]"), "iu"),
    any: new RegExp(`(${patterns.join("|")})`, "giu"),
  };
}

function showResults(passages) {
  const typed = new URLSearchParams(location.search).get("q") ?? "";
  for (const field of document.querySelectorAll("input[name=q]")) field.value = typed;
  const query = parse(typed.slice(0, 200));
  if (!query.text) return;
  const items = passages
    .map((passage) => ({ ...passage, score: scoreOf(passage, query) }))
    .filter(({ score }) => score)
    .sort((a, b) => b.score - a.score)
    .map((found) => {
      const name = found.title === found.page ? found.page : `${found.page} › ${found.title}`;
      const excerpt = element("p", { className: "context" }, ...excerptOf(found, query));
      return element("li", {}, element("a", { href: found.url }, name), excerpt);
    });
  const summary = items.length
    ? `Found in ${items.length} ${items.length === 1 ? "place" : "places"}.`
    : "No section has all of those words. Try fewer, or look in the glossary.";
  // Sphinx highlights these words on the page that is opened next.
  const onclick = () => localStorage.setItem("sphinx_highlight_terms", query.text);
  const list = element("ul", { className: "search", onclick }, ...items);
  document.getElementById("search-results").append(element("p", { role: "status" }, summary), list);
}

function search(passages) {
  addEventListener("DOMContentLoaded", () => showResults(passages));
}
