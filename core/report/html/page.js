// Builds the page from its data. Every text goes in as a text node, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const drawings = [];

// "td.number" is a cell of that class.
function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

const table = (headings, rows) => make("table", make("thead", make("tr", headings)), make("tbody", rows));

async function loadPlotly() {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (byte) => byte.charCodeAt(0));
  const source = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(make("script", source));
}

function chartBlock(chart) {
  const { traces, layout, note } = chartKinds[chart.kind](chart);
  const element = make("div.chart");
  element.dataset.kind = chart.kind;
  const common = { margin: { t: 8, r: 16, b: 40, l: 40 }, font: { family: "system-ui, sans-serif", size: 12, color: "#1c2430" } };
  drawings.push(() => Plotly.newPlot(element, traces, { ...common, ...layout }, { responsive: true, displayModeBar: false }));
  return make("div", make("h3", chart.title), note && make("p.faint", note), element);
}

function answerColumns(run) {
  const split = (answer) => answer.models > 1 && make("div.faint", `Split across ${answer.models} GPU models: only this one's cases are ranked here.`);
  const cards = (answer) => answer.cards > 1 && make("div.faint", `Ranked across ${answer.cards} cards of this model, whose speeds may differ by a few percent.`);
  const search = (answer) => answer.search && make("div.faint", answer.search);
  const isByTime = run.objective === "time";
  const ties = ({ ties, tied }) => ties > 0 && make("div.faint", `tied with ${tied.join("; ")}${ties > tied.length ? `; and ${ties - tied.length} more` : ""}`);
  const winner = (answer) => (answer.winner ? [make("span.winner", answer.winner), ties(answer)] : answer.ok > 0 ? `no contender has ${isByTime ? "a time" : run.objective}` : "no case is ok");
  return [
    ["Problem", "", (answer) => [answer.problem, run.devices.length > 1 && `, on ${answer.device}`, search(answer), split(answer), cards(answer)]],
    [isByTime ? "Fastest" : "Best", "", winner],
    [run.objective, ".number", (answer) => !isByTime && metricText(run.objective, answer.metrics?.[run.objective])],
    ["Time", ".number", (answer) => metricText("time", answer.metrics?.time)],
    ["Speedup", ".number", ({ rival }) => rival && `${rival.speedup.toFixed(2)}× ${rival.name}`],
    ["Of peak bandwidth", ".number", (answer) => metricText("peak_fraction", answer.metrics?.peak_fraction)],
  ].filter(([, , content]) => run.answers.some(content));
}

function answers(run) {
  if (run.emulated && !run.answers.some((answer) => answer.search)) {
    return [make("p", "The emulator verifies each case and counts what its warps do to memory. It gives no times, so there is no winner. " +
      "Efficiency is the share of the bytes moved that a warp asked for, and bank conflicts are extra passes through shared memory.")];
  }
  const columns = answerColumns(run);
  const row = (answer) => make("tr", columns.map(([, style, content]) => make(`td${style}`, content(answer))));
  return [make("div.answers", table(columns.map(([title, style]) => make(`th${style}`, title)), run.answers.map(row))),
    run.problems > run.answers.length && make("p.faint", `These are the first ${run.answers.length} of ${run.problems} problems.`)];
}

function claims(run) {
  if (run.claims.length === 0) return [];
  const rank = (claim) => ["fails", "holds", "not judged"].indexOf(claim.verdict);
  const rows = [...run.claims].sort((a, b) => rank(a) - rank(b)).map((claim) =>
    make("tr", make(`td.${claim.verdict.replace(" ", "-")}`, claim.verdict), make("td", make("code", claim.text)), make("td.faint", claim.grounds.map((line) => make("div", line)))));
  return [make("h2", run.claims_tally), make("table", rows)];
}

function caseColumns(run) {
  const text = (title, field, tag = "td") => ({ title, key: (row) => row[field], cell: (row) => make(tag, row[field]) });
  const metric = (name) => ({
    title: metricTitle(name), isNumber: true, key: (row) => row.metrics[name],
    cell: (row) => make("td.number", metricText(name, row.metrics[name]), name === "occupancy" && row.metrics.occupancy < 1 && ` (${row.limit})`),
  });
  return [
    run.problems > 1 && text("problem", "problem"),
    run.devices.length > 1 && text("device", "device"),
    text("case", "case"),
    { title: "status", key: (row) => row.status, cell: (row) => make(["ok", "skipped"].includes(row.status) ? "td" : "td.fault", row.status) },
    run.rows.some((row) => row.rank) && { title: "rank", isNumber: true, key: (row) => row.rank || undefined, cell: (row) => make("td.number", row.rank || "") },
    ...metricsOf(run.rows, run.objective).map(metric),
    text("id", "id", "td.faint"),
    run.rows.some((row) => row.notes) && text("notes", "notes"),
  ].filter(Boolean);
}

function cases(run) {
  const columns = caseColumns(run);
  const rows = run.rows.map((row) => ({ row, element: make("tr", columns.map((column) => column.cell(row))) }));
  const headings = columns.map((column) => make(column.isNumber ? "th.number" : "th", column.title));
  const grid = table(headings, rows.map((one) => one.element));
  columns.forEach((column, i) => headings[i].addEventListener("click", () => {
    const sign = headings[i].ariaSort === "ascending" ? -1 : 1;
    for (const heading of headings) heading.ariaSort = null;
    headings[i].ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((first, second) => {
      const [a, b] = [column.key(first.row), column.key(second.row)];
      if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
      return sign * (column.isNumber ? a - b : a.localeCompare(b, "en", { numeric: true }));
    });
    grid.tBodies[0].append(...rows.map((one) => one.element));
  }));
  const filter = Object.assign(make("input"), { type: "search", placeholder: "Filter, such as: failed" });
  filter.addEventListener("input", () => {
    for (const { element } of rows) element.hidden = !element.textContent.toLowerCase().includes(filter.value.toLowerCase());
  });
  const cut = run.rows.length < run.records ? `These are ${run.rows.length} of ${run.records}: the faults, and each problem's leaders. The CSV report has them all. ` : "";
  return [make("h2", "Cases"), make("p.faint", `${cut}Click a heading to sort.`), filter, make("div.cases", grid)];
}

function charts(run) {
  return [
    run.trends.length > 0 && make("h2", "Across the problems"), ...run.trends.map(chartBlock),
    ...run.sections.flatMap((section) => [make("h2", section.problem, run.devices.length > 1 && `, on ${section.device}`), ...section.charts.map(chartBlock)]),
  ];
}

function runSection(run) {
  const method = `${run.cache} cache${run.graph ? ", timed in graphs" : ""}`;
  const facts = [run.devices.join(" and "), !run.emulated && method, run.created.slice(0, 10), run.folder];
  return make("section", make("h1", run.name), make("p.lead", run.description),
    make("p.faint", make(run.faults > 0 ? "span.fault" : "span", run.tally), ` · ${facts.filter(Boolean).join(" · ")}`),
    answers(run), claims(run), charts(run), cases(run),
    make("details", make("summary", "The spec"), make("pre", run.spec, run.overrides.map((one) => `\n# --set ${one}`))));
}

document.title = `${data.runs.map((run) => run.name).join(", ")} · warpsweep`;
const main = document.querySelector("main");
if (data.side_by_side.length > 0) main.append(make("section", make("h1", "Side by side"), data.side_by_side.map(chartBlock)));
main.append(...data.runs.map(runSection));
loadPlotly().then(() => Promise.all(drawings.map((draw) => draw()))).then(() => { document.body.dataset.drawn = drawings.length; });
