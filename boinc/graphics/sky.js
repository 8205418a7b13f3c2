// A map of the whole sky, with the telescope's beam on it.

// Right ascension (hours), declination (degrees) and magnitude, for J2000, from ESA's Hipparcos catalogue.
const STARS = {
  Acamar: [2.97, -40.3, 2.9], Achernar: [1.63, -57.2, 0.5], Acrux: [12.44, -63.1, 0.8], Adhara: [6.98, -29.0, 1.5],
  Hadar: [14.06, -60.4, 0.6], Albireo: [19.51, 28.0, 3.0], Alkaid: [13.79, 49.3, 1.9], Alcyone: [3.79, 24.1, 2.9],
  Aldebaran: [4.60, 16.5, 0.9], Alderamin: [21.31, 62.6, 2.5], Alfirk: [21.48, 70.6, 3.2],
  Algenib: [0.22, 15.2, 2.8], Algieba: [10.33, 19.8, 2.0], Algol: [3.14, 41.0, 2.1], Alhena: [6.63, 16.4, 1.9],
  Alioth: [12.90, 56.0, 1.8], Almach: [2.06, 42.3, 2.1], Alnair: [22.14, -47.0, 1.7], Alnilam: [5.60, -1.2, 1.7],
  Alnitak: [5.68, -1.9, 1.7], Alphard: [9.46, -8.7, 2.0], Alphecca: [15.58, 26.7, 2.2],
  Alpheratz: [0.14, 29.1, 2.1], Altair: [19.85, 8.9, 0.8], Ankaa: [0.44, -42.3, 2.4], Antares: [16.49, -26.4, 1.1],
  Arcturus: [14.26, 19.2, -0.1], Arneb: [5.55, -17.8, 2.6], Atria: [16.81, -69.0, 1.9], Avior: [8.38, -59.5, 1.9],
  Bellatrix: [5.42, 6.3, 1.6], Betelgeuse: [5.92, 7.4, 0.5], Canopus: [6.40, -52.7, -0.6],
  Capella: [5.28, 46.0, 0.1], Caph: [0.15, 59.1, 2.3], Castor: [7.58, 31.9, 1.6], Cebalrai: [17.72, 4.6, 2.8],
  Deneb: [20.69, 45.3, 1.2], Denebola: [11.82, 14.6, 2.1], Diphda: [0.73, -18.0, 2.0], Dubhe: [11.06, 61.8, 1.8],
  Elnath: [5.44, 28.6, 1.6], Eltanin: [17.94, 51.5, 2.2], Enif: [21.74, 9.9, 2.4], Fomalhaut: [22.96, -29.6, 1.2],
  Gacrux: [12.52, -57.1, 1.6], Gienah: [12.26, -17.5, 2.6], Hamal: [2.12, 23.5, 2.0], Izar: [14.75, 27.1, 2.4],
  "Kaus Australis": [18.40, -34.4, 1.8], Kochab: [14.85, 74.2, 2.1], Markab: [23.08, 15.2, 2.5],
  Megrez: [12.26, 57.0, 3.3], Menkalinan: [5.99, 44.9, 1.9], Menkar: [3.04, 4.1, 2.5], Menkent: [14.11, -36.4, 2.1],
  Merak: [11.03, 56.4, 2.3], Miaplacidus: [9.22, -69.7, 1.7], Mimosa: [12.80, -59.7, 1.2],
  Minkar: [12.17, -22.6, 3.0], Mintaka: [5.53, -0.3, 2.2], Mirach: [1.16, 35.6, 2.1], Mirfak: [3.41, 49.9, 1.8],
  Mirzam: [6.38, -18.0, 2.0], Mizar: [13.40, 54.9, 2.2], Naos: [8.06, -40.0, 2.2], Nihal: [5.47, -20.8, 2.8],
  Nunki: [18.92, -26.3, 2.0], Peacock: [20.43, -56.7, 1.9], Phecda: [11.90, 53.7, 2.4], Polaris: [2.53, 89.3, 2.0],
  Pollux: [7.76, 28.0, 1.2], Procyon: [7.66, 5.2, 0.4], Rasalgethi: [17.24, 14.4, 2.8],
  Rasalhague: [17.58, 12.6, 2.1], Regulus: [10.14, 12.0, 1.4], Rigel: [5.24, -8.2, 0.2],
  "Rigil Kentaurus": [14.66, -60.8, 0.0], Sabik: [17.17, -15.7, 2.4], Sadalmelik: [22.10, -0.3, 3.0],
  Sadr: [20.37, 40.3, 2.2], Saiph: [5.80, -9.7, 2.1], Scheat: [23.06, 28.1, 2.4], Schedar: [0.68, 56.5, 2.2],
  Shaula: [17.56, -37.1, 1.6], Sirius: [6.75, -16.7, -1.4], Spica: [13.42, -11.2, 1.0], Suhail: [9.13, -43.4, 2.2],
  Sulafat: [18.98, 32.7, 3.2], Tarazed: [19.77, 10.6, 2.7], Unukalhai: [15.74, 6.4, 2.6], Vega: [18.62, 38.8, 0.0],
  Vindemiatrix: [13.04, 11.0, 2.9], Wezen: [7.14, -26.4, 1.8], Zaurak: [3.97, -13.5, 3.0],
  Zubenelgenubi: [14.85, -16.0, 2.8],
};
const LABELLED = ["Sirius", "Vega", "Arcturus", "Capella", "Antares", "Altair", "Canopus", "Fomalhaut", "Regulus"];
const ASTERISMS = [
  "Alkaid Mizar Alioth Megrez Dubhe Merak Phecda Megrez", "Betelgeuse Alnitak Saiph Rigel Mintaka Bellatrix Betelgeuse",
  "Vega Deneb Altair Vega", "Acrux Gacrux", "Castor Pollux",
];

