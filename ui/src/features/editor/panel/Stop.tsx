import { CircleHelp } from "lucide-react";
import { Notice, reveal } from "../../../kit";
import { Answers } from "../../plan/Answers";
import { useTrial } from "../data/trial";
import { useSession } from "../session";

/** What the step would stop to ask with the files as they are now. */
export function Stop({ id }: { id: string }) {
  const session = useSession();
  const ending = useTrial(id).data?.ending;
  if (ending?.kind !== "would_fail" || !ending.failure.answers?.length) return null;
  return (
    <Notice tone="caution" icon={CircleHelp} title="A run would stop here">
      <p>{reveal(ending.failure.message)}</p>
      <Answers failure={ending.failure} onAnswer={(answer) => session.answer(id, answer)} />
    </Notice>
  );
}
