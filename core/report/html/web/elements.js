// Making the page's elements. Every text goes in as a text node, never as markup.

// "td.number" is a cell of that class. Children may be nested lists, and false ones are left out.
function make(tag, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  if (classes.length > 0) element.className = classes.join(" ");
  return fill(element, children);
}

function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const button = (text, onclick) => Object.assign(make("button", text), {type: "button", onclick});
const link = (text, place) => Object.assign(make("a", text), {href: `#${place}`});

// A labelled list to choose from, hidden if there is no choice. `onChoice` gets the chosen text's number.
function chooser(label, texts, onChoice, first = 0) {
  const select = make("select", texts.map((text) => make("option", text)));
  Object.assign(select, {name: label, selectedIndex: first, onchange: () => onChoice(select.selectedIndex)});
  return Object.assign(make("label.chooser", label, select), {hidden: texts.length < 2});
}

// A chooser above whatever `render` makes of the chosen number.
function switcher(label, texts, render, first = 0) {
  const shown = make("div", render(first));
  return make("div", chooser(label, texts, (index) => fill(shown, render(index)), first), shown);
}

// A part that may be too large for the page, and that the keyboard can scroll.
const scroller = (name, content) => Object.assign(make("div.scroller", content), {tabIndex: 0, ariaLabel: name});
