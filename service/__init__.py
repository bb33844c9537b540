"""The service: from validated requests to answers."""
