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
  const { low, high, band, correlation } = result;
  const range = low === null ? "No range measured." : `Range ${low.toFixed(1)} to ${high.toFixed(1)}.`;
  if (!correlation) return `${range}\nNot tested on such writing.`;
  const r = `r = ${correlation.r.toFixed(2)}`;
  if (!hasSignal(result)) return `${range}\nNo clear signal in such texts (${r}).`;
  const lean = band === "middle" ? "No strong lean." : `Leans ${band}.`;
  const strength = correlation.r < 0.3 ? "Faint" : correlation.r < 0.5 ? "Modest" : "Clear";
  return `${range} ${lean}\n${strength} signal (${r}).`;
}
