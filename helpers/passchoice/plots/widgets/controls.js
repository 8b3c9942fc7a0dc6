// What every widget is built from. Text only ever enters the page as a text node.

const SVG = "http://www.w3.org/2000/svg";

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else node.setAttribute(name, value);
  }
  // Or JupyterLab would take Enter and the arrow keys for its own shortcuts.
  if (node.matches("button, input, select, [tabindex]")) node.dataset.lmSuppressShortcuts = true;
  // On Back, a browser would refill a control without telling the widget. `recall` does it instead.
  if (node.matches("input, select")) node.setAttribute("autocomplete", "off");
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS(SVG, tag), attributes, children);
const replace = (node, ...children) => {
  node.replaceChildren();
  fill(node, {}, children);
};

/** What the reader last did with this widget in this tab. `WIDGET` tells it from the others. */
function recall(name, otherwise) {
  try {
    return JSON.parse(sessionStorage.getItem(`${WIDGET} ${name}`)) ?? otherwise;
  } catch {
    return otherwise; // some viewers forbid storage
  }
}
function keep(name, value) {
  try {
    sessionStorage.setItem(`${WIDGET} ${name}`, JSON.stringify(value));
  } catch {}
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const orDash =
  (format) =>
  (value, ...rest) =>
    value === null ? "–" : format(value, ...rest);
const count = orDash((value) => value.toLocaleString("en-GB"));
const percent = orDash((value, digits = 0) => `${(100 * value).toFixed(digits)}%`);
const points = orDash((value) => `${(100 * value).toFixed(2)} points`);
const signed = orDash((value, digits = 1) => {
  const size = Math.abs(100 * value).toFixed(digits);
  return Number(size) ? (value < 0 ? "−" : "+") + size : size;
});

const button = (text, onclick, attributes = {}) =>
  html("button", { type: "button", onclick, ...attributes }, text);
const small = (...children) => html("span", { class: "pc-small" }, ...children);

/** A large number above the words that say what it is. */
const stat = (name, value, words) =>
  html("div", { class: "pc-stat" }, html("b", { "data-stat": name }, value), " ", small(words));

/** A table whose first column names its rows. */
function table(headings, rows) {
  const cell = (content, at) =>
    at ? html("td", {}, content) : html("th", { scope: "row" }, content);
  return html(
    "table",
    {},
    html(
      "thead",
      {},
      html(
        "tr",
        {},
        headings.map((text) => html("th", { scope: "col" }, text)),
      ),
    ),
    html(
      "tbody",
      {},
      rows.map((row) => html("tr", {}, row.map(cell))),
    ),
  );
}

/** A slider that steps through some texts. Its `at` is the position of the one it shows. */
function slider(label, texts, at, onchange) {
  const input = html("input", { type: "range", max: texts.length - 1, "aria-label": label });
  const shown = html("b");
  const self = {
    node: html("label", { class: "pc-slider" }, html("span", {}, label), shown, input),
  };
  const read = () => {
    self.at = Number(input.value);
    shown.textContent = texts[self.at];
    input.setAttribute("aria-valuetext", texts[self.at]);
  };
  input.value = recall(label, at);
  read();
  input.addEventListener("input", () => {
    read();
    keep(label, self.at);
    onchange();
  });
  return self;
}

/** A dot on its interval. `scale` takes a value to 0..1; `ring` is a value to compare with. */
function interval(scale, { value, low, high, reference, ring = null }) {
  const place = (number) => `${(3 + 94 * clamp(scale(number), 0, 1)).toFixed(1)}%`;
  const isShown = (number) => number !== null && scale(number) >= 0 && scale(number) <= 1;
  const middle = { y1: 10, y2: 10 };
  return svg(
    "svg",
    { class: "pc-interval", "aria-hidden": true },
    svg("line", { class: "pc-reference", x1: place(reference), x2: place(reference), y2: 20 }),
    low !== null && high !== null && svg("line", { x1: place(low), x2: place(high), ...middle }),
    isShown(ring) && svg("circle", { class: "pc-ring", cx: place(ring), cy: 10, r: 6.5 }),
    isShown(value) && svg("circle", { cx: place(value), cy: 10, r: 4 }),
  );
}
