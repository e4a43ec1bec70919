#include "server/storage/postgres/schema.h"

#include <fmt/core.h>

#include "base/status_macros.h"
#include "server/storage/store.h"

namespace hearth::server {
namespace {

// A change to this needs a new Store::kFormatVersion.
constexpr char kSchema[] = R"(
CREATE SCHEMA IF NOT EXISTS hearth;

-- A value is its parts in order. To add a row is much cheaper than to grow one.
CREATE TABLE hearth.records (
  key bytea, part bigint, value bytea NOT NULL, PRIMARY KEY (key, part)
) WITH (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);

-- One row. `holder` is null while the lease is free. `format` is the newest that a holder has had.
-- `forgotten` is the last commit whose outdatings are gone.
CREATE TABLE hearth.lease (
  epoch bigint NOT NULL, holder bytea, format bigint NOT NULL, forgotten bigint NOT NULL,
  is_moved boolean NOT NULL);
INSERT INTO hearth.lease VALUES (0, NULL, 0, 0, false);

-- Each holder's term. Its token tells it from a term with the same epoch in another database.
CREATE TABLE hearth.terms (
  epoch bigint PRIMARY KEY, node text NOT NULL, first_commit bigint NOT NULL,
  taken timestamptz NOT NULL DEFAULT now(),
  token text NOT NULL UNIQUE DEFAULT gen_random_uuid());

-- The latest commits. `horizon` is the latest time that a holder's clock has shown, in ms.
CREATE TABLE hearth.commits (number bigint PRIMARY KEY, horizon bigint NOT NULL);
INSERT INTO hearth.commits VALUES (0, 0);
CREATE VIEW hearth.last_commit AS SELECT * FROM hearth.commits ORDER BY number DESC LIMIT 1;

-- What commits have made untrue of derived data. An erasure leaves a row without a resident.
CREATE TABLE hearth.outdatings (
  number bigint NOT NULL, resident bytea NOT NULL, what bytea NOT NULL,
  noted timestamptz NOT NULL DEFAULT now());
CREATE INDEX ON hearth.outdatings (number);

-- Statistics would keep samples of what has been erased.
ALTER TABLE hearth.records ALTER key SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE hearth.outdatings ALTER resident SET STATISTICS 0;

-- A deposed primary may not know yet that it is.
CREATE FUNCTION hearth.has_commit(known bigint) RETURNS boolean STABLE LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT number FROM hearth.last_commit) < known THEN
    RAISE 'the database lacks commits that it has acknowledged' USING ERRCODE = 'HE002';
  END IF;
  RETURN true;
END $$;

-- One statement, so that a node which freezes cannot leave the lease locked.
CREATE FUNCTION hearth.commit(
    own_epoch bigint, own_number bigint, own_horizon bigint, froms bytea[], pasts bytea[],
    cleared bytea[], keys bytea[], added bytea[], erased bytea[], residents bytea[], whats bytea[])
  RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  newest bigint;
BEGIN
  PERFORM FROM hearth.lease WHERE epoch = own_epoch FOR UPDATE;
  IF NOT FOUND THEN
    RAISE 'another node has taken the lease' USING ERRCODE = 'HE001';
  END IF;
  SELECT number INTO newest FROM hearth.last_commit;
  IF newest >= own_number THEN
    -- An earlier try got this far. Only a write waits until a replica has it too.
    UPDATE hearth.commits SET horizon = horizon WHERE number = newest;
    RETURN;
  ELSIF newest < own_number - 1 THEN
    RAISE 'the database has LOST commits that it had acknowledged, from % to %',
      newest + 1, own_number - 1 USING ERRCODE = 'HE001';
  END IF;
  INSERT INTO hearth.commits VALUES (own_number, own_horizon);

  FOR i IN 1 .. cardinality(froms) LOOP
    DELETE FROM hearth.records WHERE key >= froms[i] AND key < pasts[i];
  END LOOP;
  IF cardinality(cleared) > 0 THEN
    DELETE FROM hearth.records WHERE key = ANY (cleared);
  END IF;
  INSERT INTO hearth.records SELECT k, own_number, v FROM unnest(keys, added) AS given(k, v);

  IF cardinality(residents) > 0 THEN
    INSERT INTO hearth.outdatings SELECT own_number, * FROM unnest(residents, whats);
  END IF;
  -- An erasure is synced, so no newcomer with the same id shares its commit.
  IF cardinality(erased) > 0 THEN
    DELETE FROM hearth.outdatings WHERE resident = ANY (erased);
    INSERT INTO hearth.outdatings VALUES (own_number, '', '');
  END IF;

  IF own_number % 1024 = 0 THEN
    DELETE FROM hearth.commits WHERE number < own_number;
    SELECT max(number) INTO newest
      FROM (SELECT number, noted FROM hearth.outdatings ORDER BY number LIMIT 2000) AS oldest
      WHERE noted < now() - interval '7 days';
    IF newest IS NOT NULL THEN
      DELETE FROM hearth.outdatings WHERE number <= newest;
      UPDATE hearth.lease SET forgotten = newest;
    END IF;
  END IF;
END $$;

-- Starts a term with a commit of its own, unless there has been one since `seen`. Gives no row then.
CREATE FUNCTION hearth.take(seen bigint, own_id bytea, own_name text, own_format bigint)
  RETURNS TABLE (new_epoch bigint, new_token text, last_horizon bigint) LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM hearth.lease FOR UPDATE;
  UPDATE hearth.lease SET epoch = epoch + 1, holder = own_id, format = own_format
    WHERE NOT is_moved AND format <= own_format
      AND (SELECT number FROM hearth.last_commit) = seen
    RETURNING epoch INTO new_epoch;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  INSERT INTO hearth.commits SELECT seen + 1, horizon FROM hearth.last_commit
    RETURNING horizon INTO last_horizon;
  INSERT INTO hearth.terms VALUES (new_epoch, own_name, seen + 1) RETURNING token INTO new_token;
  RETURN NEXT;
END $$;
)";

constexpr char kHasSchema[] = R"(
SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'hearth' AND tablename = 'lease'))";

}  // namespace

absl::StatusOr<bool> HasSchema(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows found, connection.Run(kHasSchema));
  return found.Number(0, 0) != 0;
}

absl::StatusOr<bool> MakeSchema(Connection& connection) {
  // Nodes may start together. The number is "hearth" in ASCII.
  RETURN_IF_ERROR(connection.RunScript("SELECT pg_advisory_xact_lock(114784635876456)"));
  ASSIGN_OR_RETURN(const bool has_schema, HasSchema(connection));
  if (has_schema) return false;
  RETURN_IF_ERROR(connection.RunScript(kSchema, absl::Seconds(30)));
  return true;
}

absl::Status RefuseNewerDatabase(int64_t format) {
  if (format <= Store::kFormatVersion) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("the database has format {}, and this Hearth reads up to format {}. Use the "
                  "newer Hearth that wrote it",
                  format, Store::kFormatVersion));
}

}  // namespace hearth::server
