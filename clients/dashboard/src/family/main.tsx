// The family's page. It shares no session with the dashboard, and calls FamilyService alone.
import { type ComponentChildren, render } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ApiError } from "../api/client";
import { revision } from "../api/live";
import { followPresses } from "../api/presses";
import { useAction, useQuery } from "../api/query";
import { useShared } from "../api/shared_value";
import type { Answer } from "../api/types";
import { Failure } from "../ui/forms";
import { MorningMessage, Plans } from "./choices";
import { callWith, followAddress, hasOne, held, keep, openLatest, type Pass } from "./key";
import "./page.css";
import { FamilyView, Headline } from "./view";

const pollMs = 30_000;
/** A phone that wakes must not show what it knew before it slept. */
const freshMs = 45_000;

function Frame({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <>
      <main class="stack">
        <header class="page-head">
          <p class="brand">
            <img src="icon.svg" alt="" width="22" height="22" /> Hearth
          </p>
          <h1>{title}</h1>
        </header>
        {children}
      </main>
      <footer class="hint">
        Hearth sees movement in the home, and cannot know how someone feels. In an emergency, ring
        the emergency services. <a href="licences.txt">Licences</a>
      </footer>
    </>
  );
}

/** A button, since a mail scanner may open the link before its reader does. */
function Invitation({ invitation }: { invitation: string }) {
  const action = useAction();
  const accept = async () =>
    keep((await callWith({ secret: invitation }, "AcceptInvitation", {})).key);
  const { data: hasPage } = useQuery("page", hasOne);
  return (
    <Frame title="You are invited">
      <p>
        Someone close to you has agreed that you may see how their days go. This link works once, so
        accept it on the phone that you will use, and then bookmark the page.
      </p>
      <div class="tools">
        <button class="primary" onClick={() => action.run(accept)}>
          Accept on this device
        </button>
        {hasPage && <button onClick={openLatest}>Open the page that I have already</button>}
      </div>
      <Failure error={action.error} />
    </Frame>
  );
}

interface News {
  page?: Answer<"GetFamilyPage">;
  /** Whether `page` is the answer to the latest call, and is recent. */
  isFresh?: boolean;
  error?: ApiError;
}

function useNews(pass: Pass) {
  const [news, setNews] = useState<News>({});
  useEffect(() => {
    let latest = 0;
    let heard = 0;
    const load = () => {
      if (Math.abs(Date.now() - heard) > freshMs) setNews((old) => ({ ...old, isFresh: false }));
      if (document.hidden) return;
      const turn = ++latest;
      callWith(pass, "GetFamilyPage", {}).then(
        (page) => {
          if (turn !== latest) return;
          heard = Date.now();
          setNews({ page, isFresh: true });
        },
        (error: ApiError) => turn === latest && setNews(({ page }) => ({ page, error })),
      );
    };
    const listening = new AbortController();
    const poll = setInterval(load, pollMs);
    for (const event of ["visibilitychange", "online", "offline"]) {
      addEventListener(event, load, { signal: listening.signal });
    }
    revision.listeners.add(load);
    load();
    return () => {
      clearInterval(poll);
      listening.abort();
      revision.listeners.delete(load);
    };
  }, [pass]);
  return news;
}

function NoAccess() {
  return (
    <Frame title="This page needs an invitation">
      <p>
        Open it in the browser in which you accepted yours. If that no longer works, ask the care
        team for a new link.
      </p>
    </Frame>
  );
}

function Leave({ pass }: { pass: Pass }) {
  const action = useAction();
  const leave = () => callWith(pass, "LeaveFamilyPage", {});
  return (
    <details>
      <summary>Your access</summary>
      <div class="stack tight">
        <p>
          This page opens only in this browser, so keep the device locked. If you end your access,
          the morning message stops too, and you will need a new invitation.
        </p>
        <div class="tools">
          <button onClick={() => action.run(leave)}>End my access</button>
        </div>
        <Failure error={action.error} />
      </div>
    </details>
  );
}

function RelativesPage({ pass }: { pass: Pass }) {
  const { page, isFresh, error } = useNews(pass);
  if (error?.code === "UNAUTHENTICATED") return <NoAccess />;
  return (
    <Frame title={page?.view!.name ?? "Your relative"}>
      {page && isFresh ? (
        <FamilyView view={page.view!} />
      ) : error ? (
        <Headline
          state="FAMILY_STATE_CANNOT_SEE"
          headline="This page cannot reach Hearth"
          detail="So it cannot say how they are. It will keep trying. To be sure, ring them."
        />
      ) : (
        <p class="loading" role="status" aria-busy="true">
          Asking Hearth…
        </p>
      )}
      {page && (
        <>
          <Plans pass={pass} page={page} />
          <MorningMessage pass={pass} page={page} />
          <Leave pass={pass} />
        </>
      )}
    </Frame>
  );
}

function App() {
  const { invitation, pass } = useShared(held);
  if (invitation) return <Invitation invitation={invitation} />;
  return pass ? <RelativesPage key={JSON.stringify(pass)} pass={pass} /> : null;
}

followAddress();
followPresses();
render(<App />, document.getElementById("root")!);
