import clsx from "clsx";
import { type ComponentProps, useState } from "react";
import { Markdown } from "../../../kit";
import css from "./document.module.css";

interface InPlaceProps extends Omit<ComponentProps<"textarea">, "value"> {
  label: string;
  value: string;
  /** A title: it wraps, but takes no line breaks. */
  oneLine?: boolean;
  /** The text is no Markdown. */
  plain?: boolean;
  onValue: (text: string) => void;
}

/** Text that reads as part of the document, and is typed in where it stands. */
export function InPlace({
  label,
  value,
  oneLine,
  plain,
  className,
  onValue,
  onFocus,
  ...rest
}: InPlaceProps) {
  const [focused, setFocused] = useState(false);
  const isRendered = !focused && !plain && value.trim() !== "";
  return (
    <div className={clsx(css.inPlace, isRendered && css.rendered, className)}>
      {/* This gives the field its height. */}
      <div inert aria-hidden>
        {isRendered ? <Markdown inline={oneLine} text={value} /> : `${value || (rest.placeholder ?? "")} `}
      </div>
      <textarea
        {...rest}
        aria-label={label}
        rows={1}
        value={value}
        onChange={({ target }) => onValue(oneLine ? target.value.replace(/\s*\n\s*/g, " ") : target.value)}
        onKeyDown={(event) => {
          if (
            oneLine &&
            event.key === "Enter" &&
            !event.ctrlKey &&
            !event.metaKey &&
            !event.nativeEvent.isComposing
          )
            event.preventDefault();
          rest.onKeyDown?.(event);
        }}
        onFocus={(event) => {
          setFocused(true);
          onFocus?.(event);
        }}
        onBlur={() => setFocused(false)}
      />
    </div>
  );
}
