// The charts' colours. A variant has one colour on the whole page.

const lightTheme = {
  paper: "#ffffff",
  ink: "#1c2430",
  grid: "#e6e9ef",
  neutral: "#98a2b3",
  good: "#17784a",
  bad: "#b42318",
};
const darkTheme = {
  paper: "#14181f",
  ink: "#e4e8ee",
  grid: "#2c3440",
  neutral: "#7d8899",
  good: "#5bd29a",
  bad: "#ff8a7d",
};

// Each of these colours is visible on both the light and the dark `paper`.
const palette = [
  "#3b7ce8", "#e8833a", "#1f9d6b", "#cc4fa6", "#8a6de0", "#b59a12", "#17a2b8", "#d6453d", "#7fae2e", "#a9714b",
  "#e58aa8", "#5f8ea0"
];
const colourAt = (index) => palette[index % palette.length];

function variantsIn(run) {
  const charts = [...run.problems.flatMap((problem) => [...problem.charts, ...problem.tuning]), ...run.trends];
  const drawn = charts.flatMap((chart) => chart.bars ?? chart.series ?? chart.points ?? []);
  return drawn.filter((one) => !one.yardstick).map((one) => one.variant);
}

const pageVariants = distinct(data.runs.flatMap(variantsIn));
const colourOf = (drawn, view) => drawn.yardstick ? view.neutral : colourAt(pageVariants.indexOf(drawn.variant));

// For a timeline's kernels and copies. These are paler than the palette, so that none is taken for a variant's colour.
const operationColours = ["#9db8d9", "#e6c48f", "#a8cdb4", "#cfaed4", "#d9a9a0", "#c3c79a"];
