// Who is like whom: Sammon's map and the similarity matrix.
import * as Plot from "@observablehq/plot";
import type { Answer, CohortMember } from "../api/types";
import { count, nameOf } from "../text/values";
import { Chart, colours, Legend, ramp, RampKey } from "./chart";

/** A colour and a shape for each of up to six cohorts. */
const looks = [
  { colour: "#2a7c78", symbol: "circle", path: "M1 7a6 6 0 1 0 12 0A6 6 0 1 0 1 7" },
  { colour: "#b9820f", symbol: "square", path: "M2 2h10v10H2z" },
  { colour: "#4f62a3", symbol: "triangle", path: "M7 1l6.5 11.5H.5z" },
  { colour: "#96477f", symbol: "diamond2", path: "M7 0l7 7-7 7-7-7z" },
  { colour: "#5d7f2a", symbol: "cross", path: "M5 1h4v4h4v4H9v4H5V9H1V5h4z" },
  { colour: "#6b5546", symbol: "star", path: "M7 0l2 5h5l-4 3 1 6-4-3-4 3 1-6-4-3h5z" },
] as const;

export function CohortSymbol({ index }: { index: number }) {
  return (
    <svg width="14" height="14" aria-hidden="true">
      <path d={looks[index]?.path} fill={looks[index]?.colour} />
    </svg>
  );
}

/** With more residents than this, their names would overlap. */
const mostNames = 30;

export function SammonMap({
  members,
  cohorts,
  onPick,
}: {
  members: CohortMember[];
  cohorts: string[];
  onPick: (member: CohortMember) => void;
}) {
  const options = (width: number): Plot.PlotOptions => {
    const at = { x: "x", y: "y" };
    const extent = (axis: "x" | "y") => {
      const values = members.map((member) => member[axis]);
      const [low, high] = [Math.min(...values), Math.max(...values)];
      return { middle: (low + high) / 2, size: high - low || 1 };
    };
    const [x, y] = [extent("x"), extent("y")];
    const margin = 30;
    // Distance is the map's only meaning, so both axes have one scale.
    const scale = Math.min((width - 2 * margin) / x.size, 420 / y.size);
    const height = Math.max(220, y.size * scale + 2 * margin);
    const axis = (middle: number, pixels: number) => ({
      domain: [middle - pixels / scale / 2, middle + pixels / scale / 2],
      axis: null,
    });
    const moved = members.filter((member) => member.movedTo);
    return {
      height,
      margin: 0,
      x: axis(x.middle, width),
      y: axis(y.middle, height),
      color: { domain: cohorts, range: looks.map((look) => look.colour) },
      symbol: { domain: cohorts, range: looks.map((look) => look.symbol) },
      marks: [
        Plot.frame({ fill: "var(--paper)", rx: 10 }),
        Plot.dot(members, {
          ...at,
          fill: "cohort",
          symbol: "cohort",
          r: members.length > 200 ? 3 : 6,
          fillOpacity: 0.85,
        }),
        Plot.dot(moved, { ...at, r: members.length > 200 ? 7 : 12, stroke: colours.change }),
        Plot.text(members.length <= mostNames && width > 500 ? members : [], {
          ...at,
          text: nameOf,
          dy: 17,
          fontSize: 10.5,
          lineWidth: 10,
          textOverflow: "ellipsis",
        }),
        Plot.tip(
          members,
          Plot.pointer({
            ...at,
            title: (member: CohortMember) => `${nameOf(member)}\n${member.cohort}`,
          }),
        ),
      ],
    };
  };
  return (
    <Chart
      label={`A map of ${count(members.length, "resident")}, who are listed below by cohort`}
      {...{ options, onPick }}
      inputs={[members]}
    />
  );
}

export function SimilarityMatrix({
  rows,
  cohorts,
}: {
  rows: Answer<"GetSimilarityMatrix">["rows"];
  cohorts: string[];
}) {
  const options = (width: number): Plot.PlotOptions => {
    const names = rows.map((row) => nameOf(row.member!));
    const labelWidth = width > 500 ? 130 : 20;
    const size = Math.min(width - labelWidth, 26 * rows.length, 720);
    const cell = size / rows.length;
    const cells = rows.flatMap((row, y) =>
      row.simi.map((simi, x) => ({ x: x + 0.5, y: y + 0.5, simi })),
    );
    const edge = rows.map((row, index) => ({
      at: index + 0.5,
      look: looks[cohorts.indexOf(row.member!.cohort)],
    }));
    const marker = {
      r: Math.min(4, cell / 2.6),
      fill: { value: (each: (typeof edge)[0]) => each.look?.colour, scale: null },
      symbol: (each: (typeof edge)[0]) => each.look?.symbol ?? "circle",
    };
    return {
      height: size + 20,
      margin: 0,
      marginTop: 20,
      marginLeft: labelWidth,
      marginRight: width - labelWidth - size,
      x: { domain: [0, rows.length], axis: null },
      y: { domain: [rows.length, 0], axis: null },
      color: { type: "linear", domain: [0, 1], range: ramp, interpolate: "rgb" },
      marks: [
        Plot.raster(
          cells.map((each) => 1 - each.simi),
          { width: rows.length, height: rows.length, imageRendering: "pixelated" },
        ),
        Plot.dot(edge, { ...marker, y: "at", frameAnchor: "left", dx: -10 }),
        Plot.dot(edge, { ...marker, x: "at", frameAnchor: "top", dy: -10 }),
        Plot.text(width > 500 && cell >= 10 ? names : [], {
          y: (_, index) => index + 0.5,
          text: (name: string) => name,
          frameAnchor: "left",
          textAnchor: "end",
          dx: -20,
          fontSize: Math.min(12, cell - 1),
          lineWidth: 9.5,
          textOverflow: "ellipsis",
        }),
        Plot.tip(
          cells,
          Plot.pointer({
            x: "x",
            y: "y",
            title: ({ x, y, simi }: (typeof cells)[0]) =>
              `${names[y - 0.5]} and ${names[x - 0.5]}\nDistance ${simi.toFixed(2)}, from 0 to 1`,
          }),
        ),
      ],
    };
  };
  return (
    <>
      <Chart
        label={`How alike each pair of ${count(rows.length, "resident")} is`}
        options={options}
        inputs={[rows]}
      />
      <Legend>
        <RampKey from="Least alike" to="Most alike" />
      </Legend>
    </>
  );
}
