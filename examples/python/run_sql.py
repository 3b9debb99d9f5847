"""Runs the one statement on standard input, for those who have no SQL client at hand."""

import sys

import servers

with servers.database() as db, db.cursor() as sql:
    sql.execute(sys.stdin.read())
    db.commit()
