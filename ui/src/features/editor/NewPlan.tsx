import { useQuery } from "@tanstack/react-query";
import { BookOpen, Copy, FilePlus, Plus, Sheet, Sparkles } from "lucide-react";
import { useState } from "react";
import { navigate } from "../../shell/router";
import { commands } from "../../bindings";
import {
  Button,
  ConfirmDialog,
  count,
  Field,
  Input,
  Menu,
  MenuItem,
  Radios,
  reveal,
  Select,
  useAction,
} from "../../kit";
import { planFromSpreadsheet } from "../import";
import { useCommands } from "../palette";
import { planFromGoal } from "../planner";
import { usePlans } from "../plan/queries";

type From = "blank" | "example" | "copy";

interface Original {
  plan: string;
  version: number;
  title: string;
}

const UNTITLED = "Untitled plan";

export function NewPlanMenu() {
  const [from, setFrom] = useState<From | null>(null);
  useCommands([{ id: "plan.new", title: "New plan", shortcut: "mod+n", run: () => setFrom("blank") }]);
  return (
    <>
      <Menu
        trigger={
          <Button variant="primary" icon={Plus}>
            New plan
          </Button>
        }
      >
        <MenuItem icon={FilePlus} onSelect={() => setFrom("blank")}>
          Blank plan
        </MenuItem>
        <MenuItem icon={Sheet} onSelect={planFromSpreadsheet}>
          From a spreadsheet
        </MenuItem>
        <MenuItem icon={Sparkles} onSelect={planFromGoal}>
          From a goal
        </MenuItem>
        <MenuItem icon={BookOpen} onSelect={() => setFrom("example")}>
          From an example
        </MenuItem>
        <MenuItem icon={Copy} onSelect={() => setFrom("copy")}>
          Copy of a plan
        </MenuItem>
      </Menu>
      {from === "example" && <ExampleDialog onClose={() => setFrom(null)} />}
      {(from === "blank" || from === "copy") && <NewPlanDialog from={from} onClose={() => setFrom(null)} />}
    </>
  );
}

function openEditor({ plan }: { plan: string }) {
  navigate({ page: "editor", plan });
}

export function NewPlanDialog({
  from,
  original,
  onClose,
}: {
  from: "blank" | "copy";
  original?: Original;
  onClose: () => void;
}) {
  const [source, setSource] = useState(original);
  const [name, setName] = useState("");
  const usualName = source ? `${source.title} (copy)` : UNTITLED;
  const create = useAction(
    () =>
      commands.newPlan(
        name.trim() || usualName,
        source ? { from: "copy", plan: source.plan, version: source.version } : { from: "blank" },
      ),
    { inline: true, onSuccess: openEditor },
  );
  return (
    <ConfirmDialog
      title={from === "blank" ? "New plan" : "Copy a plan"}
      description={from === "copy" && "The copy has the same steps. It needs an approval of its own."}
      confirm="Create plan"
      disabled={from === "copy" && !source}
      busy={create.isPending}
      error={create.error}
      onConfirm={() => create.mutate()}
      onClose={onClose}
    >
      {from === "copy" && !original && <PlanPicker value={source} onChange={setSource} />}
      <Field label="Name" hint="Say in a few words what the plan does. You can change it later.">
        <Input autoFocus value={name} placeholder={usualName} onValue={setName} />
      </Field>
    </ConfirmDialog>
  );
}

function PlanPicker({ value, onChange }: { value?: Original; onChange: (original?: Original) => void }) {
  const plans = usePlans().data;
  return (
    <Field
      label="Plan to copy"
      hint={plans?.length === 0 && "There is no plan to copy yet. Start with a blank one or an example."}
    >
      <Select
        value={value?.plan ?? null}
        options={(plans ?? []).map(({ plan, title }) => ({ value: plan, label: reveal(title) }))}
        onChange={(id) => onChange(plans?.find(({ plan }) => plan === id))}
      />
    </Field>
  );
}

function ExampleDialog({ onClose }: { onClose: () => void }) {
  const examples = useQuery({ queryKey: ["examples"], queryFn: commands.examples, staleTime: Infinity });
  const [picked, setPicked] = useState<string | null>(null);
  const chosen = picked ?? examples.data?.[0]?.id ?? null;
  const create = useAction(commands.openExample, { inline: true, onSuccess: openEditor });
  return (
    <ConfirmDialog
      title="Start from an example"
      description="Each one really runs, on sample files that are copied into your working folder."
      confirm="Create plan"
      disabled={chosen === null}
      busy={create.isPending}
      error={create.error ?? examples.error}
      onConfirm={() => chosen !== null && create.mutate(chosen)}
      onClose={onClose}
    >
      <Radios
        label="Example"
        value={chosen}
        options={(examples.data ?? []).map(({ id, title, steps }) => ({
          value: id,
          label: title,
          hint: count(steps, "step"),
        }))}
        onChange={setPicked}
      />
    </ConfirmDialog>
  );
}
