"""The API's schemas. One declaration validates a request, gives it a type and documents it."""

VERSION = "0.3.0"
