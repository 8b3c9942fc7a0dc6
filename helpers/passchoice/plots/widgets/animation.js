function start(root, move) {
  const { film, options, play_on: playOn } = move;
  const values = options.map(
    (option) => `number ${option.number}, ${valueLines(option).join(", ")}`,
  );
  const pitch = makePitch(`${move.name} has the ball. His options: ${values.join("; ")}.`);
  const controls = makeControls((frame) => {
    const look = (option) => revealed(option, frame === film.pass_frame);
    const arrows = playOn && frame >= film.pass_frame ? verdictArrows(move) : [];
    pitch.draw(moment(move, frame, look, arrows));
  });

  const kinds = ["carrier", "option", "teammate", "defender"];
  if (options.some((option) => !option.realistic)) kinds.splice(2, 0, "unrealistic");
  if (playOn) kinds.push("chosen", "best");
  const heading = html(
    "div",
    { class: "pc-heading" },
    html("b", {}, move.name),
    small(move.fixture),
  );
  replace(root, heading, pitch.node, controls.node, key(kinds));
  controls.load(film, playOn);
  whenSeen(pitch.node, root, controls.autoplay);
}
