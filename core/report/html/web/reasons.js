// Why a case is slow: its kernel's source, with the costly lines marked.

function costNote(cost) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const causes = cost.causes.map(
      (cause) => [make("strong", cause.text),
                  cause.traffic > 0 && ` That wastes ${percent(cause.traffic)} of this case's memory traffic.`,
                  ` ${cause.advice} `]);
  return make("p.cost", cost.stalls > 0 && `${percent(cost.stalls)} of the stalls. `, causes);
}

// A file's lines within `spans`, with a gap where lines are left out. If a costly line's text is missing, its notes are
// still shown.
function listing(file, spans, costs) {
  if (file.is_kernel) return [make("p", make("strong", file.name)), costs.map(costNote)];
  const isNear = (line) => spans.some(([first, last]) => line >= first && line <= last);
  const numbers = distinct([...Object.keys(file.lines).map(Number).filter(isNear), ...costs.map((cost) => cost.line)]);
  numbers.sort((a, b) => a - b);
  const lines = numbers.map((line, i) => {
    const own = costs.filter((cost) => cost.line === line);
    return [
      i > 0 && line > numbers[i - 1] + 1 && make("div.line.faint", make("span.line-number", "⋯")),
      make(own.length > 0 ? "div.line.costly" : "div.line", make("span.line-number", line),
           make("code", file.lines[line])),
      own.map(costNote),
    ];
  });
  const origin = Object.keys(file.lines).length === 0 ? "The run has no copy of this file, and it was not found."
      : file.is_kept                                  ? "As the run kept it."
                                                      : "As it was when this page was made. The run has no copy.";
  return [
    make("p", make("strong", file.name), make("span.faint", ` ${origin}`)),
    lines.length > 0 && make("div.listing", lines)
  ];
}

function reasonBlock(reason, run) {
  const costsIn = ({file}) => reason.costly.filter((cost) => cost.file === file);
  const files = [...reason.files].sort((a, b) => costsIn(b).length - costsIn(a).length);
  return [
    make("p.lead", `${reason.case}. ${reason.summary}`),
    reason.caveat && make("p.faint", reason.caveat),
    files.map((one) => listing(run.files[one.file], one.spans, costsIn(one))),
  ];
}

function howToGetReasons(run) {
  if (run.files.length > 0 && !run.emulated)
    return make("p", "This problem has not been profiled. ", make("code", "warpsweep run RUN --explain"),
                " does that.");
  const explained = data.runs.findIndex((other) => other.files.length > 0);
  if (explained >= 0 && data.runs[explained] !== run)
    return make("p", "This run has no reasons by source line. ",
                link(`The run in ${data.runs[explained].folder}`, `run${explained}`), " has.");
  if (run.emulated) return make("p", "No case here was seen to use memory, so there are no reasons by source line.");
  const advice = "This run has no reasons by source line. To get them for each winner and baseline, " +
      "profile the run on its GPU:";
  const otherwise = "With no GPU, or no permission to profile, run the spec on the emulator at a small size, " +
      "and report both runs:";
  const commands =
      ["warpsweep run SPEC --device emulator --set SIZE=SMALL --out why", "warpsweep report RUN why -o why.html"];
  return make("div.hint", make("p", advice), make("pre", "warpsweep run RUN --explain"), make("p", otherwise),
              make("pre", commands.join("\n")));
}

// A problem's reasons, one case at a time, starting with the first case that has a costly line.
function reasonsFor(problem, run) {
  const {reasons} = problem;
  if (reasons.length === 0) return howToGetReasons(run);
  const names = reasons.map(
      (reason) =>
          `${reason.case} (${counted(distinct(reason.costly.map((cost) => cost.line)).length, "costly line")})`);
  const first = Math.max(reasons.findIndex((reason) => reason.costly.length > 0), 0);
  return [
    reasons.length < problem.ok &&
        make("p.faint",
             `Cases with a reason here: ${reasons.length} of ${
                 problem.ok}. warpsweep explain RUN CASE gives any other.`),
    switcher("Case", names, (i) => reasonBlock(reasons[i], run), first),
  ];
}
