// Keeps what is typed in a form until it is saved: through a colleague's change, another page, a
// reload and the end of a session. Fields that were not edited follow the server.
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { draftKey, readDraft, type Typed, writeDraft } from "../api/drafts";
import { session } from "../api/session";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

const isTick = (field: Control): field is HTMLInputElement =>
  field.type === "checkbox" || field.type === "radio";
/** A secret is not written down. */
const isSecret = (field: Control) =>
  field.type === "password" || ["off", "one-time-code"].includes(field.autocomplete);
const nameOf = (field: Control) => field.name || (field.labels?.[0]?.textContent ?? "");
const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

function valuesIn(field: Control) {
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map((o) => o.value);
  return isTick(field) && !field.checked ? [] : [field.value];
}

function defaultsOf(field: Control) {
  if (field instanceof HTMLSelectElement) {
    const options = [...field.options];
    const chosen = options.filter((option) => option.defaultSelected);
    return (chosen.length || field.multiple ? chosen : options.slice(0, 1)).map((o) => o.value);
  }
  if (isTick(field)) return field.defaultChecked ? [field.value] : [];
  return [field.defaultValue];
}

class Draft {
  private typed: Typed;
  private readonly key: string;
  /** What each field offered when it was last looked at. */
  private readonly offers = new WeakMap<Control, string>();
  private readonly secrets = new Set<string>();
  private isFilling = false;

  constructor(
    private readonly form: HTMLFormElement,
    id: string | undefined,
    private readonly onChange: () => void,
  ) {
    // Two forms on a page differ in their fields, or in the record that fills them.
    const start = this.fields()
      .filter((field) => !isSecret(field))
      .map((field) => [nameOf(field), defaultsOf(field)]);
    const [page] = location.hash.split("?");
    this.key = draftKey(session.value?.caller?.name ?? "", page, id ?? start);
    this.typed = readDraft(this.key);
  }

  get isEmpty() {
    return !Object.keys(this.typed).length;
  }

  /** What has been typed so far. */
  read(): Typed {
    return { ...this.typed };
  }

  noteEdit(field: Control) {
    if (this.isFilling || !this.fields().includes(field)) return;
    const name = nameOf(field);
    if (isSecret(field)) this.secrets.add(name);
    const fields = this.fields(name);
    this.typed[name] = fields.flatMap(valuesIn);
    if (same(this.typed[name], fields.flatMap(defaultsOf))) delete this.typed[name];
    this.store();
  }

  /** Fills the fields that are new, or whose defaults or choices have changed. */
  follow() {
    for (const field of this.fields()) {
      const choices = field instanceof HTMLSelectElement && [...field.options].map((o) => o.value);
      const offer = JSON.stringify([defaultsOf(field), choices]);
      const before = this.offers.get(field);
      this.offers.set(field, offer);
      if (offer !== before && (before || this.typed[nameOf(field)])) this.fill(field);
    }
  }

  /** Forgets what was `sent`, and with `clears` takes it out of the fields. Later typing stays. */
  settle(sent: Typed, clears = false) {
    for (const [name, values] of Object.entries(sent)) {
      const [before = "", now = ""] = [values[0], this.typed[name]?.[0]];
      const isProse = this.fields(name)[0] instanceof HTMLTextAreaElement;
      if (same(values, this.typed[name])) delete this.typed[name];
      else if (clears && isProse && now.startsWith(before)) {
        this.typed[name] = [now.slice(before.length).trimStart()];
      }
    }
    this.store();
    if (clears) for (const field of this.fields()) this.fill(field);
  }

  private fields(name?: string) {
    const all = this.form.querySelectorAll<Control>(
      "input:not([type=file], [type=hidden], [hidden]), select, textarea",
    );
    return [...all].filter((field) => nameOf(field) && (!name || nameOf(field) === name));
  }

  private fill(field: Control) {
    const before = valuesIn(field);
    const typed = this.typed[nameOf(field)];
    const values = typed ?? defaultsOf(field);
    if (field instanceof HTMLSelectElement) {
      for (const option of field.options) option.selected = values.includes(option.value);
    } else if (isTick(field)) {
      field.checked = values.includes(field.value);
    } else {
      const value = values[typed ? this.fields(nameOf(field)).indexOf(field) : 0] ?? "";
      if (field.value !== value) field.value = value;
    }
    if (same(before, valuesIn(field))) return;
    // The form may show other fields for this value.
    this.isFilling = true;
    for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true }));
    this.isFilling = false;
  }

  private store() {
    const kept = Object.entries(this.typed).filter(([name]) => !this.secrets.has(name));
    writeDraft(this.key, Object.fromEntries(kept));
    this.onChange();
  }
}

/** Give `form` to a form as its ref. `id` tells it from the page's others, if its defaults change. */
export function useDraft(id?: string) {
  const form = useRef<HTMLFormElement>(null);
  const draft = useRef<Draft>();
  const [isEdited, setEdited] = useState(false);
  useLayoutEffect(() => {
    const element = form.current!;
    const kept: Draft = new Draft(element, id, () => setEdited(!kept.isEmpty));
    draft.current = kept;
    setEdited(!kept.isEmpty);
    const onInput = (event: Event) => kept.noteEdit(event.target as Control);
    const observer = new MutationObserver(() => kept.follow());
    element.addEventListener("input", onInput);
    observer.observe(element, { childList: true, subtree: true });
    return () => {
      element.removeEventListener("input", onInput);
      observer.disconnect();
    };
  }, [id]);
  useLayoutEffect(() => draft.current!.follow());
  return {
    form,
    isEdited,
    /** An action in which `work` saves what has been typed by now. */
    saving: (work: (typed: Typed) => Promise<unknown>, clears?: boolean) => {
      const kept = draft.current!;
      const sent = kept.read();
      return async () => {
        await work(sent);
        kept.settle(sent, clears);
      };
    },
    discard: () => draft.current!.settle(draft.current!.read(), true),
  };
}
