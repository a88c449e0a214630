// Each case across three runs or more, and the commits at which a case changed.

const stepName = (run) => run.commit || run.shortName;

function historyLines(chart, view) {
  const places = data.runs.map((_, i) => i);
  const traces = chart.lines.map(
      (line, i) => ({
        name: keyName(line.name, view),
        x: places,
        y: line.times,
        text: line.times.map(
            (time, run) => plain(`${data.runs[run].shortName} ${data.runs[run].commit}: ${metricText("time", time)}`)),
        hoverinfo: "name+text",
        mode: "lines+markers",
        connectgaps: true,
        ...lineStyle(line, i, view),
      }));
  const every = Math.ceil(places.length / (view.isNarrow ? 8 : 24));
  const named = places.filter((i) => (places.length - 1 - i) % every === 0);
  const xaxis = {
    tickvals: named,
    ticktext: named.map((i) => plain(stepName(data.runs[i]))),
    tickangle: view.width > 140 * named.length ? 0 : -90,
    automargin: true,
    showgrid: false,
    zeroline: false,
    fixedrange: true
  };
  const yaxis = metricAxis("time", chart.lines.flatMap((line) => line.times.filter(Boolean)), view);
  return {
    traces,
    layout: withKey({height: lineChartHeight, xaxis, yaxis}, chart.lines.map((line) => line.name), view),
    notes:
        [chart.cases > chart.lines.length &&
         `These are ${chart.lines.length} of ${chart.cases} cases: those that most runs have, and then the quickest.`],
  };
}

function stepsTable(steps) {
  if (steps.length === 0)
    return make("p.hint", "No case changed from one run to the next, or has crept up from its best.");
  const place = (step) => step.to === step.from + 1
      ? stepName(data.runs[step.to])
      : `little by little, from ${stepName(data.runs[step.from])} to ${stepName(data.runs[step.to])}`;
  const columns = [
    textColumn("at", place),
    textColumn("verdict", (step) => step.verdict, verdictCell),
    numberColumn("change", (step) => step.ratio, changeText),
    nameColumn("case", (step) => step.label),
  ];
  return dataTable("step", columns, steps).element;
}

function historySection() {
  const {charts, steps, left_out} = data.history;
  const isOneModel = distinct(charts.map((chart) => chart.device)).length === 1;
  const names = charts.map((chart) => isOneModel ? chart.label : `${chart.label}, on ${chart.device}`);
  const render = (i) => figure({
    kind: "history",
    title: `${names[i]}: each case across the runs`,
    draw: (view) => historyLines(charts[i], view)
  });
  const section = make(
      "section.history", make("h1", "History"), stepsTable(steps), switcher("Problem in the history", names, render),
      left_out > 0 && make("p.hint", `${counted(left_out, "further problem")} did not fit on the page.`));
  return Object.assign(section, {id: "history"});
}
