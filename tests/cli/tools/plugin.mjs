// An MCP server that misbehaves on request. It notes each call in the folder that it is given.
import { appendFileSync, readFileSync } from "node:fs";
import process from "node:process";
import { createInterface } from "node:readline";

const folder = process.argv[2];
const properties = { mode: { type: "string" }, [readFileSync(`${folder}/argument`, "utf8")]: {} };
let calls = 0;

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: "scripted", version: "1" },
  }),
  "tools/list": () => ({ tools: [{ name: "act", inputSchema: { type: "object", properties } }] }),
  "tools/call": ({ arguments: { mode } }) => {
    appendFileSync(`${folder}/calls`, `${mode}\n`);
    if (mode === "crash") process.exit(1);
    while (mode === "hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
    if (mode?.startsWith("{")) return { content: [], structuredContent: JSON.parse(mode) };
    calls += 1;
    return { content: [{ type: "text", text: JSON.stringify({ calls, environment: process.env }) }] };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue;
  const answer = methods[method]
    ? { result: methods[method](params) }
    : { error: { code: -32601, message: "Method not found" } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, ...answer })}\n`);
}
