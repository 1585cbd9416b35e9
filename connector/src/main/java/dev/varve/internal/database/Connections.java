package dev.varve.internal.database;

import dev.varve.VarveException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Opens connections to one database and keeps a few for reuse. No other class sees the password. */
final class Connections {
    private static final Logger LOG = LoggerFactory.getLogger(Connections.class);
    private static final String POSTGRESQL = "jdbc:postgresql:";
    private static final String DERBY = "jdbc:derby:";
    private static final Pattern PASSWORD_IN_URI = Pattern.compile("(?i)password\\s*=|//[^/?;]*@");
    private static final int MAX_IDLE = 4;

    /** Spark makes a catalog for each session and never closes one, so the sessions share their connections. */
    private static final Map<List<Object>, Connections> SHARED = new ConcurrentHashMap<>();

    private final String uri;
    private final Properties properties = new Properties();
    private final Driver driver;
    private final BlockingQueue<Connection> idle = new ArrayBlockingQueue<>(MAX_IDLE);

    private Connections(String uri, Map<String, String> given, Driver driver) {
        this.uri = uri;
        this.driver = driver;
        if (!isEmbedded()) {
            // By default, the driver waits for ever on a server that has stopped answering.
            properties.putAll(Map.of("socketTimeout", "90", "loginTimeout", "20", "ApplicationName", "Varve"));
        }
        properties.putAll(given);
    }

    static Connections to(String catalog, String uri, Map<String, String> properties) {
        String setting = "spark.sql.catalog." + catalog;
        if (!uri.startsWith(POSTGRESQL) && !uri.startsWith(DERBY)) {
            throw invalid(
                    "The catalog " + catalog + " has no uri of a PostgreSQL or Derby database.",
                    "Set " + setting + ".uri to jdbc:postgresql://HOST/DATABASE.");
        } else if (PASSWORD_IN_URI.matcher(uri).find()) {
            throw invalid(
                    "The uri of the catalog " + catalog + " holds a password, which the driver could write to a log.",
                    "Take it out, and set " + setting + ".user and " + setting + ".password.");
        }
        return SHARED.computeIfAbsent(
                List.of(uri, Map.copyOf(properties)), unused -> new Connections(uri, properties, driver(catalog, uri)));
    }

    /** Whether this is Derby, which runs inside this process. */
    boolean isEmbedded() {
        return uri.startsWith(DERBY);
    }

    /** The database's address, without its settings. */
    String address() {
        return uri.split("[?;]", 2)[0];
    }

    /** Removes every password from a message of the driver. */
    String withoutPasswords(String message) {
        return properties.stringPropertyNames().stream()
                .filter(name -> name.toLowerCase(Locale.ROOT).contains("password"))
                .map(properties::getProperty)
                .filter(password -> !password.isEmpty())
                .reduce(message, (text, password) -> text.replace(password, "***"));
    }

    Connection take() throws SQLException {
        Connection connection = idle.poll();
        if (connection == null) {
            connection = driver.connect(uri, properties);
            connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        }
        return connection;
    }

    /** Takes back a connection that has no open transaction. */
    void giveBack(Connection connection) {
        if (!idle.offer(connection)) {
            discard(connection);
        }
    }

    /** Closes a connection and undoes its transaction. */
    void discard(Connection connection) {
        try (connection) {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
        } catch (SQLException e) {
            LOG.debug("A connection to {} was already broken ({})", address(), e.getSQLState());
        }
    }

    /** If one connection is lost, the idle ones probably are too. */
    void discardIdle() {
        for (Connection connection = idle.poll(); connection != null; connection = idle.poll()) {
            discard(connection);
        }
    }

    /** Does not ask {@code DriverManager}, which cannot see a driver that came with {@code --packages}. */
    private static Driver driver(String catalog, String uri) {
        try {
            for (Driver driver : ServiceLoader.load(Driver.class)) {
                if (driver.acceptsURL(uri)) {
                    return driver;
                }
            }
        } catch (SQLException e) {
            LOG.debug("A JDBC driver could not parse the uri of the catalog {} ({})", catalog, e.getSQLState());
        }
        throw invalid(
                "No JDBC driver on the class path accepts the uri of the catalog " + catalog + ".",
                "Check the uri. For PostgreSQL, add the driver with --packages org.postgresql:postgresql:42.7.15.");
    }

    private static VarveException invalid(String problem, String remedy) {
        return VarveException.of("VARVE_INVALID_CATALOG", problem, remedy);
    }
}
