// The sortable table. A row is a detection, or with `merged` the best detection of a source.

const ROWS_AT_A_TIME = 250;

function tableColumns(merged) {
  const place = merged ? placeOf : (detection) => detection;
  const unit = hertzUnit(highestFreq);
  const column = (title, units, key, show) => ({ title, units, key, show });
  const when = lastTime > 86400 ? (time) => utc(time).join(" ") : (time) => utc(time)[1];
  return [
    column("Rank", "", (d) => d.source.rank, (number, d) => openButton(number, d)),
    column("Kind", "", (d) => d.kind, (kind) => html("span", {}, icon(kind), KINDS[kind].title)),
    column("Frequency", unit.name, (d) => place(d).freq, (hz) => fixed(hz / unit.size, decimalsFor(0.01 / unit.size))),
    column("Drift", "Hz/s", (d) => (merged ? d.source.rate : d.rate), (rate) => signed(rate, 3)),
    column("Time", isDated ? "UTC" : "from the start", (d) => place(d).time, when),
    column("Power", "× the mean", (d) => d.power, (power) => fixed(power, 2)),
    column("Period", "or delay, s", (d) => d.period, (period) => (period ? fixed(period, 4) : "")),
    merged ? column("Detections", "", (d) => d.source.detections.length, String)
           : column("FFT", "length", (d) => d.length, String),
    column("From noise", "estimated", (d) => (merged ? d.source.odds : d.expected), briefOdds),
    column("Verdict", "", (d) => d.source.verdict, (verdict) => VERDICTS[verdict]),
  ];
}

// It gives the keyboard a way to the row's click.
function openButton(number, detection) {
  return html("button", { "aria-label": `Evidence for ${summary(detection)}` }, number);
}

function tableRow(detection, columns) {
  const cells = columns.map(({ key, show }) => html("td", {}, show(key(detection), detection)));
  const row = html("tr", { class: detection.source.verdict }, ...cells);
  row.onclick = () => showEvidence(detection);
  return row;
}

function sortedRows(merged, key, direction) {
  const rows = merged ? sources.map((source) => source.best) : [...detections];
  return rows.sort((a, b) => direction * ((key(a) > key(b)) - (key(a) < key(b))));
}

function showTable(section) {
  const [merge, head, body, more] = ["#merge", "thead tr", "tbody", "#more-rows"].map((s) => section.querySelector(s));
  let sortedBy = 0, direction = 1, columns, rows;

  const extend = () => {
    const next = rows.slice(body.rows.length, body.rows.length + ROWS_AT_A_TIME);
    body.append(...next.map((detection) => tableRow(detection, columns)));
    more.hidden = body.rows.length === rows.length;
    more.textContent = `Show more (${counted(rows.length - body.rows.length, "row")} left)`;
  };
  const heading = ({ title, units }, index) => {
    const order = index !== sortedBy ? "none" : ["descending", "ascending"][Number(direction > 0)];
    const button = html("button", {}, html("span", {}, title), html("small", {}, units));
    button.onclick = () => {
      direction = index === sortedBy ? -direction : 1;
      sortedBy = index;
      refresh();
      head.querySelectorAll("button")[index].focus();
    };
    return html("th", { scope: "col", "aria-sort": order }, button);
  };
  const refresh = () => {
    columns = tableColumns(merge.checked);
    rows = sortedRows(merge.checked, columns[sortedBy].key, direction);
    head.replaceChildren(...columns.map(heading));
    body.replaceChildren();
    extend();
  };

  merge.checked = data.overview || detections.length > ROWS_AT_A_TIME;
  merge.parentNode.hidden = sources.length === detections.length;
  merge.onchange = refresh;
  more.onclick = extend;
  refresh();
}
