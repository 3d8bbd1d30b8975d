// Fills the panes from the page's data, and links their rows by source position.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const lines = data.source.split("\n");
const starts = lineStarts();
let selected = { line: null, position: null };

// Positions count bytes of UTF-8.
function lineStarts() {
  const encoder = new TextEncoder();
  let next = 0;
  return lines.map((line) => {
    const start = next;
    next += encoder.encode(line).length + 1;
    return start;
  });
}

function lineAt(position) {
  let [low, high] = [0, starts.length];
  while (low + 1 < high) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= position) low = middle;
    else high = middle;
  }
  return low;
}

function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function fill(id, rows) {
  const made = rows.map(({ text, position, style }) => {
    const row = element("div", `row ${style ?? ""}`, text);
    if (Number.isInteger(position)) Object.assign(row.dataset, { position, line: lineAt(position) });
    return row;
  });
  byId(id).replaceChildren();
  for (const row of made) byId(id).append(row);
  return made;
}

function reveal(row) {
  const pane = row?.parentElement;
  if (pane && (row.offsetTop < pane.scrollTop || row.offsetTop > pane.scrollTop + pane.clientHeight - 20)) {
    pane.scrollTop = row.offsetTop - pane.clientHeight / 3;
  }
}

function markCurrent(elements, index) {
  elements.forEach((one, at) => one.classList.toggle("current", at === index));
}

// Marks every row that comes from the selected line, and scrolls each pane to its first.
function link() {
  for (const row of document.querySelectorAll(".linked")) row.classList.remove("linked", "exact");
  for (const row of document.querySelectorAll(`[data-line="${selected.line}"]`)) {
    row.classList.add("linked");
    row.classList.toggle("exact", row.dataset.position === selected.position);
  }
  for (const pane of document.querySelectorAll(".pane:not(#timeline)")) {
    reveal(pane.querySelector(".exact") ?? pane.querySelector(".linked"));
  }
}

function showStage(stages, index) {
  markCurrent([...byId("stages").children], index);
  byId("rewrites").textContent = stages[index].about;
  // A stage that changed nothing has no rows of its own.
  const { rows } = stages.slice(0, index + 1).findLast((stage) => stage.rows) ?? { rows: [] };
  const unchanged = () => rows.filter((row) => row.style !== "removed").map((row) => ({ ...row, style: "" }));
  fill("stage", stages[index].rows ?? unchanged());
  link();
  reveal(byId("stage").querySelector(".added, .removed"));
}

function showEvent(index) {
  const { title, stages } = data.timeline[index];
  markCurrent(timeline, index);
  reveal(timeline[index]);
  byId("compilation").textContent = title;
  byId("stages").replaceChildren(
    ...stages.map((stage, at) => {
      const button = element("button", stage.blamed ? "blamed" : stage.rows ? "" : "idle", stage.name);
      button.addEventListener("click", () => showStage(stages, at));
      return button;
    }),
  );
  showStage(stages, Math.max(0, stages.findIndex((stage) => stage.blamed)));
}

const comesFromSelected = (event) =>
  event.stages[0]?.rows?.some(({ position }) => Number.isInteger(position) && lineAt(position) === selected.line);

function select(row) {
  const isWholeLine = row.parentElement.id === "source";
  selected = { line: Number(row.dataset.line), position: isWholeLine ? null : row.dataset.position };
  link();
  const clicked = timeline.indexOf(row);
  // A deopt is shown in the latest code before it that covers its line.
  const earlier = clicked < 0 ? data.timeline : data.timeline.slice(0, clicked + 1);
  const wanted = data.timeline[clicked]?.stages.length ? clicked : earlier.findLastIndex(comesFromSelected);
  if (wanted >= 0 && (clicked >= 0 || !byId("stage").querySelector(".linked"))) showEvent(wanted);
}

document.title = byId("title").textContent = data.title;
byId("about").textContent = data.about;
fill("source", lines.map((text, line) => ({ text, position: starts[line] }))).forEach((row, line) => {
  row.dataset.number = line + 1;
});
for (const pane of ["scopes", "bytecode", "output"]) fill(pane, data[pane]);
const timeline = fill("timeline", data.timeline);
document.addEventListener("click", ({ target }) => {
  if (target.matches(".row[data-line]")) select(target);
});

if (data.blamed_line) selected.line = data.blamed_line - 1;
const blamed = data.timeline.findIndex((event) => event.stages.some((stage) => stage.blamed));
const opening = blamed >= 0 ? blamed : data.timeline.findLastIndex((event) => event.stages.length);
if (opening >= 0) showEvent(opening);
else link();
