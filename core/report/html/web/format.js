// The page's data, and its numbers as text. page.cpp joins the scripts, and puts this file first.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);

const figures = (value, count) => String(Number(value.toPrecision(count)));
const percent = (fraction) => `${figures(100 * fraction, 3)}%`;
const ratioText = (ratio) => `${ratio.toFixed(ratio < 1 ? 3 : 2)}×`;
const changeText = (ratio) => `${ratio < 1 ? "" : "+"}${(100 * (ratio - 1)).toFixed(1)}%`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const distinct = (items) => [...new Set(items)];
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const compareTexts = (a, b) => a.localeCompare(b, "en", {numeric: true});

const binaryMultiples = {
  Gi: 2 ** 30,
  Mi: 2 ** 20,
  Ki: 2 ** 10,
};

// A parameter's value. 16384 is "16Ki", and no whole number is rounded.
function countText(count) {
  if (!Number.isInteger(count)) return figures(count, 6);
  const multiple = Object.entries(binaryMultiples).find(([, size]) => count >= size && count % size === 0);
  return multiple ? count / multiple[1] + multiple[0] : String(count);
}

// 0.0003 with "s" is "300.0 µs". A `round` number, as on an axis, has no trailing zeros.
function withPrefix(value, unit, round) {
  const [scale, prefix] = value < 0.99995e-3 ? [1e6, "µ"] : value < 0.99995 ? [1e3, "m"] : [1, ""];
  const number = round || value >= 1e4 ? figures(value * scale, 6) : (value * scale).toPrecision(4);
  return value === 0 ? "0" : `${number} ${prefix}${unit}`;
}

const plainNumber = (value) => Number.isInteger(value) ? String(value) : figures(value, 4);

const unitTexts = {
  seconds: (value, round) => withPrefix(value, "s", round),
  joules: (value, round) => withPrefix(value, "J", round),
  bytes_per_second: (rate) => figures(rate / 1e9, 4),
  per_second: (rate) => figures(rate / 1e9, 4),
  fraction: percent,
};

// The description of one of the runner's metrics. Undefined for a plugin's own metric.
const runnerMetric = (name) => data.metrics.find((metric) => metric.name === name);
const metricTitle = (name) => runnerMetric(name)?.label || name;

function metricText(name, value, round = false) {
  if (value === undefined || value === null) return "";
  return (unitTexts[runnerMetric(name)?.unit] ?? plainNumber)(value, round);
}

// The metrics to show for these cases: the objective, the runner's metrics that have a label, and the plugin's own.
function metricsOf(cases, objective) {
  const present = new Set(cases.flatMap((one) => Object.keys(one.metrics)));
  const labelled = data.metrics.filter(({name, label}) => label && present.has(name)).map(({name}) => name);
  const own = [...present].filter((name) => !runnerMetric(name));
  return distinct([...(present.has(objective) ? [objective] : []), ...labelled, ...own]);
}

// Escapes a label, since Plotly reads HTML tags in labels.
const plain = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// Lines of at most `width` characters, broken at spaces where there are any.
const wrapped = (text, width) =>
    text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, "gu"))?.map((line) => line.trim()) ?? [""];
const wrappedLabel = (text, width) => wrapped(text, width).map(plain).join("<br>");
