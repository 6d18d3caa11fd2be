import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands } from "../../bindings";
import { ActionDialog, Field, reveal, Select, TextArea } from "../../kit";
import { useRemoteAgents } from "./queries";

export function GiveTaskDialog({ to, onClose }: { to?: string; onClose: () => void }) {
  const agents = useRemoteAgents().data ?? [];
  const [chosen, setChosen] = useState(to);
  const [text, setText] = useState("");
  const agent = agents.find(({ name }) => name === chosen) ?? agents[0];
  const give = () =>
    commands.giveTask(agent?.name ?? "", text).then((task) => navigate({ page: "task", task }));
  return (
    <ActionDialog
      size="medium"
      title="Give a task"
      description={
        agent?.card.phases.includes("preview")
          ? "This agent says that it shows you its plan before it acts."
          : "This agent shows no plan to sign, so it may act at once."
      }
      confirm="Send the task"
      disabled={!text.trim()}
      action={give}
      onClose={onClose}
    >
      <Field label="Agent" hint={reveal(agent?.card.description ?? "")}>
        <Select
          options={agents.map(({ name }) => ({ value: name, label: name }))}
          value={agent?.name ?? null}
          onChange={setChosen}
        />
      </Field>
      <Field label="What should it do?">
        <TextArea autoFocus rows={5} value={text} onValue={setText} />
      </Field>
    </ActionDialog>
  );
}
