# Written by `brandpulse grafana build`.
apiVersion: 1
providers:
- name: brandpulse
  folder: brandpulse
  type: file
  options:
    path: /var/lib/grafana/dashboards
