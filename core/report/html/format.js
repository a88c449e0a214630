// Numbers and text, for the page and its charts.
"use strict";

const figures = (value, count) => String(Number(value.toPrecision(count)));
const percent = (fraction) => `${figures(100 * fraction, 3)}%`;
const timeUnit = (seconds) => (seconds < 1e-3 ? [1e6, "µs"] : seconds < 1 ? [1e3, "ms"] : [1, "s"]);

function timeText(seconds) {
  const [scale, unit] = timeUnit(seconds);
  return `${(seconds * scale).toPrecision(4)} ${unit}`;
}

// 16384 is "16Ki", if it is exactly so.
function countText(count) {
  for (const [size, suffix] of [[2 ** 30, "Gi"], [2 ** 20, "Mi"], [2 ** 10, "Ki"]]) {
    if (count >= size && count % size === 0) return count / size + suffix;
  }
  return figures(count, 7);
}

// The metrics that the page shows, in order. A plugin's own come after them.
const knownMetrics = {
  time: ["time", timeText],
  bandwidth: ["GB/s", (rate) => figures(rate / 1e9, 4)],
  peak_fraction: ["of peak", percent],
  occupancy: ["occupancy", percent],
  registers: ["registers", String],
  load_efficiency: ["load efficiency", percent],
  store_efficiency: ["store efficiency", percent],
  bank_conflicts: ["bank conflicts", (count) => (count < 1e5 ? String(count) : count.toExponential(1))],
  active_lanes: ["active lanes, of 32", (lanes) => figures(lanes, 3)],
};
const runnersOther = /^(time_(low|high)|(item|flop)_rate|sm_clock|waves|(shared|local)_bytes|(shared_)?(load|store)_(requests|sectors|wavefronts|bank_conflicts))$/;
const isKnown = (name) => Object.hasOwn(knownMetrics, name);
const metricTitle = (name) => (isKnown(name) ? knownMetrics[name][0] : name);
const metricText = (name, value) => (value === undefined ? "" : isKnown(name) ? knownMetrics[name][1](value) : figures(value, 4));

// Those that any of these cases has.
function metricsOf(cases) {
  const present = new Set(cases.flatMap((one) => Object.keys(one.metrics)));
  const own = [...present].filter((name) => !isKnown(name) && !runnersOther.test(name));
  return [...Object.keys(knownMetrics).filter((name) => present.has(name)), ...own];
}

// Plotly reads tags in its labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
