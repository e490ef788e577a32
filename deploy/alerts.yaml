# Each expression is a measure, then one comparison with a number.
groups:
  - name: witmoot
    rules:
      - alert: WitmootDown
        expr: up{job="witmoot"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: It has stopped, it cannot reach its database, or Prometheus's token has been revoked.

      - alert: WitmootServerErrors
        expr: |
          (sum by (instance) (rate(witmoot_http_requests_total{status=~"5.."}[5m])) or 0 * sum by (instance) (witmoot_build_info))
            / sum by (instance) (rate(witmoot_http_requests_total[5m])) > 0.05
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.instance }} fail with a 5xx status"
          description: Run `witmoot doctor` there, and look at its log.

      - alert: WitmootStoreFailing
        expr: sum by (instance) (increase(witmoot_store_failures_total[5m])) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Calls on {{ $labels.instance }} are failing in the store
          description: Check the database, or the disk's free space.

      - alert: WitmootStoreSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, le) (rate(witmoot_store_duration_seconds_bucket{action=~"end|sync"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One commit in a hundred on {{ $labels.instance }} takes {{ $value | humanizeDuration }} or more
          description: The disk or the database is slow to sync.

      - alert: WitmootPoolNearlyFull
        expr: avg_over_time(witmoot_pool_runs[5m]) / witmoot_pool_runs_max > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} is using {{ $value | humanizePercentage }} of its `runs` limit"
          description: Raise the limit, or add a host.

      - alert: WitmootTurningCallersAway
        expr: increase(witmoot_pool_refusals_total[5m]) > 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.instance }} is telling callers that it is busy"
          description: Runs waited longer than the `queue` limit. Raise the `runs` limit, or add a host.

      - alert: WitmootSandboxKills
        expr: sum by (instance, limit) (increase(witmoot_sandbox_kills_total[10m])) > 10
        labels: { severity: warning }
        annotations:
          summary: The `{{ $labels.limit }}` limit keeps stopping guests on {{ $labels.instance }}
          description: An agent is repeating a script that cannot finish, or the limit is too low for its work.

      - alert: WitmootDenials
        expr: sum by (instance, by) (increase(witmoot_sandbox_denials_total[10m])) > 100
        labels: { severity: warning }
        annotations:
          summary: Many denials ({{ $labels.by }}) on {{ $labels.instance }}
          description: A caller or a plugin keeps trying what it may not do. Errors with the code `denied` name the operations.

      - alert: WitmootSpansLost
        expr: increase(witmoot_trace_spans_total{outcome="failed"}[5m]) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The collector is not taking the spans of {{ $labels.instance }}
          description: Only traces are lost.
