import { join } from "node:path";
import { type Home, REAL_PARTS } from "./home.ts";
import { freePort, start, stop, until } from "./processes.ts";

export interface Mail {
  To: { Address: string }[];
  Subject: string;
  Text: string;
  HTML: string;
  Attachments: { FileName: string }[];
}

/** A real mail server on this computer, set up as the connection `mail`. `story` can ask it what has arrived. */
export async function withMail(home: Home, story: (arrived: () => Promise<Mail[]>) => Promise<void>) {
  const [smtp, api] = [await freePort(), await freePort()];
  const server = start(join(REAL_PARTS, "mailpit/bin/mailpit"), [
    ...[
      "--smtp",
      `127.0.0.1:${smtp}`,
      "--listen",
      `127.0.0.1:${api}`,
      "--database",
      join(home.root, "mail.db"),
    ],
    ...["--disable-version-check", "--smtp-disable-rdns", "--quiet"],
  ]);
  const get = (path: string) => fetch(`http://127.0.0.1:${api}${path}`);
  const arrived = async () => {
    const { messages } = (await (await get("/api/v1/messages")).json()) as { messages: { ID: string }[] };
    return Promise.all(
      messages.map(async ({ ID }) => (await (await get(`/api/v1/message/${ID}`)).json()) as Mail),
    );
  };
  try {
    await until("the mail server", async () => (await get("/readyz")).ok);
    const settings = `--host 127.0.0.1 --port ${smtp} --from billing@example.com --security none`;
    await home.cli(["connection", "add", "mail", "email", ...settings.split(" ")]);
    await story(arrived);
  } finally {
    await stop(server, "SIGTERM");
  }
}
