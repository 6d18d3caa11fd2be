/** What the benchmarks of the window share. */
import type { WebElement } from "selenium-webdriver";
import { App, type Home } from "../../tests/window/support/index.ts";

const FRAME_MS = 33;

const RECORD_FRAMES = `
  const gaps = (window.frameGaps = []);
  let last;
  const frame = () => {
    const now = performance.now();
    if (last) gaps.push(now - last);
    last = now;
    if (window.frameGaps === gaps) requestAnimationFrame(frame);
  };
  requestAnimationFrame(frame);`;

const TIME_CLICK = `
  const [button, selector, text, done] = arguments;
  const start = performance.now();
  let shown = false;
  const frame = () => {
    if (shown) return done(performance.now() - start);
    shown = document.querySelector(selector)?.textContent.includes(text);
    requestAnimationFrame(frame);
  };
  button.click();
  requestAnimationFrame(frame);`;

/** Clicks, and times it until the frame after the first in which that element holds the text. */
export function timeClick(app: App, button: WebElement, selector: string, text: string) {
  return app.driver.executeAsyncScript<number>(TIME_CLICK, button, selector, text);
}

export function quantile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export function report(what: string, figure: number, target: number, more = "") {
  if (!(figure < target)) process.exitCode = 1;
  console.log(
    `${what.padEnd(52)}${figure.toFixed(0).padStart(6)} ms  ${figure < target ? "under" : "MISSES"} ${target}${more}`,
  );
}

export async function inWindow<T>(home: Home, work: (app: App) => Promise<T>) {
  const app = await App.open(home);
  try {
    return await work(app);
  } finally {
    await app.kill();
  }
}

export async function measureFrames(app: App, what: string, act: () => Promise<unknown>) {
  await app.driver.executeScript(RECORD_FRAMES);
  await act();
  const gaps = await app.driver.executeScript<number[]>(
    "const gaps = frameGaps; window.frameGaps = null; return gaps",
  );
  const [median, worst] = [0.5, 1].map((share) => quantile(gaps, share).toFixed(0));
  const late = gaps.filter((gap) => gap >= FRAME_MS).length;
  report(
    `${what}, 95th percentile`,
    quantile(gaps, 0.95),
    FRAME_MS,
    `  (median ${median}, worst ${worst}, ${late} of ${gaps.length} frames late)`,
  );
}
