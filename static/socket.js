// One request at a time over the websocket. If the connection drops, the request is sent again on a new one;
// the server knows a resend, and stores it once.

const FINAL = new Set(["result", "error"]);

export class Client {
  #socket;
  #request;
  #delay = 250;

  constructor(onReply, onLost) {
    this.onReply = onReply;
    this.onLost = onLost;
    this.#connect();
  }

  predict(text, demographics) {
    const request_id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.#request = { type: "predict", request_id, text, demographics };
    if (this.#socket.readyState === WebSocket.CLOSED) this.onLost();
    this.#send();
  }

  #send() {
    if (this.#request && this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(this.#request));
  }

  #connect() {
    this.#socket = new WebSocket(`${location.origin.replace(/^http/, "ws")}/ws/predict/`);
    this.#socket.onopen = () => {
      this.#delay = 250;
      this.#send();
    };
    this.#socket.onmessage = ({ data }) => {
      const reply = JSON.parse(data);
      if (reply.request_id !== this.#request?.request_id) return;
      if (FINAL.has(reply.type)) this.#request = undefined;
      this.onReply(reply);
    };
    this.#socket.onclose = () => {
      if (this.#request) this.onLost();
      setTimeout(() => this.#connect(), this.#delay);
      this.#delay = Math.min(2 * this.#delay, 4000);
    };
  }
}
