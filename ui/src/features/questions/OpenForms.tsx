import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import type { Form } from "../../bindings";
import { Button, count, ListRow, LongList, reveal, Section, Time } from "../../kit";
import { FormDialog } from "./FormDialog";

/** The questions that wait for an answer. Nothing while there are none. */
export function OpenForms({ forms }: { forms: Form[] }) {
  const [opened, setOpened] = useState<Form>();
  return (
    <>
      {forms.length > 0 && (
        <Section title="Questions for you">
          <LongList label="Questions for you" items={forms}>
            {(form) => (
              <ListRow
                key={form.form}
                icon={MessageCircleQuestion}
                title={reveal(form.title)}
                detail={reveal(`${form.asked_by} · ${count(form.questions.length, "question")}`)}
                onOpen={() => setOpened(form)}
              >
                <span className="muted small">
                  <Time at={form.asked_at} />
                </span>
                <Button small onClick={() => setOpened(form)}>
                  Answer
                </Button>
              </ListRow>
            )}
          </LongList>
        </Section>
      )}
      {opened && <FormDialog form={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}
