# Patroni, which runs PostgreSQL and replaces a lost primary. configure.py fills in the blanks.
scope: hearth
name: db-${THIS}
log:
  level: WARNING

restapi:
  listen: ${THIS}:8008
  connect_address: ${THIS}:8008
  cafile: &authority ${ROOT}/etc/hearth-cluster/ca.pem
  certfile: &certificate ${ROOT}/etc/hearth-cluster/postgres.pem
  # Anyone may ask who the primary is. A change needs a machine's certificate.
  verify_client: optional

# Not `etcd3`: with that, Patroni 3.0 lets a frozen and thawed primary lose acknowledged commits.
etcd:
  hosts: ${DATABASE1}:2379,${DATABASE2}:2379,${DATABASE3}:2379
  protocol: https
  cacert: *authority
  cert: *certificate
  key: *certificate

bootstrap:
  dcs:
    # A lost primary is replaced when its 20 seconds have run out.
    ttl: 20
    loop_wait: 2
    retry_timeout: 5
    # A commit is acknowledged only when two machines have it, and only such a one is promoted.
    synchronous_mode: true
    synchronous_mode_strict: true
    postgresql:
      use_pg_rewind: true
      parameters:
        wal_retrieve_retry_interval: 500ms
        # What a former primary needs in order to rejoin.
        wal_keep_size: 1GB
        # Otherwise erased text stays in log files that wait to be used again.
        wal_recycle: "off"
  initdb:
    - data-checksums
    - encoding: UTF8
    - locale: C
  post_bootstrap: psql -q -v ON_ERROR_STOP=1 -f ${ROOT}/etc/hearth-cluster/database.sql

postgresql:
  listen: ${THIS}:5432
  connect_address: ${THIS}:5432
  bin_dir: /usr/lib/postgresql/15/bin
  data_dir: ${ROOT}/var/lib/postgresql/hearth
  pgpass: ${ROOT}/var/lib/postgresql/hearth.pgpass
  use_unix_socket: true
  basebackup:
    checkpoint: fast
  authentication:
    superuser:
      username: postgres
      password: "${SUPERUSER_PASSWORD}"
      sslmode: verify-ca
      sslrootcert: *authority
    replication:
      username: replicator
      password: "${REPLICATION_PASSWORD}"
      sslmode: verify-ca
      sslrootcert: *authority
  parameters:
    unix_socket_directories: ${ROOT}/var/lib/postgresql
    ssl: "on"
    ssl_cert_file: *certificate
    ssl_key_file: *certificate
  pg_hba:
    - local all all scram-sha-256
    - local replication all scram-sha-256
    - hostssl all all all scram-sha-256
    - hostssl replication replicator all scram-sha-256

watchdog:
  mode: "off"
