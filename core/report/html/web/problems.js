// A run's problems: the table of winners, and the chosen problem's charts and reasons.

const problemPlace = (runNumber, number) => `run${runNumber}-problem${number}`;
const rowsPlace = (runNumber, number) => `run${runNumber}-rows${number}`;
const problemName = (problem, run) => problem.label + (run.devices.length > 1 ? `, on ${problem.device}` : "");

// Makes the element for one chart's data. `subject` is what the chart is of, for its saved title.
function chartElement(chartData, run, subject, effects = []) {
  const chart = {...chartData, subject};
  const drawnBy = (draw) => figure({...chart, draw});
  const kinds = {
    bars: () => caseBars(chart, run),
    shapes: () => shapeMaps(chart),
    pairs: () => knobPairs(chart, run, effects),
    timeline: () => drawnBy((view) => timeline(chart, view)),
    improvements: () => drawnBy((view) => improvements(chart, run, view)),
    effects: () => chart.effects.length > 0
        ? drawnBy((view) => effectBars(chart, run, view))
        : make("p", ["No knob stands out as having mattered.", ...chart.notes].join(" ")),
    energy: () => drawnBy((view) => energy(chart, view)),
    lines: () => drawnBy((view) => lines(chart, view)),
    roofline: () => drawnBy((view) => roofline(chart, view)),
  };
  return kinds[chart.kind]();
}

const checkNotes = (problem) => [["Audit", problem.audit], ["Accuracy", problem.accuracy]].map(
    ([title, findings]) => findings.length > 0 && `${title}: ${findings.join("; ")}.`);

function problemNotes(problem) {
  return [
    problem.search,
    problem.models > 1 && `Split across ${problem.models} GPU models: only this one's cases are ranked here.`,
    problem.cards > 1 &&
        `Ranked across ${problem.cards} cards of this model, whose speeds may differ by a few percent.`,
    ...(problem.winner ? [] : checkNotes(problem)),
  ].map(noteLine);
}

function winnerName(problem, run, place) {
  const {winner} = problem;
  if (problem.dispute) return problem.dispute;
  if (!winner)
    return problem.ok === 0 ? "no case is ok"
                            : `no contender has ${run.objective === "time" ? "a time" : run.objective}`;
  return make("span.winner", link(winner.name, place));
}

function winnerNotes(problem) {
  const {winner} = problem;
  if (!winner) return [];
  const unnamed = winner.ties - winner.tied.length;
  const ties = winner.ties > 0 && `tied with ${winner.tied.join("; ")}${unnamed > 0 ? `; and ${unnamed} more` : ""}`;
  return [ties, ...checkNotes(problem)].map(noteLine);
}

const aboutTheEmulator = "The emulator verifies each case and counts what its warps do to memory. It gives no times, " +
    "so there is no winner. Efficiency is the share of the bytes moved that a warp asked for, and bank conflicts are " +
    "extra passes through shared memory.";

function winnersTable(run, runNumber) {
  const chartPlace = (problem) => problemPlace(runNumber, problem.number);
  const metric = (name, title) =>
      numberColumn(title, (problem) => problem.winner?.metrics[name], (value) => metricText(name, value));
  const isRanked = !run.emulated || run.problems.some((problem) => problem.search);
  const faults = (problem) => problem.faults > 0 && [", ", make("span.fault", counted(problem.faults, "fault"))];
  const columns = [
    nameColumn("problem", (problem) => problemName(problem, run),
               (problem) => link(problemName(problem, run), chartPlace(problem)), problemNotes),
    isRanked &&
        nameColumn(run.objective === "time" ? "fastest" : "best", (problem) => problem.winner?.name ?? "none",
                   (problem) => winnerName(problem, run, chartPlace(problem)), winnerNotes),
    run.objective !== "time" && metric(run.objective, metricTitle(run.objective)),
    metric("time", "time"),
    numberColumn("speedup", (problem) => problem.winner?.rival?.speedup,
                 (speedup, {winner}) => `${ratioText(speedup)} ${winner.rival.name}`),
    metric("peak_fraction", "of peak bandwidth"),
    numberColumn("cases", (problem) => problem.ok,
                 (ok, problem) => link([`${ok} ok`, faults(problem)], rowsPlace(runNumber, problem.number))),
  ];
  const share = `${run.problems.length} of ${run.problem_count} problems`;
  const cut = `These are the first ${share}, and only they have charts of their own.`;
  return make("div.winners", !isRanked && make("p", aboutTheEmulator),
              run.problem_count > run.problems.length && make("p.hint", cut),
              dataTable("problem", columns, run.problems.map((problem, number) => ({...problem, number}))).element);
}

function problemDetails(run, runNumber, number) {
  const problem = run.problems[number];
  const subject = `${problem.label}, on ${problem.device}`;
  const effects = problem.tuning.find((chart) => chart.kind === "effects")?.effects;
  const elements = (charts) => charts.map((chart) => chartElement(chart, run, subject, effects));
  return [
    make("p", make("strong", problemName(problem, run)), " · ", link("its rows", rowsPlace(runNumber, number))),
    problem.winner &&
        make("div.verdict", make("p", "The winner is ", make("span.winner", problem.winner.name), "."),
             winnerNotes(problem)),
    problem.ok === 0 && make("p.hint", "No case of this problem is ok, so it has no chart. Its rows say why."),
    elements(problem.charts),
    problem.tuning.length > 0 && make("h3", "Tuning"),
    elements(problem.tuning),
    problem.ok > 0 && [make("h3", "Why, by source line"), make("div.reasons", reasonsFor(problem, run))],
  ];
}

// The part of the page that shows one problem at a time. `showProblem(number)` chooses the problem.
function problemPart(run, runNumber) {
  const details = make("div");
  const show = (number) => fill(details, problemDetails(run, runNumber, number));
  const choice = chooser("Problem", run.problems.map((problem) => problemName(problem, run)), (number) => {
    history.replaceState(null, "", `#${problemPlace(runNumber, number)}`);
    show(number);
  });
  const heading = Object.assign(make("h2", run.problems.length > 1 ? "One problem" : "The problem"), {tabIndex: -1});
  const showProblem = (number) => {
    choice.control.selectedIndex = number;
    show(number);
    return heading;
  };
  show(0);
  return {element: make("div.problem", heading, choice, details), showProblem};
}

function trendsPart(run) {
  if (run.trends.length === 0) return false;
  const render = (i) => chartElement(run.trends[i], run, run.devices.length === 1 ? run.devices[0] : "");
  return make("div.trends", make("h2", "Across the problems"),
              run.trends_left_out > 0 &&
                  make("p.hint", `${counted(run.trends_left_out, "more chart")} did not fit on this page.`),
              switcher("Chart", run.trends.map((chart) => chart.title), render));
}
