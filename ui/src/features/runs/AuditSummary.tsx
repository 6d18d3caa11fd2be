import { Copy } from "lucide-react";
import type { AsSigned, Audit, RunView } from "../../bindings";
import { Button, Card, Notice, Section, Sentences, Stack, toast, useAction } from "../../kit";
import css from "./runs.module.css";

const PARTS: [keyof Audit, string, string][] = [
  ["approved", "What was approved", "Nothing."],
  ["done", "What was done", "Nothing."],
  ["checked", "What was checked", "No check was made."],
  ["differed", "What differed from the plan", "Nothing."],
];

/** For the top of a run's page. With no outcome to compare, only the summary says so. */
export function AsSignedNotice({ holds, line, differences }: AsSigned) {
  if (holds === null) return null;
  return (
    <Notice tone={holds ? "good" : "caution"} title={line}>
      {differences.length > 0 && <Sentences sentences={differences} />}
    </Notice>
  );
}

export function AuditSummary({ view: { title, audit, as_signed } }: { view: RunView }) {
  const parts = PARTS.map(([key, heading, none]) => ({
    heading,
    sentences: audit[key].length > 0 ? audit[key] : [none],
  }));
  if (as_signed)
    parts.unshift({
      heading: "Was it what was signed?",
      sentences: [as_signed.line, ...as_signed.differences],
    });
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
