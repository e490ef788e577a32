global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: witmoot
    authorization:
      credentials_file: /run/secrets/metrics-token
    static_configs:
      - targets: ["witmoot:1731"]
