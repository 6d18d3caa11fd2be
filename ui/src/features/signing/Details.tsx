import { useState } from "react";
import type { StepDetail } from "../../bindings";
import { Button, count, reveal, VisibleText } from "../../kit";
import css from "./signing.module.css";

/** More than a letter or a script has. The rest of a longer text is one click away. */
const FIRST_CHARACTERS = 2000;

/** What a sentence leaves unsaid, each under its label. */
export function Details({ details }: { details: StepDetail[] }) {
  return details.map((detail, at) => <Detail key={at} {...detail} />);
}

function Detail({ label, text }: StepDetail) {
  const [shown, setShown] = useState(FIRST_CHARACTERS);
  return (
    <span className={css.detail}>
      <span className="muted">{reveal(label)}: </span>
      <VisibleText text={text.slice(0, shown)} />
      {text.length > shown && (
        <Button small variant="ghost" onClick={() => setShown(shown * 10)}>
          {count(text.length - shown, "more character")}
        </Button>
      )}
    </span>
  );
}
