// The page with the text box: previews while typing, and submissions.

import { keep, kept } from "./draft.js";
import { sizeFault } from "./site.js";
import { Client, newId } from "./socket.js";

const [form, text, count, error, status, panel, follow, chooser] = [
  "form", "text", "count", "error", "status", "result", "follow", "document",
].map((id) => document.getElementById(id));
const fields = [...form.querySelectorAll("[data-field]")];
const samples = [...form.querySelectorAll("[data-sample]")];
const blank = ["scores", "evidence"].map((id) => document.getElementById(id).outerHTML).join("");
const [least, limit] = [text.dataset.least, text.dataset.limit].map(Number);
const PAUSE = 200; // milliseconds from a change to its preview

let submission; // until it is answered; previews wait for that
let saved; // the contents of the result on show
let timer;

function draw(html) {
  // Seeing a prediction sways the answers to a questionnaire, which therefore records what came first.
  if (html !== blank) document.cookie = "inkling_seen=1; max-age=31536000; path=/; samesite=lax";
  const parsed = Object.assign(document.createElement("template"), { innerHTML: html }).content;
  for (const part of [...parsed.children]) document.getElementById(part.id).replaceWith(part);
}

function setState(state, ...message) {
  panel.dataset.state = state;
  if (message.length > 1 || status.textContent !== message[0]) status.replaceChildren(...message);
}

function message() {
  const given = fields.filter((field) => field.value.trim()).map((field) => [field.id, field.value]);
  return { text: text.value, demographics: Object.fromEntries(given), html: true };
}

const contents = (request) => JSON.stringify([request.text, request.demographics]);
const words = () => text.value.match(/[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*/gu)?.length ?? 0;

function setSubmission(request) {
  keep("submission", (submission = request));
  client.ask(request);
}

const replies = {
  accepted: () => setState("waiting", "Reading…"),
  partial({ html, progress }) {
    draw(html);
    setState("partial", `Reading… ${10 * Math.floor(10 * progress)}%`);
  },
  preview({ html }) {
    draw(html);
    setState("preview", "A preview, not stored. Save it to see where it comes from.");
  },
  result({ html, result }) {
    saved = contents(submission);
    setSubmission(null);
    draw(html);
    if ("study" in form.dataset) {
      keep("draft", null); // the next participant may sit at this computer
      return location.assign(`/results/${result.id}/`);
    }
    const time = Object.assign(document.createElement("time"), {
      dateTime: result.completed_at,
      textContent: new Date(result.completed_at).toLocaleTimeString(),
    });
    setState("done", `All ${result.words.toLocaleString()} words scored at `, time);
    if (panel.offsetTop > form.offsetTop + form.offsetHeight) panel.scrollIntoView();
    preview();
  },
  error(reply) {
    draw(blank);
    setState("empty", submission ? "Not scored." : reply.error.message);
    if (submission) error.textContent = reply.error.message;
    setSubmission(null);
  },
};

const client = new Client(
  (reply) => replies[reply.type](reply),
  () => setState("waiting", "No connection. Trying again…"),
);

function preview() {
  timer = null;
  const now = message();
  if (submission || saved === contents(now)) return;
  saved = null;
  if (follow.checked && words() >= least && now.text.length <= limit) {
    return client.ask({ type: "preview", request_id: newId(), ...now });
  }
  client.ask(null);
  draw(blank);
  const wanting = follow.checked && text.value && words() < least;
  setState("empty", wanting ? `Scores appear at ${least} words.` : "Not scored yet.");
}

function changed() {
  count.textContent = `${words().toLocaleString()} ${words() === 1 ? "word" : "words"}`;
  keep("draft", { ...Object.fromEntries([text, ...fields].map((each) => [each.id, each.value])), follow: follow.checked });
  timer ??= setTimeout(preview, PAUSE);
}

function replaceText(value, source) {
  const isOwn = text.value.trim() && !samples.some((each) => each.dataset.sample === text.value);
  if (isOwn && !confirm(`Replace your text with ${source}?`)) return;
  text.value = value;
  changed();
  text.focus();
}

async function open(file) {
  error.textContent = sizeFault(file, chooser);
  if (!file || error.textContent) return;
  const body = new FormData();
  body.append("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.append("document", file);
  chooser.value = "";
  const answer = await fetch(chooser.dataset.address, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ error: { message: "The document could not be sent. Try again." } }));
  if (answer.error) error.textContent = answer.error.message;
  else replaceText(answer.text, file.name);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.dataset.sample) return replaceText(event.submitter.dataset.sample, "the sample");
  // The server closes a socket that sends many megabytes, and could then not say why.
  error.textContent = text.value.length > 10 * limit ? `The text is too long. The limit is ${limit.toLocaleString("en")} characters.` : "";
  const now = message();
  // A second click stores nothing twice.
  if (error.textContent || contents(now) === (submission ? contents(submission) : saved)) return;
  setState("waiting", "Sending…");
  setSubmission({ type: "predict", request_id: newId(), demographic_effect: true, ...now });
});

form.addEventListener("input", ({ target }) => (target === chooser ? open(chooser.files[0]) : changed()));
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
for (const kind of ["dragover", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (kind === "drop") open(event.dataTransfer.files[0]);
  });
}

const draft = kept("draft") ?? {};
for (const each of [text, ...fields]) each.value ||= draft[each.id] ?? "";
follow.checked = !("study" in form.dataset) && (draft.follow ?? true); // in a study, scores must not steer the writing
follow.parentElement.hidden = "study" in form.dataset;
if (kept("submission")) setSubmission(kept("submission"));
changed();
