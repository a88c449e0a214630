// Charts with a row for each case or knob.

// Bars from zero. A bar has a `label`, `value`, `text` and `colour`, and may have an interval from `low` to `high`.
function barPlot(bars, title, tickText, view) {
  const {markShare, layout} = labelledRows(bars.map((bar) => bar.label), view);
  const ends = bars.map((bar) => Math.max(bar.high ?? bar.value ?? 0, 0));
  const start = Math.min(least(bars.map((bar) => bar.value ?? 0)), 0);
  // The texts stand to the right of the bars, in a plot that has at least this many pixels.
  const room = (view.isNarrow ? 1 : 0.6) * view.width - 40;
  const textShare = Math.min((most(bars.map((bar) => bar.text.length)) + 2) * characterWidth / room, 0.6);
  const range = [start, start + (most(ends) - start || 1) / (1 - textShare)];
  const y = bars.map((_, row) => row);
  const spread = (key) => bars.map((bar) => Math.abs(bar[key] - bar.value));
  const hasIntervals = bars.some((bar) => bar.high !== undefined);
  const boxes = {
    type: "bar",
    orientation: "h",
    y,
    width: markShare,
    hoverinfo: "skip",
    x: bars.map((bar) => bar.value ?? null),
    marker: {color: bars.map((bar) => bar.colour)},
    error_x: {
      visible: hasIntervals,
      array: spread("high"),
      arrayminus: spread("low"),
      color: view.ink,
      thickness: 1,
      width: 3
    },
  };
  const texts = {
    type: "scatter",
    mode: "text",
    textposition: "middle right",
    hoverinfo: "skip",
    cliponaxis: false,
    x: ends,
    y,
    text: bars.map((bar) => `\u00a0${plain(bar.text)}`),
  };
  const ticks = ticksAt(roundTicks(start, most(ends), Math.min(ticksAcross(view), 6)), tickText);
  return {traces: [boxes, texts], layout: {...layout, xaxis: axis(title, view, {range, tickangle: 0, ...ticks})}};
}

function metricBars(bars, name, better, view) {
  const drawn = bars.map((bar) => ({
                           label: bar.label,
                           value: bar.metrics[name],
                           text: metricText(name, bar.metrics[name]) + (bar.rank === 1 ? " ★" : ""),
                           colour: colourOf(bar, view),
                           ...(name === "time" && {low: bar.metrics.time_low, high: bar.metrics.time_high}),
                         }));
  const title =
      metricTitle(name) + (name === "time" ? ", with its 95% interval" : "") + (better ? `: ${better} is better` : "");
  const notes = [
    bars.some((bar) => bar.rank === 1) && "★ is the winner, or tied with it.",
    bars.some((bar) => bar.yardstick) && "Grey is a yardstick: it computes another answer.",
  ];
  return {...barPlot(drawn, title, (value) => metricText(name, value, true), view), notes};
}

// A bar for each case, by a metric that the reader chooses. It starts at the objective, or if no case has that, at the
// first metric that tells the cases apart.
function caseBars(chart, run) {
  const names = metricsOf(chart.bars, run.objective);
  if (names.length === 0) return false;
  const differs = (name) => distinct(chart.bars.map((bar) => bar.metrics[name])).length > 1;
  const first = names[0] === run.objective ? 0 : Math.max(names.findIndex(differs), 0);
  const better = (name) => name === run.objective ? (run.maximizes ? "higher" : "lower") : runnerMetric(name)?.better;
  const render = (i) => figure({...chart, draw: (view) => metricBars(chart.bars, names[i], better(names[i]), view)});
  return switcher("Metric", names.map(metricTitle), render, first);
}

function effectBars(chart, run, view) {
  const text = (value, round) => metricText(run.objective, value, round);
  const bars = chart.effects.map((effect) => {
    const name = effect.name + (effect.losing_variant && ` (in ${effect.losing_variant}, which lost)`);
    return {
      label: `${name}: best at ${effect.best}; with another value, ${text(effect.otherwise)}`,
      value: effect.loss,
      text: effect.ratio ? ratioText(effect.ratio) : text(effect.loss),
      colour: view.neutral,
    };
  });
  const title = `${metricTitle(run.objective)} lost at the worst value, with the other knobs at their best`;
  return barPlot(bars, title, (value) => text(value, true), view);
}

function timeline(chart, view) {
  const {markShare, layout} = labelledRows(chart.cases.map((one) => one.label), view, 56);
  const spans = chart.cases.flatMap((one, row) => {
    const streams = distinct(one.operations.map((operation) => operation.stream)).sort((a, b) => a - b);
    const height = markShare / streams.length;
    const middle = (stream) => row - markShare / 2 + (streams.indexOf(stream) + 0.5) * height;
    return one.operations.map((operation) => ({...operation, height, y: middle(operation.stream)}));
  });
  const labels = distinct(spans.map((span) => span.label));
  const traces = labels.map((label, i) => {
    const own = spans.filter((span) => span.label === label);
    return {
      type: "bar",
      orientation: "h",
      name: keyName(label, view),
      hoverinfo: "name+text",
      base: own.map((span) => span.start),
      x: own.map((span) => span.end - span.start),
      y: own.map((span) => span.y),
      width: own.map((span) => span.height),
      hovertext: own.map((span) => `${metricText("time", span.end - span.start)} on stream ${span.stream}`),
      marker: {color: operationColours[i % operationColours.length], line: {color: view.paper, width: 0.5}},
    };
  });
  const medians = chart.cases.map((one) => one.median);
  const marker = {symbol: "diamond", size: 10, color: view.ink};
  traces.push(
      {name: "median time", mode: "markers", x: medians, y: medians.map((_, row) => row), marker, hoverinfo: "name"});
  const xaxis = metricAxis("time", [0, ...medians, ...spans.map((span) => span.end)], view, ticksAcross(view));
  const notes = [
    "Each is one further launch, with events round each operation, so it can end before or after the median time.",
    labels.some((label) => label.startsWith("copy")) &&
        "A bar starts when its stream reaches it, so it includes any wait for a busy copy engine.",
  ];
  return {traces, notes, layout: withKey({...layout, xaxis, barmode: "overlay"}, [...labels, "median time"], view)};
}
