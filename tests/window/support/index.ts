import { test } from "node:test";
import { App } from "./app.ts";
import { IN_CHROMIUM } from "./chromium.ts";
import { Home } from "./home.ts";

export { Key, Origin } from "selenium-webdriver";
export { App } from "./app.ts";
export { binary, Home, NAME, PASSPHRASE, REAL_PARTS, REPOSITORY } from "./home.ts";
export { freePort, until } from "./processes.ts";

const MOST_QUOTED = 3000;

interface Story {
  home: Home;
  /** Opens a window on `home`. It is closed when the test ends. */
  open: (env?: NodeJS.ProcessEnv) => Promise<App>;
}

/** A test of what the program does to its own web view, such as zooming it. */
export const ownWebViewTest: typeof windowTest = (title, story) =>
  IN_CHROMIUM ? undefined : windowTest(title, story);

/** A test with a computer of its own. A failure quotes the window, and leaves a picture in `.cache/screenshots/failed/`. */
export function windowTest(title: string, story: (given: Story) => Promise<void>) {
  test(title, { timeout: 600_000 }, async (context) => {
    const home = new Home();
    const apps: App[] = [];
    context.after(async () => {
      for (const app of apps) await app.kill();
      home.remove();
    });
    const open = async (env?: NodeJS.ProcessEnv) => {
      const app = await App.open(home, env);
      apps.push(app);
      return app;
    };
    try {
      await story({ home, open });
    } catch (error) {
      const picture = `failed/${title.replace(/\W+/g, "-").slice(0, 60)}`;
      const app = apps.at(-1);
      await app
        ?.screenshot(picture)
        .then(async () => (await app.text()).replace(/\s+/g, " ").slice(0, MOST_QUOTED))
        .then(
          (shown) => context.diagnostic(`The window showed: ${shown}`),
          () => context.diagnostic("The window is gone."),
        );
      throw error;
    }
  });
}
