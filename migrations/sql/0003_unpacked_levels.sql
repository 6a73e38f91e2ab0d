-- Postgres takes many seconds to try packing a huge level, whose heights hardly shrink.
ALTER TABLE levels ALTER content SET STORAGE EXTERNAL;
