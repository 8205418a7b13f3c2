// The live page. The application writes each part of it as a script, live-PART.js, that calls receive().
// boinc/graphics/parts.c says what they hold.

const POLL_MS = 1000, PAUSED_SECONDS = 60;
const data = {}; // the workunit, where the report's charts look for it
const editions = {}, bests = {};
let attempt, drift = 0, band;

function receive(part) {
  document.currentScript.received = part;
}

// Undefined if it is not there. The query gets past the browser's cache.
function load(name) {
  return new Promise((resolve) => {
    const script = document.head.appendChild(html("script", { src: `live-${name}.js?${Date.now()}` }));
    script.onload = script.onerror = () => {
      script.remove();
      resolve(script.received);
    };
  });
}

function binWidth(signal) {
  return data.sampleRate / signal.length;
}

function showWorkunit() {
  const { name, target, start, frequency, sampleRate, ra, dec, fastestDrift } = data;
  find("#headline").textContent = `Listening ${target ? `to ${target} ` : ""}at ${hertz(frequency, frequency / 1e4)}`;
  find("#name").textContent = name;
  find("#facts").replaceChildren(...factElements([
    ["Recorded", start ? start.slice(0, 10) : "Date unknown", start && `${start.slice(11, 19)} UTC`],
    ["Length", duration(data.duration)],
    ["Band", bandwidth(sampleRate), `around ${hertz(frequency, 1)}`],
    ["Pointing", ra === undefined ? "Unknown" : skyPosition(ra, dec)],
    ["Drift rates to try", `up to ±${rounded(fastestDrift)} Hz/s`],
  ]));
  showSky(find("#sky"), data);
}

// A line through the middle of the waterfall, with the slant of the drift that is being searched.
function driftLine() {
  const { x, top, bottom } = band.plot, [low, high] = band.picture.across;
  const hz = (seconds) => (low + high) / 2 + drift * (seconds - data.duration / 2);
  return { x1: x(hz(0)), y1: top, x2: x(hz(data.duration)), y2: bottom };
}

function showWaterfall(picture) {
  band = { picture, line: svg("line", { class: "searching" }) };
  const draw = (plot) => {
    band.plot = plot;
    return [fill(band.line, driftLine(), [])];
  };
  find("#band div").replaceWith(
    waterfall(html("div", { class: "chart" }), picture, { across: frequencyAxis(picture.across), height: 280, draw }));
  find("#band figcaption").textContent = "The recording. A drifting tone would slant like the dashed line.";
}

function standing({ expected, reported }) {
  if (reported && expected !== null && expected < 1e-3) return ["badge clear", "Clear of the noise"];
  return ["badge", reported ? "Will be reported" : "Below the threshold"];
}

function oddsSentence({ expected, kind }) {
  if (expected === null) return "It is too weak to report: noise gives such fits routinely.";
  const what = `${KINDS[kind].noun} this strong`, times = expected < 1.5 ? "once" : `${roughCount(expected)} times`;
  return expected < 0.6 ? `The odds that noise alone gives ${what} in a whole search: ${briefOdds(expected)}.`
                        : `Noise alone gives ${what} about ${times} in a whole search.`;
}

function showBest(signal) {
  const { kind, freq, rate, time, period, evidence } = signal, [badge, words] = standing(signal);
  const facts = [["Time", `after ${duration(time)}`], ["Drift", `${signed(rate, 4)} Hz/s`]];
  if (period) facts.push([KINDS[kind].periodTitle, duration(period, 5)]);
  const place = kind === "autocorr" ? duration(period, 5) : hertz(freq, Math.max(binWidth(signal), 1));
  const card = html("article", { class: `panel ${kind}` },
    html("div", { class: "title" },
      html("h3", {}, icon(kind), `${KINDS[kind].title} at ${place}`), html("span", { class: badge }, words)),
    html("p", { class: "about" }, KINDS[kind].about),
    html("dl", {}, ...factElements(facts)),
    html("div", { class: "figures" }, ...FIGURES[kind](signal, evidence)),
    html("p", { class: "odds" }, oddsSentence(signal)));
  card.style.order = Object.keys(KINDS).indexOf(kind);
  bests[kind]?.remove();
  bests[kind] = find("#cards").appendChild(card);
}

function showProgress({ done, time, reported, drift: rate }) {
  drift = rate ?? drift;
  const doing = Date.now() / 1000 - time > PAUSED_SECONDS ? "paused" : `trying a drift of ${signed(drift, 3)} Hz/s`;
  find("progress").value = done;
  find("#status").textContent = `${fixed(100 * done, 1)}% done, ${doing}; ${counted(reported, "signal")} to report`;
  document.title = `${fixed(100 * done, 0)}% · starsift live`;
  if (band?.plot) fill(band.line, driftLine(), []);
}

async function follow() {
  const progress = await load("progress");
  if (!progress) {
    find("#status").textContent = "This task has ended. The next one that BOINC starts in its place will show here.";
    return;
  }
  if (attempt === undefined) {
    Object.assign(data, await load("workunit"));
    showWorkunit();
    attempt = progress.attempt;
  }
  if (attempt !== progress.attempt) return location.reload();
  showProgress(progress);
  for (const [name, edition] of Object.entries(progress.editions)) {
    const part = edition > (editions[name] ?? 0) && await load(name);
    if (!part) continue;
    editions[name] = edition;
    (name === "waterfall" ? showWaterfall : showBest)(part);
  }
}

(function poll() {
  follow().finally(() => setTimeout(poll, POLL_MS));
})();
