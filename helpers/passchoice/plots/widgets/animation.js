function start(root, move) {
  const { film, options, play_on: playOn } = move;
  const values = options.map((option) => [option.number, ...(option.lines ?? [])].join(", "));
  const pitch = makePitch(`${move.name} has the ball. The options: ${values.join("; ")}.`);
  const controls = makeControls((frame) => {
    const look = (option) => revealed(option, frame === film.pass_frame);
    pitch.draw(moment(move, frame, look, playOn ? verdictArrows(move) : []));
  });

  const kinds = ["carrier", "option", "teammate", "defender", move.view.length > 0 && "unseen"];
  if (options.some((option) => !option.realistic)) kinds.splice(2, 0, "unrealistic");
  if (playOn) kinds.push(move.played, options.some((option) => option.best) && "best");
  const heading = html(
    "div",
    { class: "pc-heading" },
    html("b", {}, move.name),
    small(move.fixture),
  );
  replace(root, !move.listed && heading, pitch.node, controls.node, key(kinds));
  controls.load(film, playOn);
  if (!move.listed) whenSeen(pitch.node, root, controls.autoplay);
}
