# Takes Witmoot's spans and logs them: `docker compose logs collector`.
# To keep them, name your tracing service under `otlphttp`, and add that to the pipeline's exporters.
receivers:
  otlp:
    protocols:
      http:
        endpoint: 0.0.0.0:4318

processors:
  memory_limiter:
    check_interval: 1s
    limit_mib: 256
  batch:

exporters:
  debug:
    verbosity: normal
  # otlphttp:
  #   endpoint: https://traces.example.com

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter, batch]
      exporters: [debug]
