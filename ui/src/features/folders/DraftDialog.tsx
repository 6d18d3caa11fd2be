import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type Change, commands, type LinkedFile } from "../../bindings";
import {
  Button,
  Dialog,
  ErrorNotice,
  Loaded,
  Notice,
  revealAsText,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { Document } from "../changes/Document";
import { Sentences } from "../changes/Summary";

/** What a save would change. It is read once, so that nothing moves under the reader's eyes. */
export function DraftDialog({ file, onClose }: { file: LinkedFile; onClose: () => void }) {
  const { plan } = file;
  const [wanted, setWanted] = useState<Change | null>(null);
  const query = useQuery({
    queryKey: ["file-draft", plan],
    queryFn: () => commands.fileDraft(plan),
    gcTime: 0,
  });
  const answer = useAction(
    async (accepts: boolean) => {
      const seen = query.data?.seen ?? "";
      try {
        if (accepts) toast(`Version ${(await commands.acceptFileDraft(plan, seen)).version} was saved.`);
        else await commands.declineFileDraft(plan, seen);
      } catch (error) {
        await query.refetch();
        throw error;
      }
    },
    { inline: true, onSuccess: onClose },
  );
  return (
    <Dialog
      title={`Changes in ${revealAsText(file.name)}`}
      description={`Accepting makes them the next version of “${revealAsText(file.title)}”.`}
      size="large"
      onClose={onClose}
      footer={
        <>
          <Button disabled={!query.data} onClick={() => answer.mutate(false)}>
            Keep the plan as it is
          </Button>
          <Button
            variant="primary"
            disabled={!query.data}
            busy={answer.isPending}
            onClick={() => answer.mutate(true)}
          >
            Accept the changes
          </Button>
        </>
      }
    >
      <Loaded query={query}>
        {(draft) =>
          draft ? (
            <Stack gap={4}>
              <ErrorNotice error={answer.error} />
              {draft.voids_approval && (
                <Notice tone="caution">
                  Accepting ends the current approval. The plan will need a new one.
                </Notice>
              )}
              <Sentences changes={draft.comparison.changes} first={5} onPick={setWanted} />
              <Document
                parts={draft.comparison.parts}
                pair={{ plan, from: draft.latest, to: draft.latest + 1 }}
                wanted={wanted}
              />
            </Stack>
          ) : (
            <p className="muted">Nothing waits any more.</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}
