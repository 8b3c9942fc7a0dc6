const WIDEST_RATIO = 4; // the chart's edge, so that one runaway interval cannot squash the rest

function start(root, { label, start: baseline, terms, steps }) {
  const control = slider(
    label,
    steps.map((step) => step.text),
    baseline,
    update,
  );
  const totals = html("div", { class: "pc-stats", "aria-live": "polite" });
  const results = html("div", { class: "pc-columns" });

  // One scale for every step, so that a dot moves only when its value does.
  const ends = (rows) => rows.flatMap((row) => [row.low, row.high]).filter((end) => end !== null);
  const logs = ends(steps.flatMap((step) => step.odds_ratios)).map((end) =>
    Math.abs(Math.log(end)),
  );
  const reach = Math.min(Math.max(...logs), Math.log(WIDEST_RATIO));
  const ratioScale = (ratio) => 0.5 + Math.log(ratio) / reach / 2;
  const ratings = ends(steps.flatMap((step) => step.players));
  const [least, most] = [Math.min(-0.01, ...ratings), Math.max(0.01, ...ratings)];
  const ratingScale = (rating) => (rating - least) / (most - least);
  const ratio = orDash((value) => value.toFixed(2));

  function ratioTable(step) {
    if (step.odds_ratios.every((row) => row.odds_ratio_best === null))
      return html("p", {}, "There are too few passes at this value to fit a model.");
    const rows = step.odds_ratios.map(({ odds_ratio_best: value, low, high }, at) => {
      const ring = steps[baseline].odds_ratios[at].odds_ratio_best;
      const chart = interval(ratioScale, { value, low, high, reference: 1, ring });
      return [terms[at].label, chart, [ratio(value), small(`${ratio(low)}–${ratio(high)}`)]];
    });
    return table(["Predictor", "Odds of picking the best option", "Ratio"], rows);
  }

  function playerTable(step) {
    if (!step.ranked)
      return html("p", {}, "No player has enough passes and matches to be ranked at this value.");
    const rows = step.players.map((player) => {
      const { rank, risen, above_expected: value, low, high } = player;
      const places = risen ? `${risen > 0 ? "▲" : "▼"} ${Math.abs(risen)}` : "no change";
      const moved = risen === null ? "was not ranked" : places;
      const chart = interval(ratingScale, {
        value,
        low,
        high,
        reference: 0,
        ring: player.baseline,
      });
      const name = [html("b", {}, `${rank} `), player.player_name, small(moved)];
      return [name, chart, [signed(value), small(`${signed(low)} to ${signed(high)}`)]];
    });
    return table([`Top of ${count(step.ranked)} ranked`, "Above expected", "Points"], rows);
  }

  function update() {
    const step = steps[control.at];
    replace(
      totals,
      stat("passes", count(step.passes), "modelled passes"),
      stat("rate", percent(step.suboptimal_rate, 1), "suboptimal"),
      stat("ranked", count(step.ranked), "players ranked"),
    );
    replace(
      results,
      html("div", { class: "pc-ratios" }, ratioTable(step)),
      html("div", { class: "pc-ranks" }, playerTable(step)),
    );
  }

  replace(root, html("div", { class: "pc-sticky" }, control.node), totals, results);
  update();
}
