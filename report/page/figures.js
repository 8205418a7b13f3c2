// The two figures that show each kind of detection. Their numbers come from report/evidence.c.

const FIGURE_HEIGHT = 270;

// A curve's values are the middles of equal steps across its range.
function pointsOf([from, to], values, { x, y }) {
  return values.map((value, i) => [x(from + (i + 0.5) / values.length * (to - from)), y(value)]);
}

function thresholdOf(curve, plot) {
  if (!curve.threshold) return [];
  const y = plot.y(curve.threshold);
  return [
    line(plot.left, y, plot.right, y, "threshold"),
    label(plot.right - 4, y + (y > plot.bottom - 20 ? -5 : 14), "threshold", "end", { class: "note" }),
  ];
}

function drawCurve(curve, plot) {
  const points = pointsOf(curve.across, curve.values, plot);
  const floor = [[points.at(-1)[0], plot.bottom], [points[0][0], plot.bottom]];
  return [
    svg("path", { class: "under", d: pathThrough([...points, ...floor]) }),
    svg("path", { class: "curve", d: pathThrough(points) }),
    ...(curve.fit ? [svg("path", { class: "fit", d: pathThrough(pointsOf(curve.across, curve.fit, plot)) })] : []),
    ...thresholdOf(curve, plot),
    ...curve.marks.map(([at, value]) => svg("circle", { class: "ring", cx: plot.x(at), cy: plot.y(value), r: 5 })),
  ];
}

function figureOf(container, caption) {
  return html("figure", {}, container, html("figcaption", {}, caption));
}

// A deep fold varies little about its mean, so its axis need not start from 0.
function curveFigure(curve, axis, caption) {
  const [low, high] = extent([...curve.values, ...(curve.fit ?? []), curve.threshold || 1]);
  const floor = low > high / 3 ? low - 0.05 * (high - low) : 0;
  return figureOf(chart(html("div", { class: "chart" }), {
    across: { range: curve.across, ...axis }, height: FIGURE_HEIGHT, headroom: 14,
    up: { range: [floor, high + 0.07 * (high - floor)], title: "Power (× the mean)" },
    draw: (plot) => drawCurve(curve, plot),
  }), caption);
}

// A picture's frequencies are offsets from the detection's own.
function offsetAxis(detection, range) {
  const unit = hertzUnit(range[1]);
  return { range, size: unit.size, title: `${unit.name} from ${hertz(detection.freq, binWidth(detection) / 10)}` };
}

function guides({ x, top, bottom }) {
  return [[top, 7], [bottom, -7]].map(([y, way]) =>
    svg("path", { class: "guide", d: pathThrough([[x(0) - 5, y], [x(0), y + way], [x(0) + 5, y]]) }));
}

function pictureFigure(detection, caption, title) {
  const { picture } = detection.evidence;
  return figureOf(waterfall(html("div", { class: "chart" }), picture, {
    across: offsetAxis(detection, picture.across), title, height: FIGURE_HEIGHT, draw: guides,
  }), caption);
}

const DECHIRPED = "With the drift taken out, ";

const FIGURES = {
  track: (detection, { curve }) => [
    pictureFigure(detection, `${DECHIRPED}a straight track is an upright line between the arrows.`),
    curveFigure(curve, offsetAxis(detection, curve.across), "The mean spectrum along its path, while it lasts."),
  ],
  spike: (detection, { curve }) => [
    pictureFigure(detection, `${DECHIRPED}a lasting tone is an upright line between the arrows.`),
    curveFigure(curve, offsetAxis(detection, curve.across), "The spectrum in which it was found."),
  ],
  gaussian: (detection, { curve }) => [
    pictureFigure(detection,
      `${DECHIRPED}it comes and goes between the arrows. A slanted line is only a passing tone.`),
    curveFigure(curve, timeAxis(curve.across), "Its power over time, and the beam's shape fitted to it."),
  ],
  triplet: (detection, { curve }) => [
    pictureFigure(detection, `${DECHIRPED}the bursts line up between the arrows.`),
    curveFigure(curve, timeAxis(curve.across), "Its power over time, with the three points ringed."),
  ],
  pulse: (detection, { curve }) => [
    pictureFigure(detection, "Its bin, between the arrows, and the neighbours, each folded at the period.",
      "Phase (turns)"),
    curveFigure(curve, { title: "Phase (turns)" },
      "The folded profile: the mean of all the periods, turned to put its peak in the middle."),
  ],
  autocorr: (detection, { curve, zoom }) => [
    curveFigure(curve, { title: "Delay (seconds)" }, "The autocorrelation at every delay."),
    curveFigure(zoom, { origin: detection.period, size: 1e-3, title: `ms from ${duration(detection.period, 5)}` },
      "Close up, around the peak."),
  ],
};
