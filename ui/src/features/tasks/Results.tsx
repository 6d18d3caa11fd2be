import { Download } from "lucide-react";
import { commands, type ProductPiece, type TaskView } from "../../bindings";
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
          {pieces.map((piece, index) => (
            <div key={index}>
              <Piece piece={piece} />
            </div>
          ))}
        </Stack>
      </Card>
    </Section>
  ));
}

function Piece({ piece }: { piece: ProductPiece }) {
  switch (piece.kind) {
    case "text":
      return <Markdown text={piece.text} />;
    case "data":
      return <ValueView value={piece.value} />;
    case "link":
      return <Markdown text={`<${piece.url}>`} />;
    case "file":
      return <SaveFile {...piece} />;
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
