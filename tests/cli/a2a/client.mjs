// The official JavaScript client, which knows nothing of Plan Mode and speaks only in words.
// Usage: client.mjs SDK_FOLDER ADDRESS TOKEN MESSAGE…  It prints the task after each message, and at its end.
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

const [folder, address, token, ...texts] = process.argv.slice(2);
const require = createRequire(`${folder}/`);
const { SendMessageRequest, Task, TaskState } = require("@a2a-js/sdk");
const { ClientFactory } = require("@a2a-js/sdk/client");

const client = await new ClientFactory().createFromUrl(address);
const options = { serviceParameters: { Authorization: `Bearer ${token}` } };
const print = (task) => process.stdout.write(`${JSON.stringify(Task.toJSON(task))}\n`);

let task;
for (const text of texts) {
  const message = { messageId: randomUUID(), taskId: task?.id, role: "ROLE_USER", parts: [{ text }] };
  task = await client.sendMessage(SendMessageRequest.fromJSON({ message }), options);
  print(task);
}
while ([TaskState.TASK_STATE_AUTH_REQUIRED, TaskState.TASK_STATE_WORKING].includes(task.status.state)) {
  await sleep(200);
  task = await client.getTask({ id: task.id }, options);
}
print(task);
