import { showScores } from "./scales.js";
import { Client } from "./socket.js";

const [form, text, count, error, status, notes, panel, submit] = [
  "form", "text", "count", "error", "status", "notes", "result", "submit",
].map((id) => document.getElementById(id));

function setState(state, ...message) {
  panel.dataset.state = state;
  status.replaceChildren(...message);
}

function showNotes(list) {
  const paragraph = ({ message }) => Object.assign(document.createElement("p"), { className: "note", textContent: message });
  notes.replaceChildren(...list.map(paragraph));
}

function showError(message) {
  error.textContent = message;
  showScores({});
  setState("empty", "Not scored.");
}

const replies = {
  accepted: () => setState("waiting", "Reading…"),
  partial({ scores, progress }) {
    showScores(scores);
    setState("partial", `Reading… ${10 * Math.floor(10 * progress)}%`);
  },
  result({ result }) {
    showScores(result.scores);
    showNotes(result.notes);
    const completed = new Date(result.completed_at);
    const time = Object.assign(document.createElement("time"), {
      dateTime: result.completed_at,
      textContent: completed.toLocaleTimeString(),
    });
    const seconds = ((completed - new Date(result.created_at)) / 1000).toFixed(2);
    setState("done", `${result.words.toLocaleString()} words scored at `, time, ` in ${seconds} s`);
    if (panel.offsetTop > form.offsetTop) panel.scrollIntoView();
  },
  error: (reply) => showError(reply.error.message),
};

const client = new Client(
  (reply) => replies[reply.type](reply),
  () => setState("waiting", "No connection. Trying again…"),
);

form.addEventListener("submit", (event) => {
  event.preventDefault();
  error.textContent = "";
  showNotes([]);
  // The server closes a socket that sends many megabytes, and could then not say why.
  const limit = Number(text.dataset.limit);
  if (text.value.length > 10 * limit) return showError(`The text is too long. The limit is ${limit.toLocaleString("en")} characters.`);
  const fields = [...form.querySelectorAll("[data-field]")].filter((field) => field.value.trim());
  setState("waiting", "Sending…");
  client.predict(text.value, Object.fromEntries(fields.map((field) => [field.id, field.value])));
});

function showCount() {
  const words = text.value.match(/[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*/gu)?.length ?? 0;
  count.textContent = `${words.toLocaleString()} ${words === 1 ? "word" : "words"}`;
}

text.addEventListener("input", showCount);
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

const samples = [...form.querySelectorAll("[data-sample]")];
for (const button of samples) {
  button.addEventListener("click", () => {
    const isOwn = text.value.trim() && !samples.some((each) => each.dataset.sample === text.value);
    if (isOwn && !confirm("Replace your text with the sample?")) return;
    text.value = button.dataset.sample;
    showCount();
    text.focus();
  });
}

showCount();
submit.disabled = false;
