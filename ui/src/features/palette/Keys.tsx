import { Fragment } from "react";
import { Kbd } from "../../kit";
import css from "./Palette.module.css";
import { keyCaps } from "./shortcuts";

export function Keys({ shortcut }: { shortcut: string }) {
  return (
    <span className={css.keys}>
      {keyCaps(shortcut).map((stroke, index) => (
        <Fragment key={index}>
          {index > 0 && "then"}
          {stroke.map((cap) => (
            <Kbd key={cap}>{cap}</Kbd>
          ))}
        </Fragment>
      ))}
    </span>
  );
}
