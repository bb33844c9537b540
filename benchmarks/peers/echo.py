"""A bare Flask echo: the most that any Flask service could serve."""

from flask import Flask, Response, jsonify, request

app = Flask(__name__)


@app.post("/v1/evidence")
def echo() -> Response:
    return jsonify(request.get_json())
