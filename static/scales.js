// Draws scores on the scales that the server rendered.

export function showScores(scores) {
  for (const row of document.querySelectorAll("[data-trait]")) draw(row, scores[row.dataset.trait]);
}

function draw(row, result) {
  const [dot, range, axis] = [".dot", ".range", ".axis"].map((part) => row.querySelector(part));
  dot.hidden = !result;
  range.hidden = !result || result.low === null;
  row.querySelector(".score").textContent = result ? result.score.toFixed(2) : "";
  row.querySelector(".reading").textContent = result ? inWords(result) : "";
  if (!result) return;

  const [low, high] = [Number(row.dataset.low), Number(row.dataset.high)];
  const place = (value) => `${(100 * (value - low)) / (high - low)}%`;
  axis.style.setProperty("--at", place(result.score));
  axis.style.setProperty("--from", place(result.low));
  axis.style.setProperty("--to", place(result.high));
  row.classList.toggle("unsure", !hasSignal(result));
}

function hasSignal({ correlation }) {
  return correlation !== null && correlation.low > 0;
}

function inWords(result) {
  const { low, high, band, reliability } = result;
  const range = low === null ? "No range measured." : `Range ${low.toFixed(1)} to ${high.toFixed(1)}.`;
  const lean = !hasSignal(result) ? "" : band === "middle" ? " No strong lean." : ` Leans ${band}.`;
  return `${range}${lean}\n${reliability}`;
}
