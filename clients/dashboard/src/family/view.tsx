// What a relative is shown of a resident. The team's preview is the same.
import { Check, CircleAlert, DoorOpen, EyeOff, House, Luggage, Minus, Sun } from "lucide-preact";
import type { Answer } from "../api/types";
import { formatAgo, formatIn } from "../text/times";
import { Card } from "../ui/layout";

type View = Answer<"PreviewFamilyView">;
type Day = View["days"][number];

const looks = {
  FAMILY_STATE_UP: { tone: "teal", Icon: Sun },
  FAMILY_STATE_QUIET: { tone: "grey", Icon: House },
  FAMILY_STATE_OUT: { tone: "grey", Icon: DoorOpen },
  FAMILY_STATE_AWAY: { tone: "grey", Icon: Luggage },
  FAMILY_STATE_CONCERN: { tone: "ember", Icon: CircleAlert },
  FAMILY_STATE_CANNOT_SEE: { tone: "amber", Icon: EyeOff },
  FAMILY_STATE_UNSPECIFIED: { tone: "amber", Icon: EyeOff },
};

export function Headline(props: Pick<View, "state" | "headline" | "detail"> & { caveat?: string }) {
  const { tone, Icon } = looks[props.state];
  return (
    <section class={`headline ${props.caveat ? "grey" : tone}`} role="status">
      <Icon aria-hidden="true" />
      <h2>{props.headline}</h2>
      {props.detail && <p>{props.detail}</p>}
      {props.caveat && <p>{props.caveat}</p>}
    </section>
  );
}

const columns = [
  ["breakfast", "Breakfast"],
  ["lunch", "Lunch"],
  ["eveningMeal", "Evening meal"],
  ["outing", "Went out"],
] as const;

const sightings = {
  SIGHTING_SEEN: { words: "Seen", mark: <Check aria-hidden="true" /> },
  SIGHTING_NOT_SEEN: { words: "Not seen", mark: <Minus aria-hidden="true" /> },
  SIGHTING_NOT_YET: { words: "Not yet", mark: null },
  SIGHTING_UNKNOWN: { words: "Could not tell", mark: <span aria-hidden="true">?</span> },
  SIGHTING_UNSPECIFIED: { words: "No sensor", mark: null },
};

const weekday = new Intl.DateTimeFormat("en-GB", { weekday: "short", timeZone: "UTC" });

function Week({ days, state }: View) {
  const isQuiet = state === "FAMILY_STATE_QUIET";
  const shown = columns.filter(([name]) => days[0]![name] !== "SIGHTING_UNSPECIFIED");
  const hasMeals = shown.some(([name]) => name === "lunch");
  return (
    <Card title="The week">
      <table class="week">
        <thead>
          <tr>
            <td />
            <th scope="col">Got up</th>
            {shown.map(([, label]) => (
              <th scope="col">{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {days.map((day, index) => (
            <tr key={day.date}>
              <th scope="row">{index ? weekday.format(new Date(day.date)) : "Today"}</th>
              <td>
                {day.risingTime || (
                  <Mark of={index || !isQuiet ? "SIGHTING_UNKNOWN" : "SIGHTING_NOT_SEEN"} />
                )}
              </td>
              {shown.map(([name]) => (
                <td>
                  <Mark of={day[name]} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <p class="hint">
        A tick is seen, a dash is not seen, and “?” means that Hearth could not tell.{" "}
        {hasMeals
          ? "A meal means that the kitchen was used at that time of day, not that anything was eaten."
          : "Meals are not shown, as no kitchen sensor has reported."}
      </p>
    </Card>
  );
}

function Mark({ of }: { of: Day["lunch"] }) {
  return (
    <span class={of === "SIGHTING_SEEN" ? "seen" : undefined}>
      {sightings[of].mark}
      <span class="unseen">{sightings[of].words}</span>
    </span>
  );
}

export function FamilyView({ view }: { view: View }) {
  const { lastMovementTime: last, time, timezone } = view;
  return (
    <>
      <Headline {...view} />
      <dl class="card at-a-glance">
        <div>
          <dt>Where</dt>
          <dd>{view.whereabouts}</dd>
        </div>
        <div>
          <dt>Last movement</dt>
          <dd>{last ? formatAgo(last, time!, timezone) : "Not known"}</dd>
        </div>
        <div>
          <dt>Care team</dt>
          <dd>{view.team}</dd>
        </div>
      </dl>
      {view.days.length > 0 && <Week {...view} />}
      <p class="hint">
        As of {formatIn(time!, timezone, "clock")}. All times are those of the home (
        {timezone.replaceAll("_", " ")}).
      </p>
    </>
  );
}
