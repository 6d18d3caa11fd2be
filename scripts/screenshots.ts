import { join } from "node:path";
import { App, Home, REPOSITORY } from "../tests/window/support/index.ts";

const IMAGES = join(REPOSITORY, "docs/images");

const home = new Home();
await home.cli(["init", "--name", "Sample Approver", "--workspace", home.workspace]);
const app = await App.open(home);
try {
  await app.click("button", "Refund duplicate charges");
  await app.click("button", "Open the practice shop");
  await app.unlock();
  await app.see("The practice shop is open");
  await app.click("button", "Dismiss");
  await app.click("button", "Review and approve");
  await app.find("row", /ch-/);
  await app.screenshot("approval", IMAGES);

  await app.click("tab", /^Emails/);
  await app.see("Dear ");
  await app.screenshot("emails", IMAGES);

  await app.click("button", "Approve and run");
  await app.see("The run is complete.");
  await app.screenshot("run", IMAGES);
} finally {
  await app.kill();
  home.remove();
}
