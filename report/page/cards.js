// A card tells of one signal, and shows any one of its detections.

const FIRST_CARDS = data.overview ? 12 : 30, MOST_CHOICES = 200;
const cardOfSignal = new Map();

function oddsSentence(detection) {
  const { expected } = detection;
  if (expected === null) return "It fits the beam's shape, but is too weak to report: noise gives such fits routinely.";
  const [one, many] = data.overview ? ["a set of workunits like this", "such sets"]
                                    : ["a search like this", "such searches"];
  const times = expected < 1.5 ? "once" : `${roughCount(expected)} times`;
  let often = `about once in ${oneIn(expected)} ${many}`;
  if (expected < RAREST) often = `less than once in a billion ${many}`;
  if (expected >= 0.6) often = `about ${times} in ${one}`;
  const moral = standsClear(detection) ? "  Something is there, though the odds cannot say what." : "";
  const noun = KINDS[detection.kind].noun;
  return `Noise alone gives ${noun} this strong ${often}. That is an estimate, for noise free of interference.${moral}`;
}

function detectionFacts(detection) {
  const { kind, time, rate, power, period, length } = detection;
  const facts = [
    ["Time, UTC", utc(time)[1], `after ${duration(time)}`],
    ["Drift", `${signed(rate, 4)} Hz/s`],
    ["Power", `${rounded(power)} × the mean`],
    ["Bin width", bandwidth(binWidth(detection)), `FFT of ${GROUPED.format(length)}`],
  ];
  if (period) facts.push([KINDS[kind].periodTitle, duration(period, 5)]);
  if (detection.tone) facts.push(...toneFacts(detection.tone));
  return factElements(facts);
}

function toneFacts({ freq, freqError, rate, rateError, span, time }) {
  return [
    ["Refined frequency", hertz(freq, Math.max(freqError, 1e-3)), `± ${rounded(freqError, 1)} Hz at ${utc(time)[1]}`],
    ["Refined drift", `${signed(rate, decimalsFor(rateError))} Hz/s`,
      `± ${rounded(rateError, 1)} over ${duration(span)}`],
  ];
}

function whereSeen(detection) {
  if (!data.overview) return [];
  const others = firstOfEachWorkunit(detection.signal).length - 1;
  const also = others ? `, and ${counted(others, "other workunit")}` : "";
  return [html("p", { class: "where" }, `Found in ${detection.workunit.name}${also}.`)];
}

function evidenceOf(detection) {
  const { evidence, kind } = detection;
  if (evidence) return html("div", { class: "figures" }, ...FIGURES[kind](detection, evidence));
  const advice = detection.workunit.hasSamples
    ? "Its figures were left out to keep the page small: starsift report --figures draws more."
    : "For its figures, give starsift report the workunit as well as the result.";
  return html("p", { class: "about" }, advice);
}

function cardTitle(detection) {
  const { kind, freq, signal, period } = detection;
  const place = kind === "autocorr" ? duration(period, 5) : hertz(freq, Math.max(binWidth(detection), 1));
  return html("div", { class: "title" },
    html("h3", {}, icon(kind), `${signal ? `${signal.number}. ` : ""}${KINDS[kind].title} at ${place}`),
    html("span", { class: standsClear(detection) ? "badge clear" : "badge" }, standing(detection)));
}

function detectionChooser(card, shown) {
  const all = shown.signal.detections, offered = [...new Set([...all.slice(0, MOST_CHOICES), shown])];
  const chooser = html("select", { "aria-label": "Detection to show" }, ...offered.map((d) =>
    html("option", {}, `Detection ${all.indexOf(d) + 1} of ${all.length}: power ${rounded(d.power)}`)));
  chooser.selectedIndex = offered.indexOf(shown);
  chooser.onchange = () => fillCard(card, offered[chooser.selectedIndex]).querySelector("select").focus();
  return chooser;
}

function fillCard(card, detection) {
  const title = cardTitle(detection);
  if (detection.signal?.detections.length > 1) title.append(detectionChooser(card, detection));
  card.replaceChildren(title, html("p", { class: "about" }, KINDS[detection.kind].about), ...whereSeen(detection),
    html("dl", {}, ...detectionFacts(detection)), evidenceOf(detection),
    html("p", { class: "odds" }, oddsSentence(detection)));
  return card;
}

function addCard(parent, kind) {
  return parent.appendChild(html("article", { class: `panel ${kind}`, tabindex: -1 }));
}

function cardShowing(detection) {
  if (!cardOfSignal.has(detection.signal)) cardOfSignal.set(detection.signal, addCard(find("#cards"), detection.kind));
  return fillCard(cardOfSignal.get(detection.signal), detection);
}

function showEvidence(detection) {
  const card = cardShowing(detection);
  card.focus({ preventScroll: true });
  card.scrollIntoView();
}

function showCards() {
  for (const signal of signals.slice(0, FIRST_CARDS)) cardShowing(signal.best);
  for (const miss of misses) fillCard(addCard(find("#misses div"), miss.kind), miss);
  const rest = signals.length > FIRST_CARDS ? ` These are the first ${FIRST_CARDS}; choose any other above.` : "";
  find("#evidence > p").textContent = `Each signal, starting with the hardest to explain by noise.${rest}`;
}
