import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";
import { ago, dateTime, NONE, visible } from "../format";
import { useStore } from "../store";
import { printing } from "../theme";

/** Text that somebody else chose, such as an id. It cannot disturb the text around it. */
export function Name({ text, href }: { text: string; href?: string }) {
  const name = <bdi class="name">{visible(text) || NONE}</bdi>;
  return href && text ? <a href={href}>{name}</a> : name;
}

/** How long ago. The exact time is in the tooltip, and on paper. */
export function When({ time }: { time: Timestamp | undefined }) {
  const isPrinting = useStore(printing);
  if (!time) return <>{NONE}</>;
  const date = timestampDate(time);
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {isPrinting ? dateTime(time) : ago(time)}
    </time>
  );
}

export function LevelAndBuild({ level, build }: { level: string; build: string }) {
  return (
    <>
      <Name text={level} />
      {build && (
        <p class="muted small">
          <Name text={build} />
        </p>
      )}
    </>
  );
}
