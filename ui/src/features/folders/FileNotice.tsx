import { useQuery } from "@tanstack/react-query";
import { FileClock, FilePen, FileX } from "lucide-react";
import { useState } from "react";
import { commands, type LinkedFile } from "../../bindings";
import { Button, Notice, onDemand, reveal, revealAsText, Time, toast, useAction } from "../../kit";
import { preview, ProblemWords } from "../import";

export const DraftDialog = onDemand(async () => (await import("./DraftDialog")).DraftDialog);

const TOPICS = ["folders", "plans"];

/** Says where a plan and its watched file differ. Shows nothing while they agree. */
export function FileNotice({ plan }: { plan: string }) {
  const { data: file } = useQuery({
    queryKey: [TOPICS, "file", plan],
    queryFn: () => commands.linkedFile(plan),
  });
  if (!file) return null;
  if (file.state === "waiting" || file.state === "declined") return <DraftNotice file={file} />;
  const name = revealAsText(file.name);
  if (!file.exists)
    return <Notice icon={FileX}>{name} is no longer in its watched folder. The plan is kept.</Notice>;
  if (file.problem)
    return (
      <Notice tone="caution" title={`${name} was saved with a problem, so the plan is as it was`}>
        <ProblemWords problem={file.problem} />
      </Notice>
    );
  if (file.can_write_back) return <WriteBackNotice file={file} />;
  if (!file.is_guess) return null;
  const choose = () => preview([{ kind: "file", path: file.path }], plan);
  return (
    <Notice
      tone="caution"
      actions={
        <Button small onClick={choose}>
          Check the steps
        </Button>
      }
    >
      The steps are a guess: {name} does not say for sure which list they are.
    </Notice>
  );
}

function DraftNotice({ file }: { file: LinkedFile }) {
  const [isOpen, setOpen] = useState(false);
  const isWaiting = file.state === "waiting";
  return (
    <>
      <Notice
        tone={isWaiting ? "accent" : "neutral"}
        icon={FileClock}
        actions={
          <Button small onClick={() => setOpen(true)}>
            See the changes
          </Button>
        }
      >
        {reveal(file.name)} was saved <Time at={file.seen_at} />.{" "}
        {isWaiting ? "The plan stays as it is until you accept." : "You kept the plan as it is."}
      </Notice>
      {isOpen && <DraftDialog file={file} onClose={() => setOpen(false)} />}
    </>
  );
}

function WriteBackNotice({ file: { plan, name, version } }: { file: LinkedFile }) {
  const write = useAction(() => commands.writeBack(plan), {
    onSuccess: () => toast(`${revealAsText(name)} now holds the latest version.`),
  });
  return (
    <Notice
      icon={FilePen}
      actions={
        <Button small busy={write.isPending} onClick={() => write.mutate()}>
          Write to the file
        </Button>
      }
    >
      {reveal(name)} still holds version {version}. Changes made here reach it only when you ask.
    </Notice>
  );
}
