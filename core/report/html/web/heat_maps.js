// Heat maps: of launch shapes, and of any two knobs.

const heatColours = [[0, "#e3f6ea"], [0.25, "#fbe3a8"], [0.55, "#ec8f4e"], [1, "#8f1d21"]];

// Returns the `best` value, `heat(value)` from 0 at the best to at most 1, and the values of the key's `ticks`.
function heatScale(values, maximizes) {
  const [best, worst] = maximizes ? [most(values), least(values)] : [least(values), most(values)];
  const isByRatio = least(values) > 0;
  const distance = (value) => Math.abs(isByRatio ? Math.log(value / best) : value - best);
  // Values that differ by a few percent all stay near the best colour.
  const whole = Math.max(distance(worst), isByRatio ? 0.1 : Number.MIN_VALUE);
  const middle = isByRatio ? Math.sqrt(best * worst) : (best + worst) / 2;
  const heat = (value) => distance(value) / whole;
  return {best, heat, ticks: heat(worst) > 0.5 ? [best, middle, worst] : heat(worst) > 0.15 ? [best, worst] : [best]};
}

// `cells` has a list for each of `up.texts`, with a value or null for each of `across.texts`.
function heatMap({across, up, cells, metric, maximizes}, view) {
  const {best, heat, ticks} = heatScale(cells.flat().filter((value) => value !== null), maximizes);
  const text = (value) => metricText(metric, value);
  const plotWidth = view.width - 160 - most(up.texts.map((one) => one.length)) * characterWidth;
  const plotHeight = 34 * Math.min(Math.max(up.texts.length, 4), 16);
  const cellWidth = plotWidth / across.texts.length;
  const hasRoom = up.texts.length <= 24 &&
      cellWidth >= (most(cells.flat().map((value) => text(value).length)) + 2) * characterWidth;
  const label = (value, x, y) => ({
    x,
    y,
    showarrow: false,
    text: value !== best ? text(value)
        : hasRoom        ? `<b>${text(value)} ★</b>`
                         : "★",
    font: {color: heat(value) > 0.7 ? "#fff" : lightTheme.ink},
  });
  const isLabelled = (value) => value !== null && (hasRoom || value === best);
  const tickangle = tickAngle(across.texts, cellWidth);
  const trace = {
    type: "heatmap",
    xgap: cellWidth > 8 ? 2 : 0,
    ygap: up.texts.length <= 60 ? 2 : 0,
    hoverinfo: "text",
    hoverongaps: false,
    z: cells.map((row) => row.map((value) => value === null ? null : heat(value))),
    text: cells.map(
        (row, y) => row.map((value, x) =>
                                plain(`${across.name}=${across.texts[x]} ${up.name}=${up.texts[y]}: ${text(value)}`))),
    colorscale: heatColours,
    zmin: 0,
    zmax: 1,
    colorbar: {
      title: {text: wrappedLabel(metricTitle(metric), 12)},
      thickness: 12,
      tickvals: ticks.map(heat),
      ticktext: ticks.map(text)
    },
  };
  const layout = {
    height: plotHeight + 70 + (tickangle === 0 ? 0 : most(across.texts.map((one) => one.length)) * characterWidth),
    xaxis: {...categoryAxis(across.name, across.texts, plotWidth, view), tickangle},
    yaxis: categoryAxis(up.name, up.texts, plotHeight, view),
    annotations: cells.flatMap((row, y) => row.flatMap((value, x) => isLabelled(value) ? [label(value, x, y)] : []))
                     .slice(0, 600),
  };
  const notes =
      [`★ is the best here, ${text(best)}.`, cells.flat().includes(null) && "An empty cell has no case that is ok."];
  return {traces: [trace], layout, notes};
}

// A line in place of a heat map, for a variant whose sweep varied only the grid or only the block.
function shapeLine(map, view) {
  const [name, texts] = map.grids.length === 1 ? ["block", map.blocks] : ["grid", map.grids];
  const y = map.times.flat();
  const text = y.map((time, i) => plain(`${name}=${texts[i]}: ${metricText("time", time)}`));
  const room = view.width - 110;
  return {
    traces: [{y, text, hoverinfo: "text", mode: "lines+markers", line: {color: colourOf(map, view)}}],
    layout: {
      height: lineChartHeight,
      xaxis: {
        ...categoryAxis(`${name} (evenly spaced)`, texts, room, view),
        tickangle: tickAngle(texts, room / texts.length)
      },
      yaxis: metricAxis("time", y.filter((time) => time !== null), view),
    },
  };
}

function shapeMaps(chart) {
  return switcher("Variant", chart.maps.map((map) => map.name), (i) => {
    const map = chart.maps[i];
    const grid = {
      across: {name: "block", texts: map.blocks},
      up: {name: "grid", texts: map.grids},
      cells: map.times,
      metric: "time"
    };
    const isLine = map.grids.length === 1 || map.blocks.length === 1;
    const notes = [
      ...(chart.notes ?? []),
      map.one_in > 1 && `One grid in ${map.one_in} is drawn.`,
      map.grids.some((one) => one.includes("sms")) && "sms is the GPU's number of multiprocessors.",
    ];
    const draw = (view) => isLine ? shapeLine(map, view) : heatMap(grid, view);
    return figure({...chart, title: `${chart.title}: ${map.name}`, notes, draw});
  });
}

// Numbers come in order already. Words and shapes are put in the order that people expect: 8x8 before 16x8.
function orderedAxis({name, values, cases}) {
  const texts = values.every((value) => !isNaN(value)) ? values : [...values].sort(compareTexts);
  const places = values.map((value) => texts.indexOf(value));
  return {name, texts, cases: cases.map((number) => number === null ? null : places[number])};
}

function pairFigure(chart, across, up, run) {
  if (across === up) return make("p.hint", "Choose two different knobs.");
  const cells = up.texts.map(() => across.texts.map(() => null));
  const better = run.maximizes ? Math.max : Math.min;
  chart.values.forEach((value, i) => {
    const [x, y] = [across.cases[i], up.cases[i]];
    if (x !== null && y !== null) cells[y][x] = better(cells[y][x] ?? value, value);
  });
  if (cells.flat().every((value) => value === null))
    return make("p.hint", `No case has both ${across.name} and ${up.name}.`);
  const notes =
      [chart.axes.length > 2 && "Each cell is its best case, whatever the other knobs were.", ...(chart.notes ?? [])];
  const draw = (view) => heatMap({across, up, cells, metric: run.objective, maximizes: run.maximizes}, view);
  return figure({...chart, title: `${metricTitle(run.objective)} by ${across.name} and ${up.name}`, notes, draw});
}

// A heat map of any two knobs that the reader chooses, starting with the two that mattered most.
function knobPairs(chart, run, effects) {
  const axes = chart.axes.map(orderedAxis);
  const names = axes.map((one) => one.name);
  const preferred =
      distinct([...effects.map((effect) => effect.name), ...names]).filter((name) => names.includes(name));
  const chosen =
      [...preferred.filter((name) => name !== "variant"), "variant"].slice(0, 2).map((name) => names.indexOf(name));
  const shown = make("div");
  const choose = (side) => (index) => {
    chosen[side] = index;
    fill(shown, pairFigure(chart, axes[chosen[0]], axes[chosen[1]], run));
  };
  choose(0)(chosen[0]);
  return make("div", chooser("Across", names, choose(0), chosen[0]), chooser("Up", names, choose(1), chosen[1]), shown);
}
