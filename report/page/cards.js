// A card tells of one source, and shows any one of its detections.

const MOST_CARDS = data.overview ? 15 : 30, FEWEST_CARDS = 3, MOST_CHOICES = 200, STRIP_HEIGHT = 64;
const cardOfSource = new Map();

function oddsSentence(detection) {
  const { source } = detection, expected = source?.best === detection ? source.odds : detection.expected;
  if (expected === null) return "It fits the beam's shape, but is too weak to report: noise gives such fits routinely.";
  const [one, many] = data.overview ? ["a set of workunits like this", "such sets"]
                                    : ["a search like this", "such searches"];
  const times = expected < 1.5 ? "once" : `${roughCount(expected)} times`;
  let often = `about once in ${oneIn(expected)} ${many}`;
  if (expected < RAREST) often = `less than once in a billion ${many}`;
  if (expected >= 0.6) often = `about ${times} in ${one}`;
  const moral = detection.reported && expected < 1e-3 ? " Something is there, though the odds cannot say what." : "";
  const noun = KINDS[detection.kind].noun;
  return `Noise alone gives ${noun} this strong ${often}. That is an estimate, for noise free of interference.${moral}`;
}

function detectionFacts(detection) {
  const { kind, time, rate, power, period, length, span, width, source } = detection;
  const facts = [
    [isDated ? "Time, UTC" : "Time", utc(time)[1], isDated ? `after ${duration(time)}` : "from the start"],
    ["Drift", `${signed(rate, 4)} Hz/s`],
    ["Power", `${rounded(power)} × the mean`],
    ["Bin width", bandwidth(binWidth(detection)), `FFT of ${GROUPED.format(length)}`],
  ];
  if (kind === "track") facts.push(["Lasts", duration(span), width ? `straying by ${bandwidth(width)}` : "on a straight line"]);
  if (source?.best === detection && source.barycentric) facts.push(["Barycentric", hertz(source.barycentric, 1)]);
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
  const others = firstOfEachWorkunit(detection.source).length - 1;
  const also = others ? `, and ${counted(others, "other workunit")}` : "";
  return [html("p", { class: "where" }, `Found in ${detection.workunit.name}${also}.`)];
}

function scanLabel({ target, start, elsewhere }) {
  return [target, elsewhere ? "off target" : "on target", utc(start)[1]].filter(Boolean).join(" · ");
}

// The scans of a cadence, one above another, all along one line.
function stackFigure(line, { picture, scans }) {
  const count = scans.length;
  const dividers = (plot) => scans.flatMap((scan, i) => [
    svg("rect", { class: "divider", x: plot.left, y: plot.y(i) - 1, width: plot.right - plot.left, height: i && 2 }),
    label(plot.left + 6, plot.y(i) + 15, scanLabel(scan), "start", { class: "over" }),
  ]);
  const ticks = scans.map(({ elsewhere }, i) => ({ at: i + 0.5, text: elsewhere ? "off" : "on" }));
  return figureOf(waterfall(html("div", { class: "chart stack" }), picture, {
    across: offsetAxis(line, picture.across), up: { range: [count, 0], title: "Scans, in order of time", ticks },
    height: Math.max(FIGURE_HEIGHT, 66 + STRIP_HEIGHT * count), draw: (plot) => [...dividers(plot), ...guides(plot)],
  }), `${DECHIRPED}it is an upright line between the arrows. What comes from the target is in the “on” scans alone.`);
}

function stackFigures({ best, stack }) {
  const line = { ...best, freq: placeOf(best).freq, evidence: stack }, figures = FIGURES.track(line, stack);
  return stack.scans.length > 1 ? [stackFigure(line, stack), figures[1]] : figures;
}

function evidenceOf(detection) {
  const { evidence, kind, source } = detection;
  const figures = [
    ...(source?.stack && (kind === "track" || source.best === detection) ? stackFigures(source) : []),
    ...(evidence ? FIGURES[kind](detection, evidence) : []),
  ];
  if (figures.length) return html("div", { class: "figures" }, ...figures);
  const advice = detection.workunit.hasSamples
    ? "Its figures were left out to keep the page small: starsift report --figures draws more."
    : "For its figures, give starsift report the workunit as well as the result.";
  return html("p", { class: "about" }, advice);
}

function cardTitle(detection) {
  const { kind, freq, source, period } = detection;
  const place = kind === "autocorr" ? duration(period, 5) : hertz(freq, Math.max(binWidth(detection), 1));
  return html("div", { class: "title" },
    html("h3", {}, icon(kind), `${source ? `${source.rank}. ` : ""}${KINDS[kind].title} at ${place}`),
    badge(source));
}

function detectionChooser(card, shown) {
  const all = shown.source.detections, offered = [...new Set([...all.slice(0, MOST_CHOICES), shown])];
  const chooser = html("select", { "aria-label": "Detection to show" }, ...offered.map((d) =>
    html("option", {}, `${all.indexOf(d) + 1} of ${all.length}: ${KINDS[d.kind].title}, power ${rounded(d.power)}`)));
  chooser.selectedIndex = offered.indexOf(shown);
  chooser.onchange = () => fillCard(card, offered[chooser.selectedIndex]).querySelector("select").focus();
  return chooser;
}

function fillCard(card, detection) {
  const title = cardTitle(detection), reason = detection.source?.reason;
  if (detection.source?.detections.length > 1) title.append(detectionChooser(card, detection));
  card.className = `panel ${detection.kind}`;
  card.replaceChildren(title, ...(reason ? [html("p", { class: "reason" }, sentence(reason))] : []),
    html("p", { class: "about" }, KINDS[detection.kind].about), ...whereSeen(detection),
    html("dl", {}, ...detectionFacts(detection)), evidenceOf(detection),
    html("p", { class: "odds" }, oddsSentence(detection)));
  return card;
}

function addCard(parent) {
  return parent.appendChild(html("article", { tabindex: -1 }));
}

function cardShowing(detection) {
  if (!cardOfSource.has(detection.source)) cardOfSource.set(detection.source, addCard(find("#cards")));
  return fillCard(cardOfSource.get(detection.source), detection);
}

function showEvidence(detection) {
  const card = cardShowing(detection);
  card.focus({ preventScroll: true });
  card.scrollIntoView();
}

function showCards() {
  const count = data.overview ? clamp(shortList.length, FEWEST_CARDS, MOST_CARDS) : MOST_CARDS;
  for (const source of sources.slice(0, count)) cardShowing(source.best);
  for (const miss of misses) fillCard(addCard(find("#misses div")), miss);
  const rest = sources.length > count ? ` These are the first ${count}; choose any other in the table below.` : "";
  find("#evidence > p").textContent = `Each source, in order of rank.${rest}`;
}
