import { Plus, TriangleAlert, X } from "lucide-react";
import { useState } from "react";
import { commands, type Enforcement, type ToolSpec } from "../../../bindings";
import { Button, IconButton, Input, Menu, MenuItem, reveal, Row, Stack, useAction } from "../../../kit";
import { usePlans, useTools } from "../../plan/queries";
import css from "../goals.module.css";

interface ListProps {
  value: string[];
  onChange: (value: string[]) => void;
}

interface LinesProps extends ListProps {
  noun: string;
  example: string;
  /** What the gate makes of a line. */
  meaning?: (text: string) => Enforcement | undefined;
}

export function Lines({ noun, example, meaning, value, onChange }: LinesProps) {
  const [added, setAdded] = useState(-1);
  const add = () => {
    setAdded(value.length);
    onChange([...value, ""]);
  };
  return (
    <Stack gap={2}>
      {value.map((text, at) => {
        const meant = meaning?.(text);
        return (
          <Stack key={at} gap={1}>
            <Row>
              <Input
                aria-label={`${noun} ${at + 1}`}
                autoFocus={at === added}
                placeholder={example}
                value={text}
                onValue={(typed) => onChange(value.with(at, typed))}
              />
              <IconButton
                icon={X}
                label={`Remove ${noun} ${at + 1}`}
                onClick={() => onChange(value.toSpliced(at, 1))}
              />
            </Row>
            {meant && (
              <p className={css.meaning} data-tone={meant.enforceable ? "neutral" : "serious"}>
                {!meant.enforceable && <TriangleAlert />}
                {meant.meaning}
              </p>
            )}
          </Stack>
        );
      })}
      <AddButton noun={noun} onClick={add} />
    </Stack>
  );
}

export function AddButton({ noun, ...rest }: { noun: string; onClick?: () => void }) {
  return (
    <Button small icon={Plus} className={css.add} {...rest}>
      Add {/^[aeiou]/.test(noun) ? "an" : "a"} {noun}
    </Button>
  );
}

function Chosen({ labels, value, onChange }: ListProps & { labels: string[] }) {
  return value.map((_, at) => (
    <span key={at} className={css.chip}>
      {reveal(labels[at] ?? "")}
      <IconButton
        small
        icon={X}
        label={`Remove ${labels[at] ?? ""}`}
        onClick={() => onChange(value.toSpliced(at, 1))}
      />
    </span>
  ));
}

/** A pattern such as `file.*` stays as it is. */
export function toolTitles(names: string[], tools: ToolSpec[]) {
  return names.map((name) => tools.find((tool) => tool.name === name)?.title ?? name);
}

export function ToolList({ value, onChange }: ListProps) {
  const tools = useTools();

  return (
    <Row wrap>
      <Chosen labels={toolTitles(value, tools)} value={value} onChange={onChange} />
      <Menu align="start" trigger={<AddButton noun="tool" />}>
        {tools
          .filter(({ name }) => !value.includes(name))
          .map(({ name, title }) => (
            <MenuItem key={name} onSelect={() => onChange([...value, name])}>
              {reveal(title)}
            </MenuItem>
          ))}
      </Menu>
    </Row>
  );
}

export function PlanList({ titles, value, onChange }: ListProps & { titles: string[] }) {
  const plans = usePlans().data ?? [];
  const add = useAction(commands.planForGoal, { onSuccess: (text) => onChange([...value, text]) });
  return (
    <Row wrap>
      <Chosen labels={titles.map((title, at) => `${at + 1}. ${title}`)} value={value} onChange={onChange} />
      <Menu align="start" trigger={<AddButton noun="plan" />}>
        {plans.map(({ plan, title }) => (
          <MenuItem key={plan} onSelect={() => add.mutate(plan)}>
            {reveal(title)}
          </MenuItem>
        ))}
        {plans.length === 0 && (
          <MenuItem disabled onSelect={() => null}>
            Write a plan first, under Plans
          </MenuItem>
        )}
      </Menu>
    </Row>
  );
}
