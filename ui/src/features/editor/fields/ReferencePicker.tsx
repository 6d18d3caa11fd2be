import { type ReactElement, use, useState } from "react";
import type { Reference } from "../../../bindings";
import { Button, Field, Input, Stack } from "../../../kit";
import { useTools } from "../../plan/queries";
import { type Schema, typesOf } from "../../plan/schema";
import { useSession } from "../session";
import css from "./fields.module.css";
import { type Pick, Picker, PickList } from "./Picker";
import { type Offer, offersIn, ScopeContext } from "./references";

type OnPick = (reference: Reference, schema: Schema) => void;

/** Picks an earlier step's result, a part of one, or an input. */
export function ReferencePicker({ trigger, onPick }: { trigger: ReactElement; onPick: OnPick }) {
  return (
    <Picker label="Results and inputs" trigger={trigger}>
      {(close) => (
        <Choices
          onPick={(reference, schema) => {
            close();
            onPick(reference, schema);
          }}
        />
      )}
    </Picker>
  );
}

function Choices({ onPick }: { onPick: OnPick }) {
  const [session, scope, tools] = [useSession(), use(ScopeContext), useTools()];
  const [whole, setWhole] = useState<Offer | null>(null);
  if (whole) return <PartForm whole={whole} onPick={onPick} />;
  const picksOf = (offer: Offer): Pick[] => {
    const { reference, group, label, schema } = offer;
    const key = JSON.stringify(reference);
    const hasParts = typesOf(schema).every((type) => type === "object" || type === "array");
    return [
      { key, group, label, detail: schema.description, onPick: () => onPick(reference, schema) },
      ...(hasParts
        ? [{ key: `${key} part`, group, label: `A part of “${label}”…`, onPick: () => setWhole(offer) }]
        : []),
    ];
  };
  return (
    <PickList
      label="Results and inputs"
      empty="There is nothing to use yet. Make this step wait for one that has a result, or add an input in the plan's settings."
      picks={async () => (await offersIn(scope, session.work.plan, tools)).flatMap(picksOf)}
    />
  );
}

function PartForm({ whole: { reference, label }, onPick }: { whole: Offer; onPick: OnPick }) {
  const [typed, setTyped] = useState("");
  const keys = typed
    .split(">")
    .map((key) => key.trim())
    .filter(Boolean);
  const path = keys.map((key) => (/^[1-9]\d*$/.test(key) ? String(Number(key) - 1) : key));
  const pick = () =>
    reference.from !== "input" && onPick({ ...reference, path: [...reference.path, ...path] }, {});
  return (
    <Stack className={css.picker}>
      <Field
        label={`Which part of “${label}”?`}
        hint="A name such as total, or a place in a list such as 1. Go deeper with >, as in 1 > email."
      >
        <Input
          autoFocus
          value={typed}
          onValue={setTyped}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            pick();
          }}
        />
      </Field>
      <Button variant="primary" onClick={pick}>
        Use this part
      </Button>
    </Stack>
  );
}
