import assert from "node:assert/strict";
import { type ChildProcess, execFile } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import axe from "axe-core";
import { Builder, Key, type WebDriver, type WebElement } from "selenium-webdriver";
import { AIM, END_AIM } from "./aim.ts";
import { Chromium, IN_CHROMIUM } from "./chromium.ts";
import { FIND, type Role, ROLES } from "./find.ts";
import { binary, type Home, PASSPHRASE, REPOSITORY } from "./home.ts";
import { freePort, start, startScreen, stop, until } from "./processes.ts";

type Name = string | RegExp;
const THEMES = ["light", "dark"] as const;
const SCREENSHOTS = join(REPOSITORY, ".cache/screenshots");

/** The real window on a screen of its own. Whatever looks for something waits for it. */
export class App {
  private constructor(
    readonly driver: WebDriver,
    /** The X display, for tools such as xdotool. */
    readonly display: string,
    private readonly webDriver: ChildProcess,
    private readonly screen: ChildProcess,
    private readonly chromium?: Chromium,
  ) {}

  static async open(home: Home, extraEnv: NodeJS.ProcessEnv = {}) {
    const chromium = IN_CHROMIUM ? new Chromium() : undefined;
    const env = { ...home.env, ...extraEnv, ...(chromium && { COUNTERSIGN_UI_DIR: chromium.emptyPage() }) };
    const program = await App.launch(binary("countersign-desktop"), env);
    let app = program;
    try {
      const { driver, display, webDriver, screen } = program;
      if (chromium) app = new App(await chromium.show(driver), display, webDriver, screen, chromium);
      await app.find("heading");
      return app;
    } catch (cause) {
      await chromium?.close();
      await program.kill();
      throw cause;
    }
  }

  static async launch(program: string, env: NodeJS.ProcessEnv) {
    const [{ server, display }, port] = await Promise.all([startScreen(), freePort()]);
    const webDriver = start("WebKitWebDriver", [`--port=${port}`], {
      DISPLAY: display,
      TAURI_WEBVIEW_AUTOMATION: "true",
      COUNTERSIGN_UI_DIR: process.env.COUNTERSIGN_UI_DIR && resolve(process.env.COUNTERSIGN_UI_DIR),
      NO_AT_BRIDGE: "1",
      ...env,
    });
    let log = "";
    for (const stream of [webDriver.stdout, webDriver.stderr]) stream.on("data", (chunk) => (log += chunk));
    try {
      const url = `http://127.0.0.1:${port}`;
      await until("WebKitWebDriver", () => fetch(`${url}/status`));
      const options = { binary: program, args: [] };
      const capabilities = { browserName: "wry", "webkitgtk:browserOptions": options };
      const driver = await new Builder().usingServer(url).withCapabilities(capabilities).build();
      await driver.manage().setTimeouts({ script: 120_000 });
      return new App(driver, display, webDriver, server);
    } catch (cause) {
      await stop(webDriver, "SIGKILL");
      await stop(server, "SIGTERM");
      throw new Error(`The window did not open.\n${log}`, { cause });
    }
  }

  /** Ends the app as `kill -9` does. */
  async kill() {
    await this.chromium?.close();
    await stop(this.webDriver, "SIGKILL");
    await stop(this.screen, "SIGTERM");
  }

  /** What is on show now, without waiting. A text must be the whole accessible name. */
  all(role: Role, name: Name = /(?:)/, within?: WebElement) {
    const match = typeof name === "string" ? [name, null, null] : [null, name.source, name.flags];
    return this.driver.executeScript<WebElement[]>(FIND, ROLES[role], ...match, within ?? null);
  }

  find(role: Role, name?: Name, within?: WebElement) {
    return until(`${role} ${name ?? ""}`, async () => (await this.all(role, name, within))[0]);
  }

  async gone(role: Role, name?: Name) {
    await until(`${role} ${name ?? ""} to go`, async () => (await this.all(role, name)).length === 0);
  }

  async click(role: Role, name: Name, within?: WebElement) {
    await until(`a click on ${role} ${name}`, async () => {
      const [element] = await this.all(role, name, within);
      if (!element || !(await element.isEnabled())) return false;
      await this.driver.executeScript(AIM, element);
      // A click can close the window, and has then hit.
      const hasMissed = () => this.driver.executeScript<boolean>(END_AIM).catch(() => false);
      await element.click().catch(async (error: unknown) => {
        await hasMissed();
        throw error;
      });
      return !(await hasMissed());
    });
  }

  /** WebKitWebDriver does not scroll to what a scrolling box hides. */
  scrollTo(element: WebElement) {
    return this.driver.executeScript("arguments[0].scrollIntoView({ block: 'nearest' })", element);
  }

  /** Replaces the text of a field. */
  async fill(label: Name, text: string) {
    await this.click("textbox", label);
    const field = await this.find("textbox", label);
    await this.chord(Key.CONTROL, "a");
    await field.sendKeys(text || Key.BACK_SPACE);
  }

  async choose(label: Name, option: Name) {
    await this.click("combobox", label);
    await this.click("option", option);
    await this.gone("option", option);
  }

  /** Types into whatever has the focus. */
  press(...keys: string[]) {
    return this.driver
      .actions()
      .sendKeys(...keys)
      .perform();
  }

  chord(modifier: string, key: string) {
    return this.driver.actions().keyDown(modifier).sendKeys(key).keyUp(modifier).perform();
  }

  text(within?: WebElement) {
    return this.driver.executeScript<string>(
      "return (arguments[0] ?? document.body).innerText",
      within ?? null,
    );
  }

