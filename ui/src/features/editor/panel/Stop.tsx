import { useQuery } from "@tanstack/react-query";
import { CircleHelp } from "lucide-react";
import { commands } from "../../../bindings";
import { Notice, reveal } from "../../../kit";
import { Answers } from "../../plan/Answers";
import { useEditor, useSession } from "../session";

/** What the step would stop to ask with the files as they are now. */
export function Stop({ id }: { id: string }) {
  const session = useSession();
  const calls = useEditor((state) => state.checkedCalls);
  // A draft with errors is not tried.
  const problems = useEditor((state) => state.check?.problems.length);
  const { data: failure } = useQuery({
    queryKey: ["trial", session.plan, id, calls, problems],
    queryFn: () => commands.tryDraftStep(session.plan, id),
    enabled: calls > 0,
    gcTime: 0,
  });
  if (!failure?.answers?.length) return null;
  return (
    <Notice tone="caution" icon={CircleHelp} title="A run would stop here">
      <p>{reveal(failure.message)}</p>
      <Answers failure={failure} onAnswer={(answer) => session.answer(id, answer)} />
    </Notice>
  );
}
