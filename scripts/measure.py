"""The measurements of docs/performance.md that `load` cannot make.

  measure.py drain ROWS KEYS BYTES   how fast a running relay sends a backlog
  measure.py latency                 from an outside writer's commit to its receipt
  measure.py streams                 how long a running shop takes to load a stream

It finds the servers as examples/python does, and needs that folder on PYTHONPATH.
"""

import http.client
import json
import statistics
import sys
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

from confluent_kafka import Consumer

import servers

INSERT = "INSERT INTO outbox (topic, message_key, type, payload)"


def query(db, statement, *values):
    with db.cursor() as sql:
        sql.execute(statement, values or None)
        rows = sql.fetchall()
    db.commit()
    return rows


def report(what, seconds):
    p99 = statistics.quantiles(seconds, n=100)[98]
    print(f"{what}: median {statistics.median(seconds) * 1e3:.2f} ms, ", end="")
    print(f"p99 {p99 * 1e3:.2f} ms")


def drain(rows, keys, size):
    """Holds every lease while it writes the backlog. It needs MariaDB's sequences."""
    db = servers.database()
    query(db, "UPDATE outbox_leases SET owner = 'paused', expires_at = '2100-01-01'")
    time.sleep(1)
    chunk = min(100_000, 50_000_000 // size)
    for first in range(0, rows, chunk):
        numbers = f"seq_{first}_to_{min(rows, first + chunk) - 1}"
        row = f"'measured', seq % {keys}, 'Measured', REPEAT('x', {size})"
        query(db, f"{INSERT} SELECT {row} FROM {numbers}")
    query(db, "UPDATE outbox_leases SET expires_at = '2000-01-01'")
    started = time.monotonic()
    for table in ("outbox", "outbox_parked", "outbox"):
        while query(db, f"SELECT id FROM {table} ORDER BY id DESC LIMIT 1"):
            time.sleep(0.1)
    seconds = time.monotonic() - started
    print(f"{rows:,} rows in {seconds:.1f} s: {rows / seconds:,.0f} rows/s")


def latency(rate=200, warm_up=2_000, timed=4_000):
    db = servers.database()
    topic = f"latency-{uuid.uuid4()}"
    committing = {}

    def write():
        started = time.monotonic()
        for number in range(warm_up + timed):
            time.sleep(max(0, started + number / rate - time.monotonic()))
            with db.cursor() as sql:
                sql.execute(
                    f"{INSERT} VALUES (%s, %s, 'Timed', '{{}}')", (topic, number)
                )
            committing[number] = time.monotonic()
            db.commit()

    settings = {"group.id": topic, "auto.offset.reset": "earliest"}
    consumer = Consumer({**servers.kafka(), **settings})
    threading.Thread(target=write, daemon=True).start()
    time.sleep(2)
    consumer.subscribe([topic])
    delays = []
    while len(delays) < timed:
        message = consumer.poll(30)
        if int(message.key()) >= warm_up:
            delays.append(time.monotonic() - committing[int(message.key())])
    report("from the start of the commit to received", delays)


def streams():
    local = threading.local()

    def call(method, path, body=None):
        if not hasattr(local, "node"):
            local.node = http.client.HTTPConnection("127.0.0.1", 8080)
        started = time.monotonic()
        local.node.request(method, path, body and json.dumps(body).encode())
        answer = local.node.getresponse()
        content = answer.read()
        assert answer.status < 300, content
        return time.monotonic() - started

    def grow(events):
        account = str(uuid.uuid4())
        call("PUT", f"/accounts/{account}", {"overdraft": True})
        body = {"from": account, "to": "shop", "amount": 1}
        with ThreadPoolExecutor(32) as pool:
            paths = [f"/transfers/{uuid.uuid4()}" for _ in range(events - 1)]
            list(pool.map(lambda path: call("PUT", path, body), paths))
        return account

    def load(what, account, times):
        path = f"/accounts/{account}?asOf=2100-01-01T00:00:00Z"
        report(what, [call("GET", path) for _ in range(2 * times)][times:])

    # 99 events past a snapshot is the longest tail there is.
    accounts = {events: grow(events) for events in (1_099, 10_000, 100_099)}
    for events in (1_099, 100_099):
        load(f"{events:,} events, with snapshots", accounts[events], 2_000)
    db = servers.database()
    for events in (1_099, 10_000):
        stream = f"account/{accounts[events]}"
        query(db, "DELETE FROM snapshots WHERE stream = %s", stream)
        load(f"{events:,} events, without", accounts[events], 200)


if __name__ == "__main__":
    commands = {"drain": drain, "latency": latency, "streams": streams}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    commands[sys.argv[1]](*map(int, sys.argv[2:]))
