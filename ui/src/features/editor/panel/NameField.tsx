import { useState } from "react";
import type { Restructuring } from "../../../bindings";
import { Field, humanize, Input } from "../../../kit";
import { useTyped } from "../fields/useTyped";
import { useSession } from "../session";

interface Props {
  label: string;
  noun: "input" | "answer";
  name: string;
  /** The names that are taken. */
  others: string[];
  /** Makes one step of undo from its key strokes. */
  typedIn: string;
  renaming: (name: string) => Restructuring;
}

/** A form's fields are named with `#` and `.` after their answer's name. */
const UNFIT = { input: /[\s={}"'\\]+/g, answer: /[\s={}"'\\#.]+/g };

/** A name that other steps use. They follow it when it changes. */
export function NameField({ label, noun, name: saved, others, typedIn, renaming }: Props) {
  const session = useSession();
  /** The name that the backend is putting in all the places that use it. */
  const [coming, setComing] = useState<{ name: string } | null>(null);
  const current = coming?.name ?? saved;
  const [name, keepName] = useTyped(current, humanize);
  const nameOf = (typed: string) => typed.trim().toLowerCase().replace(UNFIT[noun], "_");
  const isFree = (next: string) => next !== "" && !others.includes(next);
  const rename = (typed: string) => {
    const next = { name: isFree(nameOf(typed)) ? nameOf(typed) : current };
    keepName(typed, next.name);
    if (next.name === current) return;
    setComing(next);
    void session
      .restructure(() => renaming(next.name), { field: typedIn })
      .then(() => setComing((last) => (last === next ? null : last)));
  };
  return (
    <Field label={label} error={!isFree(nameOf(name)) && `Give it a name that no other ${noun} has.`}>
      <Input value={name} onValue={rename} />
    </Field>
  );
}
