# Prometheus rules. Load this file with `rule_files`, or make it the `spec` of a PrometheusRule.
# Every worker and API server reports the same counts, so the rules combine them with `max`.
groups:
  - name: winddown
    rules:
      - alert: WinddownTargetStuck
        # A retry plans for a moment before it is refused again, and that must not reset the alert.
        expr: max by (profile, phase, cause) (max_over_time(winddown_stuck_targets[5m])) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A teardown is blocked, has given up, or keeps being refused
          description: >-
            See the runs with: winddown list --profile {{ $labels.profile }} --phase {{ $labels.phase }}
            --cause {{ $labels.cause }}
      - alert: WinddownCannotCountRuns
        expr: max(winddown_temporal_up) == 0 or absent(winddown_temporal_up)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No winddown process can reach Temporal, so stuck teardowns would go unnoticed
