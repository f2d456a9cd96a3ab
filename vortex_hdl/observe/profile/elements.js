"use strict";
// Everything that comes from a program enters the page through `element`, as text nodes.

const find = (selector) => document.querySelector(selector);
const dataOf = (kind) => [...document.querySelectorAll(`script.${kind}`)].map((node) => JSON.parse(node.text));
const count = (number) => number.toLocaleString("en-US");
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "");
const address = (pc) => pc.toString(16).padStart(8, "0");
const sum = (items, amount) => items.reduce((total, item) => total + amount(item), 0);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

// A column is [heading, class, a function from an item to the cell's content].
function tableRow(columns, item) {
  return element("tr", "", ...columns.map(([, kind, content]) => element("td", kind, content(item) ?? "")));
}

function table(columns, items, decorate = () => {}) {
  const headings = columns.map(([heading, kind]) => element("th", kind ? "text" : "", heading));
  const body = element("tbody");
  items.forEach((item, index) => decorate(body.appendChild(tableRow(columns, item)), item, index));
  return element("table", "", element("thead", "", element("tr", "", ...headings)), body);
}

function whenChosen(row, action) {
  row.tabIndex = 0;
  row.onclick = action;
  row.onkeydown = (event) => event.key === "Enter" && action();
}

function bar(causes, counts, whole) {
  const parts = causes.filter((cause) => counts[cause.name]).map((cause) => {
    const part = element("div");
    part.style.width = percent(counts[cause.name], whole);
    part.style.background = cause.colour;
    part.title = `${cause.label}: ${count(counts[cause.name])}`;
    return part;
  });
  return element("div", "bar", ...parts);
}
