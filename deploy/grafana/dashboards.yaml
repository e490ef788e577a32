apiVersion: 1
providers:
  - name: witmoot
    type: file
    options:
      path: /etc/grafana/dashboards
