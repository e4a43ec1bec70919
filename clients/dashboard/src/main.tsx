// The dashboard's frame: sign-in, navigation, and the page that the address names.
import { render } from "preact";
import { useEffect, useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { stayLive } from "./api/live";
import { followPresses } from "./api/presses";
import { useAction } from "./api/query";
import { session } from "./api/session";
import { useShared } from "./api/shared_value";
import { followSession, signOut } from "./api/sign_in";
import type { Token } from "./api/types";
import { Patterns } from "./charts/chart";
import { FiguresPage } from "./figures/figures";
import { Alarm, TurnAlarmOn } from "./follow_up/alarm";
import { ConnectionLost } from "./follow_up/blind_alarm";
import { HandoverPage } from "./follow_up/handover";
import { AlertPage } from "./pages/alert";
import { AlertsPage } from "./pages/alerts";
import { CohortsPage } from "./pages/cohorts";
import { DataPage } from "./pages/data";
import { SetUpPage } from "./set_up/set_up";
import { TodayPage } from "./pages/today";
import { RotaPage } from "./people/rota_page";
import { ResidentPage } from "./resident/resident";
import { OwnExpiry } from "./sign_in/expiry";
import { EnrolPage, SignInPage } from "./sign_in/page";
import "./styles/all.css";
import { keepFocusInPlace } from "./ui/focus";
import { Empty, Problem } from "./ui/layout";
import { useRoute } from "./ui/route";

const sections = {
  "": "Today",
  alerts: "Alerts",
  rota: "Rota",
  handover: "Handover",
  figures: "Figures",
  cohorts: "Cohorts",
  data: "Data",
  "set-up": "Set-up",
};

function Page({ section, id }: { section: string; id?: string }) {
  const [error] = useErrorBoundary() as [Error | undefined, unknown];
  if (error) return <Problem>{`This page could not be shown: ${error.message}`}</Problem>;
  if (section === "") return <TodayPage />;
  if (section === "alerts") return id ? <AlertPage id={id} /> : <AlertsPage />;
  if (section === "residents" && id) return <ResidentPage id={id} />;
  if (section === "rota") return <RotaPage />;
  if (section === "handover") return <HandoverPage />;
  if (section === "figures") return <FiguresPage />;
  if (section === "cohorts") return <CohortsPage />;
  if (section === "data") return <DataPage />;
  if (section === "set-up") return <SetUpPage />;
  return (
    <Empty title="There is no such page">
      <a href="#/">Go to Today</a>
    </Empty>
  );
}

function Frame({ caller }: { caller: Token }) {
  const [section = "", id] = useRoute().path;
  // The tabs of Rota are one page, and so are those of Set-up.
  const page = section === "rota" || section === "set-up" ? section : `${section}/${id}`;
  const main = useRef<HTMLElement>(null);
  const leaving = useAction();
  const firstPage = useRef(true);
  useEffect(stayLive, []);
  useLayoutEffect(() => {
    // As after following a link to another document, reading starts again at the top.
    if (!firstPage.current) main.current?.focus({ preventScroll: true });
    firstPage.current = false;
    scrollTo(0, 0);
  }, [page]);
  return (
    <>
      <header class="masthead">
        <div>
          <button class="skip" onClick={() => main.current?.focus()}>
            Skip to the page
          </button>
          <a class="brand" href="#/">
            <img src="icon.svg" alt="" width="26" height="26" /> Hearth
          </a>
          <nav class="tabs" aria-label="Main">
            {Object.entries(sections).map(([path, label]) => (
              <a key={path} href={`#/${path}`} aria-current={path === section && "page"}>
                {label}
              </a>
            ))}
          </nav>
          <p class="byline account">
            {caller.name}
            {caller.role === "ROLE_VIEWER" && " (view only)"}
            <button class="plain" onClick={() => leaving.run(signOut)}>
              Sign out
            </button>
          </p>
        </div>
      </header>
      <ConnectionLost />
      <TurnAlarmOn />
      <OwnExpiry />
      <main ref={main} class="stack" tabIndex={-1}>
        {leaving.error && <Problem>{`You are still signed in. ${leaving.error.message}`}</Problem>}
        <Page key={page} section={section} id={id} />
      </main>
      <footer class="hint">
        Hearth describes movement in the home. It does not diagnose.{" "}
        <a href="licences.txt">Licences</a>
      </footer>
      <Alarm />
      <Patterns />
    </>
  );
}

function App() {
  const current = useShared(session);
  if (!current) return null;
  const { caller } = current;
  if (!caller) return <SignInPage {...current} />;
  if (caller.nextStep === "SIGN_IN_STEP_ENROL") return <EnrolPage />;
  return <Frame key={caller.name} caller={caller} />;
}

followSession();
followPresses();
keepFocusInPlace();
render(<App />, document.getElementById("root")!);
