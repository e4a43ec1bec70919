// One room's routine through the weeks. All periods share one map, so the slider needs no new fit.
import { Fragment } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { call } from "../api/client";
import { useQuery } from "../api/query";
import type { Question, Resident, RoutineMap, RoutinePanel, RoutinePoint } from "../api/types";
import { Key, Legend } from "../charts/chart";
import {
  changeOf,
  describePoint,
  frameOf,
  LargeMap,
  pointsOf,
  SmallMap,
} from "../charts/routine_map";
import { addDays, formatDates, weekdays } from "../text/times";
import { count, formatNumber, percent } from "../text/values";
import { Chips, Chooser, DateChooser } from "../ui/forms";
import { Card, Empty, Loaded } from "../ui/layout";
import { residentLink, useRoute } from "../ui/route";
import { RoomChooser } from "./choosers";

/** The grid has this many 12-week periods, as the paper's has. */
const gridPeriods = 4;
/** A new change is lost in 12 weeks, so the last period is of these days alone. */
const recentDays = 14;
const dayNames = ["All days", ...weekdays];

interface View {
  map: RoutineMap;
  panel: RoutinePanel;
}

function changesIn(panel: RoutinePanel) {
  return panel.blobs.filter((_, index) => changeOf(panel, index)).length;
}

function verdictOn(panel: RoutinePanel) {
  if (!panel.observedDays)
    return "None of these days counts: the room was not observed, or the resident was away or had visitors.";
  if (changesIn(panel))
    return `${count(changesIn(panel), "kind of visit has", "kinds of visit have")} changed.`;
  if (panel.blobs.some((use) => use.change === "BLOB_CHANGE_STEADY"))
    return "No kind of visit has clearly changed.";
  return panel.period
    ? "There are too few days to tell what has changed."
    : "Later periods are compared with this one.";
}

/** The days that a period's figures come from, which may be far fewer than it spans. */
function datesOf({ profile }: RoutineMap, period: number) {
  const { startDate, endDate } = profile!.periods[period]!;
  const all = profile!.panels.find((panel) => panel.period === period && !panel.weekday)!;
  return formatDates(all.firstDate || startDate, all.lastDate || endDate);
}

function Changes({ map }: { map: RoutineMap }) {
  const { panels, room, leftOut } = map.profile!;
  const latest = panels.findLast((panel) => !panel.weekday)!;
  return (
    <Card
      title={`What has changed: ${room}`}
      hint={`${datesOf(map, latest.period)}, against ${datesOf(map, 0)}. ${leftOut}`}
    >
      <p>{verdictOn(latest)}</p>
      {changesIn(latest) > 0 && (
        <ul class="divided">
          {map.blobs.map(({ label }, index) => {
            const change = changeOf(latest, index);
            return (
              change && (
                <li key={index}>
                  <span class="badge ember">{change}</span> <strong>{label}.</strong>{" "}
                  {latest.blobs[index]!.summary}
                </li>
              )
            );
          })}
        </ul>
      )}
    </Card>
  );
}

function BlobList({
  map,
  panel,
  blob,
  onChoose,
  linkTo,
}: View & {
  blob?: number;
  onChoose: (blob?: number) => void;
  linkTo: (point: RoutinePoint) => string;
}) {
  const changesFirst = map.blobs
    .map((each, index) => ({ ...each, index, change: changeOf(panel, index) }))
    .sort((a, b) => +!a.change - +!b.change);
  return (
    <ol class="blobs">
      {changesFirst.map(({ label, index, change }) => (
        <li key={index}>
          <button
            aria-expanded={index === blob}
            onClick={() => onChoose(index === blob ? undefined : index)}
          >
            <span class="number">{index + 1}</span>
            <span>
              {label} {change && <span class="badge ember">{change}</span>}
            </span>
            <span class="hint">
              {change
                ? panel.blobs[index]?.summary
                : panel.observedDays > 0 &&
                  `On ${panel.blobs[index]?.days} of ${count(panel.observedDays, "day")}`}
            </span>
          </button>
          {index === blob && (
            <ul>
              {pointsOf(map, panel)
                .filter((point) => point.blob === index)
                .reverse()
                .map((point) => (
                  <li>
                    <a href={linkTo(point)}>{describePoint(point, map.profile!.timezone)}</a>
                  </li>
                ))}
            </ul>
          )}
        </li>
      ))}
    </ol>
  );
}

