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

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const byName = (a, b) => a.player_name.localeCompare(b.player_name, "en", { numeric: true });
const range = ({ low, high }) => `${signed(low)} to ${signed(high)}`;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (letter) => letter.charCodeAt(0));
  const text = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const columns = Object.entries(await new Response(text).json());
  const row = (at) => Object.fromEntries(columns.map(([name, values]) => [name, values[at]]));
  return columns[0][1].map((_, at) => row(at));
}

function ordered(players, { field, isRating }, direction) {
  if (field === "player_name") return [...players].sort((a, b) => direction * byName(a, b));
  const isSorted = (player) => player.ranked || !isRating;
  const sorted = players.filter(isSorted).sort((a, b) => direction * (a[field] - b[field]));
  return [...sorted, ...players.filter((player) => !isSorted(player)).sort(byName)];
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

function card(player, misses, floor) {
  const shares = { best: "best option", safer: "safer", overreach: "overreach" };
  const part = (name) => html("i", { class: `pc-share-${name}`, style: `flex: ${player[name]}` });
  const rating =
    `In ${count(player.passes)} modelled ${player.passes === 1 ? "pass" : "passes"} he picked the best option ${percent(player.observed)} ` +
    `of the time, where ${percent(player.expected)} was expected.` +
    (player.ranked ? "" : ` A ranking needs ${floor}; he has played in ${player.matches}.`);
  return html(
    "div",
    { class: "pc-card", role: "group", "aria-label": `${player.player_name}'s card` },
    html("p", {}, rating),
    html(
      "p",
      {},
      html("b", {}, "What he chose"),
      ` (${count(player.judged)} with overreach counted in)`,
    ),
    html("div", { class: "pc-shares", "aria-hidden": true }, Object.keys(shares).map(part)),
    html(
      "div",
      { class: "pc-stats" },
      Object.entries(shares).map(([name, words]) => stat(name, percent(player[name]), words)),
    ),
    misses.length
      ? missMap(player, misses)
      : html("p", {}, "None of his modelled passes was suboptimal."),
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
  let [column, direction] = anyRanked ? [COLUMNS.at(-1), -1] : [COLUMNS[0], 1];
  let shown = PAGE;

  const oninput = () => {
    shown = PAGE;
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
  const matches = (player) =>
    plain(player.player_name).includes(plain(filters.Name.value.trim())) &&
    ["", player.role].includes(filters.Role.value) &&
    ["", ...player.teams].includes(filters.Team.value) &&
    player.passes >= Number(filters["Minimum passes"].value);

  const headings = COLUMNS.map((one) => {
    const sort = () => {
      direction = one === column ? -direction : one === COLUMNS[0] ? 1 : -1;
      column = one;
      update();
    };
    return html("th", { scope: "col", class: one.class ?? "" }, button(one.heading, sort));
  });
  const body = html("tbody");
  const status = html("span", { class: "pc-small", role: "status" });
  const more = button("Show more", () => {
    const firstNew = shown;
    shown += 2 * PAGE;
    update();
    body.querySelectorAll("button")[firstNew].focus();
  });

  function row(player) {
    let opened;
    const toggle = () => {
      opened?.remove();
      const his = misses.filter((miss) => miss.player_id === player.player_id);
      opened = opened
        ? null
        : html("tr", {}, html("td", { colspan: COLUMNS.length }, card(player, his, data.floor)));
      if (opened) line.after(opened);
      name.setAttribute("aria-expanded", Boolean(opened));
    };
    const name = button(player.player_name, toggle, { "aria-expanded": false });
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
    return line;
  }

  function update() {
    const found = ordered(players.filter(matches), column, direction);
    replace(body, found.slice(0, shown).map(row));
    const order = direction > 0 ? "ascending" : "descending";
    headings.forEach((heading, at) =>
      heading.setAttribute("aria-sort", COLUMNS[at] === column ? order : "none"),
    );
    more.hidden = found.length <= shown;
    status.textContent = found.length
      ? `Showing ${Math.min(shown, found.length)} of ${count(found.length)}. A ranking needs ${data.floor}.`
      : "No player matches.";
  }

  const labelled = Object.entries(filters).map(([label, input]) =>
    html("label", {}, small(label), input),
  );
  replace(
    root,
    html("div", { class: "pc-filters" }, labelled),
    html("table", { class: "pc-players" }, html("thead", {}, html("tr", {}, headings)), body),
    html("div", { class: "pc-heading" }, status, more),
  );
  update();
}
