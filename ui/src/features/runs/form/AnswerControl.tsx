import { open } from "@tauri-apps/plugin-dialog";
import { Paperclip, X } from "lucide-react";
import type { StepQuestion } from "../../../bindings";
import { Button, IconButton, reveal, revealAsText, Row, Select, useAction } from "../../../kit";
import { InputControl } from "../../approval";
import css from "./form.module.css";

interface Props {
  question: StepQuestion;
  label: string;
  value: string;
  onValue: (text: string) => void;
}

/** For any question but decisions. What is typed stays as it is until the backend reads the whole form. */
export function AnswerControl({ question: { type, options, required }, label, value, onValue }: Props) {
  if (type === "file") return <FileChoice label={label} value={value} onValue={onValue} />;
  if (type === "decisions") return null;
  if (type !== "choice")
    return (
      <InputControl aria-label={label} type={type} optional={!required} value={value} onValue={onValue} />
    );
  const choices = options.map((option) => ({ value: option, label: reveal(option) }));
  return (
    <Select
      aria-label={label}
      options={required ? choices : [{ value: "", label: "No answer" }, ...choices]}
      value={value}
      onChange={onValue}
    />
  );
}

function FileChoice({ label, value, onValue }: Omit<Props, "question">) {
  const pick = useAction(() => open({ title: "Choose a file" }), {
    onSuccess: (path) => path && onValue(path),
  });
  const name = value ? revealAsText(value.split(/[\\/]/).at(-1) ?? value) : "Choose a file…";
  return (
    <Row gap={1} className={css.file}>
      <Button icon={Paperclip} aria-label={`${name} (${label})`} title={value} onClick={() => pick.mutate()}>
        <span>{name}</span>
      </Button>
      {value && <IconButton small icon={X} label={`Remove ${name}`} onClick={() => onValue("")} />}
    </Row>
  );
}
