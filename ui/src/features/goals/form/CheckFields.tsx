import { X } from "lucide-react";
import type { Check } from "../../../bindings";
import { Card, Field, IconButton, Input, NumberField, Row, Select, Stack, wholeNumber } from "../../../kit";
import css from "../goals.module.css";
import { AddButton } from "./ListFields";

/** The checks that the form writes. `test` has a `?` where the typed value goes, as a quoted text. */
const KINDS = [
  { label: "A file is not empty", tool: "file.read", test: "output.text | trim | length > 0" },
  { label: "A file holds a text", tool: "file.read", test: "? in output.text", asks: "Text" },
  { label: "A file lacks a text", tool: "file.read", test: "? not in output.text", asks: "Text" },
  { label: "A table has enough rows", tool: "table.read", test: "output.count >= ? | int", asks: "At least" },
];
const MOST_ROWS = 1_000_000_000;
const PERSON = "A person decides";
const FROM_FILE = "As the goal's file says";
const QUOTED = /"(?:[^"\\]|\\["\\])*"/;

function simpleForm({ reads, check }: Check) {
  const [read] = reads;
  const kind = KINDS.find(({ tool, test }) => tool === read?.tool && test === check?.replace(QUOTED, "?"));
  const path = read?.with.path;
  if (!kind || typeof path !== "string" || reads.length > 1 || Object.keys(read?.with ?? {}).length > 1)
    return null;
  return { kind, path, typed: String(JSON.parse(QUOTED.exec(check ?? "")?.[0] ?? '""')) };
}

export function CheckField({
  label,
  value,
  onChange,
}: {
  label: string;
  value: Check;
  onChange: (value: Check) => void;
}) {
  const form = simpleForm(value);
  const isFromFile = !form && value.check !== null;
  const set = ({ kind, path, typed }: NonNullable<typeof form>) => {
    const check = kind.test.replace("?", () => JSON.stringify(typed.replace(/\p{Cc}/gu, " ")));
    onChange({ ...value, reads: [{ id: "read_1", tool: kind.tool, with: { path } }], check });
  };
  const choose = (chosen: string) => {
    const kind = KINDS.find((it) => it.label === chosen);
    if (kind) set({ path: form?.path ?? "", typed: "", kind });
    else if (chosen === PERSON) onChange({ ...value, reads: [], check: null });
  };
  const ways = [PERSON, ...KINDS.map((kind) => kind.label), ...(isFromFile ? [FROM_FILE] : [])];
  return (
    <Card className={css.check} role="group" aria-label={label}>
      <Field label="What must be true" className={css.whole}>
        <Input value={value.text} onValue={(text) => onChange({ ...value, text })} />
      </Field>
      <Field label="How it is checked" className={form?.kind.asks ? css.whole : undefined}>
        <Select
          value={form?.kind.label ?? (isFromFile ? FROM_FILE : PERSON)}
          options={ways.map((way) => ({ value: way, label: way }))}
          onChange={choose}
        />
      </Field>
      {form && (
        <Field label="File">
          <Input
            spellCheck={false}
            placeholder="report.md"
            value={form.path}
            onValue={(path) => set({ ...form, path })}
          />
        </Field>
      )}
      {form?.kind.asks === "At least" && (
        <NumberField
          label="At least"
          value={form.typed || null}
          fit={(number) => number && String(wholeNumber(number, 1, MOST_ROWS))}
          onChange={(rows) => set({ ...form, typed: rows ?? "" })}
        />
      )}
      {form?.kind.asks === "Text" && (
        <Field label="Text">
          <Input value={form.typed} onValue={(typed) => set({ ...form, typed })} />
        </Field>
      )}
    </Card>
  );
}

export function CheckList({
  noun,
  value,
  onChange,
}: {
  noun: string;
  value: Check[];
  onChange: (value: Check[]) => void;
}) {
  return (
    <Stack gap={2}>
      {value.map((check, at) => (
        <Row key={at}>
          <CheckField
            label={`${noun} ${at + 1}`}
            value={check}
            onChange={(next) => onChange(value.with(at, next))}
          />
          <IconButton
            icon={X}
            label={`Remove ${noun} ${at + 1}`}
            onClick={() => onChange(value.toSpliced(at, 1))}
          />
        </Row>
      ))}
      <AddButton noun={noun} onClick={() => onChange([...value, { text: "", reads: [], check: null }])} />
    </Stack>
  );
}
