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

const unitTexts = {
  seconds: timeText,
  bytes_per_second: (rate) => figures(rate / 1e9, 4),
  per_second: (rate) => figures(rate / 1e9, 4),
  fraction: percent,
  count: (count) => (count < 1e5 ? String(count) : count.toExponential(1)),
  ratio: (ratio) => figures(ratio, 3),
};

// Undefined for a plugin's own metric.
const runnerMetric = (name) => data.metrics.find((metric) => metric.name === name);
const metricTitle = (name) => runnerMetric(name)?.label || name;

function metricText(name, value) {
  if (value === undefined) return "";
  return unitTexts[runnerMetric(name)?.unit]?.(value) ?? figures(value, 4);
}

// The metrics to show for these cases: what they are ranked by, the runner's that have a label, and the plugin's own.
function metricsOf(cases, objective) {
  const present = new Set(cases.flatMap((one) => Object.keys(one.metrics)));
  const labelled = data.metrics.filter(({ name, label }) => label && present.has(name)).map(({ name }) => name);
  const own = [...present].filter((name) => !runnerMetric(name));
  return [...new Set([...(present.has(objective) ? [objective] : []), ...labelled, ...own])];
}

// Plotly reads tags in its labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
