// The top of the page, and the start of the script.

function headline() {
  const middle = hertz((lowestFreq + highestFreq) / 2, (highestFreq - lowestFreq) / 2);
  if (!data.overview) return `${duration(lastTime)} of radio at ${middle}`;
  const wide = highestFreq > 1.1 * lowestFreq, step = (highestFreq - lowestFreq) / 100;
  const band = wide ? `from ${hertz(lowestFreq, step)} to ${hertz(highestFreq, step)}` : `around ${middle}`;
  return `${counted(workunits.length, "workunit")} ${band}`;
}

function tally() {
  if (!detections.length) return "Nothing passed the search's thresholds. ";
  const merged = signals.length < detections.length ? `, in ${counted(detections.length, "detection")}` : "";
  const more = data.leftOut ? `, and ${counted(data.leftOut, "more detection")} left out` : "";
  return `The search found ${counted(signals.length, "signal")}${merged}${more}. `;
}

function judgement() {
  const clear = signals.filter((signal) => standsClear(signal.best)).length;
  if (clear) {
    let who = clear === 1 ? "One stands" : `${GROUPED.format(clear)} stand`;
    if (clear === signals.length) who = clear === 1 ? "It stands" : "They all stand";
    return [html("strong", {}, `${who} clear of the noise.`),
      " Such signals nearly always turn out to be made on Earth."];
  }
  return detections.length ? ["None is stronger than noise alone can give."] : [];
}

function overflowNote() {
  const count = workunits.filter((workunit) => workunit.overflow).length;
  if (!count) return "";
  const which = data.overview ? `in ${counted(count, "workunit")}` : "here";
  return ` The list filled up ${which}, so the search stopped early and may have missed others.`;
}

function unreadableNote() {
  return data.unreadable ? ` ${counted(data.unreadable, "more result")} could not be read.` : "";
}

function skyFact() {
  const [{ ra, dec, angleRange, beam }] = workunits;
  const alike = workunits.every((workunit) => workunit.ra === ra && workunit.dec === dec);
  let motion = angleRange < beam ? "staring at one spot" : `sweeping ${rounded(angleRange, 2)}° of sky`;
  if (!alike) motion = "and others";
  return ["Pointing", skyPosition(ra, dec), motion];
}

function sourceFact() {
  const recordings = [...new Set(workunits.map((workunit) => workunit.recording).filter(Boolean))];
  const samples = workunits.reduce((sum, workunit) => sum + workunit.duration * workunit.sampleRate, 0);
  const amount = samples.toLocaleString("en", { notation: "compact", compactDisplay: "long" });
  if (recordings.length === 1) return ["Recording", recordings[0], data.overview ? "" : "one piece of it"];
  const depths = [...new Set(workunits.map((workunit) => workunit.bits))].sort();
  return ["Samples", amount, `complex, ${depths.map((bits) => `${bits}-bit`).join(" and ")}`];
}

function observationFacts() {
  const [day, time] = utc(0);
  const pairs = workunits.reduce((sum, workunit) => sum + workunit.pairs, 0);
  return factElements([
    ["Recorded", day, `${time.split(".")[0]} UTC, ${data.overview ? "over" : "for"} ${duration(lastTime)}`],
    skyFact(),
    ["Band", `${bandwidth(highestFreq - lowestFreq)} wide`,
      `from ${hertz(lowestFreq, (highestFreq - lowestFreq) / 10)}`],
    ["Drift searched", `±${rounded(fastestDrift, 2)} Hz/s`, `in ${counted(pairs, "trial")}`],
    sourceFact(),
  ]);
}

function showPage() {
  find("#headline").textContent = headline();
  find("#verdict").append(tally(), ...judgement(), overflowNote(), unreadableNote());
  find("#facts").append(...observationFacts());
  find("footer").textContent = `Made by starsift ${data.version}. This file is complete, and needs no network.`;
  (data.overview ? showCoverage : showWaterfall)(find("#band"));
  for (const id of ["#drift", "#list", "#evidence"]) find(id).hidden = !detections.length;
  find("#misses").hidden = !misses.length;
  showDriftMap(find("#drift"));
  showTable(find("#list"));
  showCards();
}

showPage();
