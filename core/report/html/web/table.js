// A table that sorts, and filters by words.

const fewestRowsToFilter = 9;

// Writes out the numbers in a word as a spec would read them: "n=2^28" and "n=256mi" become "n=268435456".
function withNumbersWrittenOut(word) {
  const multiple = (letter) => binaryMultiples[`${letter.toUpperCase()}i`];
  return word.replace(/(?<=^|=)(\d+)(?:\^|\*\*)(\d+)$/, (_, base, power) => base ** power)
      .replace(/(?<=^|=)(\d+)<<(\d+)$/, (_, number, shift) => number * 2 ** shift)
      .replace(/(?<=^|=)([\d.]+)([kmg])ib?$/, (_, number, letter) => number * multiple(letter))
      .replace(/(?<=^|=)[\d.]+e\d+$/, (number) => Number(number))
      .replace(/(?<=^|=)\d+([_,]\d{3})+$/, (number) => number.replace(/[_,]/g, ""));
}

// A query's word may match any part of a row's text, but a number must match whole: "64" finds neither 640 nor u64.
function wordTest(word) {
  const written = withNumbersWrittenOut(word);
  if (!/(^|=)[\d.]+$/.test(written)) return (text) => text.includes(word);
  const escaped = written.replace(/\W/g, "\\$&");
  const pattern = new RegExp(`(?<![a-wyz\\d.])${escaped}(?!\\d|\\.\\d)`);
  return (text) => pattern.test(text) || (written !== word && text.includes(word));
}

// Returns a test of whether a row's `words` and `id` have every word of the query, in any order.
function rowTest(query) {
  const words =
      query.toLowerCase().replace(/\s*([=^])\s*/g, "$1").replace(/(\d) +([kmg]ib?)\b/g, "$1$2").match(/\S+/g) ?? [];
  const tests = words.map((word) => [word, wordTest(word)]);
  return (row) => tests.every(([word, test]) => test(row.words) || (word.length >= 4 && row.id?.startsWith(word)));
}

// A column has a `title`, a `key` to sort by, and a `cell` for its content.
const textColumn = (title, key, cell = key) => ({title, key, cell});
// A column of names that may be long, such as a case with its knobs. `notesOf` gives what stands under a row's name.
const nameColumn = (title, key, cell = key, notesOf = () => []) =>
    ({title, key, cell: (row) => [make("span.name", cell(row)), notesOf(row)], isName: true});
const noteLine = (text) => text && make("div.faint", text);
const numberColumn = (title, key, text) =>
    ({title, key, cell: (row) => key(row) !== undefined && text(key(row), row), isNumber: true});

// The words by which the filter finds a row: all that its cells show. Ids and bare counts are left out, so that "32"
// finds a size or a knob, and not the case of that rank.
function wordsIn(cells, columns) {
  const textOf = (node) => node.nodeType === Node.TEXT_NODE ? node.data : [...node.childNodes].map(textOf).join(" ");
  const isSearched = (text, i) => !columns[i].isId && !(columns[i].isNumber && /^\d+$/.test(text));
  return cells.map(textOf).filter(isSearched).join(" ").toLowerCase();
}

// A browser squeezes whichever column can wrap. So a name asks for the width, in characters, at which it takes about
// two lines, within bounds that leave room for the numbers.
const nameWidth = (name) => Math.min(name.length, Math.max(Math.ceil(name.length / 2), 16), 44);

function tableCell(source, column) {
  const cell = make(column.isNumber ? "td.number" : column.isName ? "td.named" : "td", column.cell(source));
  cell.dataset.title = column.title;
  if (column.isName) cell.style.setProperty("--name-width", `${nameWidth(column.key(source))}ch`);
  return cell;
}

function tableRow(source, columns) {
  const cells = columns.map((column) => tableCell(source, column));
  return {source, id: source.id, words: wordsIn(cells, columns), element: make("tr", cells)};
}

function sortRows(rows, column, sign) {
  rows.sort((first, second) => {
    const [a, b] = [column.key(first.source), column.key(second.source)];
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (column.isNumber ? a - b : compareTexts(a, b));
  });
}

function sortingHeadings(columns, rows, body) {
  const headings = columns.map((column, i) => make(column.isNumber ? "th.number" : "th", button(column.title, () => {
                                                     const sign = headings[i].ariaSort === "ascending" ? -1 : 1;
                                                     for (const heading of headings) heading.ariaSort = null;
                                                     headings[i].ariaSort = sign > 0 ? "ascending" : "descending";
                                                     sortRows(rows, column, sign);
                                                     fill(body, rows.map((row) => row.element));
                                                   })));
  return headings;
}

// Leaves out columns that are false, or empty in every row. `showOnly(test, description)` narrows the table to some
// of `sources`, until the reader asks for all again; `rowOf(source)` gives the <tr> of a source.
function dataTable(noun, allColumns, sources) {
  const columns = allColumns.filter((column) => column && sources.some((source) => (column.key(source) ?? "") !== ""));
  const rows = sources.map((source) => tableRow(source, columns));
  const body = make("tbody", rows.map((row) => row.element));
  const input =
      Object.assign(make("input"), {type: "search", ariaLabel: `Filter the ${noun}s`, placeholder: "Filter by words"});
  const count = make("output");
  const narrowing = make("span.narrowing");
  let isWanted = () => true;
  const filter = () => {
    const matches = rowTest(input.value);
    for (const row of rows) row.element.hidden = !(isWanted(row.source) && matches(row));
    fill(count, `${rows.filter((row) => !row.element.hidden).length} of ${counted(rows.length, noun)}`);
  };
  const showOnly = (test, description) => {
    isWanted = test;
    input.value = "";
    fill(narrowing, description && [
      description,
      button("Show all",
             () => {
               showOnly(() => true);
               input.focus();
             })
    ]);
    filter();
  };
  input.oninput = filter;
  filter();
  const controls = Object.assign(make("div.filter", input, count, narrowing),
                                 {hidden: noun !== "case" && rows.length < fewestRowsToFilter});
  const table = make("table", make("thead", make("tr", sortingHeadings(columns, rows, body))), body);
  const rowOf = (source) => rows.find((row) => row.source === source)?.element;
  return {element: make("div", controls, scroller(`The ${noun}s`, table)), showOnly, rowOf};
}
