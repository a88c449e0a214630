// What changed between the first run and each later one, as `compare` judges it.

const mostChangesDrawn = 20;
const isWorse = (row) => ["broken", "slower", "worse", "not finished"].includes(row.verdict);
const isBetter = (row) => ["mended", "faster", "better"].includes(row.verdict);
const verdictCell = (row) => make(isWorse(row) ? "span.fault" : isBetter(row) ? "span.winner" : "span", row.verdict);

// A point for each of the largest changes, with its interval, against the band within which no change counts.
function changePlot(comparison, view) {
  const size = (row) => (isWorse(row) || isBetter(row) ? 1e9 : 0) + Math.abs(Math.log(row.ratio));
  const all = comparison.rows.filter((row) => row.ratio);
  const rows = [...all].sort((a, b) => size(b) - size(a)).slice(0, mostChangesDrawn).sort((a, b) => b.ratio - a.ratio);
  const {layout} = labelledRows(rows.map((row) => `${row.label}: ${changeText(row.ratio)}, ${row.verdict}`), view, 12);
  const {threshold} = comparison;
  const trace = {
    mode: "markers",
    hoverinfo: "skip",
    x: rows.map((row) => row.ratio - 1),
    y: rows.map((_, i) => i),
    marker: {size: 9,
             color: rows.map((row) => isWorse(row) ? view.bad
                                 : isBetter(row)   ? view.good
                                                   : view.neutral)},
    error_x: {
      array: rows.map((row) => row.high - row.ratio),
      arrayminus: rows.map((row) => row.ratio - row.low),
      color: view.ink,
      thickness: 1,
      width: 3
    },
  };
  const ends = [-2 * threshold, 2 * threshold, ...rows.flatMap((row) => [row.low - 1, row.high - 1])];
  const signed = (change) => (change > 0 ? "+" : "") + percent(change);
  const xaxis = {
    ...numberAxis(`change in ${metricTitle(comparison.metric)}`, ends, signed, view, ticksAcross(view)),
    zeroline: true,
    zerolinecolor: view.neutral
  };
  const band = {
    type: "rect",
    layer: "below",
    yref: "paper",
    x0: -threshold,
    x1: threshold,
    y0: 0,
    y1: 1,
    fillcolor: view.neutral,
    opacity: 0.15,
    line: {width: 0}
  };
  const notes = [
    rows.length < all.length && `These are the ${rows.length} largest changes. The table has the rest.`,
    `A change counts only outside the band of ${percent(threshold)}, and if its interval does not reach zero.`,
  ];
  return {traces: [trace], layout: {...layout, xaxis, shapes: [band]}, notes};
}

function comparisonBlock(comparison, subject) {
  if (comparison.refusal) return make("p.hint", `These cannot be compared: ${comparison.refusal}.`);
  const {rows, noun} = comparison;
  const side = (key) => ({
    title: key,
    key: (row) => row[`${key}_value`] ?? (row[key] ? Infinity : undefined),
    cell: (row) => row[key],
    isNumber: true
  });
  const columns = [
    textColumn("verdict", (row) => row.verdict, verdictCell),
    numberColumn("change", (row) => row.ratio, changeText),
    numberColumn("±", (row) => row.high > row.low ? (row.high - row.low) / 2 : undefined,
                 (spread) => `${(100 * spread).toFixed(1)}%`),
    nameColumn(noun, (row) => row.label, undefined, (row) => noteLine(row.message)),
    side("old"),
    side("new"),
  ];
  return [
    make("p.lead",
         make(comparison.has_regression ? "span.fault" : "span.winner",
              comparison.has_regression ? "A regression." : "No regression."),
         ` ${comparison.summary}.`),
    comparison.notes.map((note) => make("p.hint", note)),
    rows.length < comparison.count &&
        make("p.hint",
             `These are ${rows.length} of ${
                 comparison.count}, those that count first. warpsweep compare --all has them all.`),
    dataTable(noun, columns, rows).element,
    rows.some((row) => row.ratio) &&
        figure({kind: "changes", title: "The largest changes", subject, draw: (view) => changePlot(comparison, view)}),
  ];
}

// For each problem that has times in several runs: a bar for each contender's best case in each run.
function sharedProblems() {
  const shared = new Map();
  const isOneModel = distinct(data.runs.flatMap((run) => run.devices)).length === 1;
  for (const run of data.runs) {
    for (const problem of run.problems.filter((one) => one.winner?.metrics.time)) {
      if (!shared.has(problem.key)) shared.set(problem.key, {label: problem.label, runs: new Set(), bars: []});
      const one = shared.get(problem.key);
      const best = problem.charts[0].bars.filter((bar, i, all) =>
                                                     all.findIndex((other) => other.contender === bar.contender) === i);
      one.runs.add(run);
      const origin = isOneModel ? run.shortName : `${run.shortName}, ${problem.device}`;
      one.bars.push(...best.map((bar) => ({...bar, rank: 0, label: `${bar.label} · ${origin}`})));
    }
  }
  return [...shared.values()].filter((one) => one.runs.size > 1);
}

function sideBySide() {
  const shared = sharedProblems();
  const render = (i) => {
    const contenders = distinct(shared[i].bars.map((bar) => bar.contender));
    const bars = contenders.flatMap((name) => shared[i].bars.filter((bar) => bar.contender === name));
    const draw = (view) => metricBars(bars, "time", "lower", view);
    return figure({kind: "runs", title: `${shared[i].label}: the best of each variant in each run`, draw});
  };
  return shared.length > 0 &&
      [make("h2", "Side by side"), switcher("Shared problem", shared.map((one) => one.label), render)];
}

function changesSection() {
  const [first, ...later] = data.runs;
  const render = (i) => {
    const subject = `From ${first.folder} to ${later[i].folder}`;
    const {cases, winners} = later[i].changes;
    const block = (j) => comparisonBlock([cases, winners][j], subject);
    return [
      make("p.faint", subject),
      switcher("Match", ["every case", "each problem's winners"], block, cases.refusal && !winners.refusal ? 1 : 0)
    ];
  };
  const section = make("section.changes", make("h1", "What changed"),
                       switcher("New run", later.map((run) => run.folder), render), sideBySide());
  return Object.assign(section, {id: "changes"});
}
