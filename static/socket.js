// The websocket, with one request at a time. If the connection drops, the request is sent again on a new one;
// the server knows a resend, and stores it once.

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export class Client {
  #socket;
  #request;
  #delay = 250;

  constructor(onReply, onLost) {
    this.onReply = onReply;
    this.onLost = onLost;
    this.#connect();
  }

  // Replies to any earlier request are dropped from now on.
  ask(request) {
    this.#request = request;
    if (request && this.#socket.readyState === WebSocket.CLOSED) this.onLost();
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
      if (["result", "preview", "error"].includes(reply.type)) this.#request = undefined;
      this.onReply(reply);
    };
    this.#socket.onclose = () => {
      if (this.#request) this.onLost();
      setTimeout(() => this.#connect(), this.#delay);
      this.#delay = Math.min(2 * this.#delay, 4000);
    };
  }
}