function Grid({
  map,
  panel,
  tsne,
  onChoose,
}: View & { tsne: boolean; onChoose: (panel: RoutinePanel) => void }) {
  const { periods, panels } = map.profile!;
  const shown = useMemo(() => {
    const series = Array.from({ length: gridPeriods }, (_, index) =>
      Math.round((index * (periods.length - 2)) / (gridPeriods - 1)),
    );
    return [...new Set([...series, periods.length - 1])];
  }, [periods]);
  const frame = useMemo(() => frameOf(map, tsne), [map, tsne]);
  // Moving the slider draws none of these again.
  const pictures = useMemo(
    () =>
      new Map(
        panels
          .filter((each) => shown.includes(each.period))
          .map((each) => [each, <SmallMap frame={frame} map={map} panel={each} tsne={tsne} />]),
      ),
    [map, panels, shown, tsne, frame],
  );
  const cell = (each: RoutinePanel) => {
    const changes = changesIn(each);
    return (
      <button key={each.period} aria-pressed={each === panel} onClick={() => onChoose(each)}>
        {pictures.get(each)}
        <span class="unseen">
          {dayNames[each.weekday]}, {datesOf(map, each.period)}:{" "}
        </span>
        <span class={changes ? "hint changed" : "hint"}>
          {changes ? (
            count(changes, "change")
          ) : each.observedDays ? (
            <>
              {formatNumber(each.clusters / each.observedDays)}
              <span class="unit"> a day</span>
            </>
          ) : (
            "No days"
          )}
        </span>
      </button>
    );
  };
  // Weekdays run across a wide screen, and down a narrow one.
  return (
    <div class="map-grid" style={{ "--periods": shown.length }}>
      <span />
      {shown.map((period) => (
        <span key={period} class="hint">
          {datesOf(map, period)}
        </span>
      ))}
      {dayNames.map((name, weekday) => (
        <Fragment key={name}>
          <strong>{name.slice(0, 3)}</strong>
          {[...pictures.keys()].filter((each) => each.weekday === weekday).map(cell)}
        </Fragment>
      ))}
    </div>
  );
}

function Maps({ resident, map }: { resident: string; map: RoutineMap }) {
  const { periods, panels, room } = map.profile!;
  const [chosen, setChosen] = useState<{ period: number; weekday: number }>(
    panels.findLast((each) => !each.weekday && each.observedDays) ?? panels[0]!,
  );
  const [blob, setBlob] = useState<number>();
  const period = Math.min(chosen.period, periods.length - 1);
  const panel = panels.find((each) => each.period === period && each.weekday === chosen.weekday)!;
  const tsne = map.tsneTrustworthiness !== undefined;
  const linkTo = ({ date, startTime = "", endTime = "" }: RoutinePoint) =>
    residentLink(resident, "day", { date, room, start: startTime, end: endTime });
  const large = useRef<HTMLDivElement>(null);
  const enlarge = (each: RoutinePanel) => {
    setChosen(each);
    large.current!.scrollIntoView();
  };
  return (
    <>
      <div class="columns" ref={large}>
        <Card
          title={`${room}, ${datesOf(map, period)}`}
          hint="Each dot is a visit, and alike visits lie together. Click one to see it in its day."
          tools={
            <Chooser
              label="Weekday"
              value={`${panel.weekday}`}
              onChange={(weekday) => setChosen({ period, weekday: +weekday })}
              choices={dayNames.map((name, index) => [`${index}`, name])}
            />
          }
        >
          {periods.length > 1 && (
            <label class="slider hint">
              Slide through the weeks
              <input
                type="range"
                min={0}
                max={periods.length - 1}
                value={period}
                aria-valuetext={datesOf(map, period)}
                onInput={(event) =>
                  setChosen({ weekday: panel.weekday, period: +event.currentTarget.value })
                }
              />
            </label>
          )}
          <LargeMap
            {...{ map, panel, tsne, blob }}
            onPick={(point) => location.assign(linkTo(point))}
          />
          <Legend>
            {!tsne && <Key shape="outline">A kind of visit</Key>}
            {changesIn(panel) > 0 && (
              <Key shape="highlight">Changed, against {datesOf(map, 0)}</Key>
            )}
          </Legend>
        </Card>
        <Card title="Kinds of visit" hint={`${verdictOn(panel)} Choose one to list its visits.`}>
          <BlobList {...{ map, panel, blob, linkTo }} onChoose={setBlob} />
        </Card>
      </div>
      <Card
        title="Weekday by period"
        hint="Each period is compared with the first. The figures are visits a day. Choose a map to enlarge it."
      >
        <Grid {...{ map, panel, tsne }} onChoose={enlarge} />
      </Card>
    </>
  );
}

