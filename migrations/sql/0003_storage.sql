-- Postgres takes many seconds to try packing a huge level, whose heights hardly shrink.
ALTER TABLE levels ALTER content SET STORAGE EXTERNAL;

-- A row and its index entry for each episode took six times the room. NULL if there were none.
ALTER TABLE player_minutes
    -- Four for each: microseconds into the minute, number, moves, and
    -- snapped + 2 * cause + 256 * mode.
    ADD episode_counts   integer[],
    -- Six for each: size, x, y, z, from_timestamp and to_timestamp.
    ADD episode_measures real[];

-- The table `episodes` keeps those that were stored before this migration. To choose by time, compare
-- `minute` with whole minutes, which lets Postgres skip partitions.
CREATE VIEW all_episodes AS
SELECT ended_at AS minute, ended_at, match_key, number, moves, size, x, y, z,
       from_timestamp, to_timestamp, snapped, player, cause, mode
FROM episodes
UNION ALL
SELECT minute, minute + episode_counts[4 * n + 1] * interval '1 microsecond', match_key,
       episode_counts[4 * n + 2] & 4294967295, episode_counts[4 * n + 3] & 4294967295,
       episode_measures[6 * n + 1]::float8, episode_measures[6 * n + 2]::float8,
       episode_measures[6 * n + 3]::float8, episode_measures[6 * n + 4]::float8,
       episode_measures[6 * n + 5], episode_measures[6 * n + 6],
       kind % 2 = 1, player,
       ('{unknown, packet_loss, server_impulse, parameter_change, base, pawn_contact, root_motion,
          ability, geometry}'::text[])[kind % 256 / 2 + 1],
       coalesce(('{none, walking, nav_walking, falling, swimming, flying}'::text[])[kind / 256 + 1],
                'custom:' || kind / 256 - 16)
FROM player_minutes,
     generate_series(0, cardinality(episode_counts) / 4 - 1) AS n,
     LATERAL (SELECT episode_counts[4 * n + 4]) AS packed (kind)
WHERE episode_counts IS NOT NULL;