const MAP = { width: 520, height: 264, radius: 256 };
const DEGREE = Math.PI / 180;

// Hammer's projection, as seen from within: east is to the left, and 12h in the middle.
function project(ra, dec) {
  const half = (12 - ra) * 7.5 * DEGREE, cosine = Math.cos(dec * DEGREE);
  const scale = MAP.radius / Math.sqrt(1 + cosine * Math.cos(half));
  return [MAP.width / 2 + scale * cosine * Math.sin(half), MAP.height / 2 - scale / 2 * Math.sin(dec * DEGREE)];
}

function skyCurve(style, placeAt) {
  const points = Array.from({ length: 97 }, (_, i) => project(...placeAt(i / 96)));
  return svg("path", { class: style, d: pathThrough(points) });
}

// The great circle whose pole is the Galaxy's.
function milkyWay(share) {
  const ra = 24 * share, [poleRa, poleDec] = [12.857, 27.13];
  return [ra, Math.atan(-Math.cos((ra - poleRa) * 15 * DEGREE) / Math.tan(poleDec * DEGREE)) / DEGREE];
}

function starMarks([name, [ra, dec, magnitude]]) {
  const [cx, cy] = project(ra, dec);
  const dot = svg("circle", { class: "star", cx, cy, r: 2.1 - 0.42 * magnitude }, svg("title", {}, name));
  return LABELLED.includes(name) ? [dot, label(cx + 5, cy + 3, name, "start")] : [dot];
}

function beamMarks(ra, dec) {
  const [cx, cy] = project(ra, dec);
  const hairs = `M${cx - 14},${cy}h8m12,0h8M${cx},${cy - 14}v8m0,12v8`;
  return [svg("circle", { class: "beam", cx, cy, r: 6 }), svg("path", { class: "beam", d: hairs })];
}

function nearestStar(ra, dec) {
  const away = ([starRa, starDec]) => Math.acos(Math.min(1, Math.sin(dec * DEGREE) * Math.sin(starDec * DEGREE) +
    Math.cos(dec * DEGREE) * Math.cos(starDec * DEGREE) * Math.cos((ra - starRa) * 15 * DEGREE))) / DEGREE;
  return Object.entries(STARS).map(([name, place]) => [name, away(place)]).sort((a, b) => a[1] - b[1])[0];
}

// Without `ra` and `dec`, it is the sky alone.
function showSky(figure, { ra, dec }) {
  const { width, height, radius } = MAP, isKnown = ra !== undefined;
  fill(figure.querySelector("svg"), { viewBox: `0 0 ${width} ${height}` }, [
    svg("ellipse", { cx: width / 2, cy: height / 2, rx: radius, ry: radius / 2 }),
    ...[4, 8, 12, 16, 20].map((hours) => skyCurve("grid", (share) => [hours, 180 * share - 90])),
    ...[-60, -30, 0, 30, 60].map((degrees) => skyCurve("grid", (share) => [24 * share, degrees])),
    skyCurve("milky-way", milkyWay),
    ...ASTERISMS.map((names) =>
      svg("path", { class: "asterism", d: pathThrough(names.split(" ").map((name) => project(...STARS[name]))) })),
    ...Object.entries(STARS).flatMap(starMarks),
    ...(isKnown ? beamMarks(ra, dec) : []),
  ]);
  const [star, degrees] = isKnown ? nearestStar(ra, dec) : [];
  figure.querySelector("figcaption").textContent = isKnown
    ? `The whole sky, with the Milky Way as a pale band. The telescope pointed ${fixed(degrees, 0)}° from ${star}.`
    : "This recording does not say where the telescope pointed.";
}
