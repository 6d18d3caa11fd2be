import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Home, windowTest } from "./support/index.ts";
import { appends, approveAndRun, outcomeOf, planOf, reads, type StepSketch } from "./support/plans.ts";

/** A bank that loses the reply to `/lost`, refuses `/refused`, and knows one refund. */
async function withBank(home: Home, work: () => Promise<void>) {
  const server = createServer(({ url }, reply) => {
    const status = url === "/lost" ? 500 : url === "/refused" ? 402 : 200;
    reply.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ id: "re_1007" }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    await home.init();
    await home.addBank(address, "--get-is-read");
    await work();
  } finally {
    server.close().closeAllConnections();
  }
}

function pays(url: string, more: object = {}): StepSketch {
  const call = { connection: "bank", method: "POST", url, body: { amount: "84.20", currency: "EUR" } };
  return ["Refund the charge", { id: "pay", tool: "http.request", with: call, ...more }];
}

windowTest("a lost result is looked up and signed, and the run goes on", ({ home, open }) =>
  withBank(home, async () => {
    const verify = { tool: "http.request", with: { connection: "bank", url: "/refunds/last" } };
    const note = appends("log.txt", "{{ steps.pay.output.json.id }}");
    await home.importPlan(planOf("Refund", [pays("/lost", { verify }), note]));
    const app = await open();
    await approveAndRun(app, "Refund");
    await app.click("button", "It happened");
    await app.find("group", "What did step 1 give?");
    await app.click("button", "Look it up");
    await app.see("This is what the service has now.");
    await app.checkScreen("run-lost-result");
    await app.click("button", "Sign and go on");
    await app.see("Step 1 lost its result, and Test Approver supplied it.");
    assert.equal(home.read("log.txt"), "re_1007");
  }),
);

windowTest("a renewal shows the payment that follows, and a partial rollback says so", ({ home, open }) =>
  withBank(home, async () => {
    const point = (line: string) => appends("log.txt", line, { approval: true });
    // A point after a person's step is not answered in advance.
    const steps: StepSketch[] = [point("one"), pays("/pay"), ["Ring the customer"], point("two")];
    const { plan } = await home.importPlan(planOf("Refund", steps));
    const { approval } = await home.cli<{ approval: string }>(["approve", plan, "--version", "1"]);
    await home.cli(["run", plan], 4);
    await home.cli(["revoke", approval]);
    const app = await open();
    await app.click("button", "Sign");
    await app.click("button", "Review and sign");
    await app.see(/Pays 84\.20 EUR.*Critical/s, await outcomeOf(app));
    await app.checkScreen("run-renewal");
    await app.click("tab", "Steps", await app.find("dialog"));
    await app.see(/84\.20.*Critical/s, await app.find("list", "What will happen"));
    await app.see("log.txt", await app.find("list", "The run asks again before"));
    await app.click("button", "Approve and go on");
    await app.unlock();
    await app.click("button", "Mark as done");
    await app.see("Step 4 (Add to log.txt) is an approval point.");
    await app.click("button", "Roll back");
    await app.click("button", "Sign and roll back");
    await app.see(/The run was only partly rolled back\..*Step 2: .*84\.20/s);
    await app.checkScreen("run-partly-rolled-back");
  }),
);

windowTest("a failure that the run went on past waits in the inbox until it is dismissed", ({ home, open }) =>
  withBank(home, async () => {
    const steps = [pays("/refused", { on_failure: "skip" }), appends("log.txt", "done")];
    const { plan } = await home.importPlan(planOf("Refund", steps));
    await home.cli(["approve", plan, "--version", "1"]);
    await home.cli(["run", plan], 1);
    const app = await open();
    await app.see(
      "1 step failed, and the run went on without it.",
      await app.find("list", "Waiting for you"),
    );
    await app.checkScreen("inbox-failures");
    await app.click("button", "Open");
    await app.see("Finished with failures");
    await app.checkScreen("run-failures");
    await app.click("button", "Dismiss");
    await app.gone("button", "Dismiss");
    assert.deepEqual(await home.cli(["inbox"]), []);
    await app.goTo("Runs");
    await app.see("1 failed");
    await app.checkScreen("runs-failures");
  }),
);

windowTest("the inbox lists the latest failed runs, and leads to all of them", async ({ home, open }) => {
  await home.init();
  for (let month = 1; month <= 21; month++) {
    const { plan } = await home.importPlan(planOf(`Report ${month}`, [reads("report", `${month}.txt`)]));
    await home.cli(["run", plan], 1);
  }
  const app = await open();
  await app.see(/Report 21 .* More runs ended with failures/, await app.find("list", "Waiting for you"));
  await app.gone("button", "Report 1");
  await app.scrollTo(await app.find("button", "See all"));
  await app.checkScreen("inbox-more-failures");
  await app.click("button", "See all");
  await app.find("heading", "Runs");
  await app.see("21 failed");
});
