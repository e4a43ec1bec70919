# Alerts about Hearth itself, for its operator. docs/monitoring.md says what to do about each.
groups:
  - name: hearth
    rules:
      - alert: HearthDown
        expr: (up{job="hearth"} == 0 unless on (job) hearth_node_active == 1) or absent(up{job="hearth"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Hearth is not answering, so nobody is being watched.

      # These three are about nodes that share a database. A change of its primary takes under 1m.
      - alert: HearthNoActiveNode
        expr: max by (job) (hearth_node_active) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No Hearth node holds the lease, so nobody is being watched.

      - alert: HearthNoStandby
        expr: max by (job) (hearth_node_standing_by) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No Hearth node could take over from the active one.

      - alert: HearthDatabaseUnsafe
        expr: min by (job) (hearth_database_safe) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The database's set-up could lose acknowledged writes. Hearth's log says how.

      # Every home is checked each 5 minutes. The time is zero for up to 2 minutes after a start.
      - alert: HearthSafetyChecksStopped
        expr: time() - hearth_last_check_timestamp_seconds > 420
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Hearth has run no safety checks for over 7 minutes.

      - alert: HearthStoreFailing
        expr: hearth_store_healthy == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Hearth cannot write to its store, so new events and alerts are refused.

      - alert: HearthStoreDamaged
        expr: hearth_store_damaged == 1
        labels: {severity: critical}
        annotations:
          summary: Hearth's store is damaged, so some residents may not be watched.

      # The time is infinite while no evaluation is due at all.
      - alert: HearthEvaluationLate
        expr: time() - hearth_next_evaluation_timestamp_seconds > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A daily evaluation is over 30 minutes late.

      - alert: HearthEvaluationFailing
        expr: increase(hearth_evaluation_failures_total[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: An evaluation failed in the last hour. Hearth's log says why.

      - alert: HearthDeliveryFailing
        expr: hearth_delivery_failing_recipients > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Messages by {{ $labels.channel }} are not arriving. Run `hearth routes list`.

      - alert: HearthOutboxStopped
        expr: time() - hearth_last_dispatch_timestamp_seconds > 120
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Hearth has stopped sending messages.

      - alert: HearthAlertsUnrouted
        expr: hearth_delivery_routes == 0 or hearth_unrouted_alerts > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Some alerts have no route, so nobody is told. Run `hearth routes list`.

      - alert: HearthConfigFaulty
        expr: hearth_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Hearth's config file is faulty. The old one is in force, and a restart would fail.

      - alert: HearthCertificateExpiring
        expr: hearth_certificate_expiry_timestamp_seconds - time() < 7 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Hearth's certificate expires within a week, and then no hub can connect.

      - alert: HearthCertificateFaulty
        expr: hearth_certificate_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Hearth's certificate files are faulty. The old pair is in force, and a restart may fail.

      - alert: HearthTokenExpiring
        expr: hearth_next_token_expiry_timestamp_seconds - time() < 14 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A hub's, program's or administrator's token is expiring. Run `hearth tokens list`.

      - alert: HearthRotaGap
        expr: hearth_next_rota_gap_timestamp_seconds - time() < 2 * 86400
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A team has nobody on duty now, or within two days.

      # The trend counts only once the disk is 60% full: an import would otherwise set it off.
      - alert: HearthDiskFilling
        expr: |
          hearth_disk_free_bytes / hearth_disk_size_bytes < 0.1
          or (
            hearth_disk_free_bytes / hearth_disk_size_bytes < 0.4
            and predict_linear(hearth_disk_free_bytes[6h], 4 * 86400) < 0
          )
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Hearth's disk is over 90% full, or will be full within 4 days.

      # Fires for as long as all is working. Send it to a service elsewhere that calls someone when
      # it stops: that is the only sign of a dead machine, Prometheus or Alertmanager.
      - alert: HearthDeadMan
        expr: |
          time() - hearth_last_check_timestamp_seconds < 420
          and time() - hearth_last_dispatch_timestamp_seconds < 120
        labels: {severity: none}
        annotations:
          summary: Hearth is checking homes and sending messages. This alert should always fire.
