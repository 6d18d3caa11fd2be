/** Windows' web view is Chromium. With `WEB_VIEW=chromium` the tests show the window there, on the real program. */
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Builder, type WebDriver } from "selenium-webdriver";
import { type Driver, Options } from "selenium-webdriver/chrome.js";
import { REPOSITORY } from "./home.ts";
import { freePort, start, stop, until } from "./processes.ts";
import { startRelay } from "./relay.ts";

export const IN_CHROMIUM = process.env.WEB_VIEW === "chromium";

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--disable-dev-shm-usage",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // Chromium's sandbox refuses to start as root.
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export class Chromium {
  private readonly folder = mkdtempSync(join(tmpdir(), "countersign-chromium-"));
  private readonly cleanUps: (() => unknown)[] = [];
  private driver?: Driver;

  /** For the program's own web view, so that only Chromium's window acts. */
  emptyPage() {
    writeFileSync(join(this.folder, "index.html"), "<!doctype html><title>Countersign</title>");
    return this.folder;
  }

  async show(program: WebDriver) {
    await until("the program's web view", () =>
      program.executeScript("return '__TAURI_INTERNALS__' in window"),
    );
    const relay = await startRelay(program, resolve(REPOSITORY, process.env.COUNTERSIGN_UI_DIR ?? "ui/dist"));
    const port = await freePort();
    const server = start("chromedriver", [`--port=${port}`, "--silent"]);
    for (const stream of [server.stdout, server.stderr]) stream.resume();
    this.cleanUps.push(relay.stop, () => stop(server, "SIGKILL"));
    const url = `http://127.0.0.1:${port}`;
    await until("chromedriver", () => fetch(`${url}/status`));
    const options = new Options();
    options.setBinaryPath(execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim());
    options.addArguments(...FLAGS, `--user-data-dir=${join(this.folder, "profile")}`);
    const builder = new Builder().usingServer(url).forBrowser("chrome").setChromeOptions(options);
    const driver = (this.driver = (await builder.build()) as Driver);
    await driver.manage().setTimeouts({ script: 120_000 });
    await driver.sendDevToolsCommand("Page.addScriptToEvaluateOnNewDocument", { source: relay.script });
    await this.resize(1280, 800);
    await driver.get(relay.address);
    return driver;
  }

  async resize(width: number, height: number) {
    const size = { width, height, deviceScaleFactor: 1, mobile: false };
    await this.driver?.sendDevToolsCommand("Emulation.setDeviceMetricsOverride", size);
  }

  async close() {
    for (const cleanUp of this.cleanUps.splice(0)) await cleanUp();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
