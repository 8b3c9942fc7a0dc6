function start(root, data) {
  const { steps } = data;
  const pitch = makePitch(`${data.name}'s options. The table that follows says which is best.`);
  const control = slider(
    "A lost ball counts",
    steps.map(({ weight }) => `× ${weight}`),
    data.start,
    update,
  );
  const sums = html("div", { class: "pc-sums", "aria-live": "polite" });
  const totals = html("div", { class: "pc-stats" });
  const worth = orDash((value) => percent(value, 2).replace("-", "−"));

  function sum(option) {
    const tags = [option.best && "best", option.chosen && "played"].filter(Boolean).join(", ");
    const value = html(option.best ? "b" : "span", {}, worth(option.expected_value));
    if (option.best) value.className = "pc-hit";
    const name = [html("b", {}, option.number), small(tags)];
    return [name, worth(option.gain), worth(option.cost), value];
  }

  function update() {
    const step = steps[control.at];
    const options = data.options.map((option, at) => ({ ...option, ...step.options[at] }));
    const move = { ...data, options };
    pitch.draw(moment(move, 0, (option) => revealed(option, true), verdictArrows(move)));
    replace(sums, table(["Option", "Gain", "−\u00a0Cost", "=\u00a0Value"], options.map(sum)));
    replace(
      totals,
      stat("xpass", percent(step.xpass), "mean xPass of the best option"),
      stat("forward", percent(step.forward), "of best options are forward"),
      stat("picked", percent(step.picked), "of passes went to the best"),
    );
  }

  const legend = ["carrier", "option", "defender", data.played, "best", data.view[0] && "unseen"];
  replace(
    root,
    html(
      "div",
      { class: "pc-board" },
      html("div", { class: "pc-heading" }, html("b", {}, data.name), small(data.fixture)),
      pitch.node,
      html("div", {}, control.node, sums, key(legend)),
    ),
    html("p", {}, html("b", {}, `Over ${count(data.passes)} passes with a choice`)),
    totals,
  );
  update();
}
