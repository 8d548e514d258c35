// Follows a batch that is being scored.

import { Client, newId } from "./socket.js";

const progress = document.getElementById("progress");
const label = document.getElementById("counted");

function show({ status, scored, total }) {
  if (status !== "pending") return location.reload();
  progress.value = scored;
  label.textContent = `${scored.toLocaleString("en")} of ${total.toLocaleString("en")} rows`;
}

const client = new Client(show, () => (label.textContent = "No connection. Trying again…"));
client.ask({ type: "watch", request_id: newId(), id: progress.dataset.batch });
