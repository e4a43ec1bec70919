// The pieces that pages are laid out with.
import { CircleAlert, Info } from "lucide-preact";
import type { ComponentChildren } from "preact";
import type { Query } from "../api/query";
import { capitalise } from "../text/values";
import { link } from "./route";

interface Parent {
  children?: ComponentChildren;
}

export function Card(props: Parent & { title: string; hint?: string; tools?: ComponentChildren }) {
  return (
    <section class="card">
      <header>
        <div>
          <h2>{props.title}</h2>
          {props.hint && <p class="hint">{props.hint}</p>}
        </div>
        {props.tools && <div class="tools">{props.tools}</div>}
      </header>
      {props.children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Note({ children }: Parent) {
  return (
    <div class="note">
      <Info />
      <div>{children}</div>
    </div>
  );
}

export function Problem({ children }: Parent) {
  return (
    <div class="note problem" role="alert">
      <CircleAlert />
      <div>{typeof children === "string" ? capitalise(children) : children}</div>
    </div>
  );
}

/** Shows a query's answer, or that it is loading, or why it failed. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Query<T>;
  children: (data: T) => ComponentChildren;
}) {
  const { data, error, loading, retry } = query;
  return (
    <div class="stack" aria-busy={loading}>
      {error && (
        <Problem>
          {capitalise(error.message).replace(/[^.]$/, "$&.")}{" "}
          {data !== undefined && "What you see may be out of date. "}
          {"code" in error && error.code === "NOT_FOUND" ? (
            <a href="#/">Go to Today</a>
          ) : (
            <button class="plain" onClick={retry}>
              Try again
            </button>
          )}
        </Problem>
      )}
      {data !== undefined
        ? children(data)
        : !error && (
            <p class="loading" role="status">
              Loading…
            </p>
          )}
    </div>
  );
}

export function Facts({ children }: Parent) {
  return <dl class="facts">{children}</dl>;
}

export function Fact({ label, detail, children }: Parent & { label: string; detail?: string }) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>{children}</dd>
      {detail && <dd class="hint">{detail}</dd>}
    </div>
  );
}

/** A table may scroll sideways, so the keyboard must reach it. On a phone each row is a labelled list. */
export function Table({ label, columns, children }: Parent & { label: string; columns: string[] }) {
  const names = Object.fromEntries(
    columns.map((name, index) => [`--column-${index + 1}`, JSON.stringify(name)]),
  );
  return (
    <div class="table" role="group" aria-label={label} tabIndex={0}>
      <table style={names}>
        <thead>
          <tr>{columns.map((column) => (column ? <th scope="col">{column}</th> : <td />))}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Links to the parts of a page. The first part has no name in the address. */
export function Tabs(props: {
  label: string;
  base: string[];
  current: string;
  tabs: [name: string, label: string][];
}) {
  return (
    <nav class="tabs" aria-label={props.label}>
      {props.tabs.map(([name, label]) => (
        <a
          key={name}
          href={link(name ? [...props.base, name] : props.base)}
          aria-current={name === props.current && "page"}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
