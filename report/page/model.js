// The page's data, as report/page.c writes it, with its cross-references resolved.

const data = JSON.parse(find("#data").textContent);
const workunits = data.workunits;

// `expected` becomes the count for all the workunits on the page.
function readDetection(row) {
  const detection = {};
  data.detections[0].forEach((name, i) => { detection[name] = row[i]; });
  if (detection.expected !== null) detection.expected *= workunits.length;
  detection.workunit = workunits[detection.workunit];
  return Object.assign(detection, { tone: data.tones[detection.id], evidence: data.evidence[detection.id] });
}

// A signal is all the detections of one thing. Both come least like noise first.
function gatherSignals(members) {
  const byGroup = new Map();
  for (const detection of members) {
    if (!byGroup.has(detection.group))
      byGroup.set(detection.group, { number: byGroup.size + 1, best: detection, detections: [] });
    detection.signal = byGroup.get(detection.group);
    detection.signal.detections.push(detection);
  }
  return [...byGroup.values()];
}

const everything = data.detections.slice(1).map(readDetection);
const detections = everything.filter((detection) => detection.reported);
const misses = everything.filter((detection) => !detection.reported);
const signals = gatherSignals(detections);

const [lowestFreq, highestFreq] = extent(workunits.flatMap((w) => w.band));
const lastTime = extent(workunits.map((w) => w.start + w.duration))[1];
const fastestDrift = extent(workunits.map((w) => w.fastestDrift))[1];

// Where a signal is best placed: by its refined tone, if it has one.
function placeOf(detection) {
  return detection.tone ?? detection;
}

function standsClear(detection) {
  return detection.reported && detection.expected < 1e-3;
}

function standing(detection) {
  if (!detection.reported) return "Below the threshold";
  if (standsClear(detection)) return "Clear of the noise";
  return detection.expected < 0.05 ? "Unusual for noise" : "Like noise";
}

function binWidth(detection) {
  return detection.workunit.sampleRate / detection.length;
}

// ["2018-12-16", "10:12:14.7"], for seconds since the first workunit began.
function utc(seconds) {
  if (!data.start) return ["Date unknown", `${fixed(seconds, 1)} s`];
  const [day, time] = new Date(Date.parse(data.start) + 100 * Math.round(10 * seconds)).toISOString().split("T");
  return [day, time.slice(0, 10)];
}

function summary(detection) {
  const title = `${KINDS[detection.kind].title}, ${rounded(detection.power)} × the mean`;
  return `${detection.signal.number}. ${title}\n${hertz(detection.freq, 1)}, ${signed(detection.rate, 3)} Hz/s`;
}
