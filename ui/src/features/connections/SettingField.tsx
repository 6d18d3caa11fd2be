import type { ConnectionSetting, Service } from "../../bindings";
import { AmountField, Checkbox, CountField } from "../../kit";
import css from "./Connections.module.css";
import { ChoiceField, CommandField, FileField, TextField, VariablesField, WordField } from "./fields";
import { CHANGES } from "./kinds";
import { holds, valueOf } from "./settings";

interface Props {
  setting: ConnectionSetting;
  service: Service;
  onValue: (value: unknown) => void;
}

/** The input for one of a kind's own settings. */
export function SettingField({ setting, service, onValue }: Props) {
  const { input, label } = setting;
  const value = valueOf(service, setting.key);
  const text = typeof value === "string" ? value : "";
  const named = { label, hint: setting.hint ?? undefined };
  const field = { ...named, wide: setting.is_wide };
  const placeholder = setting.examples.find(([condition]) => holds(service, condition))?.[1];
  // An empty field of a setting that can be left out leaves it out.
  const onText = (typed: string) => onValue(setting.default === null ? typed || null : typed);
  const onNumber = (typed: unknown) => onValue(typed ?? value);
  switch (input.type) {
    case "word":
      return <WordField {...field} placeholder={placeholder} value={text} onValue={onText} />;
    case "text":
      return <TextField {...field} placeholder={placeholder} value={text} onValue={onText} />;
    case "file":
      return <FileField {...field} value={text} onValue={onText} />;
    case "file_or_address":
      return <FileField {...field} value={text} onValue={(typed) => onText(typed.trimStart())} />;
    case "port":
      return <CountField {...named} required most={65_535} value={Number(value)} onChange={onNumber} />;
    case "price":
      return <AmountField {...named} required value={text} onChange={onNumber} />;
    case "choice": {
      const options = input.options.map(([value, label]) => ({ value, label }));
      return <ChoiceField {...field} options={options} value={text} onChange={onValue} />;
    }
    case "class":
      return <ChoiceField<string> {...field} options={CHANGES} value={text} onChange={onValue} />;
    case "tick":
      return (
        <div className={css.wide}>
          <Checkbox {...named} checked={value === true} onChange={onValue} />
        </div>
      );
    case "command":
      return (
        <CommandField {...field} placeholder={placeholder} value={value as string[]} onValue={onValue} />
      );
    case "variables":
      return <VariablesField {...named} value={value as Record<string, string>} onValue={onValue} />;
    // The dialog has these, since they are not kept among the kind's settings or come from a test.
    case "secret":
    case "key_lifetime":
    case "tools":
      return null;
  }
}
