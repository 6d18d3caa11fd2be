import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { Tabs as Radix, RadioGroup } from "radix-ui";
import type { ReactNode } from "react";
import css from "./Tabs.module.css";

export interface Choice<T extends string> {
  value: T;
  label: ReactNode;
  icon?: LucideIcon;
}

interface Selection<T extends string> {
  value: T;
  onChange: (value: T) => void;
}

/** Holds a `TabList` and its `TabPanel`s anywhere below it, and takes no room itself. */
export function Tabs<T extends string>({
  value,
  onChange,
  children,
}: Selection<T> & { children: ReactNode }) {
  return (
    <Radix.Root className={css.root} value={value} onValueChange={(next) => onChange(next as T)}>
      {children}
    </Radix.Root>
  );
}

export function TabList({ label, tabs }: { label: string; tabs: readonly Choice<string>[] }) {
  return (
    <Radix.List className={css.list} aria-label={label}>
      {tabs.map(({ value, label, icon: Icon }) => (
        <Radix.Trigger key={value} value={value} className={css.tab}>
          {Icon && <Icon />}
          {label}
        </Radix.Trigger>
      ))}
    </Radix.List>
  );
}

export function TabPanel({ className, ...rest }: { value: string; className?: string; children: ReactNode }) {
  return <Radix.Content className={clsx(css.panel, className)} {...rest} />;
}

/** One choice among a few, side by side: a filter or a mode. */
export function Segmented<T extends string>({
  label,
  options,
  value,
  onChange,
}: Selection<T> & { label: string; options: readonly Choice<T>[] }) {
  return (
    <RadioGroup.Root
      className={css.list}
      aria-label={label}
      value={value}
      onValueChange={(next) => onChange(next as T)}
    >
      {options.map(({ value, label, icon: Icon }) => (
        <RadioGroup.Item key={value} value={value} className={css.tab}>
          {Icon && <Icon />}
          {label}
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
