const PAGE = 10;

const words = (text) =>
  text
    .normalize("NFD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+/gu) ?? [];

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
  const isSorted = (player) => (player.ranked || !isRating) && player[field] !== null;
  const sorted = players.filter(isSorted).sort((a, b) => direction * (a[field] - b[field]));
  return [...sorted, ...players.filter((player) => !isSorted(player))];
}

/** The table's columns for one rating. Sorting by an `isRating` is ranking, which has a floor. */
function columnsOf({ field, label, unit, digits, draw }, players) {
  const column = (field, heading, format, more) => ({
    field,
    heading,
    cell: (player) => format(player[field], player),
    ...more,
  });
  const [isRating, tooFew] = [true, () => small("too few to rank")];
  const chart = { isRating, class: "pc-chart" };
  const first = [
    column("player_name", "Player"),
    column(`${field}_passes`, "Passes", (value) => count(value)),
  ];
  if (field !== "shrunk") {
    const cell = (_, player) => [draw(player, digits), !player.ranked && tooFew()].flat();
    return [...first, column(field, `${label} (${unit})`, cell, chart)];
  }
  const raw = gauge(players, "above_expected", "");
  const share = (value) => percent(value);
  return [
    ...first,
    column("observed", "Picked best", share, { isRating, class: "pc-wide" }),
    column("expected", "Expected", share, { isRating, class: "pc-wide" }),
    column("above_expected", "Above expected (points)", (_, player) => raw(player), chart),
    column(field, "Shrunken", (value, { ranked }) => (ranked ? signed(value) : tooFew()), {
      isRating,
    }),
  ];
}

async function start(root, data) {
  const [players, misses] = await Promise.all([data.players, data.misses].map(unpack));
  const anyRanked = players.some((player) => player.ranked);
  for (const rating of data.ratings) rating.draw = gauge(players, rating.field);
  const firstSort = (rating) => ({
    rating,
    sort: anyRanked ? rating : "player_name",
    direction: anyRanked ? -1 : 1,
  });
  const state = recall("state", { ...firstSort("shrunk"), shown: PAGE, open: [], filters: {} });
  let columns;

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

  const head = html("tr");
  function showRating() {
    const rating = data.ratings.find((one) => one.field === state.rating);
    columns = columnsOf(rating, players);
    const heading = (one, at) => {
      const sort = () => {
        state.direction = one.field === state.sort ? -state.direction : at ? -1 : 1;
        state.sort = one.field;
        update();
      };
      return html("th", { scope: "col", class: one.class ?? "" }, button(one.heading, sort));
    };
    replace(head, columns.map(heading));
    update();
  }
  const chooser = html(
    "select",
    {
      oninput() {
        Object.assign(state, firstSort(chooser.value));
        showRating();
      },
    },
    data.ratings.map(({ field, label }) => html("option", { value: field }, label)),
  );
  chooser.value = state.rating;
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
      return html("tr", {}, html("td", { colspan: columns.length }, card(player, own, data)));
    };
    const toggle = () => {
      if (isOpen(player)) line.nextSibling.remove();
      else line.after(cardRow());
      state.open = isOpen(player) ? state.open.filter((one) => one !== id) : [...state.open, id];
      name.setAttribute("aria-expanded", isOpen(player));
      keep("state", state);
    };
    const name = button(player.player_name, toggle, { "aria-expanded": isOpen(player) });
    const line = html(
      "tr",
      {},
      html("th", { scope: "row" }, name, small(`${player.role}, ${player.team}`)),
      columns.slice(1).map((one) => html("td", { class: one.class ?? "" }, one.cell(player))),
    );
    return isOpen(player) ? [line, cardRow()] : [line];
  }

  function update() {
    keep("state", state);
    const matching = players.filter(matches);
    const canRank = matching.filter((player) => player.ranked).length > 1;
    const isOff = (one) => Boolean(one.isRating) && !canRank;
    const column = columns.find((one) => one.field === state.sort);
    const found = isOff(column) ? matching : ordered(matching, column, state.direction);
    // An open card stays on the page, wherever a sort sends its player.
    const listed = found.filter((player, at) => at < state.shown || isOpen(player));
    replace(body, listed.flatMap(rows));
    const order = state.direction > 0 ? "ascending" : "descending";
    columns.forEach((one, at) => {
      head.children[at].setAttribute("aria-sort", one === column && !isOff(one) ? order : "none");
      head.children[at].firstChild.disabled = isOff(one);
    });
    more.hidden = found.length === listed.length;
    status.textContent = found.length
      ? `Showing ${listed.length} of ${count(found.length)}.`
      : "No player matches.";
    rule.textContent = canRank
      ? `A ranking needs ${data.floor}.`
      : `Ratings cannot be sorted: that takes two players with ${data.floor}.`;
  }

  const labelled = Object.entries({ Rating: chooser, ...filters }).map(([label, input]) =>
    html("label", {}, small(label), input),
  );
  replace(
    root,
    html("div", { class: "pc-filters" }, labelled),
    rule,
    html("table", { class: "pc-players" }, html("thead", {}, head), body),
    html("div", { class: "pc-heading" }, status, more),
  );
  showRating();
}
