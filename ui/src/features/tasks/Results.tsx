import { Download } from "lucide-react";
import { commands, type ProductPart, type TaskView } from "../../bindings";
import { Button, Card, Markdown, reveal, Row, Section, Stack, toast, useAction, ValueView } from "../../kit";

/** What the agent handed over, or else its last word. */
export function Results({ view: { results, conversation } }: { view: TaskView }) {
  if (results.length === 0)
    return (
      <Section title="The answer">
        <Card>
          <Markdown text={conversation.findLast(({ by }) => by === "agent")?.text ?? "The task is done."} />
        </Card>
      </Section>
    );
  return results.map(({ id, name, pieces }) => (
    <Section key={id} title={reveal(name)}>
      <Card>
        <Stack>
          {pieces.map((part, index) => (
            <div key={index}>
              <ResultPart part={part} />
            </div>
          ))}
        </Stack>
      </Card>
    </Section>
  ));
}

function ResultPart({ part }: { part: ProductPart }) {
  switch (part.kind) {
    case "text":
      return <Markdown text={part.text} />;
    case "data":
      return <ValueView value={part.value} />;
    case "link":
      return <Markdown text={`<${part.url}>`} />;
    case "file":
      return <SaveFile {...part} />;
  }
}

function SaveFile({ name, artifact }: { name: string; artifact: string }) {
  const save = useAction(() => commands.saveTaskFile(name, artifact), {
    onSuccess: (isSaved) => isSaved && toast("The file was saved."),
  });
  return (
    <Row>
      <Button small icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
        Save
      </Button>
      {reveal(name)}
    </Row>
  );
}
