// The two maps of everything: time against frequency, and frequency against drift.

const MOST_TRACKS = 300, MOST_LABELS = 12, LAYERS = 40, REACH = 18;

function markRadius(detection) {
  const surprise = clamp(-Math.log10(detection.expected), 0, 9) / 9;
  return (detections.length > 500 ? 2.5 : 5) + 3.5 * surprise;
}

// Marks that fall on one spot are drawn once, and many share a path, so that a crowd stays quick to draw.
function markPaths(points) {
  const taken = new Set(), paths = new Map(), grain = points.length > 5000 ? 6 : 3;
  points.forEach(({ detection, x, y }, i) => {
    const spot = `${detection.kind} ${Math.round(x / grain)} ${Math.round(y / grain)}`;
    if (taken.has(spot)) return;
    taken.add(spot);
    const layer = `${detection.kind} ${Math.floor(i * LAYERS / points.length)}`;
    if (!paths.has(layer)) paths.set(layer, { kind: detection.kind, d: "" });
    paths.get(layer).d += shapePath(detection.kind, x, y, markRadius(detection));
  });
  return [...paths.values()].reverse().map(({ kind, d }) => svg("path", { d, class: `mark ${kind}` }));
}

function markLabels(points, plot) {
  const placed = [];
  for (const point of points) {
    if (placed.length === MOST_LABELS) break;
    const crowded = placed.some(({ x, y }) => Math.abs(x - point.x) < 24 && Math.abs(y - point.y) < 13);
    if (point.detection.signal.best === point.detection && !crowded) placed.push(point);
  }
  return placed.map(({ detection, x, y }) => {
    const side = x > plot.right - 30 ? -1 : 1;
    return label(x + side * (markRadius(detection) + 5), clamp(y + 4, plot.top + 11, plot.bottom - 2),
      detection.signal.number, side > 0 ? "start" : "end", { class: "note label" });
  });
}

// Returns a function that draws marks. Pointing near one names it, and a click opens its evidence.
function markLayer(container) {
  let points = [];
  const tip = html("div", { class: "tip", hidden: "" });
  const nearest = (event) => {
    const box = container.getBoundingClientRect();
    const distance = ({ x, y }) => Math.hypot(x + box.left - event.clientX, y + box.top - event.clientY);
    const near = points.filter((point) => distance(point) < REACH);
    return near.reduce((best, point) => (distance(point) < distance(best) - 2 ? point : best), near[0]);
  };
  container.append(tip);
  container.onpointermove = (event) => {
    const point = nearest(event);
    tip.hidden = !point;
    container.style.cursor = point ? "pointer" : "";
    if (!point) return;
    tip.textContent = summary(point.detection);
    tip.style.left = `${clamp(point.x - tip.offsetWidth / 2, 0, container.clientWidth - tip.offsetWidth)}px`;
    tip.style.top = `${point.y - tip.offsetHeight - 12}px`;
  };
  container.onpointerleave = () => { tip.hidden = true; };
  container.onclick = (event) => {
    const point = nearest(event);
    if (point) showEvidence(point.detection);
  };
  return (plot, shown, position) => {
    points = shown.map((detection) => ({ detection, ...position(detection) }));
    return [...markPaths(points), ...markLabels(points, plot)];
  };
}

// The stretch over which a detection was watched, along its drift.
function trackOf(detection, { x, y }) {
  const { time, span, freq, rate } = placeOf(detection);
  const ends = [-span / 2, span / 2].flatMap((away) => [x(freq + rate * away), y(time + away)]);
  return line(...ends, `path ${detection.kind}`);
}

function timeMarks(container, shown, wantsTrack) {
  const marks = markLayer(container);
  const tracked = shown.filter((d) => d.kind !== "autocorr" && wantsTrack(d)).slice(0, MOST_TRACKS);
  return (plot) => [
    ...tracked.map((detection) => trackOf(detection, plot)),
    ...marks(plot, shown, ({ freq, time }) => ({ x: plot.x(freq), y: plot.y(time) })),
  ];
}

// Only faint signals get their track: a strong one may show by itself, and a line would hide it.
function showWaterfall(figure) {
  const container = figure.querySelector(".chart"), picture = data.waterfall;
  const draw = timeMarks(container, signals.map((signal) => signal.best), (detection) =>
    !standsClear(detection) && detection.signal.number <= MOST_LABELS);
  waterfall(container, picture, { across: frequencyAxis(picture.across), height: 380, draw });
  figure.querySelector("figcaption").textContent =
    "The whole workunit, with the receiver's own colouring evened out. Brighter is more power. Most signals are " +
    "too faint to see here: a mark shows where each was strongest, and dashes a faint one's track.";
}

function tilePath({ band: [low, high], start, duration: seconds }, { x, y }) {
  const width = Math.max(x(high) - x(low), 3), height = Math.max(y(start + seconds) - y(start), 3);
  return `M${x(low)},${y(start)}h${width}v${height}h${-width}Z`;
}

function showCoverage(figure) {
  const container = figure.querySelector(".chart");
  const shown = signals.flatMap((signal) => (standsClear(signal.best) ? firstOfEachWorkunit(signal) : signal.best));
  const marks = timeMarks(container, shown, (detection) => standsClear(detection.signal.best));
  const tiles = (plot, overflow) => svg("path", {
    class: overflow ? "tile overflow" : "tile",
    d: workunits.filter((w) => Boolean(w.overflow) === overflow).map((w) => tilePath(w, plot)).join(""),
  });
  chart(container, {
    across: frequencyAxis(padded([lowestFreq, highestFreq], 0.01)), up: timeAxis(padded([lastTime, 0], 0.025)),
    height: 420, draw: (plot) => [tiles(plot, false), tiles(plot, true), ...marks(plot)],
  });
  figure.querySelector("figcaption").textContent =
    "Each tile is a workunit; a purple one overflowed, so its search stopped early. A signal that stands clear of " +
    "the noise is marked in every workunit that saw it, with dashes along its track.";
}

function firstOfEachWorkunit(signal) {
  const seen = new Set();
  return signal.detections.filter(({ workunit }) => !seen.has(workunit) && seen.add(workunit));
}

function padded([from, to], share) {
  return [from - share * (to - from), to + share * (to - from)];
}

function showLegend(list) {
  for (const [kind, { title }] of Object.entries(KINDS)) {
    const count = detections.filter((detection) => detection.kind === kind).length;
    const noun = kind === "gaussian" ? title : title.toLowerCase();
    if (count) list.append(html("li", {}, icon(kind), counted(count, noun)));
  }
}

function showDriftMap(section) {
  const container = section.querySelector(".chart"), marks = markLayer(container);
  const reach = extent(detections.map((detection) => Math.abs(detection.rate)))[1] || fastestDrift || 1;
  showLegend(section.querySelector(".legend"));
  chart(container, {
    across: frequencyAxis(padded([lowestFreq, highestFreq], 0.015)), height: 360,
    up: { range: padded([-reach, reach], 0.07), title: "Drift (Hz/s)" },
    draw: (plot) => [
      line(plot.left, plot.y(0), plot.right, plot.y(0), "zero"),
      ...marks(plot, detections, ({ freq, rate }) => ({ x: plot.x(freq), y: plot.y(rate) })),
    ],
  });
}
