// Forms, which keep what was typed until the server has it.
import { cloneElement, type ComponentChildren, type VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { useAction } from "../api/query";
import { browserZone } from "../text/times";
import { useDraft } from "./draft";
import { Problem } from "./layout";

/** A form's values by name. A missing one is empty. */
export type Values = ((name: string) => string) & { all: (name: string) => string[] };

export function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  const all = (name: string) => data.getAll(name) as string[];
  return Object.assign((name: string) => all(name)[0] ?? "", { all });
}

/** Why an action failed. It comes into view, as on a phone it may be far from its button. */
export function Failure({ error }: { error?: Error }) {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [error]);
  return error ? (
    <div ref={box} class="failure">
      <Problem>{error.message}</Problem>
    </div>
  ) : null;
}

interface FormProps {
  /** Tells its draft from those of the page's other forms. By default, its first values do. */
  id?: string;
  submit: string;
  /** `edited` names the fields that this person changed. The others follow their defaults. */
  onSubmit: (values: Values, edited: string[]) => Promise<unknown>;
  /** What to say once it has worked. */
  done?: string;
  /** Empty the fields once it has worked. */
  clears?: boolean;
  onCancel?: () => void;
  children: ComponentChildren;
}

/** A form that has just emptied itself takes a second Enter for a slip. */
const slipMs = 1_000;

/** Give the fields `defaultValue`s. A secret one takes `autocomplete="off"`, and leaves no draft. */
export function Form({ id, submit, onSubmit, done, clears, onCancel, children }: FormProps) {
  const action = useAction();
  const { form, isEdited, saving, discard } = useDraft(id);
  const emptied = useRef(-Infinity);
  const send = (event: Event) => {
    event.preventDefault();
    if (!isEdited && performance.now() - emptied.current < slipMs) return;
    const values = valuesOf(form.current!);
    action.run(
      saving(async (typed) => {
        await onSubmit(values, Object.keys(typed));
        if (clears) emptied.current = performance.now();
      }, clears),
    );
  };
  const cancel = () => {
    discard();
    onCancel?.();
  };
  return (
    <form ref={form} class="stack" onSubmit={send}>
      {children}
      <div class="tools">
        <button class="primary">{submit}</button>
        {(onCancel || (isEdited && done)) && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <span class="hint" role="status">
          {action.busy ? "Working…" : isEdited ? done && "Not sent yet." : action.done && done}
        </span>
      </div>
      <Failure error={action.error} />
    </form>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: VNode;
}) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p class="hint" id={`${id}-hint`}>
          {hint}
        </p>
      )}
    </div>
  );
}

/** Values with their labels, in order. */
export type Choices = (readonly [value: string, label: string])[];

export function Options({ choices, initial }: { choices: Choices; initial?: string }) {
  return choices.map(([value, label]) => (
    <option key={value} value={value} {...{ defaultSelected: value === initial }}>
      {label}
    </option>
  ));
}

interface ChooserProps {
  label: string;
  choices: Choices;
  value: string;
  onChange: (value: string) => void;
}

/** A menu that takes effect at once. */
export function Chooser({ label, choices, value, onChange }: ChooserProps) {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      <Options choices={choices} initial={value} />
    </select>
  );
}

/** The same as a row of buttons. */
export function Chips({ label, choices, value, onChange }: ChooserProps) {
  return (
    <div class="chips" role="group" aria-label={label}>
      {choices.map(([choice, text]) => (
        <button key={choice} aria-pressed={choice === value} onClick={() => onChange(choice)}>
          {text}
        </button>
      ))}
    </div>
  );
}

/** A date field that takes effect once it holds a whole date. */
export function DateChooser({ label, value, onChange }: Omit<ChooserProps, "choices">) {
  const field = useRef<HTMLInputElement>(null);
  // Setting the value of a field that has the focus would wipe a half-typed date.
  const typing = field.current !== null && field.current === document.activeElement;
  return (
    <label class="inline">
      {label}
      <input
        ref={field}
        type="date"
        min="1990-01-01"
        max="2199-12-31"
        value={typing ? field.current!.value : value}
        onChange={({ currentTarget }) => {
          if (currentTarget.value && currentTarget.validity.valid) onChange(currentTarget.value);
        }}
      />
    </label>
  );
}

/** With `none`, the zone may be left out, and starts that way. */
export function ZoneField({
  initial = browserZone,
  none,
  label = "The home’s time zone",
}: {
  initial?: string;
  none?: string;
  label?: string;
}) {
  const zones = [...new Set([initial, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  const choices: Choices = zones.map((zone) => [zone, zone.replaceAll("_", " ")]);
  return (
    <Field label={label}>
      <select name="timezone">
        <Options
          choices={none ? [["", none], ...choices] : choices}
          initial={none ? "" : initial}
        />
      </select>
    </Field>
  );
}
