-- The play around each incident, the key that signs it, and round-trip times.

SET LOCAL lock_timeout = '2s';

-- The sum and number of the round-trip times that the game server reported.
ALTER TABLE player_minutes
    ADD round_trip_us bigint NOT NULL DEFAULT 0,
    ADD round_trips   integer NOT NULL DEFAULT 0;

-- One for each incident, keyed and partitioned as that is. It names no other player.
CREATE TABLE clips (
    match_started_at timestamptz NOT NULL,
    began_at         timestamptz NOT NULL,
    match_key        bigint NOT NULL,
    number           bigint NOT NULL,
    moves            integer NOT NULL,
    -- The player's link meanwhile, as in the message NetworkConditions.
    round_trip       real NOT NULL,
    loss             real NOT NULL,
    longest_silence  real NOT NULL,
    move_rate        real NOT NULL,
    is_whole         boolean NOT NULL,  -- false while the moves after the incident are still to come
    player           text NOT NULL,
    content          bytea NOT NULL,  -- compressed, and carries its own version
    PRIMARY KEY (player, match_key, number, match_started_at)
) PARTITION BY RANGE (match_started_at);

-- At most one row, written when a bundle or the key is first asked for.
CREATE TABLE signing_key (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    seed       bytea NOT NULL,  -- Ed25519
    created_at timestamptz NOT NULL DEFAULT now()
);

-- As before, with the new table.
CREATE OR REPLACE FUNCTION ensure_partitions(moment timestamptz) RETURNS void
LANGUAGE plpgsql SET timezone = 'UTC' AS $$
DECLARE
    week   timestamptz := date_trunc('week', moment);
    parent text;
    child  text;
BEGIN
    PERFORM pg_advisory_xact_lock(x'73757265666f6f74'::bigint);
    FOREACH parent IN ARRAY
        ARRAY['player_minutes', 'episodes', 'incidents', 'notes', 'agreements', 'clips']
    LOOP
        child := parent || to_char(week, '_YYYYMMDD');
        CONTINUE WHEN EXISTS (
            SELECT FROM pg_inherits JOIN pg_class ON pg_class.oid = inhrelid
            WHERE inhparent = parent::regclass AND relname = child
        );
        EXECUTE format('CREATE TABLE %I (LIKE %I INCLUDING ALL)', child, parent);
        EXECUTE format(
            'ALTER TABLE %I ATTACH PARTITION %I FOR VALUES FROM (%L) TO (%L)',
            parent, child, week, week + interval '7 days'
        );
    END LOOP;
END
$$;
