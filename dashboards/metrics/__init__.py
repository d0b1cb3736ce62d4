"""Every figure that a dashboard or report shows, computed from the stored mentions."""
