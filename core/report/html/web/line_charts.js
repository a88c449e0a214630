// Charts of lines and points.

const dashes = ["solid", "dash", "dot", "dashdot", "longdash"];
const symbols = ["circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x"];
const lineChartHeight = 380;

// Each line has its own dash and open marker, so that a line that lies on another still shows.
const lineStyle = (line, i, view) => ({
  line: {color: colourOf(line, view), dash: dashes[i % dashes.length]},
  marker: {symbol: `${symbols[i % symbols.length]}-open`, size: 7 + 2 * (i % 3), line: {width: 1.5}},
});

function lineTraces(series, xName, metric, place, view) {
  return series.map(
      (line, i) => ({
        name: keyName(line.name, view),
        x: line.x.map(place),
        y: line.y,
        text: line.x.map((x, point) => plain(
                             `${xName}=${countText(x)} ${line.beside[point]}: ${metricText(metric, line.y[point])}`)),
        hoverinfo: "name+text",
        mode: line.x.length > 70 ? "lines" : "lines+markers",
        ...lineStyle(line, i, view),
      }));
}

// "padded lies on tiled.", for each line that is within 1% of an earlier line at all its points.
function coincidences(series) {
  const liesOn = (line, other) =>
      line.x.every((x, i) => Math.abs(other.y[other.x.indexOf(x)] - line.y[i]) <= 0.01 * Math.abs(line.y[i]));
  return series.map((line, i) => {
    const under = series.slice(0, i).find((other) => liesOn(line, other) || liesOn(other, line));
    return under && `${line.name} lies on ${under.name}.`;
  });
}

// "cols changes with rows, from cols=64 to cols=4096."
function followerNote(chart) {
  if (chart.followers.length === 0) return "";
  const {beside} = chart.series.reduce((a, b) => b.x.length > a.x.length ? b : a);
  const verb = chart.followers.length > 1 ? "change" : "changes";
  return `${chart.followers.join(" and ")} ${verb} with ${chart.x}, from ${beside[0]} to ${beside.at(-1)}.`;
}

function lines(chart, view) {
  const title = chart.x + (chart.followers.length > 0 ? `, and with it ${chart.followers.join(" and ")}` : "");
  const across = parameterAxis(title, chart.series.flatMap((line) => line.x), view);
  const yaxis = metricAxis(chart.metric, chart.series.flatMap((line) => line.y), view);
  return {
    traces: lineTraces(chart.series, chart.x, chart.metric, across.place, view),
    layout:
        withKey({height: lineChartHeight, xaxis: across.layout, yaxis}, chart.series.map((line) => line.name), view),
    notes: [followerNote(chart), ...coincidences(chart.series)],
  };
}

function roofline(chart, view) {
  const traces = lineTraces(chart.series, "flops a byte", "flop_rate", (x) => x, view);
  const xs = traces.flatMap((trace) => trace.x);
  const top = most(traces.flatMap((trace) => trace.y));
  const slope = chart.peak_bandwidth;
  const [first, last] = [least(xs), most(xs)];
  const ridge = Math.min(Math.max(top / slope, first), last);
  const roof = (name, x, y, dash) =>
      ({name, x, y, mode: "lines", hoverinfo: "name", line: {color: view.neutral, dash, width: 1.5}});
  // Its points are close enough to follow the slope, whichever scale each axis has.
  const slanted = Array.from({length: 33}, (_, i) => first + (ridge - first) * (i / 32) ** 3);
  if (ridge > first)
    traces.push(
        roof(`memory's peak, ${metricText("bandwidth", slope)} GB/s`, slanted, slanted.map((x) => x * slope), "dash"));
  if (ridge < last)
    traces.push(roof(`best seen, ${metricText("flop_rate", top)} GFLOP/s`, [ridge, last], [top, top], "dot"));
  const layout = {
    height: lineChartHeight,
    xaxis: numberAxis("flops for each byte moved", xs, plainNumber, view, ticksAcross(view)),
    yaxis: metricAxis("flop_rate", traces.flatMap((trace) => trace.y), view),
  };
  const ridgeNote =
      `Left of the ridge, near ${figures(ridge, 2)} flops a byte, memory sets the pace. Right of it, arithmetic does.`;
  return {
    traces,
    layout: withKey(layout, traces.map((trace) => trace.name), view),
    notes: [first < ridge && ridge < last && ridgeNote, ...coincidences(chart.series)],
  };
}

// A search's best result after each number of cases.
function improvements(chart, run, view) {
  const {cases, values, tried} = chart;
  const text = values.map((value, i) => `${metricText(run.objective, value)} after ${counted(cases[i], "case")}`);
  return {
    traces: [
      {
        x: [...cases, tried],
        y: [...values, values.at(-1)],
        mode: "lines",
        line: {shape: "hv", color: view.ink},
        hoverinfo: "skip"
      },
      {x: cases, y: values, text, mode: "markers", marker: {color: view.ink}, hoverinfo: "text"},
    ],
    layout: {
      height: 320,
      xaxis: numberAxis("cases tried", [0, tried], String, view, Math.min(ticksAcross(view), tried)),
      yaxis: metricAxis(run.objective, values, view),
    },
    notes: [`The last gain came with case ${cases.at(-1)} of ${tried}.`],
  };
}

// The Pareto front: the points that no other point beats in both time and energy, fastest first.
function bestTrades(points) {
  const front = [];
  for (const point of [...points].sort((a, b) => a.time - b.time || a.joules - b.joules)) {
    if (front.length === 0 || point.joules < front.at(-1).joules) front.push(point);
  }
  return front;
}

function energy(chart, view) {
  const both = (point) =>
      `${point.label} (${metricText("time", point.time)}, ${metricText("energy.joules", point.joules)})`;
  const at = (points) => ({x: points.map((point) => point.time), y: points.map((point) => point.joules)});
  const variants = distinct(chart.points.map((point) => point.variant));
  const traces = variants.map((variant, i) => {
    const own = chart.points.filter((point) => point.variant === variant);
    const marker =
        {color: colourOf(own[0], view), symbol: `${symbols[i % symbols.length]}-open`, size: 9, line: {width: 2}};
    const text = own.map((point) => wrappedLabel(both(point), 50));
    return {...at(own), name: keyName(variant, view), mode: "markers", marker, text, hoverinfo: "text"};
  });
  const front = bestTrades(chart.points.filter((point) => !point.yardstick));
  const frontName = "none is better in both";
  if (front.length > 1)
    traces.push({...at(front), name: frontName, mode: "lines", line: {color: view.ink, width: 1}, hoverinfo: "skip"});
  const {x, y} = at(chart.points);
  const layout = {
    height: lineChartHeight,
    xaxis: metricAxis("time", x, view, ticksAcross(view)),
    yaxis: metricAxis("energy.joules", y, view)
  };
  const notes = front.length > 1 ? [`The fastest is ${both(front[0])}. The least energy goes to ${both(front.at(-1))}.`]
                                 : front.map((point) => `${both(point)} is the fastest, and takes the least energy.`);
  return {traces, notes, layout: withKey(layout, front.length > 1 ? [...variants, frontName] : variants, view)};
}
