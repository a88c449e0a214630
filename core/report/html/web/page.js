// Builds the page from its data, and follows its links.

// For each run, the functions that show a problem's charts (`problem`) or cases (`rows`), and return its heading.
const destinations = [];

function unfinishedHint(run) {
  const warning = `This run is not finished: it lacks ${run.lack}. Any winner is only the best so far. `;
  return make("p.hint.unfinished", warning, make("code", "warpsweep run RUN"), " goes on with the run.");
}

function runSection(run, runNumber) {
  const method = `${run.cache} cache${run.timed ? `, each case timed ${run.timed}` : ""}`;
  const facts = [
    run.devices.join(" and "), !run.emulated && method, run.created.slice(0, 10), run.commit && `commit ${run.commit}`,
    run.folder
  ];
  const hasRecords = run.problems.length > 0;
  const problem = hasRecords && problemPart(run, runNumber);
  const cases = hasRecords && casesPart(run, runNumber);
  destinations.push({problem: problem.showProblem, rows: cases.showProblem});
  const section = make("section.run", make("h1", run.name), make("p.lead", run.description),
                       make("p.faint", make(run.faults > 0 ? "span.fault" : "span", run.tally),
                            ` · ${facts.filter(Boolean).join(" · ")}`),
                       run.lack && unfinishedHint(run), hasRecords && winnersTable(run, runNumber), claimsPart(run),
                       trendsPart(run), problem.element, cases.element,
                       make("details", make("summary", "The spec"),
                            make("pre", run.spec, run.overrides.map((one) => `\n# --set ${one}`))));
  return Object.assign(section, {id: `run${runNumber}`});
}

// Goes to a place such as "#run0-problem3".
function follow(hash) {
  const [, runNumber, part, number] = hash.match(/^#run(\d+)-(problem|rows)(\d+)$/) ?? [];
  if (!data.runs[runNumber]?.problems[number]) return document.getElementById(hash.slice(1))?.scrollIntoView();
  const heading = destinations[runNumber][part](Number(number));
  // Scrolls only after the charts are drawn, since drawing moves whatever is below them.
  queueMicrotask(() => {
    heading.focus({preventScroll: true});
    heading.scrollIntoView();
  });
}

function buildPage() {
  const names = data.runs.map((run) => run.folder.replace(/\/+$/, "").split("/").at(-1));
  data.runs.forEach((run, i) => run.shortName = distinct(names).length === names.length ? names[i] : run.folder);
  const hasSeveral = data.runs.length > 1;
  const contents = [
    data.history && link("History", "history"), link("What changed", "changes"),
    ...data.runs.map((run, i) => link(run.shortName, `run${i}`))
  ];
  fill(document.querySelector("main"),
       hasSeveral && [make("nav", contents), data.history && historySection(), changesSection()],
       data.runs.map(runSection));
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((details) => details.open = true));
addEventListener("hashchange", () => follow(location.hash));
// A link to the current hash fires no hashchange event, so the click is followed here.
addEventListener(
    "click", (event) => event.target.closest?.("a")?.hash === location.hash && location.hash && follow(location.hash));

document.title = `${data.runs.map((run) => run.name).join(", ")} · warpsweep`;
loadPlotly().then(async () => {
  buildPage();
  await Promise.resolve();
  follow(location.hash);
  document.body.dataset.drawn = "yes";
});
