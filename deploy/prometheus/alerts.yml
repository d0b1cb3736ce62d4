groups:
  - name: brandpulse
    rules:
      - alert: NoWorker
        expr: absent(brandpulse_stalled_seconds)
        for: 2m
        annotations:
          summary: No worker is running. Posts wait in Kafka until its retention ends.

      - alert: WorkerStalled
        expr: brandpulse_stalled_seconds > 60
        annotations:
          summary: The worker {{ $labels.instance }} is waiting for a service. Its log says which.

      - alert: WorkersBehind
        expr: histogram_quantile(0.5, sum by (le) (rate(brandpulse_latency_seconds_bucket[2m]))) > 60
        for: 10m
        annotations:
          summary: Posts are counted more than a minute after they reach Kafka. Add workers.

      - alert: ManyRejected
        expr: sum(rate(brandpulse_items_total{outcome="rejected"}[10m])) > 0.01 * sum(rate(brandpulse_items_total[10m]))
        for: 10m
        annotations:
          summary: Over 1% of the records cannot be read. `brandpulse rejected list` says why.

      - alert: SourceStale
        expr: brandpulse_source_stale == 1
        for: 5m
        annotations:
          summary: The source {{ $labels.source }} has gone quiet, so its posts are missing.
