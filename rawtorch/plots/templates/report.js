// Lets the reader correct labels, and download them as a sheet. It reads the page's own JSON, and reaches nothing else.
"use strict";

const get = id => document.getElementById(id);
const job = JSON.parse(get("job").textContent);
const photos = new Map(job.photos.map(([file, label, predicted, ...others]) => [file, { file, label, predicted, others }]));
const tiles = [...document.querySelectorAll("button.tile")];
const photoOf = tile => photos.get(job.photos[tile.dataset.row][0]);
const viewer = get("viewer");
const LEAVE_OUT = null;
const MOST_BUTTONS = 9; // one for each of the keys 1 to 9

function make(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

// The choices: for each file that the reader has judged, its right label or LEAVE_OUT.

let choices = new Map();

function loadChoices() {
  try {
    choices = new Map(JSON.parse(localStorage.getItem(job.key)));
  } catch {
    get("forgetful").hidden = false;
  }
}

// With no label, the choice is taken back.
function decide(photo, label) {
  if (label === undefined) choices.delete(photo.file);
  else choices.set(photo.file, label);
  try {
    localStorage.setItem(job.key, JSON.stringify([...choices]));
  } catch {
    get("forgetful").hidden = false;
  }
  draw();
}

const labelOf = photo => (choices.has(photo.file) ? choices.get(photo.file) : photo.label);
const inWords = label => (label === LEAVE_OUT ? "left out" : label || "no class");
const classesIn = label => (job.task === "multi-label" ? (label ?? "").split(" ").filter(Boolean) : [label]);

// The corrected sheet

function asCell(text) {
  // As `as_text` in reading/sheets: a spreadsheet must not run a name as a formula.
  const isFormula = /^\s*[=+\-@]/.test(text) && !/^[+-](\d+(\.\d+)?)?$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function sheetText() {
  const kept = [...photos.values()].filter(photo => labelOf(photo) !== LEAVE_OUT);
  const rows = [job.columns, ...kept.map(photo => [photo.file, labelOf(photo), ...photo.others])];
  return "\ufeff" + rows.map(row => row.map(asCell).join(",") + "\n").join(""); // the mark tells Excel that it is UTF-8
}

// A browser saves a second download of one name as "name (1)", and the command would then train on the first.
// So other corrections get another name.
function sheetName(corrected) {
  let hash = 0;
  for (const character of job.key + JSON.stringify(corrected.map(photo => [photo.file, labelOf(photo)]))) {
    hash = (Math.imul(hash, 31) + character.codePointAt(0)) >>> 0;
  }
  return `${job.stem}-${hash.toString(36)}.csv`;
}

const corrections = () => [...choices.keys()].sort().map(file => photos.get(file)).filter(p => labelOf(p) !== p.label);

get("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([sheetText()], { type: "text/csv" }));
  make("a", "", { href, download: sheetName(corrections()) }).click();
};

get("copy").onclick = async () => {
  getSelection().selectAllChildren(get("command"));
  await navigator.clipboard.writeText(get("command").textContent);
  get("copy").textContent = "Copied";
};

// The page

function choiceText(photo) {
  if (!choices.has(photo.file)) return "";
  const label = labelOf(photo);
  if (label === LEAVE_OUT) return "Left out";
  return label === photo.label ? "Your label is right" : `Changed to ${inWords(label)}`;
}

function correctionItem(photo) {
  const item = make("li", `${photo.file}: was ${inWords(photo.label)}, is ${inWords(labelOf(photo))}`);
  item.append(make("button", "Undo", { onclick: () => decide(photo) }));
  return item;
}

function draw() {
  for (const tile of tiles) tile.querySelector(".choice").textContent = choiceText(photoOf(tile));
  const corrected = corrections();
  const count = `${corrected.length} correction${corrected.length === 1 ? "" : "s"}`;
  for (const place of document.querySelectorAll(".n-corrections")) place.textContent = count;
  get("corrections").replaceChildren(...corrected.map(correctionItem));
  get("nothing-yet").hidden = corrected.length > 0;
  get("how-to-train").hidden = get("reminder").hidden = corrected.length === 0;
  get("sheet-name").textContent = sheetName(corrected);
  get("copy").textContent = "Copy the command";
  if (viewer.open) drawChoices();
}

// The viewer, which shows one photo and asks for its label

let place = 0; // among the tiles
let offered = []; // the classes that have a button
const current = () => photoOf(tiles[place]);
const choose = label => decide(current(), label);

function chooseClass(name) {
  if (job.task !== "multi-label") return choose(name);
  const had = classesIn(labelOf(current()));
  choose(job.classes.filter(each => (each === name ? !had.includes(each) : had.includes(each))).join(" "));
}

function chooseNumbers() {
  const words = get("number").value.trim().split(/\s+/);
  const fits = words.length === job.classes.length && words.every(word => /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(word));
  get("number").setCustomValidity(fits ? "" : `Write it like ${current().label}, with a point for decimals.`);
  if (get("number").reportValidity()) {
    choose(words.join(" "));
    viewer.focus(); // so that the arrow keys turn the page again
  }
}

function toggleLeaveOut() {
  if (labelOf(current()) === LEAVE_OUT) decide(current());
  else choose(LEAVE_OUT);
}

function classButton(name, number) {
  const button = make("button", name, { onclick: () => chooseClass(name) });
  if (number < MOST_BUTTONS) button.prepend(make("kbd", number + 1));
  return button;
}

function drawChoices() {
  const label = labelOf(current());
  get("leave-out").ariaPressed = label === LEAVE_OUT;
  get("chosen").textContent = choiceText(current());
  if (job.task === "regression") {
    get("number").value = label ?? current().label;
    get("number").setCustomValidity("");
    return;
  }
  const chosen = label === LEAVE_OUT ? [] : classesIn(label);
  for (const name of chosen.filter(name => !offered.includes(name))) offered.push(name);
  const buttons = get("classes");
  buttons.append(...offered.map(classButton).slice(buttons.children.length)); // those there already keep the focus
  offered.forEach((name, number) => (buttons.children[number].ariaPressed = chosen.includes(name)));
}

function show(number) {
  place = Math.min(Math.max(number, 0), tiles.length - 1);
  const tile = tiles[place], photo = current();
  const section = [...tile.closest("section").querySelectorAll("button.tile")];
  const title = tile.closest("section").dataset.title;
  get("position").textContent = `${title}: ${section.indexOf(tile) + 1} of ${section.length}`;
  get("large").src = tile.querySelector("img")?.src ?? "data:,";
  get("large").alt = photo.file;
  get("about").replaceChildren(...[...tile.querySelectorAll(".about")].map(line => line.cloneNode(true)));
  const disputed = new Set([...classesIn(photo.label), ...classesIn(photo.predicted)]);
  offered = job.classes.length <= MOST_BUTTONS ? [...job.classes] : [...disputed];
  get("classes").replaceChildren();
  if (!viewer.open) viewer.showModal();
  if (!viewer.contains(document.activeElement) || document.activeElement === get("close")) viewer.focus();
  drawChoices();
}

tiles.forEach((tile, number) => (tile.onclick = () => show(number)));
get("previous").onclick = () => show(place - 1);
get("next").onclick = () => show(place + 1);
get("close").onclick = () => viewer.close();
get("leave-out").onclick = toggleLeaveOut;
get("number").onchange = chooseNumbers;
get("number").hidden = job.task !== "regression";

// A text box with suggestions, as a <select> would choose each class that the keyboard passes on its way.
const otherClass = get("other-class");
otherClass.hidden = job.task === "regression" || job.classes.length <= MOST_BUTTONS;
get("all-classes").append(...job.classes.map(name => make("option", "", { value: name })));
otherClass.onchange = () => {
  const isKnown = job.classes.includes(otherClass.value);
  otherClass.setCustomValidity(isKnown || !otherClass.value ? "" : "Pick one of the model's classes.");
  if (!otherClass.reportValidity() || !isKnown) return;
  chooseClass(otherClass.value);
  otherClass.value = "";
  viewer.focus();
};

viewer.onkeydown = event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  if (event.key === "ArrowRight") show(place + 1);
  else if (event.key === "ArrowLeft") show(place - 1);
  else if (event.key.toLowerCase() === "x") toggleLeaveOut();
  else if (/^[1-9]$/.test(event.key)) get("classes").children[event.key - 1]?.click();
};

viewer.onclose = () => {
  tiles[place].closest("details")?.setAttribute("open", "");
  tiles[place].focus();
};

// Another tab of this report has changed the choices, which this one must not write over.
onstorage = () => {
  loadChoices();
  draw();
};

loadChoices();
draw();
