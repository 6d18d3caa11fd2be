import clsx from "clsx";
import { LoaderCircle, type LucideIcon } from "lucide-react";
import { type ComponentProps, type MouseEvent, use } from "react";
import css from "./Button.module.css";
import { Tooltip } from "./Popover";
import { NumberScope } from "./typedNumbers";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "primary" | "secondary" | "ghost" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
  /** It uses what was typed, so every number field around it must be in order. A primary button does. */
  saves?: boolean;
}

export function Button({
  variant = "secondary",
  small,
  icon: Icon,
  busy,
  saves = variant === "primary",
  className,
  children,
  onClick,
  ...rest
}: ButtonProps) {
  const { numbers } = use(NumberScope);
  const click = (event: MouseEvent<HTMLButtonElement>) => {
    const button = event.currentTarget;
    if (busy || (saves && !numbers.allowSaving(() => button.click()))) event.preventDefault();
    else onClick?.(event);
  };
  return (
    <button
      type="button"
      className={clsx(css.button, css[variant], small && css.small, className)}
      aria-disabled={busy || undefined}
      onClick={click}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

/** A button that shows only an icon. Its label is its name and its tooltip. */
export function IconButton({ label, className, ...rest }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Tooltip text={label}>
      <Button variant="ghost" aria-label={label} className={clsx(css.square, className)} {...rest} />
    </Tooltip>
  );
}
