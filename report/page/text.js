// Elements, and numbers as words. Strings become text nodes and never markup: names come from strangers.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function find(selector) {
  return document.querySelector(selector);
}

// Each fact is [title, value, remark].
function factElements(facts) {
  return facts.map(([title, value, remark = ""]) =>
    html("div", {}, html("dt", {}, title), html("dd", {}, value, html("small", {}, remark))));
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

function extent(values) {
  return values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);
}

function fixed(value, decimals) {
  const text = Math.abs(value).toFixed(clamp(decimals, 0, 12));
  return value < 0 && Number(text) !== 0 ? `−${text}` : text;
}

function signed(value, decimals) {
  const text = fixed(value, decimals);
  return value > 0 && Number(text) !== 0 ? `+${text}` : text;
}

const GROUPED = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });

function rounded(value, digits = 3) {
  return GROUPED.format(value.toPrecision(digits));
}

function counted(count, noun) {
  return `${GROUPED.format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

// Enough decimals to show a step or an error of this size.
function decimalsFor(step) {
  return Math.ceil(-Math.log10(step) - 1e-9);
}

function hertzUnit(hz) {
  if (Math.abs(hz) >= 1e6) return { name: "MHz", size: 1e6 };
  return Math.abs(hz) >= 1e3 ? { name: "kHz", size: 1e3 } : { name: "Hz", size: 1 };
}

function hertz(hz, resolution) {
  const unit = hertzUnit(hz);
  return `${fixed(hz / unit.size, decimalsFor(resolution / unit.size))}\u00a0${unit.name}`;
}

function bandwidth(hz) {
  const unit = hertzUnit(hz);
  return `${rounded(hz / unit.size)}\u00a0${unit.name}`;
}

function timeUnit(seconds) {
  const units = [["years", 31557600], ["days", 86400], ["hours", 3600], ["minutes", 60]];
  const [name, size] = units.find((unit) => seconds >= 3 * unit[1]) ?? ["seconds", 1];
  return { name, size };
}

function duration(seconds, digits = 3) {
  if (seconds < 0.1) return `${rounded(seconds * 1000, digits)}\u00a0ms`;
  const unit = timeUnit(seconds);
  return `${rounded(seconds / unit.size, digits)}\u00a0${unit.name}`;
}

// "5h 34.5m, +22° 01′"
function skyPosition(raHours, decDegrees) {
  const tenths = ((Math.round(raHours * 600) % 14400) + 14400) % 14400;
  const minutes = Math.round(Math.abs(decDegrees) * 60);
  const ra = `${Math.floor(tenths / 600)}h ${((tenths % 600) / 10).toFixed(1)}m`;
  const dec = `${Math.floor(minutes / 60)}°\u00a0${String(minutes % 60).padStart(2, "0")}′`;
  return `${ra}, ${decDegrees < 0 ? "−" : "+"}${dec}`;
}

// The estimates mean nothing past this.
const RAREST = 1e-9;

function oneIn(expected) {
  return expected < 1e-6 ? `${rounded(1e-6 / expected, 1)} million` : rounded(1 / expected, 1);
}

function roughCount(expected) {
  return rounded(expected, expected < 10 ? 1 : 2);
}

function briefOdds(expected) {
  if (expected < RAREST) return "under 1 in a billion";
  return expected < 0.6 ? `1 in ${oneIn(expected)}` : `about ${roughCount(expected)}`;
}

// A shape is a polygon about the origin, so that kinds differ without colour too.
const KINDS = {
  track: {
    title: "Track", noun: "a track", shape: [[0.2, -1.1], [1, -1.1], [-0.2, 1.1], [-1, 1.1]],
    about: "A lasting signal: power added up along its path through time and frequency.",
  },
  spike: {
    title: "Spike", noun: "a spike", shape: [[0, -1.3], [1.15, 0.85], [-1.15, 0.85]],
    about: "A pure tone: power gathered in one narrow bin once the drift is taken out.",
  },
  autocorr: {
    title: "Autocorrelation", noun: "an autocorrelation",
    shape: [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
    about: "An echo: the whole band resembles itself a moment later.", periodTitle: "Delay",
  },
  gaussian: {
    title: "Gaussian", noun: "a Gaussian",
    shape: Array.from({ length: 16 }, (_, i) => [Math.cos(i * Math.PI / 8), Math.sin(i * Math.PI / 8)]),
    about: "A tone that swells and fades, as a point in the sky would while the beam passes over it.",
  },
  pulse: {
    title: "Pulse", noun: "a pulse", shape: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
    about: "A regular beat, which stands out when many periods are laid on top of each other.",
    periodTitle: "Period",
  },
  triplet: {
    title: "Triplet", noun: "a triplet", shape: [[0, 1.3], [1.15, -0.85], [-1.15, -0.85]],
    about: "Three bursts at one frequency, evenly spaced in time.", periodTitle: "Spacing",
  },
};
