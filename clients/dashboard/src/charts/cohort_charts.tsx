// Who is like whom: Sammon's map and the similarity matrix.
import * as Plot from "@observablehq/plot";
import type { Answer, CohortMember } from "../api/types";
import { count, nameOf, percent } from "../text/values";
import { Chart, colours, Legend, ramp, RampKey, tipText } from "./chart";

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

/** With more residents than this, the map names only those who have moved. */
const mostNames = 60;
const mostRows = 32;
const [nameSize, longestName] = [11, 22];

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

type Mark = Box & { member: CohortMember };

function overlap(a: Box, b: Box) {
  return (
    2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height
  );
}

function shortName(member: CohortMember) {
  const letters = [...nameOf(member)];
  return letters.length > longestName
    ? `${letters.slice(0, longestName - 1).join("")}…`
    : letters.join("");
}

/** Where each member's mark goes, in pixels. Distance is the map's only meaning, so both axes have one scale. */
function placeMembers(members: CohortMember[], width: number, size: number) {
  const extent = (axis: "x" | "y") => {
    const values = members.map((member) => member[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    return { middle: (low + high) / 2, size: high - low };
  };
  const [x, y] = [extent("x"), extent("y")];
  const margin = 36;
  const scale = Math.min((width - 2 * margin) / (x.size || 1), 420 / y.size);
  const marks = members.map((member) => ({
    member,
    x: (member.x - x.middle) * scale,
    y: (member.y - y.middle) * scale,
    width: size,
    height: size,
  }));
  // A model with one component puts everyone on a line, where marks are stacked to be seen.
  const stacked = y.size * scale < size;
  if (stacked) {
    const inOrder = [...marks].sort((a, b) => a.x - b.x);
    // A few get a row each. Many are scattered evenly, by the golden ratio, so no false groups form.
    inOrder.forEach((mark, index) => {
      mark.y =
        marks.length <= mostRows
          ? (index - (marks.length - 1) / 2) * 16
          : (((index * 0.618034) % 1) - 0.5) * 400;
    });
  }
  const reach = Math.max(...marks.map((mark) => Math.abs(mark.y)));
  return { marks, stacked, height: Math.max(260, 2 * (margin + reach)) };
}

/** Each name goes on the first side of its mark where it covers nothing, or is left to the tip. */
function placeNames(named: Mark[], marks: Box[], width: number) {
  const names: (Box & { text: string; mark: Mark })[] = [];
  for (const mark of named) {
    const { member, x, y } = mark;
    const text = shortName(member);
    const size = { width: text.length * nameSize * 0.56, height: nameSize + 1 };
    const side = size.width / 2 + 16;
    const box = [
      { x: x + side, y },
      { x: x - side, y },
      { x, y: y + 18 },
      { x, y: y - 18 },
    ]
      .map((place) => ({ ...place, ...size, text, mark }))
      .find(
        (box) =>
          2 * Math.abs(box.x) + box.width < width &&
          ![...marks, ...names].some((other) => overlap(box, other)),
      );
    if (box) names.push(box);
  }
  return names;
}

/** Points all along a name. The pointer finds the nearest point, which must not be a neighbour's mark. */
function pointsAlong({ x, y, width, mark }: ReturnType<typeof placeNames>[number]) {
  const steps = Math.ceil(width / 4);
  return Array.from({ length: steps + 1 }, (_, step) => ({
    member: mark.member,
    x: x + width * (step / steps - 0.5),
    y,
  }));
}

/** From a name's nearest edge to its mark. */
function leaderOf({ x, y, width, height, mark }: ReturnType<typeof placeNames>[number]) {
  return {
    x1: mark.x,
    y1: mark.y,
    x2: x + (Math.sign(mark.x - x) * width) / 2,
    y2: y + (Math.sign(mark.y - y) * height) / 2,
  };
}

export function SammonMap({
  members,
  cohorts,
  onPick,
}: {
  members: CohortMember[];
  cohorts: string[];
  onPick: (member: CohortMember) => void;
}) {
  const radius = members.length > 200 ? 3 : 6;
  const options = (width: number): Plot.PlotOptions => {
    const { marks, stacked, height } = placeMembers(members, width, 2 * radius);
    const moved = marks.filter((mark) => mark.member.movedTo);
    const named =
      members.length <= mostNames ? [...new Set([...moved, ...marks])] : moved.slice(0, mostNames);
    const names = placeNames(named, marks, width);
    const at = { x: "x", y: "y" };
    const cohort = (mark: (typeof marks)[0]) => mark.member.cohort;
    return {
      height,
      margin: 0,
      x: { domain: [-width / 2, width / 2], axis: null },
      y: { domain: [height / 2, -height / 2], axis: null },
      color: { domain: cohorts, range: looks.map((look) => look.colour) },
      symbol: { domain: cohorts, range: looks.map((look) => look.symbol) },
      marks: [
        Plot.frame({ fill: "var(--paper)", rx: 10 }),
        Plot.text(stacked ? ["Only left and right matter on this map"] : [], {
          frameAnchor: "bottom",
          dy: -8,
        }),
        Plot.link(names.map(leaderOf), {
          x1: "x1",
          y1: "y1",
          x2: "x2",
          y2: "y2",
          stroke: "var(--edge)",
        }),
        Plot.dot(marks, { ...at, fill: cohort, symbol: cohort, r: radius, fillOpacity: 0.85 }),
        Plot.dot(moved, { ...at, r: radius + 5, stroke: colours.change }),
        Plot.text(names, { ...at, text: "text", fontSize: nameSize }),
        Plot.tip(
          [...marks, ...names.flatMap(pointsAlong)],
          Plot.pointer({
            ...at,
            maxRadius: 20,
            title: ({ member }: (typeof marks)[0]) => `${nameOf(member)}\n${member.cohort}`,
          }),
        ),
      ],
    };
  };
  return (
    <Chart
      label={`A map of ${count(members.length, "resident")}, who are listed below by cohort`}
      options={options}
      onPick={({ member }: { member: CohortMember }) => onPick(member)}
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
    const names = rows.map((row) => shortName(row.member!));
    const labelWidth = width > 500 ? 24 + 6.6 * Math.max(...names.map((name) => name.length)) : 20;
    const size = Math.min(width - labelWidth, 30 * rows.length, 720);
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
        }),
        Plot.tip(
          cells,
          Plot.pointer({
            x: "x",
            y: "y",
            ...tipText(
              cells,
              ({ x, y, simi }) =>
                `${names[y - 0.5]} and ${names[x - 0.5]}\n${percent(1 - simi)} alike`,
            ),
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
