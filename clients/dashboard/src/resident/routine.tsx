// One room's routine through the weeks. All periods share one map, so the slider needs no new fit.
import { useMemo, useState } from "preact/hooks";
import { useCall } from "../api/query";
import type { Resident, RoutineMap, RoutinePanel, RoutinePoint } from "../api/types";
import { Key, Legend } from "../charts/chart";
import { changeOf, describePoint, LargeMap, pointsOf, SmallMap } from "../charts/routine_map";
import { formatDate, formatDates, weekdays } from "../text/times";
import { count, percent } from "../text/values";
import { Chips, Chooser, DateChooser } from "../ui/forms";
import { Card, Empty, Loaded } from "../ui/layout";
import { residentLink, useRoute } from "../ui/route";
import { RoomChooser } from "./choosers";

const gridColumns = 4;
const dayNames = ["All days", ...weekdays];

interface View {
  map: RoutineMap;
  panel: RoutinePanel;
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
                : `On ${panel.blobs[index]?.days ?? 0} of ${count(panel.observedDays, "day")}`}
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
  const columns = useMemo(
    () => [
      ...new Set(
        Array.from({ length: gridColumns }, (_, column) =>
          Math.round((column * (periods.length - 1)) / (gridColumns - 1)),
        ),
      ),
    ],
    [periods],
  );
  // Moving the slider draws none of these again.
  const pictures = useMemo(
    () =>
      new Map(
        panels
          .filter((each) => columns.includes(each.period))
          .map((each) => [each, <SmallMap map={map} panel={each} tsne={tsne} />]),
      ),
    [map, panels, columns, tsne],
  );
  const cell = (each: RoutinePanel) => {
    const changes = map.blobs.filter((_, index) => changeOf(each, index)).length;
    return (
      <td key={each.period}>
        <button aria-pressed={each === panel} onClick={() => onChoose(each)}>
          {pictures.get(each)}
          <span class="unseen">
            {dayNames[each.weekday]}, to {formatDate(periods[each.period]!.endDate)}:{" "}
          </span>
          <span class={changes ? "hint changed" : "hint"}>
            {changes
              ? count(changes, "change")
              : each.observedDays
                ? count(each.clusters, "visit")
                : "Not observed"}
          </span>
        </button>
      </td>
    );
  };
  return (
    <div class="map-grid">
      <table>
        <thead>
          <tr>
            <td />
            {columns.map((period) => (
              <th key={period} scope="col">
                To {formatDate(periods[period]!.endDate)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {dayNames.map((name, weekday) => (
            <tr key={name}>
              <th scope="row">{name.slice(0, 3)}</th>
              {[...pictures.keys()].filter((each) => each.weekday === weekday).map(cell)}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Maps({ resident, map }: { resident: string; map: RoutineMap }) {
  const { periods, panels, room } = map.profile!;
  const [chosen, setChosen] = useState({ period: Infinity, weekday: 0 });
  const [blob, setBlob] = useState<number>();
  const period = Math.min(chosen.period, periods.length - 1);
  const panel = panels.find((each) => each.period === period && each.weekday === chosen.weekday)!;
  const tsne = map.tsneTrustworthiness !== undefined;
  const trust = map.tsneTrustworthiness ?? map.umapTrustworthiness;
  const dates = (index: number) => formatDates(periods[index]!.startDate, periods[index]!.endDate);
  const linkTo = ({ date, startTime = "", endTime = "" }: RoutinePoint) =>
    residentLink(resident, "day", { date, room, start: startTime, end: endTime });
  const enlarge = (each: RoutinePanel) => {
    setChosen(each);
    scrollTo({ top: 0 });
  };
  return (
    <>
      <div class="columns">
        <Card
          title={`${room}, ${dates(period)}`}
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
                aria-valuetext={dates(period)}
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
            {!tsne && <Key shape="outline">A kind of visit (blob)</Key>}
            {period > 0 && <Key shape="highlight">Changed since {dates(0)}</Key>}
            {trust !== undefined && <li>The map keeps neighbours {percent(trust)} true</li>}
          </Legend>
        </Card>
        <Card title="Kinds of visit" hint="Choose one to list its visits.">
          <BlobList {...{ map, panel, blob, linkTo }} onChoose={setBlob} />
        </Card>
      </div>
      <Card
        title="Weekday by period"
        hint="Each period is 12 weeks, and is compared with the first. Choose a map to enlarge it."
      >
        <Grid {...{ map, panel, tsne }} onChoose={enlarge} />
      </Card>
    </>
  );
}

export function RoutineTab({ resident }: { resident: Resident }) {
  const { parameters, change } = useRoute();
  const { room, date, weeks = "9", layout = "" } = parameters;
  const query = useCall("CompareRoutines", {
    resident: resident.id,
    room,
    tsne: layout === "tsne",
    choice: { stepWeeks: 1, count: +weeks + 1, date },
  });
  const profile = query.data?.profile;
  return (
    <>
      <div class="spread">
        <div class="tools">
          <RoomChooser rooms={profile?.rooms ?? []} value={profile?.room ?? ""} />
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
      <Loaded query={query}>
        {(map) =>
          map.points.length ? (
            <Maps
              key={`${map.profile!.room} ${map.points.length}`}
              resident={resident.id}
              map={map}
            />
          ) : (
            <div class="card">
              <Empty title="There is no map yet">{map.note}</Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}
