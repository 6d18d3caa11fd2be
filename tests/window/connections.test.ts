import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { App } from "./support/app.ts";
import { REAL_PARTS, windowTest } from "./support/index.ts";
import { planOf } from "./support/plans.ts";

const KEY = "sk-9f8e7d6c5b4a";

async function showConnections(app: App) {
  await app.goTo("Settings");
  await app.click("tab", "Connections");
  await app.find("heading", "What do you want to connect?");
}

windowTest("a web service is tested, signed, classed as payments and removed", async ({ home, open }) => {
  const server = createServer(({ headers: { authorization } }, response) => {
    response.writeHead(authorization === `Bearer ${KEY}` ? 200 : 401).end(`Unknown: ${authorization}`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  await home.init();
  const app = await open();
  await showConnections(app);
  await app.checkScreen("connections-none");

  await app.click("button", "Web service");
  await app.fill("Name", "Card payments");
  await app.fill("Address", `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
  await app.fill("Key", "a-wrong-key");
  await app.click("button", "Test");
  await app.see("It said: Unknown: Bearer [secret]");
  await app.checkScreen("connections-refused");
  await app.fill("Key", KEY);
  await app.click("button", "Test");
  await app.see("The service answered.");

  await app.choose("Key kept in", "A file");
  await app.fill("File with the key", home.write("../key", KEY));
  await app.choose("What it does", "Makes payments");
  await app.click("button", "Sign and save");
  await app.see("Choose one, so that totals are right.");
  await app.choose("It takes amounts in", "Cents or the like: 1250");
  await app.fill("Currency", "gbp");
  await app.checkScreen("connections-payments");
  await app.click("button", "More settings");
  await app.choose("Send the key as", "A user's password");
  await app.fill("User name", "ana");
  await app.choose("Send the key as", "A header of its own");
  await app.fill("Header", "X-Key");
  await app.click("button", "Sign and save");
  await app.unlock();
  await app.see("Makes payments", await app.find("list", "Connections"));
  const [saved] = await home.cli<{ amounts: string; currency: string; service: { auth: object } }[]>([
    "connection",
    "list",
  ]);
  assert.deepEqual([saved?.amounts, saved?.currency], ["minor", "GBP"]);
  assert.deepEqual(saved?.service.auth, { as: "header", name: "X-Key" });
  const refund = {
    tool: "http.request",
    with: { connection: "Card-payments", method: "POST", url: "/refunds" },
  };
  const plan = home.write("../plan.md", planOf("Refund", [["Refund", refund]]));
  assert.equal((await home.cli(["plan", "check", plan])).risk, "critical");

  await app.click("button", "Remove Card-payments");
  await app.click("button", "Remove");
  // The open dialog hides the list too.
  await app.gone("dialog");
  await app.gone("list", "Connections");
  assert.deepEqual(await home.cli(["connection", "list"]), []);
});

windowTest(
  "a plug-in's tools are listed and classed, and plans can then use them",
  async ({ home, open }) => {
    await home.init();
    const app = await open();
    await showConnections(app);
    await app.click("button", "Plug-in");
    await app.fill("Name", "drive");
    await app.fill(
      "Command",
      `"${join(REAL_PARTS, "mcp/node_modules/.bin/mcp-server-filesystem")}" "${home.workspace}"`,
    );
    await app.click("button", "Test");
    await app.see(/run this plug-in's command/);
    await app.unlock();
    await app.see(/The plug-in started, and offers \d+ tools/);
    await app.choose("What Read Text File does", "Only reads");
    await app.checkScreen("connections-plugin");
    await app.click("button", "Sign and save");
    await app.see(/\d+ not classed/);
    await app.checkScreen("connections-list");

    const read = { tool: "mcp.drive.read_text_file", with: { path: home.write("note.txt", "Hello") } };
    const { plan } = await home.importPlan(planOf("Note", [["Read the note", read]]));
    assert.equal((await home.cli(["run", plan])).status, "completed");
  },
);

windowTest("every other kind has a form that saves what was typed", async ({ home, open }) => {
  await home.init();
  const path = home.write("../stock.db", "");
  const forms: [kind: string, typed: Record<string, string>, saved: object][] = [
    [
      "Language model",
      { Address: "http://model.invalid", Model: "small", "Price of a million tokens read": "0,15" },
      { model: "small", input_price: "0.15" },
    ],
    [
      "Mail account",
      { "Send as": "Billing <billing@example.com>", Server: "mail.invalid", Port: "25" },
      { host: "mail.invalid", port: 25 },
    ],
    [
      "PostgreSQL database",
      { Server: "db.invalid", Database: "shop", "User name": "ops" },
      { user: "ops", encrypted: true },
    ],
    ["SQLite database", { "Database file": path }, { path }],
    [
      "Temporal cluster",
      { "Address of its HTTP API": "http://jobs.invalid", "Task queue": "jobs" },
      { task_queue: "jobs" },
    ],
  ];
  const app = await open();
  await showConnections(app);
  for (const [index, [kind, typed, saved]] of forms.entries()) {
    await app.click("button", kind);
    for (const [label, text] of Object.entries({ Name: `c${index}`, ...typed })) await app.fill(label, text);
    await app.click("button", "More settings");
    await app.checkScreen(`connections-form-${index}`);
    await app.click("button", "Sign and save");
    if (index === 0) await app.unlock();
    await app.find("button", `c${index}`);
    const service = (await home.cli<{ service: object }[]>(["connection", "list"]))[index]?.service;
    assert.deepEqual(service, { ...service, ...saved });
  }
  await app.click("button", "c3");
  await app.click("button", "Test");
  await app.see("The database opened.");
});
