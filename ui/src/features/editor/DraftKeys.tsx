import { useQuery } from "@tanstack/react-query";
import { commands } from "../../bindings";
import { ErrorNotice, useAction } from "../../kit";
import { KeyOffer } from "../connections";
import { withKey } from "../identity";
import { useSession } from "./session";

/** Offers to move the keys that keep the draft from being saved. */
export function DraftKeys() {
  const session = useSession();
  const keys = useQuery({
    queryKey: ["settings", "keys in draft", session.plan],
    queryFn: () => commands.keysInDraft(session.plan),
    gcTime: 0,
  });
  const move = useAction(
    async () => {
      await session.save();
      session.adopt(await withKey("add the connection", () => commands.moveDraftKeys(session.plan)));
      await session.catchUp();
    },
    { inline: true },
  );
  return (
    <>
      <KeyOffer moves={keys.data} action="Sign and move" busy={move.isPending} onMove={() => move.mutate()} />
      <ErrorNotice error={move.error} />
    </>
  );
}
