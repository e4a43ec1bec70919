import { useCaller } from "../api/session";
import { browserZone, dayMs, formatTime } from "../text/times";

/** As much notice as a hub's token gets. */
const noticeMs = 14 * dayMs;

export const expiresSoon = (time?: string) => !!time && Date.parse(time) - Date.now() < noticeMs;

export function OwnExpiry() {
  const { expireTime } = useCaller();
  return expireTime && expiresSoon(expireTime) ? (
    <section class="alarm-off" aria-label="Your access">
      Your access ends on {formatTime(expireTime, browserZone)}, unless an administrator extends it.
    </section>
  ) : null;
}
