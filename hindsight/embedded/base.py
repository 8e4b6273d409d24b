"""Django's PostgreSQL backend, which starts the embedded server when a connection finds it down."""

from pathlib import Path
from typing import Any

import psycopg
from django.db.backends.postgresql import base

from hindsight.embedded.server import Server


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        server = Server(Path(self.settings_dict["DATA_DIR"]))
        server.link_socket()
        try:
            return super().get_new_connection(conn_params)
        except psycopg.OperationalError:
            server.start()
            return super().get_new_connection(conn_params)
