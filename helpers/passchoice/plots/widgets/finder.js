const PAGE = 10;
const FULL_PITCH = [105, 68];
const WIDEST_RATING = 0.3; // the chart's edge, so that a player with three passes cannot set it
// Sorting by a rating is ranking, so those columns put the players under the floor last, by name.
const COLUMNS = [
  { field: "player_name", heading: "Player" },
  { field: "passes", heading: "Passes" },
  { field: "observed", heading: "Picked best", isRating: true, class: "pc-wide" },
  { field: "expected", heading: "Expected", isRating: true, class: "pc-wide" },
  { field: "above_expected", heading: "Above expected (points)", isRating: true },
  { field: "shrunk", heading: "Shrunken", isRating: true },
];

const words = (text) =>
  text
    .normalize("NFD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];
const range = ({ low, high }) => `${signed(low)} to ${signed(high)}`;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const columns = Object.entries(await new Response(text).json());
  const row = (at) => Object.fromEntries(columns.map(([name, values]) => [name, values[at]]));
  return columns[0][1].map((_, at) => row(at));
}

/** Is every word typed part of the name? Beside a surname, "Daniel" also matches the initial D. */
function isCalled(player, typed) {
  const known = [...player.words, ...words(player.player_name)];
  const isPart = (word) => known.some((part) => part.startsWith(word));
  const isInitial = (word) => typed.some((other) => other[1] && isPart(other)) && known.includes(word[0]);
  return typed.every((word) => isPart(word) || isInitial(word));
}

/** The players come in order of surname, and stay so wherever there is nothing to sort by. */
function ordered(players, { field, isRating }, direction) {
  if (field === "player_name") return direction > 0 ? players : players.toReversed();
  const isSorted = (player) => player.ranked || !isRating;
  const sorted = players.filter(isSorted).sort((a, b) => direction * (a[field] - b[field]));
  return [...sorted, ...players.filter((player) => !isSorted(player))];
}

function missMap(player, misses) {
  const pitch = makePitch(
    `Where ${player.player_name}'s costliest misses were, numbered as in the table.`,
    16,
  );
  const place = (miss, who) => [miss[`${who}_x`], miss[`${who}_y`]];
  const arrowTo = (miss, who, kind) => ({
    kind,
    from: place(miss, "carrier"),
    to: place(miss, who),
    gap: 0,
  });
  const arrows = misses.flatMap((miss) => [
    arrowTo(miss, "best", "best"),
    arrowTo(miss, "target", "chosen"),
  ]);
  const drawn = arrows.filter((one) => one.to[0] !== null);
  pitch.draw({
    size: FULL_PITCH,
    around: drawn.flatMap((one) => [one.from, one.to]),
    players: misses.map((miss, at) => ({
      kind: "miss",
      at: place(miss, "carrier"),
      number: at + 1,
    })),
    arrows: drawn,
  });
  const rows = misses.map((miss, at) => [
    [html("b", {}, `${at + 1} `), `v ${miss.opponent}`, small(miss.date)],
    [miss.time.split(".")[0], small(`period ${miss.period}`)],
    (100 * miss.ptr).toFixed(2),
  ]);
  const list = table(["Costliest misses", "Clock", "PTR (points)"], rows);
  return html(
    "div",
    { class: "pc-columns" },
    html("div", {}, pitch.node, key(["chosen", "best"])),
    html("div", {}, list),
  );
}

function card(player, misses, { floor, kinds }) {
  const part = (name) => html("i", { class: `pc-share-${name}`, style: `flex: ${player[name]}` });
  const passes = `${count(player.passes)} modelled ${player.passes === 1 ? "pass" : "passes"}`;
  const rating =
    `Picked the best option in ${percent(player.observed)} of ${passes}, ` +
    `where ${percent(player.expected)} was expected.` +
    (player.ranked ? "" : ` A ranking needs ${floor}.`);
  return html(
    "div",
    { class: "pc-card", role: "group", "aria-label": `${player.player_name}'s card` },
    html("p", {}, rating),
    html("p", {}, html("b", {}, "Choices"), ` (${count(player.judged)} with overreach counted in)`),
    html("div", { class: "pc-shares", "aria-hidden": true }, kinds.map(part)),
    html(
      "div",
      { class: "pc-stats" },
      kinds.map((kind) => stat(kind, percent(player[kind]), [part(kind), kind])),
    ),
    misses.length
      ? missMap(player, misses)
      : html("p", {}, "There is no miss to show that holds at the frame of its pass."),
  );
}

