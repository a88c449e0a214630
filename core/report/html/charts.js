// Each function turns one chart's data into Plotly's traces and layout.

const colours = ["#2f6fde", "#e8833a", "#1f9d6b", "#c2449a", "#7a5cd6", "#b59a12", "#17a2b8", "#d6453d", "#667085"];
const colourAt = (index) => colours[index % colours.length];
const barColour = (bar) => (bar.yardstick ? "#b8bfcc" : bar.rank === 1 ? "#1f9d6b" : "#5b8fe6");
const axis = (title, more = {}) => ({ title: { text: plain(title), standoff: 8 }, automargin: true, zeroline: false, gridcolor: "#eceff3", ...more });
const categories = (title, more = {}) => axis(title, { type: "category", showgrid: false, ...more });

function timeBars(bars, scale) {
  const time = (bar, name) => (bar.metrics[name] ?? NaN) * scale;
  return {
    x: bars.map((bar) => time(bar, "time")),
    error_x: {
      array: bars.map((bar) => time(bar, "time_high") - time(bar, "time")),
      arrayminus: bars.map((bar) => time(bar, "time") - time(bar, "time_low")),
      color: "#1c2430", thickness: 1, width: 3,
    },
  };
}

function labelledBars(bars, name) {
  return {
    type: "bar", orientation: "h", textposition: "outside", cliponaxis: false, constraintext: "none", hoverinfo: "y+text",
    y: bars.map((bar) => plain(bar.label)),
    x: bars.map((bar) => bar.metrics[name] ?? null),
    text: bars.map((bar) => ` ${metricText(name, bar.metrics[name])}`),
  };
}

// A panel for the time, and one beside it for each counter and each metric of the plugin's.
function bars(chart) {
  const inTableOnly = ["flop_rate", "bandwidth", "peak_fraction", "occupancy", "registers"];
  const names = metricsOf(chart.bars, chart.objective)
    .filter((name) => name === chart.objective || !inTableOnly.includes(name))
    .slice(0, 5);
  const widths = names.map((name) => (name === "time" ? 2 : 1));
  const whole = widths.reduce((a, b) => a + b, 0);
  const layout = { height: 70 + 24 * chart.bars.length, showlegend: false, yaxis: categories("", { autorange: "reversed", ticksuffix: " " }) };
  let left = 0;
  const traces = names.flatMap((name, i) => {
    const largest = Math.max(...chart.bars.map((bar) => bar.metrics[name === "time" ? "time_high" : name] ?? 0));
    const [scale, unit] = name === "time" ? timeUnit(largest) : [1, ""];
    const title = name === "time" ? `${unit}, with the 95% interval: shorter is better` : metricTitle(name);
    const room = names.length > 1 ? 1 + 0.6 / widths[i] : 1.12;
    const domain = [left / whole + 0.01, (left += widths[i]) / whole - 0.01];
    layout[`xaxis${i + 1}`.replace(/1$/, "")] = axis(title, { domain, range: [0, room * scale * largest || 1], showticklabels: name === "time", showgrid: name === "time" });
    const panel = { xaxis: i === 0 ? "x" : `x${i + 1}`, marker: { color: chart.bars.map(barColour) } };
    const drawn = { ...labelledBars(chart.bars, name), ...panel };
    if (name !== "time") return [drawn];
    // A time's label stands clear of its interval.
    const labels = { type: "scatter", mode: "text", textposition: "middle right", hoverinfo: "skip", x: chart.bars.map((bar) => bar.metrics.time_high * scale) };
    return [{ ...drawn, ...timeBars(chart.bars, scale), textposition: "none" }, { ...drawn, ...labels }];
  });
  const key = [["rank", 1, "Green is the best, or tied with it."], ["yardstick", true, "Grey is a yardstick: it computes another answer."]];
  return { traces, layout, note: key.filter(([field, value]) => chart.bars.some((bar) => bar[field] === value)).map((entry) => entry[2]).join(" ") };
}

function runs(chart) {
  const all = chart.series.flatMap((series) => series.bars);
  const [scale, unit] = timeUnit(Math.max(...all.map((bar) => bar.metrics.time)));
  return {
    traces: chart.series.map((series, i) => ({ ...labelledBars(series.bars, "time"), ...timeBars(series.bars, scale), name: plain(series.name), marker: { color: colourAt(i) } })),
    layout: { height: 110 + 22 * all.length, margin: { t: 8, r: 70 }, xaxis: axis(`${unit}: shorter is better`), yaxis: categories("", { autorange: "reversed", ticksuffix: " " }), legend: { orientation: "h", y: 1, yanchor: "bottom" } },
  };
}