  async see(wanted: Name, within?: WebElement) {
    await until(`the text ${wanted}`, async () => {
      const text = (await this.text(within)).replace(/\s+/g, " ");
      return typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
    });
  }

  async goTo(entry: "Inbox" | "Plans" | "Runs" | "Approvals" | "Goals" | "Schedules" | "Settings") {
    await this.click("button", new RegExp(`^${entry}`), await this.find("region", "Main"));
  }

  async openPlan(title: Name) {
    await this.goTo("Plans");
    await this.click("button", title, await this.find("list", "Plans"));
    await this.find("heading", title);
  }

  private async onScreen(program: string, ...args: string[]) {
    const env = { PATH: process.env.PATH, DISPLAY: this.display };
    return (await promisify(execFile)(program, args, { env })).stdout.trim();
  }

  /** As a window manager would, for there is none. */
  async clickTheCloseButton() {
    const window = await this.onScreen("xdotool", "search", "--onlyvisible", "--name", "^Countersign$");
    await this.onScreen("/usr/bin/python3", join(import.meta.dirname, "close_window.py"), window);
  }

  /** As after a visit to another program. */
  async leaveAndComeBack() {
    const window = await this.onScreen("xdotool", "search", "--onlyvisible", "--name", "^Countersign$");
    const [desktop = ""] = (await this.onScreen("xdotool", "search", "--maxdepth", "0", "--name", "")).split(
      "\n",
    );
    for (const next of [desktop, window]) await this.onScreen("xdotool", "windowfocus", next);
  }

  /** Answers the system's own file chooser, which WebDriver cannot see. */
  async chooseFile(title: string, path: string) {
    const xdotool = (...args: string[]) => this.onScreen("xdotool", ...args);
    const shown = () => xdotool("search", "--onlyvisible", "--name", title);
    const chooser = await until("the file chooser", shown);
    const type = () => xdotool("windowfocus", "--sync", chooser, "key", "ctrl+l", "ctrl+a", "type", path);
    await type();
    // The chooser ignores Return while it is still completing the name, and loses keys while it opens.
    let tries = 0;
    await until("the chooser to take the name", async () => {
      if (++tries % 15 === 0) await type().catch(() => "it has closed");
      await xdotool("windowfocus", chooser, "key", "Return").catch(() => "it has closed");
      return shown().then(
        () => false,
        () => true,
      );
    });
  }

  /** Answers the request for the passphrase. */
  async unlock() {
    await this.fill("Passphrase", PASSPHRASE + Key.ENTER);
    await this.gone("textbox", "Passphrase");
  }

  async resize(width: number, height: number) {
    await (this.chromium?.resize(width, height) ?? this.driver.manage().window().setRect({ width, height }));
    await until(`a window of ${width} × ${height}`, () =>
      this.driver.executeScript(`return innerWidth === ${width} && innerHeight === ${height}`),
    );
  }

  /** As Settings does, from any screen. */
  private async zoom(percent: number) {
    const { width } = await this.driver.manage().window().getRect();
    await this.driver.executeScript("return __TAURI_INTERNALS__.invoke('set_zoom', arguments[0])", {
      percent,
    });
    await until(`a zoom of ${percent}%`, () =>
      this.driver.executeScript(`return innerWidth === ${(width * 100) / percent}`),
    );
  }

  async theme(theme: (typeof THEMES)[number]) {
    await this.driver.executeScript("document.documentElement.dataset.theme = arguments[0]", theme);
  }

  async screenshot(name: string, folder = SCREENSHOTS) {
    const file = join(folder, `${name}.png`);
    mkdirSync(dirname(file), { recursive: true });
    await this.driver.executeAsyncScript("requestAnimationFrame(() => setTimeout(arguments[0], 200))");
    if (this.chromium) return writeFileSync(file, await this.driver.takeScreenshot(), "base64");
    const { width, height } = await this.driver.manage().window().getRect();
    // WebDriver's own screenshot can hang when WebKit does not composite.
    const picture = ["-window", "root", "-crop", `${width}x${height}+0+0`, "+repage", "-strip", file];
    await promisify(execFile)("import", ["-display", this.display, "-silent", ...picture]);
  }

  /**
   * Fails on a serious or critical axe violation, light or dark.
   * With `SCREENSHOTS=1` it also saves pictures in `.cache/screenshots`: light and large, dark and small, and at 200%.
   */
  async checkScreen(name: string) {
    await until("the screen to settle", () =>
      this.driver.executeScript("return !document.querySelector('[aria-busy=true]')"),
    );
    // What axe finds does not depend on the web view, and it takes most of a test's time.
    if (this.chromium) return process.env.SCREENSHOTS ? this.screenshot(`${name}-chromium`) : undefined;
    if (!(await this.driver.executeScript("return 'axe' in window")))
      await this.driver.executeScript(axe.source);
    for (const theme of THEMES) {
      await this.theme(theme);
      if (process.env.SCREENSHOTS) {
        await (theme === "dark" ? this.smallPictures(name) : this.screenshot(`${name}-${theme}`));
      }
      assert.deepEqual(await this.violations(), [], `axe on ${name}, ${theme}`);
    }
    await this.theme("light");
  }

  private async smallPictures(name: string) {
    await this.zoom(200);
    await this.screenshot(`${name}-zoomed`);
    await this.zoom(100);
    await this.resize(1024, 700);
    await this.screenshot(`${name}-dark`);
    await this.resize(1280, 800);
  }

  private async violations() {
    const found = await this.driver.executeAsyncScript<axe.Result[]>(
      "axe.run({ preload: false, resultTypes: ['violations'] }).then((all) => arguments[0](all.violations))",
    );
    return found
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  }
}
