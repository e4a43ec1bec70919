# Watches Hearth itself. Use it as it is, or merge it into your own config. The rules rely on the
# job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - hearth.rules.yml

scrape_configs:
  - job_name: hearth
    static_configs:
      - targets: ["127.0.0.1:7422"]

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["127.0.0.1:9093"]
