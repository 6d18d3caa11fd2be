/** Times the refund example's outcome in the real window, and the scrolling of one with 10,000 items. */
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { type App, Home } from "../../tests/window/support/index.ts";
import { openApproval } from "../../tests/window/support/plans.ts";
import { inWindow, measureFrames, quantile, report, timeClick } from "./measuring.ts";

const SAMPLES = 5;
const ON_SCREEN_MS = 1000;
const ITEMS = 10_000;

/** Runs in the window: ten rows in each frame, so that it crosses many pages. */
const SCROLL = `
  const [grid, done] = arguments;
  let left = 300;
  const frame = () => {
    grid.scrollTop += 320;
    if (left-- > 0) requestAnimationFrame(frame);
    else done();
  };
  requestAnimationFrame(frame);`;

async function measureOpening(app: App) {
  await app.click("button", "Refund duplicate charges");
  await app.click("button", "Open the practice shop");
  await app.unlock();
  await app.gone("button", "Open the practice shop");
  const samples = [];
  for (let turn = 0; turn < SAMPLES; turn++) {
    const button = await app.find("button", "Review and approve");
    samples.push(await timeClick(app, button, "[role=grid]", "ch-5"));
    await app.click("button", "Close");
  }
  const first = `  (the first time ${samples[0]?.toFixed(0)})`;
  report("The refund example's outcome, on screen", quantile(samples, 0.5), ON_SCREEN_MS, first);
}

async function measureScrolling(home: Home, app: App) {
  // Adding a connection tries its address, which must be no other program's.
  const reserved = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(reserved, "listening");
  const port = String((reserved.address() as AddressInfo).port);
  await home.addBank(`http://127.0.0.1:${port}`);
  await home.cli([
    "connection",
    "add",
    "mail",
    "email",
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--from",
    "pay@firm.example",
  ]);
  reserved.close();
  const row = (_: unknown, n: number) =>
    `NW-${n},Supplier ${n},s${n}@example.com,${20 + (n % 380)},EUR,Approved`;
  const rows = Array.from({ length: ITEMS }, row);
  home.write("bills.csv", ["Invoice,Supplier,Email,Amount,Currency,Status", ...rows].join("\n"));
  await home.importPlan(readFileSync(join(import.meta.dirname, "outcome.md"), "utf8"));
  await openApproval(app, "Pay the bills");
  await app.see("NW-1");
  const grid = await app.find("grid");
  await measureFrames(app, `${ITEMS} items: scrolling`, () => app.driver.executeAsyncScript(SCROLL, grid));
}

const home = new Home();
try {
  await home.init();
  await inWindow(home, async (app) => {
    await measureOpening(app);
    await measureScrolling(home, app);
  });
} finally {
  home.remove();
}
