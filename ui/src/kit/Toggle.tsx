import { Check, Minus } from "lucide-react";
import { Checkbox as RadixCheckbox, RadioGroup, Switch as RadixSwitch } from "radix-ui";
import { type ReactNode, useId } from "react";
import css from "./Field.module.css";

interface Labels {
  label: ReactNode;
  hint?: ReactNode;
  /** Only screen readers get the label. */
  hideLabel?: boolean;
}

interface ToggleProps extends Labels {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

function Labelled({ label, hint, hideLabel, control }: Labels & { control: (aria: object) => ReactNode }) {
  const id = useId();
  return (
    <label className={css.toggle}>
      {control({ "aria-labelledby": id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      <span hidden={hideLabel}>
        <span id={id}>{label}</span>
        {hint && (
          <span id={`${id}-hint`} className={css.hint}>
            {hint}
          </span>
        )}
      </span>
    </label>
  );
}

interface CheckboxProps extends ToggleProps {
  /** Only some of what it stands for is ticked. */
  partly?: boolean;
  tabIndex?: number;
}

export function Checkbox({ partly, checked, disabled, tabIndex, onChange, ...labels }: CheckboxProps) {
  const control = (aria: object) => (
    <RadixCheckbox.Root
      className={css.box}
      checked={partly ? "indeterminate" : checked}
      disabled={disabled}
      tabIndex={tabIndex}
      onCheckedChange={() => onChange(!checked)}
      {...aria}
    >
      {partly ? <Minus /> : checked && <Check />}
    </RadixCheckbox.Root>
  );
  return <Labelled {...labels} control={control} />;
}

export function Switch({ checked, disabled, onChange, ...labels }: ToggleProps) {
  const control = (aria: object) => (
    <RadixSwitch.Root
      className={css.switch}
      checked={checked}
      disabled={disabled}
      onCheckedChange={onChange}
      {...aria}
    >
      <RadixSwitch.Thumb className={css.thumb} />
    </RadixSwitch.Root>
  );
  return <Labelled {...labels} control={control} />;
}

interface RadiosProps<T extends string> {
  label: string;
  value: T | null;
  options: readonly (Labels & { value: T })[];
  onChange: (value: T) => void;
}

export function Radios<T extends string>({ label, value, options, onChange }: RadiosProps<T>) {
  return (
    <RadioGroup.Root
      className={css.radios}
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as T)}
    >
      {options.map(({ value, ...labels }) => (
        <Labelled
          key={value}
          {...labels}
          control={(aria) => <RadioGroup.Item className={css.radio} value={value} {...aria} />}
        />
      ))}
    </RadioGroup.Root>
  );
}
