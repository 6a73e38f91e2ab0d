import { api } from "../api";
import { dateTime, NONE, shortHash, visible } from "../format";
import type { ProfileSummary } from "../gen/surefoot/v1/overview_pb";
import { href, links } from "../router";
import { save } from "../ui/download";
import { Card, Page } from "../ui/layout";
import { Listing, useListing } from "../ui/Listing";
import { useQuery } from "../ui/query";
import { Empty, Loaded } from "../ui/states";
import { Table } from "../ui/Table";
import { Name, When } from "../ui/text";

export function ProfilesScreen() {
  const query = useListing((page, options) => api.overview.listProfiles(page, options));
  return (
    <Page title="Profiles" subtitle="How each class of character may move.">
      <Card flush>
        <Listing query={query}>
          {({ profiles }) =>
            profiles.length > 0 ? (
              <ProfileTable profiles={profiles} />
            ) : (
              <Empty title="No profile has been uploaded">
                Matches can use the built-in ones. Upload your own with{" "}
                <code>surefoot profile upload</code>.
              </Empty>
            )
          }
        </Listing>
      </Card>
    </Page>
  );
}

function ProfileTable({ profiles }: { profiles: ProfileSummary[] }) {
  return (
    <Table
      label="Profiles"
      rows={profiles}
      columns={[
        { title: "Profile", cell: ({ name }) => <Name text={name} href={links.profile(name)} /> },
        {
          title: "Version",
          cell: ({ hash }) => (hash ? <code title={hash}>{shortHash(hash)}</code> : "Built in"),
        },
        {
          title: "Uploaded",
          kind: "number",
          cell: ({ uploadTime }) => (uploadTime ? <When time={uploadTime} /> : NONE),
        },
      ]}
    />
  );
}

export function ProfileScreen({ name }: { name: string }) {
  const query = useQuery((options) => api.overview.getProfile({ name }, options), [name]);
  const { summary, toml } = query.data ?? {};
  return (
    <Page
      title={name || "Profile"}
      trail={[{ text: "Profiles", href: href("profiles") }]}
      subtitle={
        summary &&
        (summary.hash
          ? `Version ${shortHash(summary.hash)}, uploaded ${dateTime(summary.uploadTime)}`
          : "Built in")
      }
      actions={
        toml !== undefined && (
          <button onClick={() => save(new File([toml], `${name}.toml`))}>Download</button>
        )
      }
    >
      <Loaded query={query}>
        {(profile) => (
          <Card title="Settings" hint="In canonical form. A key that is left out has its default.">
            <pre class="toml">{visible(profile.toml).split("\n").map(highlight)}</pre>
          </Card>
        )}
      </Loaded>
    </Page>
  );
}

/** The canonical form has one table's heading or one key on each line. */
function highlight(line: string, index: number) {
  const [, key, value] = /^([^=]+= )(.*)$/.exec(line) ?? [];
  return (
    <span key={index} class={line.startsWith("[") ? "heading" : undefined}>
      {key ?? line}
      <b>{value}</b>
      {"\n"}
    </span>
  );
}
