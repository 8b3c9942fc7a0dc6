// A player's card: the ratings, the kinds of choice, and the costliest misses.

const FULL_PITCH = [105, 68];
const WIDEST_RATING = 0.3; // a chart's edge, so that a player with three passes cannot set it

/** Draws a player's `field` on its interval, to one scale for all these players. */
function gauge(players, field, prefix = `${field}_`) {
  const ends = (player) => [player[`${prefix}low`], player[`${prefix}high`]];
  const ranked = players.filter((player) => player.ranked);
  const sizes = (ranked.length ? ranked : players).flatMap(ends).map(Math.abs);
  const reach = clamp(Math.max(...sizes), 1e-4, WIDEST_RATING);
  return (player, digits) => {
    const [value, low, high] = [player[field], ...ends(player)];
    if (value === null) return small("too few to say");
    const range = small(`${signed(low, digits)} to ${signed(high, digits)}`);
    return [
      interval((rating) => 0.5 + rating / reach / 2, { value, low, high, reference: 0 }),
      html("span", { class: "pc-rating", "data-rating": field }, signed(value, digits), range),
    ];
  };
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

function card(player, misses, { floor, kinds, ratings }) {
  const part = (name) => html("i", { class: `pc-share-${name}`, style: `flex: ${player[name]}` });
  const passes = `${count(player.passes)} modelled ${player.passes === 1 ? "pass" : "passes"}`;
  const rating =
    `Picked the best option in ${percent(player.observed)} of ${passes}, ` +
    `where ${percent(player.expected)} was expected.` +
    (player.ranked ? "" : ` A ranking needs ${floor}.`);
  const rows = ratings.map(({ field, label, unit, digits, draw }) => [
    [label, small(unit)],
    draw(player, digits),
  ]);
  return html(
    "div",
    { class: "pc-card", role: "group", "aria-label": `${player.player_name}'s card` },
    html("p", {}, rating),
    html("div", { class: "pc-rated" }, table(["Rating", "Shrunken, with 95% interval"], rows)),
    html("p", {}, html("b", {}, "Choices"), ` (${count(player.judged)} with overreach counted in)`),
    html("div", { class: "pc-shares", "aria-hidden": true }, Object.keys(kinds).map(part)),
    html(
      "div",
      { class: "pc-stats" },
      Object.entries(kinds).map(([kind, label]) =>
        stat(kind, percent(player[kind]), [part(kind), label]),
      ),
    ),
    misses.length
      ? missMap(player, misses)
      : html("p", {}, "There is no miss to show that holds at the frame of its pass."),
  );
}
