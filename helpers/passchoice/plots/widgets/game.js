const isGood = (option) => !option.suboptimal && !option.overreach;
const chosenIn = (move) => move.options.find((option) => option.chosen);

function verdict(option, xpass) {
  if (option.overreach)
    return [
      "Too hopeful.",
      ` No threat given up, but xPass must be above ${percent(xpass)}: an overreach.`,
    ];
  if (option.suboptimal) return ["There was a better pass.", ""];
  return [option.ptr ? "Close enough to the best option." : "You found the best option.", ""];
}

/** Where an option is, for those who cannot see the pitch. */
function spoken({ number, distance, forward_gain: gain, defender_distance: space }) {
  const way = `${Math.abs(gain).toFixed(0)} m ${gain < 0 ? "back" : "forward"}`;
  return `Pass to number ${number}: ${distance.toFixed(0)} m away, ${way}, ${space.toFixed(0)} m from a defender`;
}

function optionTable(move, pick) {
  const row = (option) => {
    const tags = [option === pick && "your pick", option.chosen && "played", option.best && "best"];
    tags.push(!option.realistic && "unrealistic", !option.open && "closed");
    const name = [
      html("b", {}, `${option.number} `),
      option.player_name,
      small(tags.filter(Boolean).join(", ")),
    ];
    return [name, percent(option.xthreat, 2), percent(option.xpass), (100 * option.ptr).toFixed(2)];
  };
  return table(["Option", "xThreat", "xPass", "PTR (points)"], move.options.map(row));
}

function start(root, { rounds, xpass }) {
  const heading = html("div", { class: "pc-heading", tabindex: -1 });
  const pitch = makePitch("A move, frozen at the pass. The buttons that follow are the options.");
  const targets = html("div");
  const legend = html("div");
  const result = html("div", { class: "pc-result", "aria-live": "polite" });
  const details = html("div");
  let picks, at, buttons;

  const controls = makeControls((frame) => {
    const [move, pick] = [rounds[at], picks[at]];
    const isFrozen = frame === move.film.pass_frame;
    const look = (option) =>
      pick ? revealed(option, isFrozen) : option.open && { kind: "option" };
    const isPlayed = pick && frame >= move.film.pass_frame;
    const arrows = isPlayed ? [...verdictArrows(move), ["yours", pick]] : [];
    targets.hidden = Boolean(pick) || !isFrozen;
    pitch.draw({ ...moment(move, frame, look, arrows), buttons });
  });

  function showHeading() {
    const state = (_, round) => {
      if (picks[round]) return html("i", { class: isGood(picks[round]) ? "pc-hit" : "pc-missed" });
      return html("i", { class: round === at ? "pc-now" : "" });
    };
    const progress = html("span", { class: "pc-progress", "aria-hidden": true }, rounds.map(state));
    const score = picks.length ? ` · Score ${picks.filter(isGood).length}` : "";
    replace(heading, html("b", {}, `Pass ${at + 1} of ${rounds.length}${score}`), progress);
  }

  function ask(round) {
    at = round;
    const move = rounds[at];
    // In shirt order, since the order of the values would give the answer away.
    const open = move.options.filter((option) => option.open).sort((a, b) => a.number - b.number);
    buttons = open.map((option) => ({
      node: button("", () => answer(option), { class: "pc-target", "aria-label": spoken(option) }),
      at: placeAtPass(move, option.player_id),
    }));
    replace(
      targets,
      buttons.map((one) => one.node),
    );
    replace(legend, key(["carrier", "option", "teammate", "defender"]));
    replace(
      result,
      html(
        "p",
        {},
        html("b", {}, "Who should get the ball?"),
        " When the move freezes, tap a ringed teammate.",
        small(`${move.name} · ${move.fixture}`),
      ),
    );
    replace(details);
    showHeading();
    controls.load(move.film, false);
  }

  function advance(round) {
    if (round === 0) picks = [];
    ask(round);
    heading.focus();
    controls.autoplay();
  }

  function finalScore() {
    const total = (options) => points(options.reduce((sum, option) => sum + option.ptr, 0));
    const tally = (name, options, who) =>
      stat(
        name,
        `${options.filter(isGood).length} of ${rounds.length}`,
        `${who}, giving up ${total(options)} in all`,
      );
    const scores = [
      tally("score", picks, "for you"),
      tally("players", rounds.map(chosenIn), "for the players"),
    ];
    return html(
      "div",
      { class: "pc-final" },
      html("b", {}, "Full time"),
      html("div", { class: "pc-stats" }, scores),
    );
  }

  function answer(pick) {
    const move = rounds[at];
    picks.push(pick);
    const isOver = picks.length === rounds.length;
    const [headline, reason] = verdict(pick, xpass);
    const next = button(isOver ? "Play again" : "Next pass", () => advance(isOver ? 0 : at + 1), {
      class: "pc-next",
    });
    const played = chosenIn(move);
    replace(
      result,
      html("p", {}, html("b", { class: isGood(pick) ? "pc-hit" : "pc-missed" }, headline), reason),
      html(
        "div",
        { class: "pc-stats" },
        stat("yours", points(pick.ptr), `your PTR, passing to ${pick.number}`),
        stat("his", points(played.ptr), `his PTR, passing to ${played.number}`),
      ),
      isOver && finalScore(),
      next,
    );
    replace(details, optionTable(move, pick));
    replace(legend, key(["yours", "chosen", "best", "unrealistic"]));
    showHeading();
    controls.load(move.film, true);
    next.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest" });
    if (!prefersStill())
      controls.play({ hold: 2, done: () => controls.seek(move.film.pass_frame) });
  }

  pitch.node.append(targets);
  const board = html("div", {}, pitch.node, controls.node, legend);
  replace(root, heading, board, result, details);
  picks = [];
  ask(0);
  whenSeen(pitch.node, root, controls.autoplay);
}
