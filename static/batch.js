// Follows a batch that is being scored.

import { Client, newId } from "./socket.js";

const [progress, counted] = ["progress", "counted"].map((id) => document.getElementById(id));

function show({ status, scored, total }) {
  if (status !== "pending") return location.reload();
  progress.value = scored;
  counted.textContent = `${scored.toLocaleString("en")} of ${total.toLocaleString("en")} rows`;
}

const client = new Client(show, () => (counted.textContent = "No connection. Trying again…"));
client.ask({ type: "watch", request_id: newId(), id: progress.dataset.batch });
