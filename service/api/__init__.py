"""Flask and gunicorn: the only place that knows HTTP."""
