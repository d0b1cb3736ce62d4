"""Files and Kafka records in, posts out."""
