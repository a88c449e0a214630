// Axes that cannot be misread: each tick has its whole number and unit, and none is printed over another.

const chartFont = {
  family: "system-ui, sans-serif",
  size: 12
};
// The size of the charts' font, in pixels.
const characterWidth = 7;
const lineHeight = 16;

function axis(title, view, more = {}) {
  const text = wrappedLabel(title, Math.floor((view.width - 90) / characterWidth));
  return {
    title: {text, standoff: 8},
    automargin: true,
    fixedrange: true,
    zeroline: false,
    gridcolor: view.grid,
    ticks: "outside",
    tickcolor: view.grid,
    ...more
  };
}

// At most about `count` round numbers from `low` to `high`.
function roundTicks(low, high, count) {
  const rough = (high - low || 1) / count;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(rough))).find((one) => one >= rough);
  const first = Math.ceil(low / step - 1e-9);
  return Array.from({length: Math.floor(high / step + 1e-9) - first + 1},
                    (_, i) => Number(figures((first + i) * step, 12)));
}

// Powers of ten from `low` to `high`, with their doubles and quintuples where there is room.
function logarithmicTicks(low, high, count) {
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const powers = Array.from({length: last - first + 1}, (_, i) => first + i);
  const within = (digits) => powers.flatMap((power) => digits.map((digit) => Number(`${digit}e${power}`)))
                                 .filter((tick) => tick >= low && tick <= high);
  const fitting = [[1, 2, 5], [1, 3]].map(within).find((ticks) => ticks.length <= count);
  return fitting ?? within([1]).filter((_, i, all) => i % Math.ceil(all.length / count) === 0);
}

const isSpreadWidely = (values) => least(values) > 0 && most(values) > 16 * least(values);
const ticksAt = (tickvals, text) => ({tickvals, ticktext: tickvals.map((tick) => plain(text(tick)))});

// An axis that is logarithmic where the values spread widely, and otherwise linear from zero.
function numberAxis(title, values, text, view, tickCount = 8) {
  if (isSpreadWidely(values)) {
    const [low, high] = [least(values) / 1.4, most(values) * 1.4];
    const ticks = ticksAt(logarithmicTicks(low, high, tickCount), text);
    return axis(`${title} (log scale)`, view, {type: "log", range: [Math.log10(low), Math.log10(high)], ...ticks});
  }
  const [low, high] = [1.08 * Math.min(least(values), 0), 1.08 * Math.max(most(values), 0)];
  const range = [low, high > low ? high : 1];
  return axis(title, view, {type: "linear", range, ...ticksAt(roundTicks(...range, tickCount), text)});
}

const ticksAcross = (view) => Math.max(Math.floor(view.width / 130), 3);
const metricAxis = (name, values, view, tickCount) =>
    numberAxis(metricTitle(name), values, (value) => metricText(name, value, true), view, tickCount);

// Tick labels are horizontal if they fit between ticks that are `gap` pixels apart, and otherwise vertical.
const tickAngle = (texts, gap) => most(texts.map((text) => text.length)) * characterWidth + 6 > gap ? -90 : 0;

// A swept parameter's axis, with a tick at each value if they can fit. `place` gives a value's coordinate.
function parameterAxis(title, values, view) {
  const sorted = distinct(values).sort((a, b) => a - b);
  const room = view.width - 110;
  const isLog = isSpreadWidely(sorted);
  const spots = sorted.map((value) => isLog ? Math.log(value) : value);
  const gap = least(spots.slice(1).map((spot, i) => spot - spots[i])) * room / (spots.at(-1) - spots[0]);
  const ticktext = sorted.map(countText);
  if (gap >= lineHeight) {
    const more = {type: isLog ? "log" : "linear", tickvals: sorted, ticktext, tickangle: tickAngle(ticktext, gap)};
    return {place: (value) => value, layout: axis(title + (isLog ? " (log scale)" : ""), view, more)};
  }
  const evenGap = room / sorted.length;
  if (evenGap < 0.75 * lineHeight)
    return {place: (value) => value, layout: numberAxis(title, sorted, countText, view, ticksAcross(view))};
  const more = {tickvals: sorted.map((_, i) => i), ticktext, tickangle: tickAngle(ticktext, evenGap)};
  return {place: (value) => sorted.indexOf(value), layout: axis(`${title} (evenly spaced, not to scale)`, view, more)};
}

