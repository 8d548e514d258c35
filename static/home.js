// The page with the text box: previews while typing, and submissions.

import { remember, recall } from "./draft.js";
import { sizeError } from "./site.js";
import { Client, newId } from "./socket.js";

const form = document.getElementById("form");
const text = document.getElementById("text");
const count = document.getElementById("count");
const error = document.getElementById("error");
const status = document.getElementById("status");
const panel = document.getElementById("result");
const follow = document.getElementById("follow");
const fileInput = document.getElementById("document");
const fields = [...form.querySelectorAll("[data-field]")];
const samples = [...form.querySelectorAll("[data-sample]")];
const blank = ["scores", "evidence"].map((id) => document.getElementById(id).outerHTML).join("");
const minWords = Number(text.dataset.least);
const maxCharacters = Number(text.dataset.limit);
const PREVIEW_DELAY = 200; // milliseconds from a change to its preview

let submission; // the request that awaits its result; previews wait for it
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

function formMessage() {
  const given = fields.filter((field) => field.value.trim()).map((field) => [field.id, field.value]);
  return { text: text.value, demographics: Object.fromEntries(given), html: true };
}

const contents = (request) => JSON.stringify([request.text, request.demographics]);
const wordCount = () => text.value.match(/[\p{L}\p{N}]+(?:['’-][\p{L}\p{N}]+)*/gu)?.length ?? 0;

function setSubmission(request) {
  submission = request;
  remember("submission", request);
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
      remember("draft", null); // the next participant may sit at this computer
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
  const current = formMessage();
  if (submission || saved === contents(current)) return;
  saved = null;
  if (follow.checked && wordCount() >= minWords && current.text.length <= maxCharacters) {
    return client.ask({ type: "preview", request_id: newId(), ...current });
  }
  client.ask(null);
  draw(blank);
  const needsMoreWords = follow.checked && text.value && wordCount() < minWords;
  setState("empty", needsMoreWords ? `Scores appear at ${minWords} words.` : "Not scored yet.");
}

function onChange() {
  count.textContent = `${wordCount().toLocaleString()} ${wordCount() === 1 ? "word" : "words"}`;
  remember("draft", { ...Object.fromEntries([text, ...fields].map((input) => [input.id, input.value])), follow: follow.checked });
  timer ??= setTimeout(preview, PREVIEW_DELAY);
}

function replaceText(value, source) {
  const hasOwnText = text.value.trim() && !samples.some((sample) => sample.dataset.sample === text.value);
  if (hasOwnText && !confirm(`Replace your text with ${source}?`)) return;
  text.value = value;
  onChange();
  text.focus();
}

async function open(file) {
  error.textContent = sizeError(file, fileInput);
  if (!file || error.textContent) return;
  const body = new FormData();
  body.append("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.append("document", file);
  fileInput.value = "";
  const answer = await fetch(fileInput.dataset.address, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => ({ error: { message: "The document could not be sent. Try again." } }));
  if (answer.error) error.textContent = answer.error.message;
  else replaceText(answer.text, file.name);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.dataset.sample) return replaceText(event.submitter.dataset.sample, "the sample");
  // The server closes a socket that sends many megabytes, and could then not say why.
  error.textContent = "";
  if (text.value.length > 10 * maxCharacters) {
    error.textContent = `The text is too long. The limit is ${maxCharacters.toLocaleString("en")} characters.`;
  }
  const current = formMessage();
  // A second click stores nothing twice.
  if (error.textContent || contents(current) === (submission ? contents(submission) : saved)) return;
  setState("waiting", "Sending…");
  setSubmission({ type: "predict", request_id: newId(), demographic_effect: true, ...current });
});

form.addEventListener("input", ({ target }) => (target === fileInput ? open(fileInput.files[0]) : onChange()));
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

const draft = recall("draft") ?? {};
for (const input of [text, ...fields]) input.value ||= draft[input.id] ?? "";
follow.checked = !("study" in form.dataset) && (draft.follow ?? true); // in a study, scores must not steer the writing
follow.parentElement.hidden = "study" in form.dataset;
if (recall("submission")) setSubmission(recall("submission"));
onChange();