async function loadMap(request: Question<"GetRoutineProfile">, tsne: boolean, signal: AbortSignal) {
  const { periods, panels } = await call("GetRoutineProfile", request, signal);
  const endDate = periods.at(-1)?.endDate;
  if (!endDate) return call("CompareRoutines", request, signal);
  const recent = { startDate: addDays(endDate, 1 - recentDays), endDate };
  // All else is compared with the first period, so that should hold enough days, and no recent one.
  const earlier = panels.filter(
    ({ weekday, period, observedDays }) =>
      !weekday && observedDays && periods[period]!.endDate < recent.startDate,
  );
  const first =
    (earlier.find((panel) => panel.observedDays >= 2 * recentDays) ?? earlier.at(-1))?.period ?? -1;
  const choice = { periods: [...periods.slice(first), recent] };
  return call("CompareRoutines", { ...request, choice, tsne }, signal);
}

function Method({ map, layout }: { map?: RoutineMap; layout: string }) {
  const { change } = useRoute();
  const [isOpen, setOpen] = useState(!!layout);
  const trust = map?.tsneTrustworthiness ?? map?.umapTrustworthiness;
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>The method’s details</summary>
      <div class="stack tight">
        <p class="hint">
          A visit is a temporal cluster of sensor activations, and a kind of visit is a blob: a
          dense region of the map that UMAP lays out. t-SNE is a cross-check.
          {trust !== undefined &&
            ` This map’s trustworthiness, or how far neighbours on it are truly alike, is ${percent(trust)}.`}
        </p>
        <Chips
          label="Layout"
          value={layout}
          onChange={(layout) => change({ layout })}
          choices={[
            ["", "UMAP"],
            ["tsne", "t-SNE"],
          ]}
        />
      </div>
    </details>
  );
}

export function RoutineTab({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const { room, date, weeks = "9", layout = "" } = parameters;
  const request = {
    resident: resident.id,
    room,
    choice: { stepWeeks: 1, count: +weeks + 1, date },
  };
  const query = useQuery([request, layout], (signal) =>
    loadMap(request, layout === "tsne", signal),
  );
  const profile = query.data?.profile;
  return (
    <>
      <div class="tools">
        <RoomChooser rooms={profile?.rooms ?? []} value={room ?? profile?.room ?? ""} />
        <Chooser
          label="How far back"
          value={weeks}
          onChange={(weeks) => change({ weeks })}
          choices={[
            ["9", "Back 9 weeks"],
            ["27", "Back 6 months"],
            ["51", "Back 1 year"],
          ]}
        />
        <DateChooser
          label="Up to"
          value={date ?? profile?.periods.at(-1)?.endDate ?? ""}
          onChange={(date) => change({ date })}
        />
      </div>
      <Loaded query={query}>
        {(map) =>
          map.points.length ? (
            <>
              <Changes map={map} />
              <Maps
                key={`${map.profile!.room} ${map.points.length}`}
                resident={resident.id}
                map={map}
              />
            </>
          ) : (
            <div class="card">
              <Empty title="There is no map yet">
                {map.note} {map.profile!.leftOut}
              </Empty>
            </div>
          )
        }
      </Loaded>
      <Method map={query.data} layout={layout} />
    </>
  );
}
