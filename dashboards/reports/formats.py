"""The files that a report can be written as, by their extension."""

from brandpulse.dashboards.reports.csv_file import write_csv
from brandpulse.dashboards.reports.html_page import write_html
from brandpulse.dashboards.reports.workbook import write_workbook

WRITERS = {"html": write_html, "xlsx": write_workbook, "csv": write_csv}
