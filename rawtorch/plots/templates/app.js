// Sends the photos one at a time, so that each keeps its path, and one bad file costs only its own answer.
// Gradio gives this script `element`, `props`, `upload` and `server`.
const find = selector => element.querySelector(selector);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
let header = "", rows = [], nDone = 0, nGiven = 0, nSkipped = 0, queue = Promise.resolve();

find("h1").textContent = props.title;
find(".about").textContent = props.about;

function showProgress() {
  const skipped = nSkipped ? ` Skipped as not photos: ${nSkipped}.` : "";
  find("[role=status]").textContent = `${nDone} of ${nGiven} done.${skipped}`;
  find(".download").hidden = rows.length === 0;
}

async function ask(file, name) {
  if (file.size > props.most_megabytes * 1e6) {
    return { detail: `This file is over the limit of ${props.most_megabytes} MB; save a smaller copy.` };
  }
  const sent = upload(file).then(({ path }) => server.answer({ path, name }));
  return (await sent.catch(() => null)) ?? { detail: "The app gave no answer; check that it is still running." };
}

async function answer(file, name, list) {
  const { title, detail, pictures = [], is_long, csv, is_label } = await ask(file, name);
  const figure = make("figure", { className: is_label ? "" : "no-answer" });
  const images = make("div", { className: is_long ? "long" : "" }), caption = make("figcaption");
  images.append(...pictures.map((src, place) => make("img", { src, alt: place ? "Its heat map" : "The photo" })));
  caption.append(make("b", { textContent: title ?? "No answer" }), make("span", { textContent: detail }));
  caption.append(make("small", { textContent: name }));
  figure.append(images, caption);
  list.append(figure);
  if (csv) {
    header = csv.header;
    rows.push(csv.row);
  }
  nDone += 1;
  showProgress();
}

// Each drop has its own list, above the earlier ones.
function newList() {
  return find(".progress").insertAdjacentElement("afterend", make("div", { className: "answers" }));
}

function add(file, name, list) {
  // A folder also holds videos and hidden files. A file that was picked by itself always gets an answer.
  const isPhoto = props.extensions.some(extension => name.toLowerCase().endsWith(extension)) && !name.includes("/.");
  if (name.includes("/") && !isPhoto) {
    nSkipped += 1;
  } else {
    nGiven += 1;
    queue = queue.then(() => answer(file, name, list));
  }
  showProgress();
}

function addDropped(entry, list) {
  if (entry.isFile) return entry.file(file => add(file, entry.fullPath.slice(1), list));
  const reader = entry.createReader(); // which gives a long folder in several parts
  reader.readEntries(function addPart(entries) {
    for (const inner of entries) addDropped(inner, list);
    if (entries.length > 0) reader.readEntries(addPart);
  });
}

document.ondragover = event => event.preventDefault();
document.ondrop = event => {
  event.preventDefault();
  const list = newList();
  for (const item of [...event.dataTransfer.items].filter(item => item.kind === "file")) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) addDropped(entry, list);
    else add(item.getAsFile(), item.getAsFile().name, list);
  }
};

for (const button of element.querySelectorAll(".pick")) {
  const input = button.nextElementSibling;
  button.onclick = () => input.click();
  input.onchange = () => {
    const list = newList(), nameOf = file => file.webkitRelativePath || file.name;
    for (const file of [...input.files].sort((a, b) => nameOf(a).localeCompare(nameOf(b)))) add(file, nameOf(file), list);
    input.value = ""; // or choosing the same file again would do nothing
  };
}

find(".download").onclick = () => {
  const sheet = new Blob(["\ufeff", [header, ...rows].join("\n"), "\n"], { type: "text/csv" }); // the mark is for Excel
  make("a", { href: URL.createObjectURL(sheet), download: "predictions.csv" }).click();
};
