// Making the page's elements. Every text goes in as a text node, never as markup.

// Makes an element: "td.number" is a <td> of class "number". Children may be nested lists; false children are left out.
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

// A labelled <select>, hidden if there is no choice to make. `onChoice` gets the chosen text's index.
function chooser(label, texts, onChoice, first = 0) {
  const select = make("select", texts.map((text) => make("option", text)));
  Object.assign(select, {name: label, selectedIndex: first, onchange: () => onChoice(select.selectedIndex)});
  return Object.assign(make("label.chooser", label, select), {hidden: texts.length < 2});
}

// A chooser, above whatever `render` makes of the chosen index.
function switcher(label, texts, render, first = 0) {
  const shown = make("div", render(first));
  return make("div", chooser(label, texts, (index) => fill(shown, render(index)), first), shown);
}

// A box that the keyboard can scroll, for content that may be too large for the page.
const scroller = (name, content) => Object.assign(make("div.scroller", content), {tabIndex: 0, ariaLabel: name});
