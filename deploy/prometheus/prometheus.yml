global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: worker
    authorization: {credentials_file: /run/secrets/token}
    # Compose answers this name with the address of every worker.
    dns_sd_configs:
      - {names: [worker], type: A, port: 6066}

  - job_name: api
    authorization: {credentials_file: /run/secrets/token}
    static_configs:
      - targets: ["api:8000"]
