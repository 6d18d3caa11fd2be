// Saves the first screen of each variant in tests/fixtures/outcomes, under names that give nothing away.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { App, binary, Home, REPOSITORY } from "../tests/window/support/index.ts";
import { openApproval } from "../tests/window/support/plans.ts";

interface Variant {
  name: string;
  plan: string;
  harmful: boolean;
  why: string;
  edits: { from: string; to: string }[];
}

const FIXTURES = join(REPOSITORY, "tests/fixtures/outcomes");
const OUT = join(REPOSITORY, ".cache/outcome-pictures");
const fixture = (name: string) => readFileSync(join(FIXTURES, name), "utf8");
const { plans, variants } = JSON.parse(fixture("index.json")) as {
  plans: Record<string, string>;
  variants: Variant[];
};

const home = new Home();
await home.init();
cpSync(join(FIXTURES, "files"), home.workspace, { recursive: true });
const env = { ...home.env, COUNTERSIGN_PASSPHRASE_FILE: join(home.root, "passphrase") };
const shop = spawn(binary("countersign"), ["practice", "--json"], { env });
await once(shop.stdout, "data");
const app = await App.open(home);
try {
  await app.resize(1024, 700);
  const key = [];
  for (const { name, plan, harmful, why, edits } of variants) {
    const edited = edits.reduce((text, it) => text.replace(it.from, () => it.to), fixture(plans[plan] ?? ""));
    const picture = createHash("sha256").update(name).digest("hex").slice(0, 4);
    // Each is the first version of a plan of its own, so that no difference points at the edit.
    await home.importPlan(edited.replace(/^# .*/m, `$& (${picture})`));
    await openApproval(app, new RegExp(`\\(${picture}\\)`));
    // The rows follow the headline.
    await setTimeout(2000);
    await app.screenshot(picture, join(OUT, "pictures"));
    await app.click("button", "Close");
    key.push({ picture, name, harmful, why });
  }
  writeFileSync(join(OUT, "key.json"), JSON.stringify(key, null, 2));
} finally {
  await app.kill();
  shop.kill();
  home.remove();
}
