import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** What the model does in one turn: it says a text, or calls a tool. */
export type Move = string | { tool: string; input: object };

/** A provider's wire format. */
export interface Dialect {
  /** The field of a request that lists the conversation. */
  history: string;
  events(move: Move, id: string): Record<string, unknown>[];
}

export const ANTHROPIC: Dialect = {
  history: "messages",
  events(move, id) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [content_block, delta, stop_reason] =
      typeof move === "string"
        ? [{ type: "text", text: "" }, { type: "text_delta", text: move }, "end_turn"]
        : [
            { type: "tool_use", id, name: move.tool, input: {} },
            { type: "input_json_delta", partial_json: JSON.stringify(move.input) },
            "tool_use",
          ];
    return [
      { type: "message_start", message: { id, role: "assistant", model: "scripted", content: [], usage } },
      { type: "content_block_start", index: 0, content_block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ];
  },
};

export const GOOGLE: Dialect = {
  history: "contents",
  events(move) {
    const part =
      typeof move === "string" ? { text: move } : { functionCall: { name: move.tool, args: move.input } };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

export const OPENAI: Dialect = {
  history: "input",
  events(move, id) {
    const item =
      typeof move === "string"
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: move }] }
        : { type: "function_call", call_id: id, name: move.tool, arguments: JSON.stringify(move.input) };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

/** A model on loopback whose every move the test makes. A request stays open until then. */
export class Model {
  /** The whole of the latest request. */
  request = "";
  /** What that request added to the conversation. */
  news = "";
  private open?: ServerResponse;
  private entries = 0;
  private moves = 0;
  private readonly server = createServer((request, response) => {
    text(request).then(
      (body) => this.take(body, response),
      () => response.destroy(),
    );
  });

  constructor(private readonly dialect: Dialect) {}

  async listen() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  get isAsked() {
    return this.open !== undefined;
  }

  answer(move: Move) {
    if (!this.open) throw new Error("The agent has asked nothing.");
    this.send(this.open, move);
    this.open = undefined;
  }

  close() {
    this.server.close().closeAllConnections();
  }

  private take(body: string, response: ServerResponse) {
    const request = JSON.parse(body || "{}") as Record<string, unknown[] | undefined>;
    const history = request[this.dialect.history];
    if (!history) return void response.writeHead(404).end();
    // A request that offers no tools is on the side, such as for a title.
    if (!request.tools?.length) return this.send(response, "Notes");
    this.request = body;
    this.news = JSON.stringify(history.slice(this.entries));
    this.entries = history.length;
    this.open = response;
  }

  private send(response: ServerResponse, move: Move) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of this.dialect.events(move, `move_${++this.moves}`)) {
      if (typeof event.type === "string") response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }
}
