import { commands, type RemoteAnswer } from "../../bindings";
import { withKey } from "../identity";
import { announce, destination } from "./files";

/** By step id. */
export type Comments = ReadonlyMap<string, string>;

/** Signs an answer to a request from another computer, and posts it. */
export async function answer(
  request: string,
  answer: RemoteAnswer,
  note = "",
  comments: Comments = new Map(),
) {
  const file = await destination(`decision-${request}`);
  const decision = {
    answer,
    note,
    comments: [...comments].map(([id, text]) => ({ place: { kind: "step", id } as const, text })),
  };
  const path = await withKey("sign your answer", () => commands.decideRequest(request, decision, file));
  announce(path, file === null, "Signed. It counts once you have sent the file back.");
}
