import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { Forms, saveVersion } from "./editor-support.ts";
import { type App, freePort, type Home, REAL_PARTS, REPOSITORY, until, windowTest } from "./support/index.ts";
import { planOf } from "./support/plans.ts";
import { start, stop } from "./support/processes.ts";

const NODE = join(REAL_PARTS, "node/bin/node");

/** oidc-provider with its services, for as long as the story lasts. */
async function withProvider(story: (issuer: string, service: string) => Promise<void>) {
  const ports = [await freePort(), await freePort()];
  const script = join(REPOSITORY, "tests/cli/tools/sign_in/provider.mjs");
  const provider = start(NODE, [script, join(REAL_PARTS, "services"), ...ports.map(String)]);
  const [issuer = "", service = ""] = ports.map((port) => `http://127.0.0.1:${port}`);
  try {
    await until("the provider", () => fetch(`${service}/test/seen`));
    await story(issuer, service);
  } finally {
    await stop(provider, "SIGKILL");
  }
}

/** The system's browser only notes where it is sent. `finish` then signs in there. */
function browserOf(home: Home, service: string) {
  const opener = home.write("../bin/xdg-open", `#!/bin/sh\necho "$1" > "${home.workspace}/page"\n`);
  chmodSync(opener, 0o755);
  return {
    env: { PATH: `${join(home.root, "bin")}:${process.env.PATH}` },
    async finish() {
      const address = await until("the browser to open", () => home.read("page").trim());
      home.write("page", "");
      await fetch(`${service}/test/browse?${new URLSearchParams({ address })}`);
    },
  };
}

async function add(app: App, kind: string, name: string) {
  await app.goTo("Settings");
  await app.click("tab", "Connections");
  await app.click("button", kind);
  await app.fill("Name", name);
}

async function withoutKeychain(app: App) {
  await app.click("button", "More settings");
  await app.click("checkbox", "Keep the sign-in in the data folder");
  await app.click("button", "More settings");
}

windowTest(
  "an online app is signed in to, and a run waits in the inbox for the next sign-in",
  ({ home, open }) =>
    withProvider(async (_, service) => {
      await home.init();
      const browser = browserOf(home, service);
      const app = await open(browser.env);
      await add(app, "Online app", "desk");
      await app.fill("Address", `${service}/mcp`);
      await withoutKeychain(app);
      await app.click("button", "Sign in and test");
      await app.unlock();
      await app.see("Finish signing in at 127.0.0.1");
      await app.checkScreen("services-signing-in");
      await until("the browser to open", () => home.read("page"));
      home.write("page", "");
      await app.click("button", "Stop");
      await app.gone("button", "Stop");
      await app.click("button", "Sign in and test");
      await browser.finish();
      await app.see("The app answered, and offers 2 tools.");
      await app.click("button", "Sign and save");
      await app.see("2 not classed");

      const close = { tool: "mcp.desk.close_ticket", with: { ticket: "T-1" } };
      const { plan } = await home.importPlan(planOf("Close the ticket", [["Close it", close]]));
      await home.cli(["approve", plan, "--version", "1"]);
      await fetch(`${service}/test/end`);
      await home.cli(["run", plan], 4);
      await app.goTo("Inbox");
      await app.see("The sign-in to desk has ended.");
      await app.checkScreen("services-inbox");
      await app.click("button", /^Sign in/);
      const asked = await app.find("group", "Sign in to desk again");
      await app.checkScreen("services-waiting");
      await app.click("button", "Sign in", asked);
      await browser.finish();
      await app.see("The run is complete.");
      const seen = (await (await fetch(`${service}/test/seen`)).json()) as { effects: string[] };
      assert.deepEqual(seen.effects, ["T-1"]);
    }),
);

windowTest(
  "a web service signs in at its provider, and the mail presets say where a client id comes from",
  ({ home, open }) =>
    withProvider(async (issuer, service) => {
      await home.init();
      const browser = browserOf(home, service);
      const app = await open(browser.env);
      await add(app, "Web service", "books");
      await app.fill("Address", `${service}/api`);
      await app.choose("Signs in with", "Your account, in the browser");
      await app.fill("The provider's address", issuer);
      await app.fill("Permissions to ask for", "pay");
      await app.fill("Client id", "countersign");
      await app.checkScreen("services-provider");
      await withoutKeychain(app);
      await app.click("button", "Sign in and test");
      await app.unlock();
      await browser.finish();
      await app.see("The service answered.");
      await app.click("button", "Sign and save");
      await app.find("button", "books");
      await home.cli(["connection", "test", "books"]);

      for (const [kind, place] of [
        ["Microsoft 365 mail", "entra.microsoft.com"],
        ["Gmail", "console.cloud.google.com"],
      ] as const) {
        await add(app, kind, "post");
        await app.see(place);
        await app.fill("Send as", "Billing <billing@example.com>");
        await app.click("button", "Sign in and test");
        await app.see("The client id is missing.");
        await app.checkScreen(`services-${kind.split(" ")[0]?.toLowerCase()}`);
        await app.click("button", "Cancel");
        await app.gone("dialog");
      }
    }),
);

windowTest("an API's operation is classed, picked by name, filled in and signed", async ({ home, open }) => {
  const [port, description] = [await freePort(), join(REPOSITORY, "tests/fixtures/payments.openapi.yaml")];
  const mock = [join(REAL_PARTS, "services/node_modules/.bin/prism"), "mock", description, "--errors"];
  const prism = start(NODE, [...mock, "-h", "127.0.0.1", "-p", String(port)]);
  try {
    await home.init();
    const app = await open();
    await until("Prism", () => fetch(`http://127.0.0.1:${port}`));
    await add(app, "Service with an API description", "pay");
    await app.fill("Its description", description);
    await app.fill("Address", `http://127.0.0.1:${port}`);
    await app.choose("Key kept in", "A file");
    await app.fill("File with the key", home.write("../key", "sk-9f8e7d6c5b4a"));
    await app.click("button", "Test");
    await app.see("The service answered, and has 5 operations.");
    await app.scrollTo(await app.find("list", "Operations"));
    await app.see("Suggested: makes payments");
    await app.checkScreen("services-operations");
    await app.click("button", "Use the 5 suggestions");
    await app.choose("It takes amounts in", "Cents or the like: 1250");
    await app.fill("Currency", "EUR");
    await app.click("button", "Sign and save");
    await app.unlock();
    await app.find("button", "pay");

    const forms = await Forms.onBlankPlan(app, home, "One refund");
    await forms.addStep("Refund the charge", "Create a refund");
    await forms.write("Charge", "ch_1");
    await forms.write("Amount", "1250");
    await app.see("No problems", await app.find("region", "State of the draft"));
    await app.checkScreen("services-form");
    await saveVersion(app);
    await app.click("button", "Review and approve");
    await app.see("Pays 12.50 EUR in 1 refund");
    await app.checkScreen("services-approval");
    await app.click("button", "Approve and run");
    await app.see("The run is complete.");
  } finally {
    await stop(prism, "SIGKILL");
  }
});