// A heat map of grids and blocks; or a line, where only one of them was swept.
function shapes(chart) {
  const times = chart.times.flat().filter((time) => time !== null);
  const best = Math.min(...times);
  const [scale, unit] = timeUnit(best);
  if (chart.grids.length === 1 || chart.blocks.length === 1) {
    const [name, x] = chart.grids.length === 1 ? ["block", chart.blocks] : ["grid", chart.grids];
    return {
      traces: [{ x: x.map(plain), y: chart.times.flat().map((time) => time && time * scale), mode: "lines+markers", line: { color: colourAt(0) } }],
      layout: { height: 360, xaxis: categories(name), yaxis: axis(unit, { type: "log" }) },
    };
  }
  const worst = Math.max(Math.log2(Math.max(...times) / best), 0.1);
  const ratios = [1, 1.05, 1.25, 1.5, 2, 4, 8, 16, 32, 64].filter((ratio) => ratio === 1 || (Math.log2(ratio) > worst / 8 && Math.log2(ratio) <= worst));
  const label = (time, row, column) => ({
    x: column, y: row, showarrow: false, text: time === best ? `<b>${timeText(time)} ★</b>` : timeText(time),
    font: { size: 12, color: Math.log2(time / best) > 0.55 * worst ? "#fff" : "#1c2430" },
  });
  const hasRoom = chart.blocks.length <= 12 && chart.grids.length <= 24;
  return {
    traces: [{
      type: "heatmap", x: chart.blocks, y: chart.grids.map(plain), xgap: hasRoom ? 2 : 0, ygap: hasRoom ? 2 : 0, hoverinfo: "x+y+text",
      z: chart.times.map((row) => row.map((time) => time && Math.log2(time / best))),
      text: chart.times.map((row) => row.map((time) => (time === null ? "" : timeText(time)))),
      colorscale: [[0, "#e3f6ea"], [0.25, "#fbe3a8"], [0.55, "#ec8f4e"], [1, "#8f1d21"]], zmin: 0, zmax: worst,
      colorbar: { title: { text: "time over<br>the best" }, thickness: 14, tickvals: ratios.map(Math.log2), ticktext: ratios.map((ratio) => `${ratio}×`) },
    }],
    layout: {
      height: 90 + 36 * Math.min(Math.max(chart.grids.length, 5), 16), xaxis: categories("block (threads)"), yaxis: categories("grid (blocks)"),
      annotations: hasRoom ? chart.times.flatMap((row, y) => row.flatMap((time, x) => (time === null ? [] : [label(time, y, x)]))) : [],
    },
    note: chart.grids.some((grid) => grid.includes("sms")) ? "sms is the GPU's number of multiprocessors." : "",
  };
}

// Logarithmic where the values spread widely, and then with a tick at each if they are few.
function spreadAxis(title, values, withTicks) {
  const sorted = [...new Set(values)].sort((a, b) => a - b);
  const isLog = sorted[0] > 0 && sorted.at(-1) > 16 * sorted[0];
  const ticks = withTicks && isLog && sorted.length <= 24 ? { tickvals: sorted, ticktext: sorted.map(countText) } : isLog ? { dtick: sorted.at(-1) > 2000 * sorted[0] ? 1 : "D2", tickformat: "~g" } : {};
  return axis(title, { type: isLog ? "log" : "linear", rangemode: "tozero", ...ticks });
}

const lineTraces = (series, scale) => series.map((line, i) => ({ name: plain(line.name), x: line.x, y: line.y.map((y) => y * scale), mode: line.x.length > 60 ? "lines" : "lines+markers", line: { color: colourAt(i) } }));

function lines(chart) {
  const [scale, title] = chart.metric === "time" ? timeUnit(Math.min(...chart.series.flatMap((line) => line.y))) : [1, metricTitle(chart.metric)];
  const traces = lineTraces(chart.series, scale);
  return { traces, layout: { height: 400, showlegend: true, xaxis: spreadAxis(chart.x, traces.flatMap((trace) => trace.x), true), yaxis: spreadAxis(title, traces.flatMap((trace) => trace.y), false) } };
}

