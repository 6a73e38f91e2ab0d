-- Lengths are centimetres, and client timestamps are seconds. Labels (rules, causes, reasons and
-- modes) are text, so that a release can add some without a migration.

-- Who may call the API. A token itself is never stored.
CREATE TABLE tokens (
    hash       bytea PRIMARY KEY,  -- SHA-256 of the token
    name       text NOT NULL,
    role       text NOT NULL CHECK (role IN ('ingest', 'analyst', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX tokens_in_force ON tokens (name) WHERE revoked_at IS NULL;

-- Levels and profiles are immutable, and known by the hash of their canonical form. A name points
-- to one, and an upload moves the pointer.
CREATE TABLE levels (
    hash       text PRIMARY KEY,
    content    bytea NOT NULL,  -- the binary level format, which carries its own version
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE level_names (
    name        text NOT NULL,
    build       text NOT NULL,  -- '' serves every build that has no row of its own
    hash        text NOT NULL REFERENCES levels,
    uploaded_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (name, build)
);

CREATE TABLE profiles (
    hash       text PRIMARY KEY,
    content    text NOT NULL,  -- canonical TOML, which carries its own version
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE profile_names (
    name        text PRIMARY KEY,
    hash        text NOT NULL REFERENCES profiles,
    uploaded_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE matches (
    match_key           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    match_id            text NOT NULL UNIQUE,  -- the sender's name for it
    started_at          timestamptz NOT NULL DEFAULT now(),
    level               text NOT NULL,
    build               text NOT NULL,
    level_hash          text REFERENCES levels,  -- NULL if there was no such level at the start
    default_profile     text NOT NULL,
    reports_all_effects boolean NOT NULL,

    durable_sequence    bigint NOT NULL DEFAULT 0,
    closed_at           timestamptz,
    close_reason        text,  -- 'finished', or 'failed' after a fault in the judge

    -- The lease. The epoch rises with every claim, and every write must quote it.
    epoch               bigint NOT NULL DEFAULT 1,
    owner               text,  -- a replica's id; NULL when nobody holds the match
    owner_address       text,
    lease_expires_at    timestamptz,

    CHECK ((closed_at IS NULL) = (close_reason IS NULL)),
    CHECK ((owner IS NULL) = (lease_expires_at IS NULL))
) WITH (fillfactor = 80);  -- room for lease renewals that touch no index
CREATE INDEX matches_by_level ON matches (level, build);
CREATE INDEX matches_by_build ON matches (build);

-- What each uploaded profile's name meant when a match first used it.
CREATE TABLE match_profiles (
    match_key bigint NOT NULL REFERENCES matches ON DELETE CASCADE,
    name      text NOT NULL,
    hash      text NOT NULL REFERENCES profiles,
    PRIMARY KEY (match_key, name)
);

-- An open match's state after its durable sequence.
CREATE TABLE checkpoints (
    match_key bigint PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    version   integer NOT NULL,
    state     bytea NOT NULL
);

-- The tables below grow with time, and are partitioned by week. They have no foreign keys, which
-- would make adding a partition wait for every writer of `matches`.

CREATE TABLE player_minutes (
    minute      timestamptz NOT NULL,
    match_key   bigint NOT NULL,
    -- A whole number, so that the sum does not depend on where commits happened to fall.
    played_ns   bigint NOT NULL,
    clean       bigint NOT NULL,
    desync      bigint NOT NULL,
    violation   bigint NOT NULL,
    unverified  bigint NOT NULL,
    player      text NOT NULL,
    reasons     jsonb NOT NULL,  -- unverified moves by reason: {"no_level": 12}
    PRIMARY KEY (player, minute, match_key)
) PARTITION BY RANGE (minute);
CREATE INDEX player_minutes_by_match ON player_minutes (match_key);

CREATE TABLE episodes (
    ended_at       timestamptz NOT NULL,
    match_key      bigint NOT NULL,
    number         bigint NOT NULL,
    moves          bigint NOT NULL,
    size           double precision NOT NULL,
    x              double precision NOT NULL,
    y              double precision NOT NULL,
    z              double precision NOT NULL,
    from_timestamp real NOT NULL,
    to_timestamp   real NOT NULL,
    snapped        boolean NOT NULL,
    player         text NOT NULL,
    cause          text NOT NULL,
    mode           text NOT NULL,
    PRIMARY KEY (player, ended_at, match_key, number)
) PARTITION BY RANGE (ended_at);
CREATE INDEX episodes_by_match ON episodes (match_key);

-- Incidents are written ahead of the durable sequence, so a resend writes them again. They are
-- partitioned by their match's start, which nothing that is resent can change.
CREATE TABLE incidents (
    match_started_at timestamptz NOT NULL,
    began_at         timestamptz NOT NULL,
    match_key        bigint NOT NULL,
    number           bigint NOT NULL,
    moves            bigint NOT NULL,
    measured         double precision NOT NULL,
    allowed          double precision NOT NULL,
    x                double precision,
    y                double precision,
    z                double precision,
    from_timestamp   real NOT NULL,
    to_timestamp     real NOT NULL,
    player           text NOT NULL,
    rule             text NOT NULL,
    unit             text NOT NULL,
    summary          text NOT NULL,
    PRIMARY KEY (player, match_key, number, match_started_at)
) PARTITION BY RANGE (match_started_at);
CREATE INDEX incidents_by_match ON incidents (match_key);

-- Adds two objects of counts, key by key.
CREATE FUNCTION add_counts(a jsonb, b jsonb) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN a || coalesce(
    (SELECT jsonb_object_agg(key, value::bigint + coalesce((a -> key)::bigint, 0))
     FROM jsonb_each(b)),
    '{}'
);

-- Makes the partitions for the week, from Monday in UTC, that holds `moment`.
CREATE FUNCTION ensure_partitions(moment timestamptz) RETURNS void
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    week   timestamptz := date_trunc('week', moment);
    parent text;
    child  text;
BEGIN
    -- One replica at a time. The key is "surefoot" in ASCII.
    PERFORM pg_advisory_xact_lock(x'73757265666f6f74'::bigint);
    FOREACH parent IN ARRAY ARRAY['player_minutes', 'episodes', 'incidents'] LOOP
        child := parent || to_char(week, '_YYYYMMDD');
        -- A query sees what the lock's last holder committed; to_regclass's cache may not.
        CONTINUE WHEN EXISTS (
            SELECT FROM pg_inherits JOIN pg_class ON pg_class.oid = inhrelid
            WHERE inhparent = parent::regclass AND relname = child
        );
        -- Attaching lets readers and writers of the parent go on; PARTITION OF would stop them.
        EXECUTE format('CREATE TABLE %I (LIKE %I INCLUDING ALL)', child, parent);
        EXECUTE format(
            'ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
            parent, child, week, week + interval '7 days'
        );
    END LOOP;
END
$$;
