// What a person would do with the server of one conformance scenario: connect it, use its tool, and sign in again
// if that is asked for. Usage: node conformance.mjs COUNTERSIGN SERVER
import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";

const [program, server] = process.argv.slice(2);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");

async function countersign(...args) {
  const child = spawn(program, ["--json", ...args], { env: { ...process.env, SECRET: given.client_secret } });
  createInterface(child.stderr).on(
    "line",
    (line) => line.startsWith("Sign in") && fetch(line.split(" ").at(-1)),
  );
  const output = JSON.parse(await text(child.stdout));
  if (output.error) throw new Error(output.error.message);
  return output;
}

const flow = scenario.includes("client-credentials") ? "client-credentials" : "browser";
const client = scenario.endsWith("cimd")
  ? "https://conformance-test.local/client-metadata.json"
  : given.client_id;
await countersign(
  ...["connection", "add", "app", "--replace", "hosted-mcp", "--url", server],
  ...(scenario.startsWith("auth/") ? ["--sign-in", flow, "--no-keychain"] : []),
  ...(client ? ["--client-id", client] : []),
  ...(given.client_secret ? ["--secret-variable", "SECRET"] : []),
);
const [tool] = (await countersign("connection", "list"))[0].service.tools;
if (tool) {
  await countersign("connection", "class", "app", tool.name, "--as", "read");
  const values = Object.fromEntries((tool.arguments.required ?? []).map((name) => [name, 2]));
  const step = { title: "Use it", tool: `mcp.app.${tool.name}`, with: values };
  writeFileSync("plan.json", JSON.stringify({ title: server, steps: [step] }));
  let run = await countersign("run", (await countersign("plan", "import", "plan.json")).plan);
  if (run.status === "waiting") {
    await countersign("connection", "sign-in", "app");
    run = await countersign("resume", run.run);
  }
  if (run.status !== "completed") throw new Error(JSON.stringify(run));
}
