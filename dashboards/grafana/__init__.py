"""The Grafana dashboards, generated from code, and their installation."""
