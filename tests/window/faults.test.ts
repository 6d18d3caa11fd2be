import assert from "node:assert/strict";
import { windowTest } from "./support/index.ts";
import { planOf, reads, writes } from "./support/plans.ts";

windowTest("lists that scroll by themselves blank nothing", async ({ home, open }) => {
  await home.init();
  home.write("a.txt", "one");
  const { plan } = await home.importPlan(planOf("Look twice", [reads("a", "a.txt"), reads("b", "a.txt")]));
  await home.cli(["run", plan]);
  const app = await open();
  await app.goTo("Runs");
  await app.fill("Search runs", "twice");
  await app.see("Look twice");
  await app.openPlan("Look twice");
  await app.click("button", "Edit");
  for (const number of [1, 2, 1]) {
    await app.click("button", `Step ${number}`);
    await app.find("heading", `Step ${number}`);
  }
  assert.doesNotMatch(await app.text(), /cannot be shown/);
});

windowTest("a fault stays in its page or its dialog", async ({ home, open }) => {
  await home.init();
  await home.importPlan(planOf("Post the notice", [writes("notice.txt", "Friday")]));
  const app = await open();
  const breakIt = (owner: string, name: string) =>
    app.driver.executeScript(
      `const whole = ${owner}.${name};
       window.mend = () => (${owner}.${name} = whole);
       ${owner}.${name} = () => { throw new Error("broken for the test"); };`,
    );
  await breakIt("Intl", "supportedValuesOf");
  await app.goTo("Schedules");
  await app.click("button", "New schedule");
  await app.see("broken for the test", await app.find("dialog"));
  await app.checkScreen("dialog-fault");
  await app.driver.executeScript("mend()");
  await app.click("button", "Try again");
  await app.find("textbox", "Time zone");
  await app.click("button", "Cancel");

  await app.openPlan("Post the notice");
  await app.click("button", "Edit");
  await app.find("button", "Step 1");
  await breakIt("HTMLLIElement.prototype", "scrollIntoView");
  await app.click("button", "Step 1");
  await app.find("heading", "This page cannot be shown");
  await app.goTo("Inbox");
  await app.see("Post the notice");
});

windowTest("a command that fails by itself is answered, and the next one works", async ({ home, open }) => {
  await home.init();
  const app = await open();
  const invoke = (command: string) =>
    app.driver.executeScript(
      "return __TAURI_INTERNALS__.invoke(arguments[0]).catch((it) => it.code)",
      command,
    );
  assert.equal(await invoke("no_such_command"), "internal");
  assert.deepEqual(await invoke("inbox"), []);
});
