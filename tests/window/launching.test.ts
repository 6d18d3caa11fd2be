import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary, until, windowTest } from "./support/index.ts";
import { planOf, writes } from "./support/plans.ts";

windowTest(
  "a second launch gives its file to the first window, whose size is remembered",
  async ({ home, open }) => {
    await home.init();
    let app = await open();
    home.write("note plan.md", planOf("Leave a note", [writes("note.txt", "hello")]));
    // It has no screen, so it could not have opened a window of its own.
    await promisify(execFile)(binary("countersign-desktop"), ["note plan.md"], {
      env: home.env,
      cwd: home.workspace,
    });
    await app.see("Leave a note", await app.find("dialog", "Import note plan.md"));
    assert.deepEqual(await home.cli(["plan", "list"]), []);
    await app.click("button", "Cancel");

    await app.goTo("Settings");
    await app.click("button", "Check this computer");
    await app.see("Works Commands are kept inside the working folder.");
    await app.scrollTo(await app.find("region", "This computer"));
    await app.checkScreen("settings-checkup");

    await app.resize(1100, 720);
    await app.clickTheCloseButton();
    await until("the window to close", () => existsSync(join(home.data, "window.json")));
    await app.kill();
    app = await open();
    await until("the earlier size", () =>
      app.driver.executeScript("return innerWidth === 1100 && innerHeight === 720"),
    );
  },
);
