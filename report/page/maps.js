// The two maps of everything: time against frequency, and frequency against drift.

const MOST_PATHS = 300, MOST_LABELS = 16, LAYERS = 40, REACH = 18;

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

// A label stands to the right of its mark, or to the left if that is taken.
function markLabels(points, plot) {
  const bests = points.filter(({ detection }) => detection.source.best === detection).slice(0, MOST_LABELS);
  const taken = [...bests];
  return bests.flatMap(({ detection, x, y }) => {
    const isFree = (at) => at > plot.left + 8 && at < plot.right - 8 &&
      !taken.some((other) => Math.abs(other.x - at) < 13 && Math.abs(other.y - y) < 13);
    const at = [x + 17, x - 17].find(isFree);
    if (!at) return [];
    taken.push({ x: at, y });
    return [label(at, clamp(y + 4, plot.top + 11, plot.bottom - 2), detection.source.rank, "middle", { class: "note label" })];
  });
}

function verdictDots(points) {
  return points.slice(0, MOST_PATHS).reverse().map(({ detection, x, y }) =>
    svg("circle", { class: `dot ${detection.source.verdict}`, cx: x, cy: y, r: 4 }));
}

// Returns a function that draws marks. Pointing near one names it, and a click opens its evidence.
function markLayer(container, drawMarks = markPaths) {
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
    return [...drawMarks(points), ...markLabels(points, plot)];
  };
}

// The stretch over which a detection was watched, along its drift. A wide one is somewhere within an outline.
function pathOf(detection, { x, y }) {
  const { time, span, freq, rate, width = 0 } = placeOf(detection);
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([end, side]) =>
    [x(freq + rate * end * span / 2 + side * width), y(time + end * span / 2)]);
  const isWide = x(freq + width) - x(freq) > 2;
  return svg("path", {
    class: `path ${detection.source.verdict}${isWide ? " wide" : ""}`,
    d: isWide ? `${pathThrough(corners)}Z` : pathThrough(corners.slice(0, 2)),
  });
}

function tilePath({ band: [low, high], start, duration: seconds }, { x, y }) {
  const width = Math.max(x(high) - x(low), 1.5), height = Math.max(y(start + seconds) - y(start), 1.5);
  return `M${x(low)},${y(start)}h${width}v${height}h${-width}Z`;
}

function tiles(parts, style, plot) {
  return svg("path", { class: style, d: parts.map((part) => tilePath(part, plot)).join("") });
}

function hatching() {
  return svg("defs", {}, svg("pattern", {
    id: "hatch", width: 7, height: 7, patternUnits: "userSpaceOnUse", patternTransform: "rotate(45)",
  }, svg("rect", { width: 7, height: 7, class: "veil" }), svg("rect", { width: 1.5, height: 7, class: "stripe" })));
}

// What no result covers stays hatched, and what was searched only in part is hatched over its picture.
function showPanel(container, { across, down, picture }) {
  const holds = ({ freq, time }) => freq >= across[0] && freq <= across[1] && time >= down[0] && time <= down[1];
  const marks = markLayer(container, verdictDots);
  const marked = (data.overview ? shortList : sources).map((source) => source.best).filter(holds);
  const paths = shortList.flatMap(firstOfEachWorkunit).filter((d) => d.kind !== "autocorr");
  const whole = { band: across, start: down[0], duration: down[1] - down[0] };
  const draw = (plot) => [
    hatching(), tiles([whole], "unsearched", plot), tiles(searched, "tile", plot),
    ...(picture ? [imageOf(picture, plot)] : []), tiles(data.gaps, "unsearched gap", plot),
    ...paths.slice(0, MOST_PATHS).reverse().map((detection) => pathOf(detection, plot)),
    ...marks(plot, marked, ({ freq, time }) => ({ x: plot.x(freq), y: plot.y(time) })),
  ];
  chart(container, {
    across: frequencyAxis(across), up: timeAxis([down[1], down[0]], down[0]),
    height: 420, headroom: 14, above: (plot) => (picture ? colourKey(picture, plot) : []), draw,
  });
}

function panelName({ across: [low, high], down: [start] }) {
  return `${utc(start).join(" ")}, ${hertz((low + high) / 2, (high - low) / 2)}`;
}

function showWaterfall(figure) {
  const panels = data.panels ?? [{ ...data.waterfall, picture: data.waterfall }];
  const show = (panel) => {
    const container = html("div", { class: "chart" });
    figure.querySelector(".chart").replaceWith(container);
    showPanel(container, panel);
    figure.querySelector("figcaption").textContent =
      (panel.picture ? "Brighter is more power, but most signals are too faint to show. "
                     : "Blue was searched, but its samples were not at hand to draw. ") +
      "Lines are the paths of candidates, in green, and of interference, in grey; an outline holds one that " +
      "curves or spreads. Hatched parts were not searched, or not to the end.";
  };
  if (panels.length > 1) {
    const chooser = html("select", { "aria-label": "Observation to show" },
      ...panels.map((panel) => html("option", {}, panelName(panel))));
    chooser.onchange = () => show(panels[chooser.selectedIndex]);
    figure.prepend(chooser);
  }
  show(panels[0]);
}

function firstOfEachWorkunit(source) {
  const seen = new Set();
  return source.detections.filter(({ workunit }) => !seen.has(workunit) && seen.add(workunit));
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
