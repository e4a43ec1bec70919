// A dashboard that has lost its session or its server would miss an urgent alert, so it sounds as
// it would for one.
import { Siren, VolumeX } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { lostSince } from "../api/live";
import { useShared } from "../api/shared_value";
import { browserZone, formatIn } from "../text/times";
import { titleWarning } from "../ui/route";
import { chime } from "./chime";
import { notify } from "./notify";

/** A restart, or another machine's taking over, is done within this and wakes nobody. */
const graceMs = 60_000;

function Sounding({ title, detail }: { title: string; detail: string }) {
  const [isSilenced, setSilenced] = useState(false);
  useLayoutEffect(() => {
    const shown = notify(title, detail, "blind", location.hash);
    return () => shown?.close();
  }, [title, detail]);
  useLayoutEffect(() => {
    if (isSilenced) return;
    const tabs = new BroadcastChannel("blind silenced");
    tabs.onmessage = () => setSilenced(true);
    const stopSound = chime();
    return () => {
      tabs.close();
      stopSound();
    };
  }, [isSilenced]);
  const silence = () => {
    setSilenced(true);
    new BroadcastChannel("blind silenced").postMessage(true);
  };
  return (
    <div class="alarm blind" role="alert">
      <p>
        <strong>
          <Siren /> {title}
        </strong>
        {detail}
      </p>
      {!isSilenced && (
        <button onClick={silence}>
          <VolumeX /> Silence
        </button>
      )}
    </div>
  );
}

export function SignedOutAlarm() {
  useLayoutEffect(() => {
    titleWarning.set("Signed out");
    return () => titleWarning.set("");
  }, []);
  return (
    <Sounding title="Hearth has signed you out" detail="You will miss alerts until you sign in." />
  );
}

export function ConnectionLost() {
  const since = useShared(lostSince);
  const isLost = !!since;
  const [isLong, setLong] = useState(false);
  useLayoutEffect(() => {
    if (!isLost) return setLong(false);
    const timer = setTimeout(() => setLong(true), graceMs);
    return () => clearTimeout(timer);
  }, [isLost]);
  if (!since) return null;
  const detail = `Nothing here is newer than ${formatIn(since, browserZone, "clock")}, and new alerts will not appear. Trying again…`;
  return isLong ? (
    <Sounding title="Connection lost." detail={detail} />
  ) : (
    <p class="lost" role="alert">
      <strong>Connection lost.</strong> {detail}
    </p>
  );
}
