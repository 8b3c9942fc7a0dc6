// Playing a move: where everybody is at a moment, and the controls that move the moment.

const prefersStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

/** Where a track is at a frame, which may lie between two; null if he was not seen. */
function placeAt(track, frame) {
  const [before, after] = [Math.floor(frame), Math.ceil(frame)];
  if (track.x[before] === null || track.x[after] === null) return null;
  const between = (values) => values[before] + (frame - before) * (values[after] - values[before]);
  return [between(track.x) / 10, between(track.y) / 10];
}

/** Where a player was at the pass. */
function placeAtPass({ film }, id) {
  const track = film.players.find((player) => player.player_id === id);
  return track ? placeAt(track, film.pass_frame) : null;
}

/** One moment of a move, for `draw`. `look(option)` says how to draw an option, if at all. */
function moment(move, frame, look, arrows = []) {
  const { film, options, carrier, size } = move;
  const players = film.players.map((track) => {
    const option = options.find((one) => one.player_id === track.player_id);
    let kind = track.attacking ? "teammate" : "defender";
    if (track.player_id === carrier) kind = "carrier";
    const number = option && track.number; // the ball would hide the carrier's
    return { kind, at: placeAt(track, frame), number, ...(option && look(option)) };
  });
  // The camera closes in on the options as the pass nears, and then opens out after the ball.
  const ball = placeAt(film.ball, frame);
  const [first, last] = [frame, film.pass_frame].sort((a, b) => a - b);
  const path = film.ball.x.map((_, at) => at >= first && at <= last && placeAt(film.ball, at));
  const cast = [carrier, ...options.map((option) => option.player_id)];
  const around = [...cast.map((id) => placeAtPass(move, id)), ball, ...path].filter(Boolean);
  const from = placeAtPass(move, carrier);
  return {
    size,
    around,
    ball,
    players: players.filter((player) => player.at),
    arrows: arrows
      .map(([kind, option]) => ({ kind, from, to: option && placeAtPass(move, option.player_id) }))
      .filter((one) => one.from && one.to),
  };
}

const revealed = (option, withValues) => ({
  kind: option.realistic ? "option" : "unrealistic",
  lines: withValues && valueLines(option),
});
const verdictArrows = ({ options }) =>
  ["best", "chosen"].map((kind) => [kind, options.find((option) => option[kind])]);

/** Play, pause and a scrubber. `show(frame)` is called whenever the moment changes. */
function makeControls(show) {
  const toggle = button("Play", () => (playing ? pause() : play()), { class: "pc-play" });
  const scrubber = html("input", { type: "range", "aria-label": "Time in the move" });
  const clock = small();
  let film, frame, playing;

  function seek(to) {
    frame = to;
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

  /** Run to the end, waiting `hold` seconds at the pass, and then call `done`. */
  function play({ hold = 1.5, done } = {}) {
    pause();
    const end = Number(scrubber.max);
    const from = frame >= end ? 0 : frame;
    const wait = from <= film.pass_frame ? hold * film.fps : 0;
    let began;
    const tick = (now) => {
      began ??= now;
      const run = from + ((now - began) / 1000) * film.fps;
      seek(Math.min(run - clamp(run - film.pass_frame, 0, wait), end));
      if (frame < end) return void (playing = requestAnimationFrame(tick));
      pause();
      done?.();
    };
    toggle.textContent = "Pause";
    playing = requestAnimationFrame(tick);
  }

  /** Stop at the pass of a film, which may be played as far as the pass or to its end. */
  function load(next, playOn) {
    pause();
    film = next;
    scrubber.max = playOn ? film.ball.x.length - 1 : film.pass_frame;
    seek(film.pass_frame);
  }

  /** Play from the start, unless the reader has asked for less motion. */
  function autoplay() {
    if (prefersStill()) return;
    seek(0);
    play();
  }

  scrubber.addEventListener("input", () => {
    pause();
    seek(Number(scrubber.value));
  });
  const node = html("div", { class: "pc-controls" }, toggle, scrubber, clock);
  return { node, load, play, seek, autoplay };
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
