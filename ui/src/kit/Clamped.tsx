import { type ReactNode, useEffect, useRef, useState } from "react";
import css from "./text.module.css";

/** The first lines of a text, and the rest on request. */
export function Clamped({ lines, children }: { lines: number; children: ReactNode }) {
  const content = useRef<HTMLDivElement>(null);
  const [isLonger, setIsLonger] = useState(false);
  const [open, setOpen] = useState(false);
  useEffect(() => {
    const element = content.current;
    if (!element) return;
    const lineHeight = parseFloat(getComputedStyle(element).lineHeight);
    const observer = new ResizeObserver(() => setIsLonger(element.offsetHeight > (lines + 0.5) * lineHeight));
    observer.observe(element);
    return () => observer.disconnect();
  }, [lines]);
  return (
    <div className={css.clamped}>
      <div style={open ? undefined : { maxHeight: `${lines * 1.5}em`, overflow: "hidden" }}>
        <div ref={content}>{children}</div>
      </div>
      {isLonger && (
        <button type="button" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Less" : "More"}
        </button>
      )}
    </div>
  );
}
