// A chart on the page: its title and notes, drawing it for the width and colour scheme, and saving it.
//
// A chart's `draw` function takes a view (a theme's colours, `width` and `isNarrow`), and returns Plotly's `traces` and
// `layout`, with any `notes` that the reader needs.

const narrowestWideChart = 620;
const printedWidth = 680;
const savedWidth = 1000;
const darkScheme = matchMedia("(prefers-color-scheme: dark)");

async function loadPlotly() {
  const packed = Uint8Array.from(atob(document.getElementById("plotly").textContent), (byte) => byte.charCodeAt(0));
  const source = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  document.head.append(make("script", source));
}

function plotFor(chart, theme, width) {
  const view = {...theme, width, isNarrow: width < narrowestWideChart};
  const {traces, layout, notes = []} = chart.draw(view);
  const common = {
    width,
    showlegend: false,
    dragmode: false,
    hovermode: "closest",
    paper_bgcolor: view.paper,
    plot_bgcolor: view.paper,
    margin: {t: 8, r: 24, b: 44, l: 12},
    font: {...chartFont, color: view.ink},
  };
  return {data: traces, layout: {...common, ...layout}, notes: [...(chart.notes ?? []), ...notes].filter(Boolean)};
}

// The plot for a saved image, which has the chart's title and notes inside it, above any key.
function plotToSave(chart) {
  const plot = plotFor(chart, lightTheme, savedWidth);
  const heading = [chart.subject, chart.title].filter(Boolean).join(": ");
  const lines = [
    ...wrapped(heading, 115).map((line) => `<b>${plain(line)}</b>`),
    ...wrapped(plot.notes.join(" "), 130).map(plain),
  ];
  const keyHeight = plot.layout.keyHeight ?? 0;
  const added = 24 + 18 * lines.length;
  const height = plot.layout.height + added;
  const title =
      {text: lines.join("<br>"), font: {size: 13}, x: 0.012, y: 1 - 22 / height, xanchor: "left", yanchor: "bottom"};
  return {
    data: plot.data,
    layout: {...plot.layout, title, height, margin: {...plot.layout.margin, t: added + keyHeight}}
  };
}

async function saveChart(chart, format) {
  const plot = plotToSave(chart);
  const href = await Plotly.toImage(
      plot, {format, width: savedWidth, height: plot.layout.height, scale: format === "png" ? 2 : 1});
  const name = `${chart.subject ?? ""} ${chart.title}`.match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 80);
  Object.assign(make("a"), {href, download: `${name}.${format}`}).click();
}

// For each figure's element, a function that redraws the chart if its width or colours have changed.
const redrawings = new WeakMap();

// `chart` has a `kind`, a `title` and a `draw` function, and may have `notes` and a `subject` for its saved title.
function figure(chart) {
  const notes = make("p.faint");
  const plotArea = Object.assign(make("div.chart"), {role: "img", ariaLabel: chart.title});
  const saving =
      make("span.saving",
           ["svg", "png"].map((format) => button(`Save ${format.toUpperCase()}`, () => saveChart(chart, format))));
  const element = make("figure", make("figcaption", make("h4", chart.title), saving), notes, plotArea);
  element.dataset.kind = chart.kind;
  let drawnAs = "";
  redrawings.set(element, (isForPrint = matchMedia("print").matches) => {
    const theme = darkScheme.matches && !isForPrint ? darkTheme : lightTheme;
    const width = isForPrint ? printedWidth : element.clientWidth;
    if (width === 0 || drawnAs === `${width} ${theme.paper}`) return;
    drawnAs = `${width} ${theme.paper}`;
    const plot = plotFor(chart, theme, width);
    fill(notes, plot.notes.join(" "));
    plotArea.style.height = `${plot.layout.height}px`;
    Plotly.newPlot(plotArea, plot.data, plot.layout, {displayModeBar: false, doubleClick: false, showTips: false});
  });
  // The element has no width until the caller has put it on the page, so the first drawing waits.
  queueMicrotask(() => redrawings.get(element)());
  return element;
}

const redrawAll = (isForPrint) => document.querySelectorAll("figure").forEach((one) => redrawings.get(one)(isForPrint));
addEventListener("resize", () => redrawAll());
darkScheme.addEventListener("change", () => redrawAll());
addEventListener("beforeprint", () => redrawAll(true));
addEventListener("afterprint", () => redrawAll(false));
