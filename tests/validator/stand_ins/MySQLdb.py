"""Stands in for MySQL's driver, over an SQLite file whose path is the database's name."""

import sqlite3

Error = sqlite3.Error


class Cursor(sqlite3.Cursor):
    def execute(self, sql, values):
        return super().execute(sql.replace("%s", "?"), values)


class Connection(sqlite3.Connection):
    def cursor(self):
        return super().cursor(Cursor)


def connect(database, **_):
    return sqlite3.connect(f"file:{database}?mode=rw", uri=True, isolation_level=None, factory=Connection)
