import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Forms, saveVersion } from "../tests/window/editor-support.ts";
import { App, Home, REPOSITORY } from "../tests/window/support/index.ts";
import { withMail } from "../tests/window/support/mail.ts";

const IMAGES = join(REPOSITORY, "docs/images");
const INVOICES = join(REPOSITORY, "examples/chase-overdue-invoices/files/reminders/invoices.xlsx");

async function refunds(app: App) {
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

  await app.goTo("Runs");
  await app.click("radio", "Register");
  await app.see("Paid: 3,479.06 EUR.");
  await app.screenshot("register", IMAGES);
}

/** Follows docs/first-plan.md. */
async function firstPlan(app: App, home: Home) {
  const forms = new Forms(app, home);
  await app.goTo("Plans");
  await app.click("button", "New plan");
  await app.click("menuitem", "From a spreadsheet");
  await app.chooseFile("Start from a spreadsheet", home.write("invoices.xlsx", readFileSync(INVOICES)));
  await app.find("grid", /^Out: /);

  await forms.addStep("Keep the unpaid ones", "Filter rows");
  await forms.keepRows("all", ["Owed", "is more than", "0"]);
  await app.see("Owed more than 0");
  await app.see("5 rows");
  await app.screenshot("first-filter", IMAGES);

  await forms.addStep("Remind the customer", "Send an email");
  await app.choose("Connection", "mail");
  await forms.write("To", { chip: "Email" });
  await forms.write("Subject", "Invoice ", { chip: "Invoice" });
  await forms.write("Message", "Dear ", { chip: "Customer" }, ",\n\nPlease pay ", {
    chip: "Owed",
    lines: [["as money in … written like …", { pick: "GBP" }]],
  });
  await app.see("No problems", await app.find("region", "State of the draft"));
  await app.screenshot("first-email", IMAGES);

  await saveVersion(app);
  await app.click("button", "Review and approve");
  await app.see("Sends 5 emails.");
  await app.gone("button", "Dismiss");
  await app.screenshot("first-outcome", IMAGES);

  await app.click("button", "Close");
  await app.click("button", "Edit");
  await forms.select("3");
  await forms.write("To", ", collections@agency.example");
  await forms.write("Subject", " is overdue");
  await saveVersion(app);
  await app.click("tab", /^Changes/);
  await app.find("heading", /since version/);
  await app.gone("button", "Dismiss");
  await app.screenshot("changes", IMAGES);

  await app.goTo("Schedules");
  await app.click("button", "New schedule");
  await app.choose("Plan", "invoices");
  await app.find("listitem", /09:00$/, await app.find("region", "Next times"));
  await app.screenshot("schedule", IMAGES);
}

async function settingUp(app: App) {
  await app.goTo("Goals");
  await app.click("button", /^Try an example/);
  await app.click("button", "Start");
  await app.see("needs an approval");
  await app.screenshot("goal", IMAGES);

  await app.goTo("Settings");
  await app.click("tab", "Policy");
  await app.click("button", "Add a rule");
  await app.fill("Rule", "Each payment over £5,000 needs two people");
  await app.see("Understood as");
  await app.screenshot("rule", IMAGES);
}

for (const story of [refunds, firstPlan, settingUp]) {
  const home = new Home();
  await home.cli(["init", "--name", "Sample Approver", "--workspace", home.workspace]);
  await withMail(home, async () => {
    const app = await App.open(home);
    await story(app, home).finally(() => app.kill());
  }).finally(() => home.remove());
}
