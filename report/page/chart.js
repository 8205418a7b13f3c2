// Charts: SVG with labelled axes, drawn at the size at which they are shown so that text stays legible.
// An axis is {range, title}, and perhaps {origin, size}: its ticks count units of `size` from `origin`.
// Or it brings its own `ticks`, each {at, text}.

const MARGIN = { left: 54, right: 10, top: 10, bottom: 42 };

function ticksOf(axis, wanted) {
  const { origin = 0, size = 1 } = axis;
  if (axis.ticks) return axis.ticks;
  const [low, high] = extent(axis.range.map((end) => (end - origin) / size));
  const rough = (high - low) / Math.max(wanted, 4);
  if (!(rough > 0 && Number.isFinite(rough))) return [];
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= 0.8 * rough);
  const first = Math.ceil(low / step - 1e-6);
  return Array.from({ length: Math.floor(high / step + 1e-6) - first + 1 }, (_, i) => (first + i) * step)
    .map((value) => ({ at: origin + value * size, text: fixed(value, decimalsFor(step)) }));
}

function scale([from, to], start, end) {
  return (value) => start + (value - from) / (to - from) * (end - start);
}

function line(x1, y1, x2, y2, style) {
  return svg("line", { x1, y1, x2, y2, class: style });
}

function label(x, y, text, anchor, attributes = {}) {
  return svg("text", { x, y, "text-anchor": anchor, ...attributes }, text);
}

function axesOf(plot, across, up) {
  const { left, right, top, bottom, x, y } = plot;
  const xTicks = ticksOf(across, (right - left) / 85);
  const yTicks = ticksOf(up, (bottom - top) / 48);
  return [
    ...xTicks.map(({ at }) => line(x(at), top, x(at), bottom + 4, "grid")),
    ...yTicks.map(({ at }) => line(left - 4, y(at), right, y(at), "grid")),
    ...xTicks.map(({ at, text }) =>
      label(Math.min(x(at), right + MARGIN.right - 4 * text.length), bottom + 18, text, "middle")),
    ...yTicks.map(({ at, text }) => label(left - 7, y(at) + 4, text, "end")),
    label((left + right) / 2, bottom + 36, across.title, "middle", { class: "axis" }),
    label(-(top + bottom) / 2, 11, up.title, "middle", { class: "axis", transform: "rotate(-90)" }),
  ];
}

// `draw(plot)` returns what goes inside the axes. `headroom` leaves space above them for `above(plot)`.
function chart(container, { across, up, height, draw, headroom = 0, above = () => [] }) {
  const picture = svg("svg", { height, role: "img", "aria-label": `${up.title} against ${across.title}` });
  container.append(picture);
  new ResizeObserver(() => {
    const width = container.clientWidth;
    if (!width) return;
    const left = MARGIN.left, right = width - MARGIN.right;
    const top = MARGIN.top + headroom, bottom = height - MARGIN.bottom;
    const plot = { left, right, top, bottom, x: scale(across.range, left, right), y: scale(up.range, bottom, top) };
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    const clipped = svg("svg", { ...box, viewBox: Object.values(box).join(" ") }, ...draw(plot));
    picture.replaceChildren(...axesOf(plot, across, up), clipped, ...above(plot));
  }).observe(container);
  return container;
}

function pathThrough(points) {
  return `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;
}

function shapePath(kind, x, y, radius) {
  return `${pathThrough(KINDS[kind].shape.map(([dx, dy]) => [x + radius * dx, y + radius * dy]))}Z`;
}

function icon(kind) {
  return svg("svg", { class: `icon ${kind}`, viewBox: "-7 -7 14 14", "aria-hidden": true },
    svg("path", { d: shapePath(kind, 0, 0, 5.4) }));
}

// A narrow band is labelled by offsets, because its ticks would differ only in their last digits.
function frequencyAxis([low, high]) {
  const middle = (low + high) / 2;
  if (high - low > 2e-3 * Math.abs(middle)) {
    const unit = hertzUnit(Math.max(high, -low));
    return { range: [low, high], size: unit.size, title: `Frequency (${unit.name})` };
  }
  const unit = hertzUnit((high - low) / 2), step = 10 ** -decimalsFor((high - low) / 500);
  const origin = Math.round(middle / step) * step;
  return { range: [low, high], origin, size: unit.size, title: `${unit.name} from ${hertz(origin, step)}` };
}

function timeAxis(range, origin = 0) {
  const unit = timeUnit(Math.max(...range) - origin);
  return { range, origin, size: unit.size, title: `Time (${unit.name})` };
}

function imageOf(picture, plot) {
  const width = plot.right - plot.left;
  return svg("image", {
    href: picture.image, x: plot.left, y: plot.top, width, height: plot.bottom - plot.top,
    preserveAspectRatio: "none", class: picture.columns > width / 3 ? "fine" : "",
  });
}

function colourKey(picture, { right, top }) {
  const high = `${rounded(picture.high, 2)} × the mean power`;
  const end = right - 6.4 * high.length - 6, width = 72;
  return [
    label(end - width - 6, top - 8, rounded(picture.low, 2), "end"),
    svg("image", { href: data.ramp, x: end - width, y: top - 16, width, height: 8, preserveAspectRatio: "none" }),
    label(end + 6, top - 8, high, "start"),
  ];
}

// Time runs down a waterfall.
function waterfall(container, picture, { across, title, up: given, height, draw }) {
  const [start, end] = picture.down;
  const up = given ?? (title ? { range: [end, start], title } : timeAxis([end, start]));
  return chart(container, {
    across, up, height, headroom: 14, above: (plot) => colourKey(picture, plot),
    draw: (plot) => [imageOf(picture, plot), ...draw(plot)],
  });
}