async function start(root, data) {
  const [players, misses] = await Promise.all([data.players, data.misses].map(unpack));
  const anyRanked = players.some((player) => player.ranked);
  const gauged = players.filter((player) => player.ranked || !anyRanked);
  const reach = Math.min(
    Math.max(0.01, ...gauged.flatMap(({ low, high }) => [-low, high])),
    WIDEST_RATING,
  );
  const state = recall("state", {
    sort: anyRanked ? "shrunk" : "player_name",
    direction: anyRanked ? -1 : 1,
    shown: PAGE,
    open: [],
    filters: {},
  });

  const oninput = () => {
    state.shown = PAGE;
    for (const [label, input] of Object.entries(filters)) state.filters[label] = input.value;
    update();
  };
  const menu = (all, values) =>
    html(
      "select",
      { oninput },
      html("option", { value: "" }, all),
      [...new Set(values)].sort().map((value) => html("option", { value }, value)),
    );
  const filters = {
    Name: html("input", { type: "search", placeholder: "Search", oninput }),
    Role: menu(
      "All roles",
      players.map((player) => player.role),
    ),
    Team: menu(
      "All teams",
      players.flatMap((player) => player.teams),
    ),
    "Minimum passes": html("input", { type: "number", min: 0, placeholder: 0, oninput }),
  };
  for (const [label, value] of Object.entries(state.filters)) filters[label].value = value;
  const matches = (player) =>
    isCalled(player, words(filters.Name.value)) &&
    ["", player.role].includes(filters.Role.value) &&
    ["", ...player.teams].includes(filters.Team.value) &&
    player.passes >= Number(filters["Minimum passes"].value);

  const headings = COLUMNS.map((one) => {
    const sort = () => {
      const first = one === COLUMNS[0] ? 1 : -1;
      state.direction = one.field === state.sort ? -state.direction : first;
      state.sort = one.field;
      update();
    };
    return html("th", { scope: "col", class: one.class ?? "" }, button(one.heading, sort));
  });
  const body = html("tbody");
  const rule = html("p", { class: "pc-small" });
  const status = html("span", { class: "pc-small", role: "status" });
  const showMore = () => {
    const firstNew = state.shown;
    state.shown += 2 * PAGE;
    update();
    body.querySelectorAll("button")[firstNew].focus();
  };
  const more = button("Show more", showMore, { class: "pc-more" });
  const isOpen = (player) => state.open.includes(player.player_id);

  function rows(player) {
    const id = player.player_id;
    const cardRow = () => {
      const own = misses.filter((miss) => miss.player_id === id);
      return html("tr", {}, html("td", { colspan: COLUMNS.length }, card(player, own, data)));
    };
    const toggle = () => {
      if (isOpen(player)) line.nextSibling.remove();
      else line.after(cardRow());
      state.open = isOpen(player) ? state.open.filter((one) => one !== id) : [...state.open, id];
      name.setAttribute("aria-expanded", isOpen(player));
      keep("state", state);
    };
    const name = button(player.player_name, toggle, { "aria-expanded": isOpen(player) });
    const { above_expected: value, low, high } = player;
    const cells = [
      count(player.passes),
      percent(player.observed),
      percent(player.expected),
      [
        interval((rating) => 0.5 + rating / reach / 2, { value, low, high, reference: 0 }),
        html("span", { class: "pc-rating" }, signed(value), small(range(player))),
      ],
      player.ranked ? signed(player.shrunk) : small("too few to rank"),
    ];
    const line = html(
      "tr",
      {},
      html("th", { scope: "row" }, name, small(`${player.role}, ${player.team}`)),
      cells.map((cell, at) => html("td", { class: COLUMNS[at + 1].class ?? "" }, cell)),
    );
    return isOpen(player) ? [line, cardRow()] : [line];
  }

  function update() {
    keep("state", state);
    const matching = players.filter(matches);
    const canRank = matching.filter((player) => player.ranked).length > 1;
    const isOff = (one) => Boolean(one.isRating) && !canRank;
    const column = COLUMNS.find((one) => one.field === state.sort);
    const found = isOff(column) ? matching : ordered(matching, column, state.direction);
    // An open card stays on the page, wherever a sort sends its player.
    const listed = found.filter((player, at) => at < state.shown || isOpen(player));
    replace(body, listed.flatMap(rows));
    const order = state.direction > 0 ? "ascending" : "descending";
    COLUMNS.forEach((one, at) => {
      headings[at].setAttribute("aria-sort", one === column && !isOff(one) ? order : "none");
      headings[at].firstChild.disabled = isOff(one);
    });
    more.hidden = found.length === listed.length;
    status.textContent = found.length
      ? `Showing ${listed.length} of ${count(found.length)}.`
      : "No player matches.";
    rule.textContent = canRank
      ? `A ranking needs ${data.floor}.`
      : `Ratings cannot be sorted: that takes two players with ${data.floor}.`;
  }

  const labelled = Object.entries(filters).map(([label, input]) =>
    html("label", {}, small(label), input),
  );
  replace(
    root,
    html("div", { class: "pc-filters" }, labelled),
    rule,
    html("table", { class: "pc-players" }, html("thead", {}, html("tr", {}, headings)), body),
    html("div", { class: "pc-heading" }, status, more),
  );
  update();
}
