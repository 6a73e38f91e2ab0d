-- Senders, abandoned matches, holds, erasures, the feed of incidents with its webhooks, and
-- approximate levels.

-- Running replicas queue behind a lock that is waited for, so it gives up and is tried again.
SET LOCAL lock_timeout = '2s';

-- NULL means the token's name.
ALTER TABLE tokens ADD sender text;

-- `close_reason` can now be 'abandoned' too. Such a match keeps its checkpoint, and is opened again
-- if its sender returns. It becomes 'expired' when the checkpoint is deleted.
ALTER TABLE matches
    ADD sender      text,  -- of the token that started it; NULL leaves it to admins
    ADD released_at timestamptz;  -- when its last owner gave it up
CREATE INDEX open_matches ON matches (owner) WHERE closed_at IS NULL;

CREATE INDEX agreements_by_player ON agreements (player);

-- Players whose data neither expires nor can be erased.
CREATE TABLE holds (
    player    text PRIMARY KEY,
    reason    text NOT NULL,
    author    text NOT NULL,
    placed_at timestamptz NOT NULL DEFAULT now()
);

-- Erasures that are repeated, because an open match may still write of the player.
CREATE TABLE erasures (
    player       text PRIMARY KEY,
    requested_at timestamptz NOT NULL DEFAULT now(),
    match_keys   bigint[] NOT NULL DEFAULT '{}'  -- the open matches that they are known to be in
);

-- Each incident of the last few days, once. A row is written with its incident and has no position.
-- Positions are then given out by one transaction at a time, so that no reader can see a later
-- one before an earlier one.
CREATE TABLE incident_feed (
    match_key bigint NOT NULL,
    number    bigint NOT NULL,
    position  bigint UNIQUE,
    stored_at timestamptz NOT NULL DEFAULT now(),
    player    text NOT NULL,
    PRIMARY KEY (player, match_key, number)
);

-- One row: the last position that was given out, and the last that has expired.
CREATE TABLE feed_ends (latest bigint NOT NULL, expired bigint NOT NULL);
INSERT INTO feed_ends VALUES (0, 0);

CREATE TABLE webhooks (
    webhook_key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name        text NOT NULL UNIQUE,
    url         text NOT NULL,
    format      text NOT NULL CHECK (format IN ('json', 'discord')),
    secret      bytea NOT NULL,  -- signs the bodies, and so cannot be a hash
    last_error  text NOT NULL DEFAULT ''
);

-- What is yet to be delivered.
CREATE TABLE outbox (
    webhook_key bigint NOT NULL REFERENCES webhooks ON DELETE CASCADE,
    position    bigint NOT NULL REFERENCES incident_feed (position) ON DELETE CASCADE,
    message_id  uuid NOT NULL DEFAULT gen_random_uuid(),  -- the same in every attempt
    attempts    integer NOT NULL DEFAULT 0,
    due_at      timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (position, webhook_key)
);
CREATE INDEX outbox_by_turn ON outbox (webhook_key, due_at, position);

-- Whether a level holds render meshes. That is no part of its hash, so it goes with the name.
ALTER TABLE level_names ADD approximate boolean NOT NULL DEFAULT false;
ALTER TABLE matches ADD approximate_level boolean NOT NULL DEFAULT false;

-- As before, with that column at its end.
CREATE OR REPLACE VIEW reviewed_incidents AS
SELECT i.*, m.match_id, m.level, m.build, m.level_hash, explicable,
       CASE WHEN fault.holds THEN fault.fault_key END AS held_by,
       fault.fault_key IS NOT NULL AS is_at_fault,  -- even a doubted or lapsed one
       coalesce(fault.holds AND fault.mode IS NOT NULL, false) AS is_held_by_profile,
       NOT i.shadow AND fault.holds IS NOT TRUE AS stands,
       m.approximate_level
FROM incidents i
JOIN matches m USING (match_key)
-- No level or profile explains a clock or an impossible number, nor a move that both the game
-- server and the reference refused.
CROSS JOIN LATERAL (
    SELECT i.rule NOT IN ('clock', 'timestamp', 'input')
       AND (i.attempted > 0 AND i.gained = 0 AND i.disputed_modes = '{}') IS NOT TRUE
) AS could (explicable)
LEFT JOIN LATERAL (
    SELECT f.fault_key, f.mode,
           f.state IN ('suspected', 'confirmed')
               OR f.state = 'lapsed' AND i.began_at < f.changed_at AS holds
    FROM faults f
    WHERE explicable AND (f.level_hash, f.level, f.build) = (m.level_hash, m.level, m.build)
      AND f.state NOT IN ('cleared', 'dismissed')
      AND CASE WHEN f.mode IS NULL THEN
              i.x >= f.x - f.half_extent AND i.x < f.x + f.half_extent AND
              i.y >= f.y - f.half_extent AND i.y < f.y + f.half_extent AND
              i.z >= f.z - f.half_extent AND i.z < f.z + f.half_extent AND
              coalesce(i.spread, 0) <= f.max_spread
          ELSE
              -- Without outcomes the mode is not known, and the player has the benefit of that.
              (f.mode = ANY (i.disputed_modes) OR i.attempted IS NULL AND i.disputed_modes = '{}')
              AND f.profile = coalesce(i.profile, m.default_profile)
              AND f.profile_hash = coalesce((SELECT hash FROM match_profiles p
                                             WHERE p.match_key = m.match_key
                                               AND p.name = f.profile), '')
          END
    ORDER BY holds DESC, f.mode IS NULL, f.fault_key
    LIMIT 1
) AS fault ON true;
