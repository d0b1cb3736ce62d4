# Written by `brandpulse grafana build`.
apiVersion: 1
datasources:
- name: brandpulse
  uid: brandpulse-api
  type: yesoreyeram-infinity-datasource
  access: proxy
  url: http://api:8000
  jsonData:
    auth_method: bearerToken
    allowedHosts:
    - http://api:8000
  secureJsonData:
    bearerToken: $BRANDPULSE_TOKEN
- name: Prometheus
  uid: prometheus
  type: prometheus
  access: proxy
  url: http://prometheus:9090
