import type { PlanOptions } from "../../bindings";
import { Checkbox, Field, Select } from "../../kit";
import { NumberField, PriceField } from "../connections/fields";
import css from "./planner.module.css";

const DEPTHS = [
  { value: "1", label: "One list of steps" },
  { value: "2", label: "Phases with steps" },
  { value: "3", label: "Phases within phases" },
];

export function Options({ value, onChange }: { value: PlanOptions; onChange: (value: PlanOptions) => void }) {
  const set = (change: Partial<PlanOptions>) => onChange({ ...value, ...change });
  return (
    <div className={css.options}>
      <NumberField
        label="Most steps"
        max={100}
        value={value.max_steps}
        onValue={(most) => set({ max_steps: most ?? 0 })}
      />
      <Field label="Depth">
        <Select value={String(value.depth)} options={DEPTHS} onChange={(it) => set({ depth: Number(it) })} />
      </Field>
      <NumberField
        label="Most drafts"
        max={10}
        value={value.iterations}
        onValue={(most) => set({ iterations: most ?? 0 })}
      />
      <PriceField label="Cost limit" value={value.max_cost} onValue={(max_cost) => set({ max_cost })} />
      <Checkbox
        label="Be thorough"
        hint="Reads more, and compares approaches"
        checked={value.thorough}
        onChange={(thorough) => set({ thorough })}
      />
      <Checkbox
        label="It may ask me"
        hint="Only when the answer changes the plan"
        checked={value.may_ask}
        onChange={(may_ask) => set({ may_ask })}
      />
    </div>
  );
}
