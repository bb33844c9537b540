"""The Flask application."""

from flask import Flask

from service.api import analyses, documentation
from service.api.problems import answer_errors_with_problems


def create_app() -> Flask:
    app = Flask(__name__)
    answer_errors_with_problems(app)
    app.register_blueprint(analyses.routes)
    app.register_blueprint(documentation.routes)
    return app
