// Plots of time and states, on logarithmic scales. Runs are counted in bins, so their number does not matter.

const PLOT = { width: 400, height: 190, left: 56, bottom: 26, top: 8, bins: 40 };

/**
 * The bin of each run that has a figure above 0, and marks for the axis, from 0 to 1.
 * @param {string} name
 * @param {number[]} runs
 */
function scale(name, runs) {
  const column = own(name);
  const logs = column.values.map((value) => Math.log10(Number(value)));
  const present = runs.map((run) => logs[indexIn(column, run)]).filter(Number.isFinite);
  const low = Math.floor(present.reduce((a, b) => Math.min(a, b), Infinity));
  const span = Math.floor(present.reduce((a, b) => Math.max(a, b), -Infinity)) + 1 - low;
  const powers = present.length > 0 ? Array.from({ length: span + 1 }, (_, step) => low + step) : [];
  const marks = powers.flatMap((power) => (span <= 2 && power < low + span ? [1, 2, 5] : [1]).map((times) => times * 10 ** power));
  return {
    bin: (/** @type {number} */ run) => Math.floor(((logs[indexIn(column, run)] - low) / span) * PLOT.bins),
    marks: marks.map((mark) => /** @type {Mark} */ ([(Math.log10(mark) - low) / span, compact(mark)])),
  };
}

/** @typedef {[place: number, text: string]} Mark */

/** @param {number} number */
function compact(number) {
  return number.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

const plotX = (/** @type {number} */ share) => PLOT.left + share * (PLOT.width - PLOT.left - 20);
const plotY = (/** @type {number} */ share) => PLOT.height - PLOT.bottom - share * (PLOT.height - PLOT.bottom - PLOT.top);

/**
 * @param {string} caption
 * @param {Mark[]} across
 * @param {Mark[]} upwards
 * @param {Element[]} shapes
 */
function figure(caption, across, upwards, shapes) {
  const axes = svg("path", { class: "line", d: `M${plotX(0)} ${plotY(1)}V${plotY(0)}H${plotX(1)}` });
  const labels = [
    ...across.map(([place, text]) => svg("text", { class: "middle", x: plotX(place), y: plotY(0) + 13 }, text)),
    ...upwards.map(([place, text]) => svg("text", { class: "end", x: plotX(0) - 5, y: plotY(place) }, text)),
  ];
  const picture = svg("svg", { width: PLOT.width, height: PLOT.height, viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": caption }, axes, labels, shapes);
  return html("figure", {}, html("figcaption", { class: "quiet" }, caption), picture);
}

/**
 * @param {string} name
 * @param {number[]} runs
 */
function histogram(name, runs) {
  const { bin, marks } = scale(name, runs);
  /** @type {number[][]} */
  const bins = Array.from({ length: PLOT.bins }, () => []);
  for (const run of runs) bins[bin(run)]?.push(run);
  const tallest = Math.max(1, ...bins.map((members) => members.length));
  const bars = bins.flatMap((members, place) => {
    let below = 0;
    return Object.entries(tally(members)).filter(([, count]) => count > 0).map(([standing, count]) => {
      const [x, y] = [plotX(place / PLOT.bins), plotY((below += count) / tallest)];
      // One slow run must still be seen beside thousands of quick ones.
      const height = Math.max(2, plotY(0) - plotY(count / tallest));
      const box = { x, y: Math.min(y, plotY(0) - 2), width: plotX(1 / PLOT.bins) - plotX(0) - 1, height };
      return svg("rect", { class: colourOf(standing), ...box }, svg("title", {}, `${count} ${standing}`));
    });
  });
  return figure(`Runs by ${name}`, marks, [[0, "0"], [1, compact(tallest)]], bars);
}

/** @param {number[]} runs */
function scatter(runs) {
  const [across, upwards, standing] = [scale("states", runs), scale("seconds", runs), own("standing")];
  const spots = new Set(runs.map((run) => `${data.standings.indexOf(valueIn(standing, run))} ${across.bin(run)} ${upwards.bin(run)}`));
  const dots = [...spots].sort().map((spot) => spot.split(" ").map(Number)).filter((spot) => spot.every(Number.isFinite));
  const shapes = dots.map(([kind, x, y]) =>
    svg("circle", { class: colourOf(data.standings[kind]), cx: plotX((x + 0.5) / PLOT.bins), cy: plotY((y + 0.5) / PLOT.bins), r: kind === 0 ? 3.5 : 2 }),
  );
  return figure("Seconds (upwards) by states", across.marks, upwards.marks, shapes);
}

/** @param {number[]} runs */
function plots(runs) {
  const figures = [histogram("seconds", runs), histogram("states", runs), scatter(runs)];
  return [html("h2", {}, "Time and states"), html("div", { class: "plots", id: "plots" }, figures)];
}
