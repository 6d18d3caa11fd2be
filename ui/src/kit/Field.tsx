import clsx from "clsx";
import { Check, ChevronDown, Search } from "lucide-react";
import { Select as RadixSelect } from "radix-ui";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";
import css from "./Field.module.css";
import floating from "./floating.module.css";
import type { Choice } from "./Tabs";

const FieldContext = createContext<Pick<ComponentProps<"input">, "id" | "aria-describedby" | "aria-invalid">>(
  {},
);

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  children: ReactNode;
}

/** Labels the one `Input`, `TextArea` or `Select` inside it. */
export function Field({ label, hint, error, className, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  const noteId = note ? `${id}-note` : undefined;
  return (
    <div className={clsx(css.field, className)}>
      <label className={css.label} htmlFor={id}>
        {label}
      </label>
      <FieldContext value={{ id, "aria-describedby": noteId, "aria-invalid": Boolean(error) }}>
        {children}
      </FieldContext>
      {note && (
        <p id={noteId} className={error ? css.error : css.hint}>
          {note}
        </p>
      )}
    </div>
  );
}

/** `onValue` is `onChange` with the text already taken out. */
type TextProps<Tag extends "input" | "textarea"> = ComponentProps<Tag> & { onValue?: (text: string) => void };

export function Input({ className, onValue, ...rest }: TextProps<"input">) {
  return (
    <input
      className={clsx(css.control, className)}
      autoComplete="off"
      data-autofocus={rest.autoFocus || undefined}
      onChange={(event) => onValue?.(event.target.value)}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

export function TextArea({ className, onValue, ...rest }: TextProps<"textarea">) {
  return (
    <textarea
      className={clsx(css.area, className)}
      rows={3}
      data-autofocus={rest.autoFocus || undefined}
      onChange={(event) => onValue?.(event.target.value)}
      {...use(FieldContext)}
      {...rest}
    />
  );
}

export function SearchInput({ label, ...rest }: TextProps<"input"> & { label: string }) {
  return (
    <div className={css.search}>
      <Search />
      <Input type="search" aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}

interface SelectProps<T extends string> {
  value: T | null;
  onChange: (value: T) => void;
  options: readonly Choice<T>[];
  placeholder?: string;
  disabled?: boolean;
  className?: string;
  "aria-label"?: string;
}

export function Select<T extends string>({
  value,
  onChange,
  options,
  placeholder = "Choose…",
  className,
  ...rest
}: SelectProps<T>) {
  // Radix keeps the empty text for "nothing chosen", so every value gets a prefix.
  const chosen = options.some((option) => option.value === value) ? `=${value}` : "";
  return (
    <RadixSelect.Root value={chosen} onValueChange={(next) => next && onChange(next.slice(1) as T)}>
      <RadixSelect.Trigger className={clsx(css.select, className)} {...use(FieldContext)} {...rest}>
        <RadixSelect.Value placeholder={placeholder} />
        <ChevronDown />
      </RadixSelect.Trigger>
      <RadixSelect.Portal>
        <RadixSelect.Content className={floating.list} position="popper" sideOffset={4} aria-label="Choices">
          <RadixSelect.Viewport>
            {options.map(({ value, label, icon: Icon }) => (
              <RadixSelect.Item key={value} value={`=${value}`} className={floating.item}>
                {Icon && <Icon />}
                <RadixSelect.ItemText>{label}</RadixSelect.ItemText>
                <RadixSelect.ItemIndicator className={floating.end}>
                  <Check />
                </RadixSelect.ItemIndicator>
              </RadixSelect.Item>
            ))}
          </RadixSelect.Viewport>
        </RadixSelect.Content>
      </RadixSelect.Portal>
    </RadixSelect.Root>
  );
}
