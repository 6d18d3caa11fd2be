import { Monitor, Moon, Sun } from "lucide-react";
import { setAppearance, useAppearance } from "../../app/theme";
import { Section, Segmented } from "../../kit";

const APPEARANCES = [
  { value: "system", label: "System", icon: Monitor },
  { value: "light", label: "Light", icon: Sun },
  { value: "dark", label: "Dark", icon: Moon },
] as const;

export function General() {
  const { appearance } = useAppearance();
  return (
    <Section title="Appearance">
      <Segmented label="Appearance" options={APPEARANCES} value={appearance} onChange={setAppearance} />
    </Section>
  );
}
