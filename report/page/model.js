// The page's data, as report/page.c writes it, with its cross-references resolved.

const data = JSON.parse(find("#data").textContent);
const workunits = data.workunits;

function readDetection(row) {
  const detection = {};
  data.detections[0].forEach((name, i) => { detection[name] = row[i]; });
  detection.workunit = workunits[detection.workunit];
  return Object.assign(detection, { tone: data.tones[detection.id], evidence: data.evidence[detection.id] });
}

// A source is all the detections of one thing. They come in order of rank, each with its best first.
function gatherSources(members) {
  const byGroup = new Map();
  for (const detection of members) {
    const { group, expected } = detection;
    if (!byGroup.has(group)) {
      byGroup.set(group, {
        rank: byGroup.size + 1, best: detection, detections: [], stack: data.stacks[group],
        verdict: "noise", odds: expected, rate: placeOf(detection).rate, ...data.verdicts[group],
      });
    }
    detection.source = byGroup.get(group);
    detection.source.detections.push(detection);
  }
  return [...byGroup.values()];
}

const everything = data.detections.slice(1).map(readDetection);
const detections = everything.filter((detection) => detection.reported);
const misses = everything.filter((detection) => !detection.reported);
const sources = gatherSources(detections);
const shortList = sources.filter((source) => source.verdict !== "noise");
const searched = workunits.filter((workunit) => workunit.hasResult);

const [lowestFreq, highestFreq] = extent(workunits.flatMap((w) => w.band));
const lastTime = extent(workunits.map((w) => w.start + w.duration))[1];
const fastestDrift = extent(workunits.flatMap((w) => [w.fastestDrift, w.trackDrift]))[1];
const isDated = Boolean(data.start) && !workunits.some((workunit) => workunit.undated);

// Where a detection is best placed: by its refined tone, if it has one.
function placeOf(detection) {
  return detection.tone ?? detection;
}

const VERDICTS = { candidate: "Candidate", interference: "Interference", noise: "Like noise" };

function badge(source) {
  return html("span", { class: `badge ${source?.verdict ?? ""}` }, VERDICTS[source?.verdict] ?? "Below the threshold");
}

function sentence(text) {
  return `${text[0].toUpperCase()}${text.slice(1)}.`;
}

function binWidth(detection) {
  return detection.workunit.sampleRate / detection.length;
}

// ["2018-12-16", "10:12:14.7"], for seconds since the first workunit began.
function utc(seconds) {
  if (!isDated) return ["Date unknown", `${fixed(seconds, 1)} s`];
  const [day, time] = new Date(Date.parse(data.start) + 100 * Math.round(10 * seconds)).toISOString().split("T");
  return [day, time.slice(0, 10)];
}

function summary(detection) {
  const title = `${KINDS[detection.kind].title}, ${rounded(detection.power)} × the mean`;
  return `${detection.source.rank}. ${title}\n${hertz(detection.freq, 1)}, ${signed(detection.rate, 3)} Hz/s`;
}