// An axis whose places 0, 1, 2 and so on are labelled by `texts`: only every nth, if `length` pixels cannot hold all.
function categoryAxis(title, texts, length, view) {
  const step = Math.ceil(texts.length * lineHeight / length);
  const tickvals = texts.map((_, i) => i).filter((i) => i % step === 0);
  return axis(title, view, {showgrid: false, range: [-0.5, texts.length - 0.5], ...ticksAt(tickvals, (i) => texts[i])});
}

// The most characters a line at which each of the labels, when wrapped, fits in `room` pixels. The lines are measured,
// since a macro's capitals are wider than `characterWidth`.
function fittingLineLength(labels, room) {
  const ruler = Object.assign(make("canvas").getContext("2d"), {font: `${chartFont.size}px ${chartFont.family}`});
  const fits = (length) =>
      labels.every((label) => wrapped(label, length).every((line) => ruler.measureText(line).width <= room));
  let length = Math.floor(room / characterWidth);
  while (length > 1 && !fits(length)) --length;
  return length;
}

// The layout of a chart with a row for each label, at y = 0, 1, 2 and so on from the top. On a narrow page a label
// stands above its row. `markShare` is the share of a row that its marks may take.
function labelledRows(labels, view, markHeight = 18) {
  const width = fittingLineLength(labels, view.isNarrow ? view.width - 40 : 0.4 * view.width);
  const labelHeight = lineHeight * most(labels.map((label) => wrapped(label, width).length));
  const rowHeight = 8 + (view.isNarrow ? labelHeight + markHeight : Math.max(labelHeight, markHeight));
  const texts = labels.map((label) => wrappedLabel(label, width));
  const markShare = markHeight / rowHeight;
  const yaxis = axis("", view, {showgrid: false, range: [labels.length - 0.5, -0.5], tickvals: []});
  // Plotly takes room from the axis's title to keep a plot at least 64 pixels high. A narrow title has two lines.
  const height = (view.isNarrow ? 92 : 76) + Math.max(rowHeight * labels.length, 64);
  if (!view.isNarrow) {
    Object.assign(yaxis, {tickvals: labels.map((_, row) => row), ticktext: texts, tickcolor: view.paper});
    return {markShare, layout: {height, yaxis, annotations: []}};
  }
  // The range starts a whole row above the first marks' lower edge. Plotly hides a label whose place is out of range.
  yaxis.range = [labels.length - 1 + markShare / 2 + 4 / rowHeight, markShare / 2 - 1];
  const above =
      {xref: "paper", x: 0, xanchor: "left", yanchor: "bottom", align: "left", showarrow: false, borderpad: 0};
  return {
    markShare,
    layout: {height, yaxis, annotations: texts.map((text, row) => ({...above, text, y: row - markShare / 2}))}
  };
}

// Adds a key above the plot, and the height that it needs.
function withKey(layout, names, view) {
  const perRow =
      Math.max(Math.floor((view.width - 90) / (most(names.map((name) => name.length)) * characterWidth + 56)), 1);
  const lines = names.map((name) => wrapped(name, keyWidth(view)).length).reduce((a, b) => a + b, 0);
  const keyHeight = 10 + 20 * Math.ceil(lines / perRow);
  const legend = {orientation: "h", x: 0, y: 1, yanchor: "bottom", itemwidth: 36, traceorder: "normal"};
  return {...layout, legend, keyHeight, showlegend: true, height: layout.height + keyHeight};
}

const keyWidth = (view) => Math.floor((view.width - 150) / characterWidth);
const keyName = (name, view) => wrappedLabel(name, keyWidth(view));
