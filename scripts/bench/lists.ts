/** Times the pages that list approvals and plans, with 2,000 of each. */
import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Home, PASSPHRASE } from "../../tests/window/support/index.ts";
import { planOf, writes } from "../../tests/window/support/plans.ts";
import { inWindow, quantile, report, timeClick } from "./measuring.ts";

const PLANS = 2_000;
const LAUNCHES = 5;
const TARGET_MS = 100;

/** Unlocking the key would otherwise take most of the time. */
function lockKeyWithOneRound(home: Home) {
  const keys = join(home.data, "keys");
  const key = join(keys, readdirSync(keys).find((name) => name.endsWith(".key")) ?? "");
  chmodSync(key, 0o600);
  execFileSync("ssh-keygen", ["-p", "-a", "1", "-P", PASSPHRASE, "-N", PASSPHRASE, "-f", key]);
}

const home = new Home();
try {
  await home.init();
  lockKeyWithOneRound(home);
  for (let n = 0; n < PLANS; n++) {
    const { plan } = await home.importPlan(planOf(`Note ${n}`, [writes(`${n}.txt`, "noted")]));
    await home.cli(["approve", plan, "--version", "1"]);
  }
  for (const [page, list] of [
    ["Approvals", "In force"],
    ["Plans", "Plans"],
  ]) {
    const samples = [];
    for (let launch = 0; launch < LAUNCHES; launch++)
      samples.push(
        await inWindow(home, async (app) => {
          await app.see("Nothing waits for you");
          const button = await app.find("button", page, await app.find("region", "Main"));
          return timeClick(app, button, `[aria-label="${list}"]`, "Note ");
        }),
      );
    report(`${page}, first opened with ${PLANS}`, quantile(samples, 0.5), TARGET_MS);
  }
} finally {
  home.remove();
}
