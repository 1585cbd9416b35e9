package dev.varve.internal.database;

import dev.varve.VarveException;
import dev.varve.internal.errors.ErrorKind;
import dev.varve.internal.errors.Retry;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Runs work in the database of a catalog. It repeats the work after a lost connection or a lost race, and creates the
 * catalog's own tables when it finds them missing.
 */
public final class Database {
    private static final int ATTEMPTS = 7;

    /** Each pause is twice the one before. Together they last three seconds, enough for a quick restart. */
    private static final long FIRST_PAUSE_MILLIS = 50;

    /** The SQL states of a lost connection, and of a server that is starting, stopping or full. */
    private static final Pattern UNREACHABLE = Pattern.compile("08...|57P0.|53300");

    /** The SQL states of a deadlock, and of a row or table that another transaction has just added or removed. */
    private static final Pattern LOST_RACE = Pattern.compile("40...|2350[35]|42P07|42710|X0Y32");

    private static final Pattern NO_SUCH_TABLE = Pattern.compile("42P01|42X05|42Y07");

    /** Work that may be run several times. */
    interface Work<T> {
        T run(Transaction transaction) throws SQLException;
    }

    private final String catalog;
    private final Connections connections;

    /** Does not connect yet. {@code properties} go to the JDBC driver. */
    public Database(String catalog, String uri, Map<String, String> properties) {
        this.catalog = catalog;
        connections = Connections.to(catalog, uri, properties);
    }

    /** Runs queries, each in a transaction of its own. */
    <T> T read(Work<T> work) {
        return new Call<>(work, false).run();
    }

    /** Runs the work as one transaction. After any error but {@link ErrorKind#COMMIT_UNKNOWN}, it changed nothing. */
    <T> T write(Work<T> work) {
        return new Call<>(work, true).run();
    }

    /** One piece of work, through all its attempts. */
    private final class Call<T> {
        private final Work<T> work;
        private final boolean writes;
        private boolean mayBeCommitted;
        private boolean lacksTables;
        private String lastFailure = "";

        Call(Work<T> work, boolean writes) {
            this.work = work;
            this.writes = writes;
        }

        T run() {
            return Retry.upTo(ATTEMPTS).untilPresent(this::attempt).orElseThrow(this::failure);
        }

        private Optional<T> attempt(int number) {
            try {
                Thread.sleep(number == 1 ? 0 : FIRST_PAUSE_MILLIS << (number - 2));
                // Derby's readers take locks, and it needs 20 seconds to notice a deadlock. So its users take turns.
                synchronized (connections.isEmbedded() ? connections : this) {
                    return Optional.of(runOnce());
                }
            } catch (SQLException e) {
                String state = String.valueOf(e.getSQLState());
                lastFailure = connections.withoutPasswords(e.getMessage() + " (SQL state " + state + ")");
                lacksTables |= NO_SUCH_TABLE.matcher(state).matches();
                if (UNREACHABLE.matcher(state).matches()) {
                    connections.discardIdle();
                } else if (!NO_SUCH_TABLE.matcher(state).matches()
                        && !LOST_RACE.matcher(state).matches()) {
                    throw failure();
                }
                return Optional.empty();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                lastFailure = "the thread was interrupted";
                throw mayBeCommitted
                        ? failure()
                        : ErrorKind.INTERRUPTED.error(
                                "A call to the database of the catalog " + catalog + " was interrupted.",
                                "Run the statement again.",
                                e);
            }
        }

        private T runOnce() throws SQLException {
            Connection connection = connections.take();
            boolean finished = false;
            try {
                Transaction transaction = new Transaction(connection, mayBeCommitted);
                if (lacksTables) {
                    lacksTables = false;
                    connection.setAutoCommit(false);
                    CatalogRows.createTables(transaction, connections.isEmbedded() ? "BLOB" : "BYTEA");
                    connection.commit();
                }
                connection.setAutoCommit(!writes);
                T result = work.run(transaction);
                if (writes) {
                    mayBeCommitted = true;
                    connection.commit();
                }
                finished = true;
                return result;
            } finally {
                if (finished) {
                    connections.giveBack(connection);
                } else {
                    connections.discard(connection);
                }
            }
        }

        /** Leaves the driver's exception out, because its causes may quote the password. */
        private VarveException failure() {
            String database = "the database of the catalog " + catalog + ", " + connections.address();
            return mayBeCommitted
                    ? ErrorKind.COMMIT_UNKNOWN.error(
                            "It is not known whether " + database + ", committed the change: " + lastFailure + ".",
                            "No file was deleted. When the database is back, look for the change before running the statement again.")
                    : VarveException.of(
                            "VARVE_CATALOG_UNAVAILABLE",
                            "Cannot use " + database + ": " + lastFailure + ".",
                            "Nothing was changed. Check that the database is running, and the catalog's uri, user and password. Then try again.");
        }
    }
}
