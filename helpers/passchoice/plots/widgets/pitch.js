// A pitch in SVG. Places are [x, y] in metres from the centre spot, attacking to the right.
// It is drawn in screen pixels, so that markers and text keep their size on a phone.

const PADDING = 36; // pixels around the action
const NARROWEST = 24; // metres in view, at the least
const RADIUS = {
  teammate: 6,
  defender: 7,
  lit: 11,
  option: 12,
  unrealistic: 12,
  carrier: 11,
  miss: 10,
};
const NUMBERED = ["option", "unrealistic", "carrier", "miss"];
// From the bottom up: an option must not hide the defender beside it.
const LAYERS = ["teammate", ...NUMBERED, "defender", "lit"];
const WORDS = {
  carrier: "Carrier",
  option: "Option",
  unrealistic: "Unrealistic option",
  teammate: "Teammate",
  defender: "Defender",
  lit: "In the lane",
  chosen: "Played",
  lost: "Played, lost",
  best: "Best",
  yours: "Your pick",
  unseen: "Out of view",
};

/** A player: circles attack, triangles defend, and the square has the ball. */
function marker(kind, [x, y], r = RADIUS[kind]) {
  let shape = svg("circle", { r });
  if (kind === "carrier") shape = svg("rect", { x: -r, y: -r, width: 2 * r, height: 2 * r, rx: 2 });
  if (kind === "defender" || kind === "lit")
    shape = svg("path", { d: `M0 ${-r}L${r} ${0.8 * r}H${-r}Z` });
  return svg("g", { class: `pc-mark pc-${kind}`, transform: `translate(${x} ${y})` }, shape);
}

/** The number on a marker that is big enough for one. */
const shirt = (kind, [x, y], number) =>
  NUMBERED.includes(kind) &&
  svg("text", { class: `pc-shirt pc-on-${kind}`, x, y, dy: "0.35em" }, number);

/** An arrow that stops `gap` pixels short of its end, moved sideways by `shift`. */
function arrow(kind, [x0, y0], [x1, y1], gap = 13, shift = 0) {
  const tip = Math.max(Math.hypot(x1 - x0, y1 - y0) - gap, 10);
  const turn = (Math.atan2(y1 - y0, x1 - x0) * 180) / Math.PI;
  return svg(
    "g",
    {
      class: `pc-arrow pc-${kind}`,
      transform: `translate(${x0} ${y0}) rotate(${turn}) translate(0 ${shift})`,
    },
    svg("line", { x2: tip - 8 }),
    svg("path", { d: `M${tip} 0l-10 -5v10Z` }),
    kind === "lost" && svg("path", { class: "pc-cross", d: `M${tip / 2 - 8} -4l8 8m0 -8l-8 8` }),
  );
}

/** The key to some kinds of marker and arrow, in the usual words unless others are given. */
function key(kinds, words = {}) {
  const sign = (kind) => {
    if (kind === "unseen") return svg("path", { class: "pc-unseen", d: "M8 2h16v12H8Z" });
    return kind in RADIUS ? marker(kind, [8, 8], 6) : arrow(kind, [0, 8], [26, 8], 0);
  };
  const entry = (kind) =>
    html(
      "span",
      {},
      svg("svg", { width: kind in RADIUS ? 16 : 26, height: 16, "aria-hidden": true }, sign(kind)),
      words[kind] ?? WORDS[kind],
    );
  return html("div", { class: "pc-key" }, kinds.filter(Boolean).map(entry));
}

/** The grass and its lines, in metres. */
function markings([length, width], transform) {
  const [x, y] = [length / 2, width / 2];
  const half =
    `M0 ${-y}H${x}V${y}H0Z M0 -9.15a9.15 9.15 0 0 1 0 18.3 M${x} -20.16h-16.5v40.32h16.5` +
    `M${x} -9.16h-5.5v18.32h5.5 M${x} -3.66h2v7.32h-2 M${x - 11.1} 0h0.2` +
    `M${x - 16.5} -7.31a9.15 9.15 0 0 0 0 14.62`;
  const stripes = [...Array(10).keys()].map((at) =>
    svg("rect", { x: -x + (at * length) / 10, y: -y, width: length / 20, height: width }),
  );
  const halves = [1, -1].map((side) => svg("path", { d: half, transform: `scale(${side} 1)` }));
  return svg("g", { class: "pc-markings", transform }, stripes, halves);
}

/** A tiny whole pitch, centred on the pixel `at`, that shows which part is in view. */
function inset(size, centre, extent, at) {
  const edges = (axis) =>
    [-0.5, 0.5].map((side) =>
      clamp(centre[axis] + side * extent[axis], -size[axis] / 2, size[axis] / 2),
    );
  const [[left, right], [low, high]] = [edges(0), edges(1)];
  return svg(
    "g",
    { class: "pc-inset", transform: `translate(${at})` },
    svg("rect", { x: -31, y: -21, width: 62, height: 56, rx: 4 }),
    markings(size, "scale(0.5)"),
    svg("path", { d: `M${left} ${low}H${right}V${high}H${left}Z`, transform: "scale(0.5 -0.5)" }),
    svg("text", { y: 31 }, "Attack →"),
  );
}

