const isGood = (option) => !option.suboptimal && !option.overreach;
const chosenIn = (move) => move.options.find((option) => option.chosen);

function verdict(option, xpass) {
  if (option.overreach)
    return [
      "Too hopeful.",
      ` No threat given up, but xPass must be above ${xpass}: an overreach.`,
    ];
  if (option.suboptimal) return ["There was a better pass.", ""];
  return [option.ptr ? "Close enough to the best option." : "You found the best option.", ""];
}

/** Where an option is, for those who cannot see the pitch. */
function spoken({ number, distance, forward_gain: gain, defender_distance: space }) {
  const way = `${Math.abs(gain).toFixed(0)} m ${gain < 0 ? "back" : "forward"}`;
  const room = space === null ? "no defender in view" : `${space.toFixed(0)} m from a defender`;
  return `Pass to ${number}: ${distance.toFixed(0)} m away, ${way}, ${room}`;
}

function optionTable(move, pick) {
  const row = (option) => {
    const tags = [option === pick && "your pick", option.chosen && "played", option.best && "best"];
    tags.push(!option.realistic && "unrealistic");
    const name = [
      html("b", {}, `${option.number} `),
      option.player_name,
      small(tags.filter(Boolean).join(", ")),
    ];
    const chance = option.lines[1].replace("xPass ", "");
    return [name, percent(option.xthreat, 2), chance, (100 * option.ptr).toFixed(2)];
  };
  const sorted = move.options.toSorted((a, b) => b.xthreat - a.xthreat);
  return table(["Option", "xThreat", "xPass", "PTR (points)"], sorted.map(row));
}

function start(root, { rounds, xpass }) {
  const heading = html("div", { class: "pc-heading", tabindex: -1 });
  const pitch = makePitch("A move, frozen at the pass. The buttons that follow are the options.");
  const targets = html("div");
  const legend = html("div");
  const prompt = html("div", { class: "pc-prompt", "aria-live": "polite" });
  const result = html("div", { class: "pc-result" });
  const details = html("div", { class: "pc-details" });
  const picks = recall("picks", []).map((index, round) => rounds[round].options[index]);
  let at, buttons;

  const controls = makeControls((frame) => {
    const [move, pick] = [rounds[at], picks[at]];
    const look = (option) =>
      pick ? revealed(option, frame === move.film.pass_frame) : { kind: "option" };
    const arrows = pick ? [...verdictArrows(move), ["yours", pick]] : [];
    const rings = buttons.map(({ node, id }) => ({ node, at: placeOf(move, id, frame) }));
    targets.hidden = Boolean(pick);
    pitch.draw({ ...moment(move, frame, look, arrows), buttons: rings });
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

  function showQuestion(move) {
    replace(legend, key(["carrier", "option", "teammate", "defender", move.view[0] && "unseen"]));
    const question = [html("b", {}, "Who should get the ball?"), " Tap a ringed teammate."];
    replace(prompt, html("p", {}, question, small(`${move.name} · ${move.fixture}`)));
    replace(result);
    replace(details);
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

  function showAnswer(move, pick) {
    const isOver = picks.length === rounds.length;
    const [headline, reason] = verdict(pick, xpass);
    const played = chosenIn(move);
    replace(
      prompt,
      html("p", {}, html("b", { class: isGood(pick) ? "pc-hit" : "pc-missed" }, headline), reason),
      button(isOver ? "Play again" : "Next pass", advance, { class: "pc-next" }),
    );
    replace(
      result,
      isOver && finalScore(),
      html(
        "div",
        { class: "pc-stats" },
        stat("yours", points(pick.ptr), `your PTR, passing to ${pick.number}`),
        stat("played", points(played.ptr), `the player's, passing to ${played.number}`),
      ),
    );
    replace(details, optionTable(move, pick));
    replace(legend, key(["yours", move.played, "best", "unrealistic"]));
  }

  function show(round) {
    at = round;
    const [move, pick] = [rounds[at], picks[at]];
    keep("round", at);
    keep(
      "picks",
      picks.map((one, index) => rounds[index].options.indexOf(one)),
    );
    buttons = move.options.map((option) => ({
      node: button("", () => answer(option), { class: "pc-target", "aria-label": spoken(option) }),
      id: option.player_id,
    }));
    replace(
      targets,
      buttons.map((one) => one.node),
    );
    if (pick) showAnswer(move, pick);
    else showQuestion(move);
    showHeading();
    controls.load(move.film, Boolean(pick));
  }

  /** Scroll no further than it takes to see the prompt and, above all, the whole pitch. */
  function settle(focus) {
    focus.focus({ preventScroll: true });
    for (const part of [prompt, pitch.node])
      part.scrollIntoView({ block: "nearest", behavior: "instant" });
  }

  function answer(pick) {
    picks.push(pick);
    show(at);
    settle(prompt.querySelector("button"));
    controls.autoplay({ from: rounds[at].film.pass_frame, hold: 2 });
  }

  function advance() {
    if (picks.length === rounds.length) picks.length = 0;
    show(picks.length);
    settle(heading);
    controls.autoplay();
  }

  pitch.node.append(targets);
  const side = html("div", { class: "pc-side" }, prompt, controls.node, legend, result);
  replace(root, html("div", { class: "pc-board" }, heading, pitch.node, side), details);
  show(recall("round", 0));
  if (!picks[at]) whenSeen(pitch.node, root, controls.autoplay);
}
