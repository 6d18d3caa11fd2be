import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { commands, type TellingSettings } from "../../bindings";
import {
  Button,
  ErrorNotice,
  Field,
  Input,
  Loaded,
  reveal,
  Row,
  Section,
  Select,
  Stack,
  toast,
  useAction,
} from "../../kit";
import { navigate } from "../../shell/router";
import { useConnections } from "../connections";
import { withKey } from "../identity";
import { NotSetUp } from "./People";
import { useTeam } from "./queries";

export const useTelling = () => useQuery({ queryKey: ["settings", "telling"], queryFn: commands.telling });

/** Where a person hears of what waits for them, when they are not looking at the window. */
export function Telling() {
  const [team, telling] = [useTeam(), useTelling()];
  if (team.data === null) return <NotSetUp />;
  return <Loaded query={telling}>{(saved) => <Choices key={JSON.stringify(saved)} saved={saved} />}</Loaded>;
}

function Choices({ saved }: { saved: TellingSettings }) {
  const [chosen, setChosen] = useState(saved);
  const connections = useConnections().data ?? [];
  const isChanged = JSON.stringify(chosen) !== JSON.stringify(saved);
  const save = useAction(() => withKey("choose where you are told", () => commands.setTelling(chosen)), {
    inline: true,
    onSuccess: () => toast("Saved."),
  });
  const tryOut = useAction(() => withKey("send yourself a message", commands.tryTelling), {
    inline: true,
    onSuccess: (went) => toast(went),
  });
  const choice = (field: "mail_account" | "chat", kind: string) => (
    <Select
      options={[
        { value: "", label: "None" },
        ...connections
          .filter((it) => it.service.kind === kind)
          .map(({ name }) => ({ value: name, label: reveal(name) })),
      ]}
      value={chosen[field] ?? ""}
      onChange={(name) => setChosen({ ...chosen, [field]: name || null })}
    />
  );
  return (
    <Section
      title="Be told what waits for you"
      description="Approvals, steps, unknown outcomes and failed runs, with one reminder before the deadline. A message has the plan's title and no data."
    >
      <Stack gap={4}>
        <Field
          label="Your email address"
          hint="Your team sees it, so they can tell you while your computer is off."
        >
          <Input
            value={chosen.email ?? ""}
            onValue={(email) => setChosen({ ...chosen, email: email || null })}
            spellCheck={false}
          />
        </Field>
        <Field
          label="Send emails with"
          hint="To you, and to colleagues whom you ask for a signature or a step."
        >
          {choice("mail_account", "email")}
        </Field>
        <Field label="Slack or Teams" hint="Works while Countersign is open here, or in the tray.">
          {choice("chat", "chat-webhook")}
        </Field>
        <ErrorNotice error={save.error ?? tryOut.error} />
        <Row wrap>
          <Button variant="primary" disabled={!isChanged} busy={save.isPending} onClick={() => save.mutate()}>
            Save
          </Button>
          <Button disabled={isChanged} busy={tryOut.isPending} onClick={() => tryOut.mutate()}>
            Send me a test
          </Button>
          <Button variant="ghost" onClick={() => navigate({ page: "settings", section: "connections" })}>
            Add a mail account or a chat…
          </Button>
        </Row>
      </Stack>
    </Section>
  );
}
