// What scripts add to every page. Events are caught on the document, so that a newly drawn result has them too.

document.documentElement.classList.add("has-scripts");

for (const time of document.querySelectorAll("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

function colourBy(radio) {
  radio.checked = true;
  for (const key of document.querySelectorAll("[data-key]")) key.hidden = key.dataset.key !== radio.value;
  for (const { dataset } of document.querySelectorAll("[data-shades]")) {
    dataset.shade = dataset.shades.split(" ")[radio.dataset.place];
  }
}

document.addEventListener("click", (event) => {
  const { choose, confirm: question, print: prints } = event.target.dataset;
  if (choose) colourBy(document.querySelector(`[name=colour][value=${choose}]`));
  if (question && !confirm(question)) event.preventDefault();
  if (prints !== undefined) print();
});

// A file past the limit is refused before it is sent.
export function sizeError(file, { dataset: { megabytes } }) {
  return file?.size > megabytes * 1e6 ? `${file.name} is bigger than ${megabytes} MB, which is the limit.` : "";
}

document.addEventListener("change", ({ target }) => {
  if (target.name === "colour") colourBy(target);
  if (target.dataset.megabytes) target.setCustomValidity(sizeError(target.files[0], target));
});
