// While an urgent alert waits for someone, the dashboard sounds, notifies and changes its title.
import { BellRing, Siren, VolumeX } from "lucide-preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { lostSince } from "../api/live";
import { SharedValue, useShared } from "../api/shared_value";
import { count } from "../text/values";
import { link, titleWarning } from "../ui/route";
import { allowSound, canSound, chime } from "./chime";
import { notify, permission } from "./notify";
import { followWaiting, newsOf, waiting, whoIn, type AlertOfHome } from "./waiting";

/** The rest are counted. */
const mostNamed = 3;
const mostNotifications = 5;

/** The news that this browser makes no more sound about. */
const silenced = new SharedValue<string[]>([]);
const silencing = new BroadcastChannel("silenced");
silencing.onmessage = ({ data }: MessageEvent<string[]>) => silenced.set(data);

const troubleIn = ({ title }: AlertOfHome) => title.toLowerCase();

/** A locked screen shows it, so it names nobody. */
function notifyOf(item: AlertOfHome) {
  const { id } = item.alert!;
  return notify(
    `Urgent: ${troubleIn(item)}`,
    `Nobody has taken alert ${id} yet.`,
    newsOf(item),
    link(["alerts", id]),
  );
}

/** Outside any component, because a hidden tab puts off its drawing. */
function raiseAlarms() {
  const shown = new Map<string, Notification | undefined>();
  let stopSound: (() => void) | undefined;
  const update = () => {
    const { alerts, total } = waiting.value;
    const news = alerts.map(newsOf);
    titleWarning.set(lostSince.value ? "Not connected" : total ? `(${total}) Urgent` : "");
    if (news.some((each) => !silenced.value.includes(each))) {
      stopSound ??= chime();
    } else {
      stopSound?.();
      stopSound = undefined;
    }
    for (const [key, notification] of shown) {
      if (news.includes(key)) continue;
      notification?.close();
      shown.delete(key);
    }
    for (const item of permission() === "granted" ? alerts.slice(0, mostNotifications) : []) {
      if (!shown.has(newsOf(item))) shown.set(newsOf(item), notifyOf(item));
    }
  };
  const sources = [waiting, silenced, lostSince];
  for (const source of sources) source.listeners.add(update);
  const stopFollowing = followWaiting();
  const stop = new AbortController();
  for (const type of ["click", "keydown"]) addEventListener(type, allowSound, stop);
  allowSound();
  return () => {
    stop.abort();
    stopFollowing();
    for (const source of sources) source.listeners.delete(update);
    titleWarning.set("");
  };
}

/** Shown until the browser lets the page both sound and notify. */
export function TurnAlarmOn() {
  const sounds = useShared(canSound);
  const [notifies, setNotifies] = useState(permission);
  if (sounds && notifies !== "default") return null;
  const turnOn = async () => {
    if (permission() === "default") setNotifies(await Notification.requestPermission());
  };
  return (
    <section class="alarm-off" aria-label="Sound and notifications">
      {sounds ? "This browser shows no notification" : "This tab makes no sound"} for an urgent
      alert yet.{" "}
      <button class="plain" onClick={() => void turnOn()}>
        <BellRing /> Turn it on
      </button>
    </section>
  );
}

/** At the foot of the window, so that no button moves when it comes or goes. */
export function Alarm() {
  useLayoutEffect(raiseAlarms, []);
  const { alerts, total } = useShared(waiting);
  const quiet = useShared(silenced);
  const news = alerts.map(newsOf);
  const silence = () => {
    silenced.set(news);
    silencing.postMessage(news);
  };
  return (
    <section class="alarm-place" aria-label="Alarm">
      <div aria-live="assertive">
        {total > 0 && (
          <div class="alarm">
            <p>
              <strong>
                <Siren /> {count(total, "urgent alert waits", "urgent alerts wait")} for someone
              </strong>
              {alerts.slice(0, mostNamed).map((item) => (
                <a key={item.alert!.id} href={link(["alerts", item.alert!.id])}>
                  {whoIn(item)}: {troubleIn(item)}
                </a>
              ))}
              {total > mostNamed && <a href="#/">and {total - mostNamed} more</a>}
            </p>
            {news.some((each) => !quiet.includes(each)) && (
              <button onClick={silence}>
                <VolumeX /> Silence
              </button>
            )}
          </div>
        )}
      </div>
    </section>
  );
}
