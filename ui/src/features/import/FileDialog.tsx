import { useState } from "react";
import { ConfirmDialog, Radios, reveal } from "../../kit";
import { useFileQuestion } from "./spreadsheets";

/** Asks what a spreadsheet holds, or how a file gets into the working folder. */
export function FileDialog() {
  const { asked } = useFileQuestion();
  const [picked, setPicked] = useState<{ asked: unknown; value: string }>();
  if (!asked) return null;
  const { title, description, confirm, options, answer } = asked;
  const value = picked?.asked === asked ? picked.value : (options[0]?.value ?? null);
  return (
    <ConfirmDialog
      title={reveal(title)}
      description={description}
      confirm={confirm}
      onConfirm={() => answer(value)}
      onClose={() => answer(null)}
    >
      <Radios
        label={title}
        value={value}
        options={options}
        onChange={(next) => setPicked({ asked, value: next })}
      />
    </ConfirmDialog>
  );
}
