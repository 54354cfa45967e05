"""The connection to the queue, and the names that every machine must agree on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer
from dbos._error import DBOSException
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from moollm_committee.errors import InputError, StorageError

APP = QUEUE = "committee"
WORKFLOW = "advance"
VERSION = "1"  # Of the messages. By default DBOS would derive one from the source code.
JSON = DBOSPortableJSONSerializer()  # Its default is pickle.


def own_queue(worker: str) -> str:
    """Where a worker puts the jobs that it had begun, since only its journal has their calls."""
    return f"{QUEUE}/{worker}"


@contextmanager
def connected(url: str) -> Iterator[DBOSClient]:
    """Makes the database and its tables if they are missing. No message repeats the URL."""
    try:
        parts = make_url(url)
    except (ArgumentError, ValueError):
        parts = None
    if not (parts and parts.drivername in ("postgres", "postgresql") and parts.database):
        remedy = "Write it like postgresql://user@host:5432/committee."
        raise InputError("The queue is not the URL of a PostgreSQL database.", remedy)
    logging.getLogger("dbos").setLevel(logging.ERROR)
    try:
        DBOS.migrate(url)
        dbos = DBOSClient(
            system_database_url=url,
            serializer=JSON,
            application_name=APP,
            retry_connection_errors=False,  # Its own retries would block Ctrl-C.
        )
    except (SQLAlchemyError, DBOSException) as error:
        remedy = "Check that PostgreSQL is running, and the host, user and password."
        raise InputError(f"The queue cannot be reached: {reason(error)}", remedy) from None
    try:
        yield dbos
    except SQLAlchemyError as error:
        remedy = "Run the command again once the database is back."
        raise StorageError(f"The queue failed: {reason(error)}", remedy) from None
    finally:
        dbos.destroy()


def reason(error: Exception) -> str:
    return str(getattr(error, "orig", error)).partition("\n")[0]


def reassign(dbos: DBOSClient, worker: str, queue: str) -> int:
    """Moves a worker's unfinished jobs to `queue`, and returns how many there were."""
    jobs = [
        *dbos.list_workflows(status="PENDING", executor_id=worker, load_input=False),
        *dbos.list_workflows(status="ENQUEUED", queue_name=own_queue(worker), load_input=False),
    ]
    dbos.resume_workflows([job.workflow_id for job in jobs], queue_name=queue)
    return len(jobs)
