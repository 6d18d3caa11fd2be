import { useState } from "react";
import { Button } from "./Button";
import css from "./text.module.css";
import { VisibleText } from "./VisibleText";

const AT_FIRST = 10;

export function Sentences({ sentences }: { sentences: string[] }) {
  const [all, setAll] = useState(false);
  if (sentences.length === 1)
    return (
      <p>
        <VisibleText text={sentences.join()} />
      </p>
    );
  const shown = all ? sentences : sentences.slice(0, AT_FIRST);
  return (
    <div>
      <ul className={css.sentences}>
        {shown.map((text, index) => (
          <li key={index}>
            <VisibleText text={text} />
          </li>
        ))}
      </ul>
      {shown.length < sentences.length && (
        <Button small variant="ghost" onClick={() => setAll(true)}>
          Show all {sentences.length}
        </Button>
      )}
    </div>
  );
}
