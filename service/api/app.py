"""The Flask application."""

from flask import Flask

from service.api import analyses, batch, documentation, pages, previews
from service.api.access import allow_origins, require_keys
from service.api.body import BodyReader
from service.api.monitoring import monitor
from service.api.problems import answer_errors_with_problems
from service.api.settings import Settings
from service.api.work import initialize_child
from service.processes import Pool


def create_app(settings: Settings | None = None, *, has_children: bool = False) -> Flask:
    """With no settings, the app is for use in process: it ignores the environment and logs no requests.

    Child processes need gunicorn. Without them, work has a budget of evaluations but cannot be killed.
    """
    settings = settings or Settings(log_requests=False)
    app = Flask(__name__)
    answer_errors_with_problems(app)
    app.config["SETTINGS"] = settings
    app.config["BODY_READER"] = BodyReader(settings.upload_seconds, settings.upload_bytes)
    app.config["POOL"] = Pool(initialize_child, settings.heavy_requests) if has_children else None
    app.register_blueprint(analyses.routes)
    app.register_blueprint(batch.routes)
    app.register_blueprint(previews.routes)
    app.register_blueprint(pages.routes)
    app.register_blueprint(documentation.routes)
    if settings.api_keys:
        require_keys(app, settings.api_keys)
    if settings.cors_origins:
        allow_origins(app, settings.cors_origins)
    monitor(app, log_requests=settings.log_requests)
    return app