function roofline(chart) {
  const traces = lineTraces(chart.series, 1e-9);
  const xs = traces.flatMap((trace) => trace.x);
  const top = Math.max(...traces.flatMap((trace) => trace.y));
  const slope = chart.peak_bandwidth / 1e9;
  const [first, last] = [Math.min(...xs), Math.max(...xs)];
  const ridge = Math.min(Math.max(top / slope, first), last);
  const roof = (name, x, y, dash) => ({ name, x, y, mode: "lines", line: { color: "#667085", dash, width: 1.5 } });
  traces.push(roof(`memory's peak, ${figures(slope, 4)} GB/s`, [first, ridge], [first * slope, ridge * slope], "dash"));
  if (ridge < last) traces.push(roof(`best seen, ${figures(top, 3)} GFLOP/s`, [ridge, last], [top, top], "dot"));
  return {
    traces,
    layout: { height: 400, xaxis: spreadAxis("flops for each byte moved", xs, true), yaxis: spreadAxis("GFLOP/s", traces.flatMap((trace) => trace.y), false) },
    note: ridge < last ? `Left of the ridge, near ${figures(ridge, 2)} flops a byte, memory sets the pace. Right of it, arithmetic does.` : "",
  };
}

function timeline(chart) {
  const [scale, unit] = timeUnit(Math.max(...chart.cases.flatMap((one) => one.operations.map((operation) => operation.end))));
  const byLabel = new Map();
  chart.cases.forEach((one, row) => {
    const streams = [...new Set(one.operations.map((operation) => operation.stream))].sort((a, b) => a - b);
    const height = 0.8 / streams.length;
    for (const { label, stream, start, end } of one.operations) {
      if (!byLabel.has(label)) {
        byLabel.set(label, { type: "bar", orientation: "h", name: plain(label), x: [], y: [], base: [], width: [], hovertext: [], hoverinfo: "name+text", marker: { color: colourAt(byLabel.size), line: { color: "#fff", width: 0.5 } } });
      }
      const trace = byLabel.get(label);
      trace.base.push(start * scale);
      trace.x.push((end - start) * scale);
      trace.y.push(row - 0.4 + (streams.indexOf(stream) + 0.5) * height);
      trace.width.push(height);
      trace.hovertext.push(`${timeText(end - start)} on stream ${stream}`);
    }
  });
  const rows = chart.cases.length;
  return {
    traces: [...byLabel.values()],
    layout: {
      height: 110 + 70 * rows, barmode: "overlay", showlegend: true, legend: { orientation: "h", y: 1, yanchor: "bottom" }, xaxis: axis(unit, { rangemode: "tozero" }),
      yaxis: axis("", { range: [rows - 0.5, -0.5], showgrid: false, tickvals: chart.cases.map((_, row) => row), ticktext: chart.cases.map((one) => `${plain(one.label)} `) }),
    },
    note: [...byLabel.keys()].some((label) => label.startsWith("copy")) ? "A bar starts when its stream reaches it, so it includes any wait for a busy copy engine." : "",
  };
}

// A search's best result after each number of cases.
function improvements(chart) {
  const isTime = chart.metric === "time";
  const [scale, title] = isTime ? timeUnit(Math.min(...chart.values)) : [1, chart.metric];
  const y = chart.values.map((value) => value * scale);
  const text = chart.values.map((value) => metricText(chart.metric, value));
  const colour = { color: colourAt(0) };
  return {
    traces: [
      { x: [...chart.cases, chart.tried], y: [...y, y.at(-1)], mode: "lines", line: { shape: "hv", ...colour }, hoverinfo: "skip" },
      { x: chart.cases, y, text, mode: "markers", marker: colour, hoverinfo: "x+text" },
    ],
    layout: { height: 320, showlegend: false, xaxis: axis("cases tried", { rangemode: "tozero" }), yaxis: spreadAxis(title, y, false) },
    note: `The last gain came with case ${chart.cases.at(-1)} of ${chart.tried}.`,
  };
}

function effects(chart) {
  const otherwise = (effect) => (effect.otherwise === undefined ? "" : `; with another value, ${metricText(chart.metric, effect.otherwise)}`);
  return {
    traces: [{
      type: "bar", orientation: "h", textposition: "outside", cliponaxis: false, hoverinfo: "y+x", marker: { color: "#5b8fe6" },
      y: chart.effects.map((effect) => plain(effect.name)),
      x: chart.effects.map((effect) => effect.share),
      text: chart.effects.map((effect) => plain(` best at ${effect.best}${otherwise(effect)}`)),
    }],
    layout: {
      height: 80 + 28 * chart.effects.length,
      xaxis: axis("share of the differences in rank that it explains", { tickformat: ".0%", range: [0, 1.6 * chart.effects[0].share] }),
      yaxis: categories("", { autorange: "reversed", ticksuffix: " " }),
    },
    note: "Among the cases that were tried, which crowd round the best.",
  };
}

const chartKinds = { bars, runs, shapes, lines, roofline, timeline, improvements, effects };
