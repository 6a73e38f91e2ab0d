import { timestampFromDate, type Timestamp } from "@bufbuild/protobuf/wkt";
import { TextFilter, useParam } from "./filters";

export interface ChosenPeriod {
  period: { since?: Timestamp; until?: Timestamp };
  /** Changes when the period does. */
  key: string;
}

/** The local midnight `offset` days after the start of a day such as "2030-01-07". */
function midnight(day: string, offset: number): Timestamp | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + offset);
  // While a year is being typed, the field holds years such as 0020.
  return /^[2-9]\d{3}-\d\d-\d\d$/.test(day) && !isNaN(date.getTime())
    ? timestampFromDate(date)
    : undefined;
}

/** The days in the address, both included. */
export function usePeriod(): ChosenPeriod {
  const [from, to] = [useParam("from"), useParam("to")];
  return { period: { since: midnight(from, 0), until: midnight(to, 1) }, key: `${from}/${to}` };
}

export function PeriodFilter() {
  return (
    <>
      <TextFilter label="From" name="from" type="date" />
      <TextFilter label="To" name="to" type="date" />
    </>
  );
}
