import { join } from "node:path";
import { App, Home, REPOSITORY } from "../tests/window/support/index.ts";

const IMAGES = join(REPOSITORY, "docs/images");

const home = new Home();
await home.cli(["init", "--name", "Sample Approver", "--workspace", home.workspace]);
const app = await App.open(home);
try {
  await app.click("button", "Publish the price list");
  await app.click("button", "Review and approve");
  await app.find("list", "Exact actions");
  await app.screenshot("approval", IMAGES);

  await app.click("tab", "Rehearsal");
  await app.click("button", "Rehearse");
  await app.scrollTo(await app.find("listitem", /^4 /, await app.find("list", "Rehearsed steps")));
  await app.screenshot("rehearsal", IMAGES);

  await app.click("button", "Approve and run");
  await app.unlock();
  await app.see("The run is complete.");
  await app.screenshot("run", IMAGES);
} finally {
  await app.kill();
  home.remove();
}
