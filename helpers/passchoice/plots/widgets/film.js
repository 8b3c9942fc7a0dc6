// Playing a move: where everybody is at a moment, and the controls that move the moment.

const prefersStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Where a track is at a frame, which may lie between two; null where there is a gap. */
function placeAt(track, frame) {
  const [before, after] = [Math.floor(frame), Math.ceil(frame)];
  if (track.x[before] === null || track.x[after] === null) return null;
  const between = (values) => values[before] + (frame - before) * (values[after] - values[before]);
  return [between(track.x) / 10, between(track.y) / 10];
}

/** Where a player was at a frame: by default, at the pass. */
function placeOf({ film }, id, frame = film.pass_frame) {
  const track = film.players.find((player) => player.player_id === id);
  return track ? placeAt(track, frame) : null;
}

/** One moment of a move, for `draw`. `look(option)` says how to draw an option, if at all. */
function moment(move, frame, look, arrows = []) {
  const { film, options, carrier, size, view } = move;
  const players = film.players.map((track) => {
    const option = options.find((one) => one.player_id === track.player_id);
    let kind = track.attacking ? "teammate" : "defender";
    if (track.player_id === carrier) kind = "carrier";
    return { kind, at: placeAt(track, frame), number: option?.number, ...(option && look(option)) };
  });
  // The camera closes in on the options as the pass nears, and then opens out after the ball.
  const ball = placeAt(film.ball, frame);
  const [first, last] = [frame, film.pass_frame].sort((a, b) => a - b);
  const path = film.ball.x.map((_, at) => at >= first && at <= last && placeAt(film.ball, at));
  const cast = [carrier, ...options.map((option) => option.player_id)];
  const places = cast.flatMap((id) => [placeOf(move, id), placeOf(move, id, first)]);
  const from = placeOf(move, carrier);
  return {
    size,
    view,
    ball,
    around: [...places, ball, ...path].filter(Boolean),
    players: players.filter((player) => player.at),
    // At any other moment, an arrow would point at whoever has run into the place.
    arrows: (frame === film.pass_frame ? arrows : [])
      .map(([kind, option]) => ({ kind, from, to: option && placeOf(move, option.player_id) }))
      .filter((one) => one.from && one.to),
  };
}

const revealed = (option, withValues) => ({
  kind: option.realistic ? "option" : "unrealistic",
  lines: withValues && option.lines,
});
const verdictArrows = ({ options, played }) => [
  ["best", options.find((option) => option.best)],
  [played, options.find((option) => option.chosen)],
];

/** Play, pause and a scrubber. `show(frame)` is called whenever the moment changes. */
function makeControls(show) {
  const toggle = button("Play", () => (playing ? pause() : play()), { class: "pc-play" });
  const scrubber = html("input", { type: "range", "aria-label": "Time in the move" });
  const clock = small();
  const node = html("div", { class: "pc-controls" }, toggle, scrubber, clock);
  let film, frame, playing, isResting;

  function seek(to) {
    [frame, isResting] = [to, false];
    scrubber.value = Math.round(to);
    const seconds = (to - film.pass_frame) / film.fps;
    clock.textContent = seconds
      ? `${seconds < 0 ? "−" : "+"}${Math.abs(seconds).toFixed(1)} s`
      : "The pass";
    scrubber.setAttribute("aria-valuetext", clock.textContent);
    show(to);
  }

  function pause() {
    cancelAnimationFrame(playing);
    playing = null;
    toggle.textContent = "Play";
  }

  function rest() {
    pause();
    seek(film.pass_frame);
    isResting = true;
  }

  /** Run to the end, waiting `hold` seconds at the pass, and come back to rest there. */
  function play({ from = isResting || frame >= scrubber.max ? 0 : frame, hold = 1.5 } = {}) {
    pause();
    const end = Number(scrubber.max);
    const wait = from <= film.pass_frame ? hold * film.fps : 0;
    const linger = end > film.pass_frame ? film.fps / 2 : 0;
    let began;
    const tick = (now) => {
      began ??= now;
      const run = from + ((now - began) / 1000) * film.fps;
      const isHeld = run >= film.pass_frame && run < film.pass_frame + wait;
      const to = isHeld ? film.pass_frame : run - (run > film.pass_frame ? wait : 0);
      if (to >= end + linger) return rest();
      seek(Math.min(to, end));
      playing = requestAnimationFrame(tick);
    };
    toggle.textContent = "Pause";
    playing = requestAnimationFrame(tick);
  }

  /** Rest at the pass of a film, which may be played as far as the pass or to its end. */
  function load(next, playOn) {
    film = next;
    scrubber.max = playOn ? film.ball.x.length - 1 : film.pass_frame;
    node.hidden = film.ball.x.length === 1;
    rest();
  }

  /** Play, unless this is a still or the reader has asked for less motion. */
  function autoplay(how) {
    if (!node.hidden && !prefersStill()) play(how);
  }

  scrubber.addEventListener("input", () => {
    pause();
    seek(Number(scrubber.value));
  });
  addEventListener("beforeprint", rest);
  return { node, load, autoplay };
}

/** Call `action` when the reader first scrolls to `node`, unless they have already used `root`. */
function whenSeen(node, root, action) {
  const watcher = new IntersectionObserver(
    (entries) => {
      if (!entries.some((entry) => entry.intersectionRatio >= 0.5)) return;
      watcher.disconnect();
      action();
    },
    { threshold: 0.5 },
  );
  watcher.observe(node);
  for (const use of ["focusin", "pointerdown"])
    root.addEventListener(use, () => watcher.disconnect());
}
