"""Connections to the database and to Kafka, from the variables that the guide sets."""

import json
import os
from urllib.parse import parse_qs, unquote, urlsplit

import pymysql


def database():
    """Connects to DATABASE_URL, which has the form that the relay takes."""
    url = urlsplit(os.environ["DATABASE_URL"])
    authority = parse_qs(url.query).get("sslCa")
    return pymysql.connect(
        host=url.hostname,
        port=url.port or 3306,
        user=unquote(url.username),
        password=unquote(url.password or ""),
        database=url.path.lstrip("/"),
        ssl={"ca": authority[0]} if authority else None,
    )


def kafka():
    """The client's settings: BROKER_URL, and the JSON object in KAFKA_SETTINGS."""
    return {
        "bootstrap.servers": os.environ["BROKER_URL"].removeprefix("kafka://"),
        **json.loads(os.environ.get("KAFKA_SETTINGS", "{}")),
    }
