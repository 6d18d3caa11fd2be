import { Copy } from "lucide-react";
import type { Audit } from "../../bindings";
import { Button, Card, Section, Sentences, Stack, toast, useAction } from "../../kit";
import css from "./runs.module.css";

const PARTS: [keyof Audit, string, string][] = [
  ["approved", "What was approved", "Nothing."],
  ["done", "What was done", "Nothing."],
  ["checked", "What was checked", "No check was made."],
  ["differed", "What differed from the plan", "Nothing."],
];

export function AuditSummary({ title, audit }: { title: string; audit: Audit }) {
  const parts = PARTS.map(([key, heading, none]) => ({
    heading,
    sentences: audit[key].length > 0 ? audit[key] : [none],
  }));
  const asText = () =>
    [title, ...parts.map(({ heading, sentences }) => [heading, ...sentences].join("\n- "))].join("\n\n");
  const copy = useAction(() => navigator.clipboard.writeText(asText()), {
    onSuccess: () => toast("The summary is copied."),
  });
  return (
    <Section
      title="Audit summary"
      actions={
        <Button small variant="ghost" icon={Copy} onClick={() => copy.mutate()}>
          Copy
        </Button>
      }
    >
      <Card>
        <Stack>
          {parts.map(({ heading, sentences }) => (
            <div key={heading}>
              <h3 className={css.label}>{heading}</h3>
              <Sentences sentences={sentences} />
            </div>
          ))}
        </Stack>
      </Card>
    </Section>
  );
}
