import { useQuery } from "@tanstack/react-query";
import { Cpu } from "lucide-react";
import { useState } from "react";
import { commands, type PlannerChoices, type Strategy } from "../../bindings";
import { Button, Field, Input, Notice, reveal, Row, Select, useAction } from "../../kit";
import { withKey } from "../identity";

interface PlannerFieldProps {
  choices: PlannerChoices;
  isRevision: boolean;
  value: Strategy;
  onChange: (strategy: Strategy) => void;
  /** As typed. */
  command: string;
  onCommand: (command: string) => void;
}

const keyOf = (strategy: Strategy) => (strategy.use === "model" ? `:${strategy.connection}` : strategy.use);

export function PlannerField({ choices, isRevision, value, onChange, ...program }: PlannerFieldProps) {
  const planners: { strategy: Strategy; label: string; hint: string }[] = [
    ...choices.models.map(({ connection, model, may_plan }) => ({
      strategy: { use: "model" as const, connection },
      label: `The model ${model} (${connection})`,
      hint: may_plan
        ? "It sees what you type here, and what it reads in your working folder."
        : "It may not see your data before an approval. Change that in Settings, under Connections.",
    })),
    {
      strategy: { use: "recipes" },
      label: "Recipes, with no model",
      hint: isRevision
        ? "Revising takes a model or a program. Add a model in Settings, under Connections."
        : "Starts from the closest of your own plans and the examples.",
    },
    { strategy: { use: "command" }, label: "A program of your own", hint: choices.command_warning ?? "" },
  ];
  const find = (key: string) => planners.find(({ strategy }) => keyOf(strategy) === key);
  return (
    <>
      <Field label="Planner" hint={find(keyOf(value))?.hint}>
        <Select
          value={keyOf(value)}
          options={planners.map(({ strategy, label }) => ({ value: keyOf(strategy), label: reveal(label) }))}
          onChange={(key) => onChange(find(key)?.strategy ?? value)}
        />
      </Field>
      {value.use === "command" && (
        <Field label="Command" hint="With full paths. It reads the goal as JSON, and prints a plan as JSON.">
          <Input spellCheck={false} value={program.command} onValue={program.onCommand} />
        </Field>
      )}
      {choices.models.length === 0 && <OllamaOffer onAdded={onChange} />}
    </>
  );
}

function OllamaOffer({ onAdded }: { onAdded: (strategy: Strategy) => void }) {
  const ollama = useQuery({ queryKey: ["ollama"], queryFn: commands.findOllama }).data;
  const [position, setPosition] = useState("0");
  const add = useAction(async () => {
    const connection = ollama?.connections[Number(position)];
    if (!connection) return;
    await withKey("let Ollama plan", () => commands.saveConnection(connection, null));
    onAdded({ use: "model", connection: connection.name });
  });
  if (!ollama) return null;
  const models = ollama.connections.map(({ service }, at) => ({
    value: String(at),
    label: service.kind === "model" && reveal(service.model),
  }));
  return (
    <Notice
      icon={Cpu}
      title={`Ollama runs ${ollama.is_on_this_computer ? "on this computer" : `at ${ollama.url}`}`}
      actions={
        <Row>
          <Select aria-label="Ollama's model" value={position} options={models} onChange={setPosition} />
          <Button busy={add.isPending} onClick={() => add.mutate()}>
            Use it
          </Button>
        </Row>
      }
    >
      It can plan new things, and sees what it reads.
    </Notice>
  );
}
