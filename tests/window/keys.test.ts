import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exported, openEditor } from "./editor-support.ts";
import { type Home, Key, until, windowTest } from "./support/index.ts";
import { planOf } from "./support/plans.ts";
import { start, stop } from "./support/processes.ts";

const KEY = "9fK3mQ7xB2vT8nL5wZ1c";

/** GNOME Keyring, on a session bus of the test's own. */
async function startKeychain(home: Home) {
  const socket = join(home.root, "bus");
  const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
  const config = `<busconfig><listen>unix:path=${socket}</listen><policy context="default">${policy}</policy></busconfig>`;
  const bus = start("dbus-daemon", ["--nofork", "--config-file", home.write("../bus.conf", config)]);
  await until("the bus", () => existsSync(socket));
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${socket}`, XDG_RUNTIME_DIR: home.root };
  const unlocked = "printf secret | gnome-keyring-daemon --foreground --unlock --components=secrets";
  const keyring = start("sh", ["-c", unlocked], { ...home.env, ...env });
  return { env, end: () => Promise.all([stop(keyring, "SIGTERM"), stop(bus, "SIGTERM")]) };
}

windowTest("a key in a plan moves into a connection, at import and in the editor", async ({ home, open }) => {
  await home.init();
  const keychain = await startKeychain(home);
  try {
    const request = { url: "https://api.shop.example/orders", headers: { Authorization: `Bearer ${KEY}` } };
    const text = planOf("Orders", [["Fetch", { tool: "http.request", with: request }]]);
    const app = await open(keychain.env);
    await app.goTo("Plans");
    await app.click("button", "Import");
    await app.fill("Or paste the plan", text.replaceAll("\n", Key.ENTER));
    await app.click("button", "Preview");
    await app.see("sends it only to https://api.shop.example");
    await app.checkScreen("import-key");
    await app.click("button", "Sign, move and import");
    await app.unlock();
    await app.see("The plan was imported.");

    await openEditor(app, "Orders", "Source");
    await app.click("textbox", "Source of the plan");
    await app.chord(Key.CONTROL, Key.END);
    const second = `with: { url: "https://bank.example/pay", headers: { X-Api-Key: ${KEY} } }`;
    await app.press(["", "2. Pay", "   ```yaml step", "tool: http.request", second, "```"].join(Key.ENTER));
    await app.see("1 problem");
    await app.click("button", "Save version");
    await app.see("sends it only to https://bank.example");
    await app.checkScreen("editor-key");
    await app.click("button", "Sign and move");
    await app.find("textbox", "Note");
    await app.click("button", "Save version", await app.find("dialog"));
    await app.see("Saved as version 2");

    const markdown = await exported(home, "orders");
    assert.match(markdown, /connection: shop[^]*connection: bank/);
    assert.ok(!markdown.includes(KEY));
  } finally {
    await keychain.end();
  }
});
