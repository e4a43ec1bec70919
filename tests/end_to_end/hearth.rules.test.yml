# promtool test rules tests/end_to_end/hearth.rules.test.yml
# The clock starts at zero, so the series "0+60xN" is a timestamp that keeps up with it.
rule_files:
  - ../../ops/prometheus/hearth.rules.yml
evaluation_interval: 1m

tests:
  - name: a healthy service fires only the dead man, through a restart and a short outage of email
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x50 0 1x70}
      - {series: hearth_last_check_timestamp_seconds, values: 0+60x120}
      - {series: hearth_last_dispatch_timestamp_seconds, values: 0+60x120}
      - {series: hearth_next_evaluation_timestamp_seconds, values: +Inf +Inf 86400x118}
      - {series: hearth_evaluation_failures_total, values: 0x120}
      - {series: 'hearth_delivery_failing_recipients{channel="email"}', values: 0x49 1x3 0x66}
      - {series: hearth_delivery_routes, values: 2x120}
      - {series: hearth_store_healthy, values: 1x120}
      - {series: hearth_store_damaged, values: 0x120}
      - {series: hearth_unrouted_alerts, values: 0x120}
      - {series: hearth_disk_free_bytes, values: 900-1x120}
      - {series: hearth_disk_size_bytes, values: 1000x120}
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[2h]))
        eval_time: 2h
        exp_samples: [{labels: '{alertname="HearthDeadMan"}', value: 1}]

  - name: checks every 5 minutes keep the dead man firing, and the grace after a start pages nobody
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x25}
      - {series: hearth_last_check_timestamp_seconds, values: 0x5 300x4 600x4 0x2 1140x6}
      - {series: hearth_last_dispatch_timestamp_seconds, values: 0+60x25}
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="HearthDeadMan"}[14m30s]) == bool 15
        eval_time: 15m
        exp_samples: [{labels: '{alertname="HearthDeadMan", alertstate="firing", severity="none"}', value: 1}]
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[25m]))
        eval_time: 25m
        exp_samples: [{labels: '{alertname="HearthDeadMan"}', value: 1}]

  - name: the service dies, and the dead man stops
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x9 0x10}
      - {series: hearth_last_check_timestamp_seconds, values: 0+60x9 stale}
      - {series: hearth_last_dispatch_timestamp_seconds, values: 0+60x9 stale}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples: [{labels: '{alertname="HearthDeadMan"}', value: 1}]
      - expr: *firing
        eval_time: 12m
        exp_samples: [{labels: '{alertname="HearthDown"}', value: 1}]

  - name: a standby takes over from a node that dies, and later loses the database
    interval: 1m
    input_series:
      - {series: 'up{job="hearth", instance="a"}', values: 1x9 0x30}
      - {series: 'up{job="hearth", instance="b"}', values: 1x40}
      - {series: 'hearth_node_active{job="hearth", instance="a"}', values: 1x9 stale}
      - {series: 'hearth_node_active{job="hearth", instance="b"}', values: 0x10 1x19 0x9}
      - {series: 'hearth_node_standing_by{job="hearth", instance="b"}', values: 1x10 0x29}
      - {series: 'hearth_database_safe{job="hearth", instance="b"}', values: 1x14 0x9 1x15}
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[18m]))
        eval_time: 18m
        exp_samples: []
      - expr: *firing
        eval_time: 22m
        exp_samples:
          - {labels: '{alertname="HearthNoStandby"}', value: 1}
          - {labels: '{alertname="HearthDatabaseUnsafe"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing", severity="critical"})
        eval_time: 34m
        exp_samples:
          - {labels: '{alertname="HearthNoActiveNode"}', value: 1}
          - {labels: '{alertname="HearthDown"}', value: 1}

  - name: a gap in a rota comes within two days, and then a reload fails
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x40}
      - {series: hearth_next_rota_gap_timestamp_seconds, values: 173400x24 +Inf}
      - {series: hearth_config_last_reload_successful, values: 1x24 0x15}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples: []
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="HearthRotaGap"}', value: 1}]
      - expr: *firing
        eval_time: 35m
        exp_samples: [{labels: '{alertname="HearthConfigFaulty"}', value: 1}]

  - name: nothing scrapes the service
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples: [{labels: '{alertname="HearthDown"}', value: 1}]

  - name: the service answers, but its threads have stopped
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x60}
      - {series: hearth_last_check_timestamp_seconds, values: 60x60}
      - {series: hearth_last_dispatch_timestamp_seconds, values: 60x60}
      - {series: hearth_next_evaluation_timestamp_seconds, values: 600x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="HearthSafetyChecksStopped"}', value: 1}
          - {labels: '{alertname="HearthOutboxStopped"}', value: 1}
      - expr: count(ALERTS{alertname="HearthEvaluationLate", alertstate="firing"})
        eval_time: 46m
        exp_samples: [{labels: "{}", value: 1}]

  - name: one channel fails, so do an evaluation and the store, and alerts have no route
    interval: 1m
    input_series:
      - {series: 'up{job="hearth"}', values: 1x10}
      - {series: 'hearth_delivery_failing_recipients{channel="email"}', values: 2x10}
      - {series: 'hearth_delivery_failing_recipients{channel="ntfy"}', values: 0x10}
      - {series: hearth_evaluation_failures_total, values: 0 1x9}
      - {series: hearth_store_healthy, values: 1 0x9}
      - {series: hearth_store_damaged, values: 0 1x9}
      - {series: 'hearth_delivery_routes{instance="without"}', values: 0x10}
      - {series: 'hearth_delivery_routes{instance="with"}', values: 1x10}
      - {series: 'hearth_unrouted_alerts{instance="with"}', values: 1x10}
    alert_rule_test:
      - alertname: HearthStoreDamaged
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Hearth's store is damaged, so some residents may not be watched.
      - alertname: HearthDeliveryFailing
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, channel: email}
            exp_annotations:
              summary: Messages by email are not arriving. Run `hearth routes list`.
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="HearthDeliveryFailing"}', value: 1}
          - {labels: '{alertname="HearthEvaluationFailing"}', value: 1}
          - {labels: '{alertname="HearthStoreDamaged"}', value: 1}
          - {labels: '{alertname="HearthStoreFailing"}', value: 1}
          - {labels: '{alertname="HearthAlertsUnrouted"}', value: 2}

  - name: a disk that is nearly full, one that is filling, and one that is neither
    interval: 1m
    input_series:
      - {series: 'hearth_disk_free_bytes{instance="full"}', values: 50x60}
      - {series: 'hearth_disk_free_bytes{instance="filling"}', values: 350-0.2x60}
      - {series: 'hearth_disk_free_bytes{instance="steady"}', values: 350x60}
      - {series: 'hearth_disk_size_bytes{instance="full"}', values: 1000x60}
      - {series: 'hearth_disk_size_bytes{instance="filling"}', values: 1000x60}
      - {series: 'hearth_disk_size_bytes{instance="steady"}', values: 1000x60}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="HearthDiskFilling", alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{instance="full"}', value: 1}
          - {labels: '{instance="filling"}', value: 1}

  - name: a certificate and a token that expire soon, and others that do not
    interval: 1m
    input_series:
      - {series: 'hearth_certificate_expiry_timestamp_seconds{instance="soon"}', values: 600000x10}
      - {series: 'hearth_certificate_expiry_timestamp_seconds{instance="late"}', values: 610000x10}
      - {series: 'hearth_certificate_last_reload_successful{instance="soon"}', values: 0x10}
      - {series: 'hearth_certificate_last_reload_successful{instance="late"}', values: 0 1x9}
      - {series: 'hearth_next_token_expiry_timestamp_seconds{instance="soon"}', values: 1200000x10}
      - {series: 'hearth_next_token_expiry_timestamp_seconds{instance="late"}', values: 1220000x10}
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname=~"Hearth(Certificate|Token).*", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{instance="soon"}', value: 3}]