/** The scale (pixels a metre) and the centre of a view that holds these places. */
function frameView(places, size, box, padding) {
  const ends = [0, 1].map((axis) => {
    const values = places.map((place) => place[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const fits = ends.map(
    ([low, high], axis) => (box[axis] - 2 * padding) / Math.max(high - low, NARROWEST),
  );
  const scale = Math.min(...fits);
  // Spend spare room on the pitch, not on what lies beyond it.
  const centre = ends.map(([low, high], axis) => {
    const reach = (box[axis] / 2 - padding) / scale;
    const slack = Math.max(size[axis] / 2 - reach, 0);
    return clamp(clamp((low + high) / 2, -slack, slack), high - reach, low + reach);
  });
  return { scale, centre };
}

/** Put each label in the nearby spot that hides the least. `taken` holds [x, y, radius, cost]. */
function placeLabels(labels, taken, box) {
  const placed = [];
  return labels.map(({ at, lines }) => {
    const half = [3.4 * Math.max(...lines.map((line) => line.length)) + 5, 7 * lines.length + 3];
    const spots = [17, 28, 44, 66, 96].flatMap((gap) =>
      [...Array(16).keys()].map((step) => {
        const way = [Math.cos((step * Math.PI) / 8), Math.sin((step * Math.PI) / 8)];
        const [x, y] = way.map(
          (part, axis) => at[axis] + part * gap + clamp(2 * part, -1, 1) * half[axis],
        );
        const hits = (u, v, across, down) =>
          Math.abs(u - x) < half[0] + across && Math.abs(v - y) < half[1] + down;
        let cost = gap;
        if (x < half[0] || y < half[1] || x > box[0] - half[0] || y > box[1] - half[1]) cost += 1e5;
        for (const other of placed) if (hits(...other)) cost += 1e4;
        for (const [u, v, radius, worth] of taken) if (hits(u, v, radius, radius)) cost += worth;
        return { x, y, cost };
      }),
    );
    const { x, y } = spots.reduce((best, spot) => (spot.cost < best.cost ? spot : best));
    placed.push([x, y, half[0] + 2, half[1] + 2]);
    const top = y - half[1];
    return {
      leader: svg("line", { class: "pc-leader", x1: at[0], y1: at[1], x2: x, y2: y }),
      note: svg(
        "g",
        { class: "pc-label" },
        svg("rect", { x: x - half[0], y: top, width: 2 * half[0], height: 2 * half[1], rx: 4 }),
        lines.map((line, row) => svg("text", { x, y: top + 14 * (row + 1) }, line)),
      ),
    };
  });
}

/**
 * A pitch that redraws itself when its size changes. `draw` takes: size, around (places to keep in
 * view), players [{kind, at, number, lines}], arrows [{kind, from, to}], and perhaps ball, view
 * (the corners of what the camera saw), lane {from, to, width} and buttons [{node, at}].
 */
function makePitch(description, padding = PADDING) {
  const picture = svg("svg", { role: "img", "aria-label": description });
  const node = html("div", { class: "pc-pitch" }, picture);
  let last;

  function draw(scene) {
    last = scene;
    const box = [node.clientWidth, node.clientHeight];
    if (!box[0]) return; // not on the page yet
    const { size, around, players, arrows = [], ball, view, lane, buttons = [] } = scene;
    picture.setAttribute("viewBox", `0 0 ${box.join(" ")}`); // paper is resized with no redraw
    const { scale, centre } = frameView(around, size, box, padding);
    const pixel = ([x, y]) => [
      box[0] / 2 + (x - centre[0]) * scale,
      box[1] / 2 - (y - centre[1]) * scale,
    ];

    const taken = players.map(({ kind, at }) =>
      RADIUS[kind] > 10 ? [...pixel(at), 16, 900] : [...pixel(at), 7, 45],
    );
    const corner = [box[0] - 34, box[1] - 38];
    taken.push([...corner, 30, 120]);
    const drawnArrows = arrows.map((one) => {
      const [from, to] = [pixel(one.from), pixel(one.to)];
      for (let part = 0.1; part < 1; part += 0.1)
        taken.push([...from.map((start, axis) => start + part * (to[axis] - start)), 2, 30]);
      const twins = arrows.filter((other) => `${other.to}` === `${one.to}`); // drawn side by side
      return arrow(one.kind, from, to, one.gap, 8 * twins.indexOf(one) - 4 * (twins.length - 1));
    });
    const written = players.filter((player) => player.lines);
    const labels = placeLabels(
      written.map(({ at, lines }) => ({ at: pixel(at), lines })),
      taken,
      box,
    );
    const layered = LAYERS.flatMap((kind) => players.filter((player) => player.kind === kind));

    replace(
      picture,
      markings(size, `translate(${pixel([0, 0])}) scale(${scale})`),
      view?.length > 0 &&
        svg("path", {
          class: "pc-unseen",
          d: `M-999 -999H1999V1999H-999Z M${view.map(pixel).join("L")}Z`,
        }),
      inset(
        size,
        centre,
        box.map((side) => side / scale),
        corner,
      ),
      lane &&
        svg("path", {
          class: "pc-lane",
          d: `M${pixel(lane.from)}L${pixel(lane.to)}`,
          "stroke-width": lane.width * scale,
        }),
      labels.map((label) => label.leader),
      drawnArrows,
      layered.map(({ kind, at }) => marker(kind, pixel(at))),
      layered.map(({ kind, at, number }) => shirt(kind, pixel(at), number)),
      ball && svg("circle", { class: "pc-ball", r: 4.5, transform: `translate(${pixel(ball)})` }),
      labels.map((label) => label.note),
    );
    for (const { node: over, at } of buttons) {
      over.hidden = !at;
      if (!at) continue;
      const [left, top] = pixel(at);
      Object.assign(over.style, { left: `${left}px`, top: `${top}px` });
    }
  }

  new ResizeObserver(() => last && draw(last)).observe(node);
  return { node, draw };
}
