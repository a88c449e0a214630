// A run's table of cases, and its claims.

function caseColumns(run, runNumber) {
  const metric = (name) => {
    const limit = (value, row) => name === "occupancy" && value < 1 && row.limit ? ` (${row.limit})` : "";
    return numberColumn(metricTitle(name), (row) => row.metrics[name] ?? undefined,
                        (value, row) => metricText(name, value) + limit(value, row));
  };
  const problem = (row) =>
      row.problem < run.problems.length ? link(row.label, problemPlace(runNumber, row.problem)) : row.label;
  const status = (row) => ["ok", "skipped"].includes(row.status) ? row.status : make("span.fault", row.status);
  const [first, ...others] = metricsOf(run.rows, run.objective).map(metric);
  return [
    nameColumn("problem", (row) => row.label, problem),
    run.devices.length > 1 && textColumn("device", (row) => row.device),
    nameColumn("case", (row) => row.case, undefined, (row) => noteLine(row.notes)),
    textColumn("status", (row) => row.status, status),
    numberColumn("rank", (row) => row.rank || undefined, String),
    first,
    numberColumn("to best", (row) => row.to_best, ratioText),
    numberColumn("to baseline", (row) => row.to_baseline, ratioText),
    ...others,
    {...textColumn("id", (row) => row.id, (row) => make("code.faint", row.id)), isId: true},
  ];
}

// `showProblem(number)` narrows the table to one problem's rows, and marks its winner.
function casesPart(run, runNumber) {
  const table = dataTable("case", caseColumns(run, runNumber), run.rows);
  const notes = [
    run.rows.length < run.record_count &&
        `These are ${run.rows.length} of ${
            run.record_count} cases: faults, and each problem's leaders. The CSV report has them all.`,
    run.rows.some((row) => row.to_best) &&
        `A ratio is a case's ${metricTitle(run.objective)} divided by the other's, in the same problem.`,
    "Filter by words in any order, such as: failed 2^20. A heading sorts.",
  ];
  const heading = Object.assign(make("h2", "Cases"), {tabIndex: -1});
  const element = make("div.cases", heading, make("p.faint", notes.filter(Boolean).join(" ")), table.element);
  const showProblem = (number) => {
    const problem = run.problems[number];
    table.showOnly((row) => row.problem === number, `Only ${problemName(problem, run)}`);
    element.querySelector(".marked")?.classList.remove("marked");
    table.rowOf(run.rows.find((row) => row.id === problem.winner?.id))?.classList.add("marked");
    return heading;
  };
  return {element, showProblem};
}

function claimsPart(run) {
  if (run.claims.length === 0) return false;
  const order = (claim) => ["fails", "holds", "not judged"].indexOf(claim.verdict);
  const item = (claim) => make("li", make(`span.${claim.verdict.replace(" ", "-")}`, claim.verdict), " ",
                               make("code", claim.text), claim.grounds.map((line) => make("div.faint", line)));
  const items = [...run.claims].sort((a, b) => order(a) - order(b)).map(item);
  return [make("h2", run.claims_tally), scroller("The claims", make("ul.claims", items))];
}
