import { api } from "../api";
import { CaseBadge, wordingOf } from "../cases/states";
import { count, decimal, label, NONE, plural } from "../format";
import { CaseState, type Case } from "../gen/surefoot/v1/cases_pb";
import { href, links } from "../router";
import { Bar } from "../ui/Bar";
import { SelectFilter, TextFilter, useParam, type Choice } from "../ui/filters";
import { Card, Page } from "../ui/layout";
import { Listing, useListing } from "../ui/Listing";
import { Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { Name, When } from "../ui/text";
import { DismissalRates } from "./DismissalRates";

const { NEW, IN_REVIEW, CONFIRMED, DISMISSED, GAME_BUG, APPEALED, UPHELD, OVERTURNED } = CaseState;

const STATE_FILTERS = [
  { param: "", text: "Open", states: [NEW, IN_REVIEW, APPEALED] },
  { param: "all", text: "Any state", states: [] },
  ...[NEW, IN_REVIEW, CONFIRMED, DISMISSED, GAME_BUG, APPEALED, UPHELD, OVERTURNED].map(
    (state) => ({
      param: CaseState[state].toLowerCase(),
      text: wordingOf(state).name,
      states: [state],
    }),
  ),
];

/** Always offered. A new rule need not be added: any that a listed case has broken is offered too. */
const RULES = [
  "ability",
  "climb",
  "clock",
  "creep",
  "flight",
  "handling",
  "impulse",
  "input",
  "mode",
  "noclip",
  "speed",
  "step_up",
  "teleport",
  "timestamp",
  "wall_run",
];

export function QueueScreen() {
  const [search, state, rule] = [useParam("search"), useParam("state"), useParam("rule")];
  const [minRisk, pageToken] = [Number(useParam("risk")), useParam("page")];
  const states = STATE_FILTERS.find(({ param }) => param === state)?.states;
  const query = useListing(
    (page, options) => api.cases.listCases({ search, states, rule, minRisk, ...page }, options),
    [search, state, rule, minRisk],
  );
  const rules = new Set([...RULES, ...(query.data?.cases.flatMap((it) => it.rules) ?? [])]);
  const ruleChoices = [...rules].sort().map((it): Choice => [it, label(it)]);

  return (
    <Page
      title="Queue"
      subtitle="One case for each player, highest risk first. Risk orders the queue, and proves nothing."
    >
      <div class="filters" role="search">
        <TextFilter label="Search" name="search" placeholder="Part of an account id" grow />
        <SelectFilter
          label="State"
          name="state"
          choices={STATE_FILTERS.map((it) => [it.param, it.text])}
        />
        <SelectFilter label="Rule" name="rule" choices={[["", "Any rule"], ...ruleChoices]} />
        <TextFilter label="Least risk" name="risk" type="number" placeholder="0" />
      </div>
      <div class="with-aside">
        <Card flush>
          <Listing query={query} summary={({ total }) => (total > 0n ? plural(total, "case") : "")}>
            {({ cases }) =>
              cases.length > 0 ? (
                <Cases cases={cases} />
              ) : (
                <NoCases
                  search={search}
                  isFiltered={Boolean(search || state || rule || minRisk || pageToken)}
                />
              )
            }
          </Listing>
        </Card>
        <DismissalRates />
      </div>
    </Page>
  );
}

function NoCases({ search, isFiltered }: { search: string; isFiltered: boolean }) {
  if (!isFiltered) {
    return (
      <Empty title="No case is open">
        A case opens with a player's first incident that stands.
      </Empty>
    );
  }
  return (
    <Empty title="No case matches">
      <a href={href("queue", { search, state: "all" })}>Look in every state and rule</a>
      {search && (
        <>
          , or open the page of the player <Name text={search} href={links.player(search)} />, who
          may have no case
        </>
      )}
      .
    </Empty>
  );
}

function Cases({ cases }: { cases: Case[] }) {
  const max = Math.max(...cases.map(({ risk }) => risk));
  return (
    <Table
      label="Cases"
      rows={cases}
      rowKey={({ player }) => player}
      columns={[
        {
          title: "Player",
          cell: ({ player }) => <Name text={player} href={links.player(player)} />,
        },
        {
          title: "Risk",
          cell: ({ risk }) => (
            <span class="gauge">
              <strong>{decimal(risk)}</strong>
              <Bar segments={[{ value: risk, colour: "violation" }]} max={max} />
            </span>
          ),
        },
        { title: "State", cell: ({ state }) => <CaseBadge state={state} /> },
        {
          title: "Rules broken",
          kind: "wide",
          cell: ({ rules }) => rules.map(label).join(", ") || NONE,
        },
        { title: "Incidents", kind: "number", cell: (it) => count(it.incidents) },
        { title: "Matches", kind: "number", cell: (it) => count(it.matches) },
        { title: "Latest", kind: "number", cell: (it) => <When time={it.lastIncidentTime} /> },
      ]}
    />
  );
}
