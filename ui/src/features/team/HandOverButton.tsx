import { useState } from "react";
import type { MemberView } from "../../bindings";
import { ActionDialog, Button, Field, reveal, Select } from "../../kit";
import { useTeam } from "./queries";

interface Props {
  /** Those whom it makes no sense to hand it to. */
  has: (member: MemberView) => boolean;
  handOver: (to: string) => Promise<unknown>;
}

export function HandOverButton({ has, handOver }: Props) {
  const [to, setTo] = useState<string | null>(null);
  const members = useTeam().data?.members.filter((it) => !it.removed && !has(it)) ?? [];
  return (
    <>
      <Button onClick={() => setTo("")}>Hand it over…</Button>
      {to !== null && (
        <ActionDialog
          title="Hand this step over"
          description="You sign that, and the run's audit summary names you both."
          confirm="Sign and hand it over"
          disabled={!to}
          action={() => handOver(to)}
          onClose={() => setTo(null)}
        >
          <Field label="To">
            <Select
              options={members.map(({ id, name, is_me }) => ({
                value: id,
                label: reveal(is_me ? `${name} (you)` : name),
              }))}
              value={to}
              onChange={setTo}
            />
          </Field>
        </ActionDialog>
      )}
    </>
  );
}
