// Filters live in the address, so that a filtered screen can be bookmarked and shared.
import { useEffect, useRef, useState } from "preact/hooks";
import { visible } from "../format";
import { setParams, useRoute, type Params } from "../router";

/** How long typing must pause before it takes effect, in ms. */
const TYPING_PAUSE = 250;

export function useParam(name: string): string {
  return useRoute().params.get(name) ?? "";
}

/** A page token belongs to the filters that it was given for. */
export const setFilter = (changes: Params) => setParams({ ...changes, page: "" });

interface TextFilterProps {
  label: string;
  name: string;
  type?: "search" | "number" | "date";
  placeholder?: string;
  grow?: boolean;
}

export function TextFilter({ label, name, type = "search", placeholder, grow }: TextFilterProps) {
  const applied = useParam(name);
  const [draft, setDraft] = useState<string>();
  const timer = useRef<number | undefined>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);

  function onInput({ currentTarget: { value } }: { currentTarget: HTMLInputElement }) {
    setDraft(value);
    clearTimeout(timer.current);
    const address = location.hash.split("?")[0];
    timer.current = window.setTimeout(() => {
      if (location.hash.split("?")[0] === address) setFilter({ [name]: value });
      setDraft(undefined);
    }, TYPING_PAUSE);
  }

  const shared = { value: draft ?? applied, placeholder, onInput };
  return (
    <label class={grow ? "field grow" : "field"}>
      {label}
      {type === "search" && <input type="search" spellcheck={false} {...shared} />}
      {type === "number" && <input type="number" min={0} step="any" {...shared} />}
      {type === "date" && <input type="date" max="9999-12-31" {...shared} />}
    </label>
  );
}

export type Choice = readonly [value: string, text: string];

interface SelectProps {
  label: string;
  value: string;
  choices: readonly Choice[];
  onChange: (value: string) => void;
}

export function Select({ label, value, choices, onChange }: SelectProps) {
  const isListed = choices.some(([choice]) => choice === value);
  return (
    <label class="field">
      {label}
      <select
        aria-label={label}
        value={value}
        onChange={(event) => onChange(event.currentTarget.value)}
      >
        {[...choices, ...(isListed ? [] : [[value, value] as const])].map(([choice, text]) => (
          <option key={choice} value={choice}>
            {visible(text)}
          </option>
        ))}
      </select>
    </label>
  );
}

export function SelectFilter({
  name,
  ...rest
}: {
  name: string;
  label: string;
  choices: readonly Choice[];
}) {
  return (
    <Select {...rest} value={useParam(name)} onChange={(value) => setFilter({ [name]: value })} />
  );
}
