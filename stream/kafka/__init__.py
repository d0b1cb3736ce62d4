"""Kafka as the way in: the producer, and the Faust worker that feeds the pipeline."""
