import { Search } from "lucide-react";
import { useState } from "react";
import { commands, type WaitView } from "../../bindings";
import { Button, ErrorNotice, Field, Input, Notice, reveal, Row, useAction } from "../../kit";
import { withKey } from "../identity";

/** The fields of a lost result that the rest of the run needs. */
export function SupplyResult({ run, wait }: { run: string; wait: WaitView }) {
  const step = wait.packet ? `${wait.step}#${wait.packet}` : wait.step;
  const [typed, setTyped] = useState<Record<string, string>>({});
  const lookUp = useAction(
    async () => {
      const found = await commands.lookUpResult(run, step);
      setTyped((before) => ({ ...before, ...found }));
    },
    { inline: true },
  );
  const supply = useAction(
    () => withKey("sign these values", () => commands.supplyResult(run, step, typed)),
    {
      inline: true,
    },
  );
  return (
    <>
      <p>
        Its reply was lost, and the run needs a part of it.{" "}
        {wait.can_look_up ? "Look it up, or type it in." : "Find it where the step was done, and type it in."}{" "}
        The record will show that you supplied it.
      </p>
      {wait.fields.map(({ name, label, needed_by }) => (
        <Field key={name} label={reveal(label)} hint={reveal(`${needed_by} needs it.`)}>
          <Input value={typed[name] ?? ""} onValue={(text) => setTyped({ ...typed, [name]: text })} />
        </Field>
      ))}
      {lookUp.isSuccess && <Notice>This is what the service has now. Check it before you go on.</Notice>}
      <ErrorNotice error={supply.error ?? lookUp.error} />
      <Row wrap>
        <Button variant="primary" busy={supply.isPending} onClick={() => supply.mutate()}>
          Sign and go on
        </Button>
        {wait.can_look_up && (
          <Button icon={Search} busy={lookUp.isPending} onClick={() => lookUp.mutate()}>
            Look it up
          </Button>
        )}
      </Row>
    </>
  );
}
