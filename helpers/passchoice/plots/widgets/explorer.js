function start(root, data) {
  const { steps, widths, options, from } = data;
  const pitch = makePitch(
    `${data.name}'s options, with the lane to the best. The verdict follows the sliders.`,
  );
  const outcome = html("div", { "aria-live": "polite" });
  const startAt = data.start.bar;
  const bar = slider(
    "xPass threshold",
    steps.map((step) => step.text),
    startAt,
    update,
  );
  const lane = slider(
    "Lane width",
    widths.map((width) => `${width} m`),
    data.start.width,
    update,
  );

  const find = (rows, id) => rows.find((row) => row.player_id === id);
  const placeOfPlayer = (id) => (id === data.carrier ? from : placeOf(data, id));
  const bestPlace = (step) => step.best_x !== null && [step.best_x, step.best_y];
  const around = [
    from,
    ...options.map((option) => placeOfPlayer(option.player_id)),
    ...steps.map(bestPlace),
  ];

  function look({ player_id: id, attacking }, step) {
    const option = find(options, id);
    if (option)
      return {
        kind: step.realistic.includes(id) ? "option" : "unrealistic",
        number: option.number,
        lines: option.lines,
      };
    if (id === data.carrier) return { kind: "carrier" };
    if (attacking) return { kind: "teammate" };
    return { kind: step.in_lane[lane.at].includes(id) ? "lit" : "defender" };
  }

  function verdict(step) {
    if (step.excluded) return `not modelled (${step.excluded.toLowerCase()})`;
    if (!step.is_fresh) return "judged on values from before this frame";
    return step.suboptimal ? "suboptimal" : "not suboptimal";
  }

  function update() {
    const step = steps[bar.at];
    const to = bestPlace(step);
    const target = placeOfPlayer(options.find((option) => option.chosen)?.player_id);
    const arrows = [
      { kind: "best", from, to },
      { kind: data.played, from, to: target },
    ];
    pitch.draw({
      size: data.size,
      view: data.view,
      around: around.filter(Boolean),
      players: data.film.players.map((one) => ({
        at: placeOfPlayer(one.player_id),
        ...look(one, step),
      })),
      arrows: arrows.filter((one) => one.from && one.to),
      lane: from && to && { from, to, width: widths[lane.at] },
    });
    const best = find(options, step.best_player_id);
    replace(
      outcome,
      html("p", {}, html("b", {}, "This pass"), ` is ${verdict(step)}.`),
      html(
        "div",
        { class: "pc-stats" },
        stat("best", best ? best.number : "None", "best option"),
        stat("ptr", points(step.ptr), "PTR"),
        stat("in_lane", best ? step.in_lane[lane.at].length : "–", "in the lane"),
      ),
      html("p", {}, html("b", {}, "The whole dataset")),
      html(
        "div",
        { class: "pc-stats" },
        stat("passes", count(step.passes), "modelled passes"),
        stat("rate", percent(step.suboptimal_rate, 1), "suboptimal"),
        stat(
          "blocked",
          percent(data.blocked[lane.at], 1),
          `lanes occupied, at xPass ${steps[startAt].text}`,
        ),
      ),
    );
  }

  replace(
    root,
    html("div", { class: "pc-heading" }, html("b", {}, data.name), small(data.fixture)),
    pitch.node,
    html("div", { class: "pc-columns" }, bar.node, lane.node),
    outcome,
    key(["carrier", "option", "unrealistic", "defender", "lit", data.played, "best"]),
    data.view.length > 0 && key(["unseen"]),
  );
  update();
}
