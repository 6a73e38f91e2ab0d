import { count, decimal, duration, label, NONE, plural, quantity, visible } from "../format";
import type { CorrectionGroup } from "../gen/surefoot/v1/reports_pb";
import { Bar } from "../ui/Bar";
import { Card } from "../ui/layout";
import { Empty } from "../ui/states";
import { ShortTable, Table, type Column } from "../ui/Table";
import { Name } from "../ui/text";
import type { Side } from "./filter";

function Rate({ value, max, colour = "accent" }: { value: number; max: number; colour?: string }) {
  return (
    <span class="gauge">
      <strong>{decimal(value, 2)}</strong>
      <Bar segments={[{ value, colour }]} max={max} />
    </span>
  );
}

interface GroupsProps {
  title: string;
  heading: string;
  groups: CorrectionGroup[];
  word?: (name: string) => string;
  first?: number;
}

export function Groups({ title, heading, groups, word = (name) => name, first = 4 }: GroupsProps) {
  const max = Math.max(...groups.map((it) => it.perMinute));
  return (
    <Card title={title} flush>
      {groups.length === 0 ? (
        <Empty title="No corrections" />
      ) : (
        <ShortTable
          label={title}
          rows={groups}
          first={first}
          columns={[
            { title: heading, cell: (it) => <Name text={word(it.label)} /> },
            {
              title: "In a minute",
              kind: "wide",
              cell: (it) => <Rate value={it.perMinute} max={max} />,
            },
            { title: "Episodes", kind: "number", cell: (it) => count(it.episodes) },
            { title: "Median", kind: "number", cell: (it) => quantity(it.medianSize, "cm") },
            { title: "95th pct.", kind: "number", cell: (it) => quantity(it.p95Size, "cm") },
          ]}
        />
      )}
    </Card>
  );
}

type Pair = [CorrectionGroup | undefined, CorrectionGroup | undefined];

/** Standard deviations. Chance alone goes further about one time in twenty. */
const SIGNIFICANCE = 1.96;

/** Whether chance is a poor explanation, were episodes independent and as likely in any minute. */
function differs([ours, theirs]: Pair, ourTime: number, theirTime: number): boolean {
  const [own, other] = [Number(ours?.episodes ?? 0), Number(theirs?.episodes ?? 0)];
  const [all, share] = [own + other, ourTime / (ourTime + theirTime)];
  return Math.abs(own - all * share) - 0.5 > SIGNIFICANCE * Math.sqrt(all * share * (1 - share));
}

function Change({ pair, times }: { pair: Pair; times: [number, number] }) {
  const [ours, theirs] = [pair[0]?.perMinute ?? 0, pair[1]?.perMinute ?? 0];
  if (times.includes(0) || ours === theirs) return <>{NONE}</>;
  const change = Math.round(Math.abs(ours / theirs - 1) * 100);
  const text = theirs === 0 ? "New" : `${ours > theirs ? "+" : "−"}${count(change)}%`;
  if (!differs(pair, ...times)) return <span class="muted">{text}, within chance</span>;
  return <strong class={ours > theirs ? "toned bad" : "toned good"}>{text}</strong>;
}

export function Comparison({ side, other }: { side: Side; other: Side }) {
  const [ours, theirs] = [side.statistics, other.statistics];
  const causes = new Set([...ours.byCause, ...theirs.byCause].map((it) => it.label));
  const find = (groups: CorrectionGroup[], cause: string) =>
    groups.find((it) => it.label === cause);
  const rows: { name: string; pair: Pair }[] = [
    { name: "All causes", pair: [ours.total, theirs.total] },
    ...[...causes].map((it) => ({
      name: label(it),
      pair: [find(ours.byCause, it), find(theirs.byCause, it)] satisfies Pair,
    })),
  ];
  const max = Math.max(ours.total?.perMinute ?? 0, theirs.total?.perMinute ?? 0);
  const columnsOf = ({ name }: Side, index: 0 | 1): Column<{ pair: Pair }>[] => [
    {
      title: `${visible(name)}, in a minute`,
      kind: "half",
      cell: ({ pair }) => (
        <Rate
          value={pair[index]?.perMinute ?? 0}
          max={max}
          colour={index ? "unverified" : "accent"}
        />
      ),
    },
    {
      title: "Median",
      kind: "number",
      cell: ({ pair }) => (pair[index]?.episodes ? quantity(pair[index].medianSize, "cm") : NONE),
    },
  ];
  const basis = ({ name, statistics: { total, playTime } }: Side) =>
    `${visible(name)} had ${plural(total?.episodes ?? 0, "episode")} in ${duration(playTime)} of play`;
  return (
    <Card title="One build against another" hint={`${basis(side)}, and ${basis(other)}.`} flush>
      <Table
        label="Comparison"
        rows={rows}
        columns={[
          { title: "Cause", kind: "tight", cell: ({ name }) => name },
          ...columnsOf(side, 0),
          ...columnsOf(other, 1),
          {
            title: `Change from ${visible(other.name)}`,
            kind: "number",
            cell: ({ pair }) => <Change pair={pair} times={[ours.playTime, theirs.playTime]} />,
          },
        ]}
      />
    </Card>
  );
}
