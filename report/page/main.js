// The top of the page, and the start of the script.

const MOST_LISTED = 12, MOST_BANDS = 8;

function distinct(values) {
  return [...new Set(values)];
}

function headline() {
  const candidates = shortList.filter((source) => source.verdict === "candidate").length;
  if (candidates) return counted(candidates, "candidate");
  return shortList.length ? "No candidate, only interference" : "Nothing but noise";
}

function tally() {
  const middle = hertz((lowestFreq + highestFreq) / 2, (highestFreq - lowestFreq) / 2);
  const wide = highestFreq > 1.1 * lowestFreq, step = (highestFreq - lowestFreq) / 100;
  const band = wide ? `from ${hertz(lowestFreq, step)} to ${hertz(highestFreq, step)}` : `around ${middle}`;
  const where = `${data.overview ? counted(searched.length, "workunit") : `${duration(lastTime)} of radio`} ${band}`;
  if (!detections.length) return `Nothing passed the search's thresholds in ${where}.`;
  const more = data.leftOut ? ` The page leaves out ${counted(data.leftOut, "more detection")}.` : "";
  if (!shortList.length) return `Noise alone can give all that was detected in ${where}.${more}`;
  const clear = shortList.length === 1 ? "One source stands" : `${GROUPED.format(shortList.length)} sources stand`;
  return `${clear} clear of the noise in ${where}. Such signals nearly always turn out to be made on Earth.${more}`;
}

function shortListRow(source) {
  const { rank, best, rate, reason } = source;
  const button = html("button", {},
    html("span", { class: "rank" }, rank), badge(source),
    html("span", { class: "freq" }, icon(best.kind), hertz(placeOf(best).freq, 1)),
    html("span", { class: "rate" }, `${signed(rate, 3)} Hz/s`), html("span", { class: "why" }, sentence(reason)));
  button.onclick = () => showEvidence(best);
  return html("li", {}, button);
}

function showShortList(list) {
  list.append(...shortList.slice(0, MOST_LISTED).map(shortListRow));
  const rest = shortList.length - MOST_LISTED;
  if (rest <= 0) return;
  list.append(html("li", { class: "rest" }, html("a", { href: "#list" }, `and ${GROUPED.format(rest)} more`)));
}

// Bands that touch are told as one.
function bandsOf(kind) {
  const bands = [];
  for (const { band: [low, high] } of data.gaps.filter((gap) => gap.kind === kind)) {
    if (bands.length && low <= bands.at(-1)[1] + 0.01) bands.at(-1)[1] = Math.max(bands.at(-1)[1], high);
    else bands.push([low, high]);
  }
  const told = bands.slice(0, MOST_BANDS).map((band) => band.map((hz) => hertz(hz, 1)).join(" to "));
  return bands.length > MOST_BANDS ? [...told, `${bands.length - MOST_BANDS} more`] : told;
}

// "0.3", or "0 to 0.3".
function spanOf(values) {
  return values.length ? distinct(extent(values).map((value) => rounded(value, 2))).join(" to ") : "";
}

function showUnsearched(section) {
  const count = (kind) => data.gaps.filter((gap) => gap.kind === kind).length;
  const reached = searched.filter((w) => w.overflow).map((w) => w.driftReached);
  const items = [
    [data.unreadable, `${counted(data.unreadable, "file")} could not be used.`],
    [data.missing, `There is no result for ${counted(data.missing, "workunit")}.`, "missing"],
    [reached.length, `The list of signals filled up in ${counted(reached.length, "workunit")}, ` +
      `which stopped the search at a drift of ${spanOf(reached)} Hz/s.`, "overflow"],
    [count("crowded"), `The weakest tracks were left out of ${counted(count("crowded"), "workunit")}.`, "crowded"],
    [count("notch"), "Notches were filled with noise.", "notch"],
  ].filter(([any]) => any);
  section.hidden = !items.length;
  section.querySelector("ul").append(...items.map(([, text, kind]) =>
    html("li", {}, text, html("small", {}, bandsOf(kind).join(", ")))));
}

function skyFact() {
  const targets = distinct([...workunits].sort((a, b) => a.start - b.start).map((w) => w.target).filter(Boolean));
  const places = distinct(workunits.filter((w) => w.ra !== null).map((w) => skyPosition(w.ra, w.dec)));
  if (targets.length > 1) return ["Targets", targets.slice(0, 6).join(", "), targets.length > 6 ? "and others" : ""];
  const sweep = extent(workunits.map((w) => w.angleRange))[1];
  let remark = sweep > 0.05 && places.length ? `sweeping ${rounded(sweep, 2)}° of sky` : "";
  if (places.length > 1) remark = `and ${counted(places.length - 1, "other place")}`;
  if (targets.length) return ["Target", targets[0], `${places[0] ?? ""} ${remark}`];
  return ["Pointing", places[0] ?? "Not stated", remark];
}

// An overflow stops the five kinds, but never the tracks.
function driftFact() {
  const tracks = spanOf(searched.filter((w) => w.trackDrift !== null).map((w) => w.trackDrift));
  const rest = spanOf(searched.map((w) => w.driftReached ?? w.fastestDrift).filter((drift) => drift !== null));
  if (tracks) return ["Drift searched", `±${tracks} Hz/s`, `for tracks${rest && `, and ±${rest} for the rest`}`];
  const stopped = searched.some((w) => w.overflow);
  return ["Drift searched", rest ? `±${rest} Hz/s` : "Not known", stopped ? "as far as overflows let it" : ""];
}

function observationFacts() {
  const [day, time] = utc(0), scans = distinct(workunits.map((w) => w.scan)).length;
  const lasting = `${scans > 1 ? `${scans} scans over` : "for"} ${duration(lastTime)}`, [{ recording }] = workunits;
  return factElements([
    isDated ? ["Recorded", day, `${time.split(".")[0]} UTC, ${lasting}`] : ["Recorded", "Date not stated", lasting],
    skyFact(),
    ["Band", `${bandwidth(highestFreq - lowestFreq)} wide`,
      `from ${hertz(lowestFreq, (highestFreq - lowestFreq) / 10)}`],
    driftFact(),
    ...(recording && !data.overview ? [["Recording", recording, "one piece of it"]] : []),
  ]);
}

function showPage() {
  find("#headline").textContent = headline();
  find("#verdict").textContent = tally();
  showShortList(find("#short-list"));
  showWaterfall(find("#band"));
  find("#facts").append(...observationFacts());
  showUnsearched(find("#unsearched"));
  for (const id of ["#drift", "#list", "#evidence"]) find(id).hidden = !detections.length;
  find("#misses").hidden = !misses.length;
  showCards();
  showDriftMap(find("#drift"));
  showTable(find("#list"));
  find("footer").textContent = `Made by starsift ${data.version}. This file is complete, and needs no network.`;
}

showPage();
